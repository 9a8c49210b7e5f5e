//! What `doctor` and `health` find, and what that comes to.

pub mod client;
pub mod probe;

use std::fmt;

use serde::Serialize;

/// How something is, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    /// It works.
    Healthy,
    /// It works, and something is worth knowing.
    Note,
    /// The guards hold, and some part of Forge does not work.
    Degraded,
    /// Forge works, and the pipeline cannot move until something is done.
    Wedged,
    /// Forge cannot do its job.
    Broken,
}

/// Forge's health, which says nothing of the project's progress.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "see `Condition`")]
pub enum Health {
    Healthy,
    Degraded,
    Failing,
}

/// One thing that was examined.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Symptom {
    /// What.
    pub subject: &'static str,
    /// How it is.
    pub condition: Condition,
    /// What was seen.
    pub message: String,
    /// What to do.
    pub fix: Option<String>,
}

/// All that was examined, in order.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Chart(pub Vec<Symptom>);

impl Chart {
    /// Records something that works.
    pub fn well(&mut self, subject: &'static str, message: impl Into<String>) {
        let message = message.into();
        self.0.push(Symptom { subject, condition: Condition::Healthy, message, fix: None });
    }

    /// Records something else.
    pub fn ill(
        &mut self,
        subject: &'static str,
        condition: Condition,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        self.0.push(Symptom { subject, condition, message: message.into(), fix: Some(fix.into()) });
    }

    /// The worst that was found. A note is no illness.
    pub fn overall(&self) -> Condition {
        let ills = self.0.iter().map(|it| it.condition).filter(|it| *it != Condition::Note);
        ills.max().unwrap_or(Condition::Healthy)
    }

    /// The same in three grades.
    pub fn health(&self) -> Health {
        match self.overall() {
            Condition::Healthy | Condition::Note => Health::Healthy,
            Condition::Degraded | Condition::Wedged => Health::Degraded,
            Condition::Broken => Health::Failing,
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
