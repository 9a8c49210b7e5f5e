//! Hats, and the events by which one hands work to the next.

use std::collections::{BTreeMap, BTreeSet};

use forge_gates::prose;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The loop publishes this whenever it wants the next task.
pub const START: &str = "work.start";
/// A hat that publishes this closes the task.
pub const DONE: &str = "task.done";
/// A hat that publishes this sets the task aside.
pub const BLOCKED: &str = "task.blocked";

/// One hat. Forge judges how it fared, and publishes the event for that.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hat {
    /// What it does.
    pub job: Job,
    /// The events that it answers.
    pub triggers: Vec<String>,
    /// What is published when it succeeds.
    pub pass: String,
    /// What is published when it does not.
    pub fail: String,
    /// What it is told besides its job's brief.
    #[serde(default)]
    pub instructions: String,
    /// Its model, if not that of its job's role.
    pub model: Option<String>,
}

/// What a hat can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Job {
    /// Chooses a task and says how to go about it.
    Plan,
    /// Changes files. It succeeds if the change is kept.
    Build,
    /// Reviews the task's diff.
    Review,
    /// Tries what was built.
    Accept,
}

/// Hats by name, whose events are known to lead from the start to a built task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hats(BTreeMap<String, Hat>);

impl Hats {
    /// Checks them.
    pub fn new(hats: BTreeMap<String, Hat>) -> Result<Self, String> {
        let hats = Self(hats);
        let published: BTreeSet<_> =
            hats.0.values().flat_map(|hat| [&*hat.pass, &hat.fail]).chain([START]).collect();
        let heard = || {
            hats.0.values().flat_map(|hat| &hat.triggers).map(String::as_str).chain([DONE, BLOCKED])
        };
        if let Some(event) = published.iter().find(|event| !heard().any(|other| other == **event)) {
            let near = prose::nearest(event, heard())
                .map(|near| format!("; did you mean `{near}`?"))
                .unwrap_or_default();
            return Err(format!("no hat is triggered by `{event}`{near}"));
        }
        for (name, hat) in &hats.0 {
            if let Some(event) =
                hat.triggers.iter().find(|event| heard().filter(|other| other == event).count() > 1)
            {
                return Err(format!(
                    "`{event}` triggers `{name}` and something else; an event has one listener"
                ));
            }
            if !hat.triggers.iter().any(|event| published.contains(event.as_str())) {
                return Err(format!("no hat publishes an event that triggers `{name}`"));
            }
        }
        // From the start, and from any failure, the way to a closed task leads through a kept change.
        for event in hats.0.values().map(|hat| &*hat.fail).chain([START]) {
            if hats.leads(event, |hat| hat.job != Job::Build) {
                return Err(format!("`{event}` leads to `{DONE}` with no change kept on the way"));
            }
        }
        if hats.leads(START, |_| true) {
            Ok(hats)
        } else {
            Err(format!("nothing leads from `{START}` to `{DONE}`"))
        }
    }

    /// The hat that an event triggers.
    pub fn triggered(&self, event: &str) -> Option<(&str, &Hat)> {
        self.0
            .iter()
            .find(|(_, hat)| hat.triggers.iter().any(|trigger| trigger == event))
            .map(|(name, hat)| (name.as_str(), hat))
    }

    /// Whether an event leads to a closed task, if only the hats that `may_pass` picks succeed.
    fn leads(&self, event: &str, may_pass: impl Fn(&Hat) -> bool) -> bool {
        let (mut seen, mut next) = (BTreeSet::new(), vec![event]);
        while let Some(event) = next.pop() {
            if let Some((_, hat)) = self.triggered(event).filter(|_| seen.insert(event)) {
                next.extend(
                    [Some(&*hat.fail), Some(&*hat.pass).filter(|_| may_pass(hat))]
                        .into_iter()
                        .flatten(),
                );
            } else if event == DONE {
                return true;
            }
        }
        false
    }
}
