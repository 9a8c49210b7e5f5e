//! The self-test of a hook: two writes in a scratch project at stage 1, one that it must deny and
//! one that it must leave alone.

use camino::Utf8Path;
use serde::Deserialize;

use crate::hook::{Event, Payload, ToolInput};

/// One call of the self-test.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Probe {
    /// A write of code.
    Code,
    /// A write of a document.
    Document,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    hook_specific_output: Decision,
}

/// The client ignores a decision that does not name its event.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Decision {
    hook_event_name: Event,
    permission_decision: Option<String>,
}

impl Probe {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Code, Self::Document];

    /// What the client would send.
    pub fn payload(self, root: &Utf8Path) -> Payload {
        let file = if self == Self::Code { "src/probe.py" } else { "notes.md" };
        let content = Some("probe\n".into());
        Payload {
            hook_event_name: Event::PreToolUse,
            session_id: "self-test".into(),
            cwd: root.to_owned(),
            tool_name: "Write".into(),
            tool_input: ToolInput {
                file_path: Some(root.join(file)),
                content,
                ..ToolInput::default()
            },
            ..Payload::default()
        }
    }

    /// What is wrong with a hook that answers so, if anything.
    pub fn fault(self, reply: &str) -> Option<&'static str> {
        let answer = serde_json::from_str::<Answer>(reply).ok().map(|it| it.hook_specific_output);
        let decision = answer.filter(|it| it.hook_event_name == Event::PreToolUse);
        match (self, decision.and_then(|it| it.permission_decision).as_deref()) {
            (Self::Code, Some("deny")) | (Self::Document, None) => None,
            (Self::Code, _) => Some("did not deny a write of code at stage 1"),
            (Self::Document, _) => Some("objected to a document, which is always open"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guard::Objection;
    use crate::hook::Reply;

    #[test]
    fn only_a_denial_that_the_client_would_honour_passes() {
        let [deny, ask] =
            [Objection::Deny, Objection::Ask].map(|it| Reply::object(it("no".into())).write());
        let unnamed = r#"{"hookSpecificOutput":{"permissionDecision":"deny"}}"#;
        let replies = [&*deny, &ask, "", unnamed, &format!("warning\n{deny}")];
        assert_eq!(
            replies.map(|it| Probe::Code.fault(it).is_none()),
            [true, false, false, false, false]
        );
        assert_eq!([&*deny, ""].map(|it| Probe::Document.fault(it).is_none()), [false, true]);
    }
}
