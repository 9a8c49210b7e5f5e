//! What is wrong with a definition, and where.

/// One thing that is wrong with a flow's definition or its inputs.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    /// The keys and list positions that lead to it, such as `nodes`, `2`, `prompt`.
    pub at: Vec<String>,
    /// The part of a longer text that is at fault, by which to find its line.
    pub excerpt: Option<String>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
}

impl Problem {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { at: Vec::new(), excerpt: None, message: message.into(), hint: None }
    }

    /// Places it under these keys.
    pub(super) fn under(mut self, keys: &[impl AsRef<str>]) -> Self {
        self.at.splice(..0, keys.iter().map(|key| key.as_ref().to_owned()));
        self
    }

    pub(super) fn quoting(self, excerpt: &str) -> Self {
        Self { excerpt: Some(excerpt.into()), ..self }
    }

    /// Gives it a hint, unless it has one.
    pub(super) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: self.hint.or(Some(hint.into())), ..self }
    }

    /// Hints at the name closest to a misspelled one, if any is close.
    pub(super) fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let most = (name.chars().count() / 3).clamp(1, 8);
        let similar = known.into_iter().filter(|other| other.len().abs_diff(name.len()) <= 32);
        let name = name.to_lowercase();
        let scored = similar.map(|it| (strsim::osa_distance(&name, &it.to_lowercase()), it));
        match scored.min().filter(|(distance, _)| *distance <= most) {
            Some((_, nearest)) => self.hint(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }

    /// The message and the hint on one line.
    pub(super) fn in_full(self) -> String {
        self.hint.iter().fold(self.message, |message, hint| format!("{message}; {hint}"))
    }
}

/// Names as a message lists them.
pub(super) fn listed(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
