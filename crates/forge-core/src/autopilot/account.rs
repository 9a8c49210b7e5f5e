//! The one page that a person reads when autopilot has ended.

use std::fmt::Write;

use camino::Utf8PathBuf;
use forge_dag::Money;
use serde::{Deserialize, Serialize};

use crate::evidence::state::ObjectId;
use crate::journal::Pause;
use crate::pipeline::Stage;
use crate::task::building::Setback;

/// The trailer that names the run and the piece of work that a commit comes from.
pub const TRAILER: &str = "Forge-Autopilot";
/// How many lines of what stopped the run are shown.
const FINDING_LINES: usize = 24;

/// What a run did.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Account {
    /// The stages that it worked to an end, in order.
    pub stages: Vec<Passage>,
    /// Whether the project is now released.
    pub released: bool,
    /// Why it waits, if it does.
    pub paused: Option<Pause>,
    /// The pipeline's papers that differ from the last commit.
    pub uncommitted: Vec<Utf8PathBuf>,
    /// What it has cost, over every time that it was resumed.
    #[serde(rename = "cost_usd")]
    pub cost: Money,
}

/// What came of one stage.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// Which.
    pub stage: Stage,
    /// What stopped the run here.
    pub stopped: Option<Setback>,
    /// What happened on the way.
    pub events: Events,
}

/// What happened during some work.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Events {
    /// The cause of each time that work was sent back.
    pub heals: Vec<String>,
    /// What was chosen without the person.
    pub assumptions: Vec<String>,
    /// What the person chose.
    pub decisions: Vec<String>,
    /// The commits, in order.
    pub commits: Vec<Commit>,
    /// What a person should look at: conflicts, and tasks that failed or did not run.
    pub alerts: Vec<String>,
    /// How often an agent ran out of room and a fresh one went on.
    pub continuations: u32,
}

/// A commit that autopilot made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    /// Its name.
    pub id: ObjectId,
    /// Its message's first line.
    pub subject: String,
}

impl Events {
    /// Adds what happened later.
    pub fn extend(&mut self, later: Self) {
        self.heals.extend(later.heals);
        self.assumptions.extend(later.assumptions);
        self.decisions.extend(later.decisions);
        self.commits.extend(later.commits);
        self.alerts.extend(later.alerts);
        self.continuations += later.continuations;
    }

    /// The lines that the decisions journal is owed.
    pub fn journal(&self) -> impl Iterator<Item = String> {
        let decided = self.decisions.iter().map(|line| format!("The person decided: {line}"));
        let assumed = self.assumptions.iter().map(|line| format!("Autopilot assumed: {line}"));
        decided.chain(assumed).map(|line| Vec::from_iter(line.split_whitespace()).join(" "))
    }
}

impl Account {
    /// The stage at which the run had to stop, and why.
    pub fn stop(&self) -> Option<(Stage, &Setback)> {
        self.stages.iter().find_map(|it| Some((it.stage, it.stopped.as_ref()?)))
    }

    /// How it ended, in one line.
    pub fn headline(&self) -> String {
        let passed = match self.stages.iter().filter(|it| it.stopped.is_none()).count() {
            1 => "Autopilot passed 1 stage".into(),
            count => format!("Autopilot passed {count} stages"),
        };
        match self.stop() {
            Some((stage, why)) => format!("{passed} and stopped at stage {stage}: {}", why.cause),
            None if self.paused.is_some() => format!("{passed} and is paused"),
            None if self.released => format!("{passed}, and the project is released"),
            None => passed,
        }
    }

    /// The page.
    pub fn markdown(&self) -> String {
        let mut page = format!("# {}\n\nIt cost {}.\n", self.headline(), self.cost);
        if !self.stages.is_empty() {
            page +=
                "\n| Stage | Result | Heals | Continuations | Commits |\n|---|---|--:|--:|--:|\n";
        }
        for Passage { stage, stopped, events } in &self.stages {
            let result = if stopped.is_some() { "stopped" } else { "passed" };
            let (title, heals, commits) = (stage.title(), events.heals.len(), events.commits.len());
            _ = writeln!(
                page,
                "| {stage} {title} | {result} | {heals} | {} | {commits} |",
                events.continuations
            );
        }
        let by_stage = |pick: fn(&Events) -> &Vec<String>| {
            let lines = self.stages.iter().flat_map(|it| {
                pick(&it.events).iter().map(|line| format!("Stage {}: {line}", it.stage))
            });
            Vec::from_iter(lines)
        };
        let commits = self.stages.iter().flat_map(|it| &it.events.commits);
        for (title, lines) in [
            ("Look at", by_stage(|events| &events.alerts)),
            ("Assumptions", by_stage(|events| &events.assumptions)),
            ("Heals", by_stage(|events| &events.heals)),
            ("Commits", commits.map(|it| format!("{:.8} {}", it.id, it.subject)).collect()),
            (
                "Papers that are not committed",
                self.uncommitted.iter().map(ToString::to_string).collect(),
            ),
        ] {
            page += &section(title, &lines);
        }
        if let Some((_, why)) = self.stop() {
            page += "\n## What stopped it\n\n";
            why.feedback.lines().take(FINDING_LINES).for_each(|line| _ = writeln!(page, "{line}"));
            page += "\nNo gate was overridden. `forge gate` lists what is missing, and `forge autopilot` tries again.\n";
        }
        page
    }
}

/// A titled list. Empty if it has no lines.
pub(super) fn section(title: &str, lines: &[String]) -> String {
    let heading = lines.first().map(|_| format!("\n## {title}\n\n"));
    heading.into_iter().chain(lines.iter().map(|line| format!("- {line}\n"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_stopped_says_so_first() {
        let events = Events {
            heals: vec!["G5-002 fails: REQ-004 has no task".into()],
            assumptions: vec!["One user.".into()],
            commits: vec![Commit {
                id: ObjectId::new(&"ab".repeat(20)),
                subject: "Plan it".into(),
            }],
            ..Events::default()
        };
        let alerts = vec!["T-2 did not run: it waits for T-1".into()];
        let stages = vec![
            Passage { stage: Stage::PLAN, stopped: None, events },
            Passage {
                stage: Stage::BUILD,
                stopped: Some(Setback::new("T-1 failed", "A test broke.")),
                events: Events { alerts, continuations: 1, ..Events::default() },
            },
        ];
        let account = Account { stages, cost: Money::from_micros(1_200_000), ..Account::default() };
        insta::assert_snapshot!(account.markdown(), @"
        # Autopilot passed 1 stage and stopped at stage 6: T-1 failed

        It cost $1.20.

        | Stage | Result | Heals | Continuations | Commits |
        |---|---|--:|--:|--:|
        | 5 Plan | passed | 1 | 0 | 1 |
        | 6 Implementation | stopped | 0 | 1 | 0 |

        ## Look at

        - Stage 6: T-2 did not run: it waits for T-1

        ## Assumptions

        - Stage 5: One user.

        ## Heals

        - Stage 5: G5-002 fails: REQ-004 has no task

        ## Commits

        - abababab Plan it

        ## What stopped it

        The work was not accepted: T-1 failed.

        A test broke.

        No gate was overridden. `forge gate` lists what is missing, and `forge autopilot` tries again.
        ");
    }
}
