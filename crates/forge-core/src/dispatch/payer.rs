//! Who will be billed for dispatches, from what `claude auth status` prints.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The account that Claude Code will charge.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Payer {
    /// An API key or a gateway's token, from this source.
    ApiKey(String),
    /// This cloud provider.
    Cloud(String),
    /// A Claude subscription.
    Subscription,
    /// Claude Code is not logged in.
    Nobody,
    /// Claude Code did not say.
    Unknown,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    logged_in: bool,
    auth_method: Option<String>,
    api_provider: Option<String>,
    api_key_source: Option<String>,
}

impl Payer {
    /// The client calls a gateway's token by the same name as a subscriber's.
    pub const TOKEN_VARIABLE: &str = "ANTHROPIC_AUTH_TOKEN";

    /// Reads the client's status. `is_set` says whether an environment variable is.
    pub fn read(status: &str, is_set: impl Fn(&str) -> bool) -> Self {
        // Warnings may come before the status.
        let json = &status[status.find('{').unwrap_or(0)..];
        let Some(Ok(status)) =
            serde_json::Deserializer::from_str(json).into_iter::<Status>().next()
        else {
            return Self::Unknown;
        };
        let provider = status.api_provider.filter(|provider| provider != "firstParty");
        let key = status.api_key_source.filter(|source| source != "none");
        match (provider, key, status.auth_method.as_deref()) {
            (Some(provider), ..) => Self::Cloud(provider),
            _ if !status.logged_in => Self::Nobody,
            _ if is_set(Self::TOKEN_VARIABLE) => Self::ApiKey(Self::TOKEN_VARIABLE.into()),
            // Headless, a key wins over a subscription.
            (_, Some(source), _) => Self::ApiKey(source),
            (.., Some("api_key_helper")) => Self::ApiKey("apiKeyHelper".into()),
            (.., Some("claude.ai" | "oauth_token")) => Self::Subscription,
            _ => Self::Unknown,
        }
    }
}

impl fmt::Display for Payer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ApiKey(source) => write!(f, "dispatches are billed to the API key from {source}"),
            Self::Cloud(provider) => write!(f, "dispatches are billed through {provider}"),
            Self::Subscription => f.write_str(
                "dispatches count against your Claude subscription; costs are shown at API prices",
            ),
            Self::Nobody => f.write_str("Claude Code is not logged in; run `claude auth login`"),
            Self::Unknown => f.write_str("`claude auth status` does not say who will be billed"),
        }
    }
}
