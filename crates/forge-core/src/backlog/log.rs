//! `.forge/log.md`, and the one-page account of a run.

use std::fmt::Write;

use forge_dag::Money;
use forge_gates::check::Verdict;
use serde::{Deserialize, Serialize};

use super::course::{Decision, Iteration, Parting};
use super::metrics::Values;
use super::tasks::{Backlog, Item, Status};
use crate::evidence::bundle::Bundle;
use crate::hook::context::clip;
use crate::markup::{code, inline, word};

/// The file's first lines.
pub const HEADING: &str = "# Loop log\n\nAn iteration a line. Forge writes it.\n\n";

/// What a run has done.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// How it stands or ended, in words.
    pub state: String,
    /// Its iterations.
    pub iterations: Vec<Iteration>,
    /// What it has been charged.
    pub cost: Money,
    /// The branch that it pushed to.
    pub pushed: Option<String>,
    /// How many tasks are still open.
    pub open: usize,
}

/// The number of the last iteration in the end of a log.
pub fn last_number(text: &str) -> u32 {
    text.lines()
        .filter_map(|line| line.strip_prefix("- **")?.split_once("**")?.0.parse().ok())
        .max()
        .unwrap_or(0)
}

/// The checks of a bundle and the metrics, in a few words each.
pub fn measures(bundle: &Bundle, values: &Values) -> Vec<String> {
    let checks = bundle.checks.iter().filter_map(|row| {
        let after = row.after.as_ref()?;
        let result = match after.verdict {
            _ if after.passed + after.failed > 0 => {
                format!("{} of {}", after.passed, after.passed + after.failed)
            }
            Verdict::Fail if after.errors > 0 => format!("{} errors", after.errors),
            verdict => word(&verdict),
        };
        Some(format!("{} {result}", row.name))
    });
    checks.chain(values.iter().map(|(name, value)| format!("{name} {value}"))).collect()
}

impl Iteration {
    /// In one line of plain text, without its number.
    pub fn words(&self) -> String {
        let task = self.task.as_ref().map(|id| format!(" on `{id}`")).unwrap_or_default();
        let mut text = format!("{}{task}: {}", self.hat, word(&self.decision).replace('-', " "));
        if !self.reason.is_empty() {
            _ = write!(
                text,
                ", {}",
                clip(self.reason.lines().next().unwrap_or_default(), 200).trim_end_matches('.')
            );
        }
        if !self.measures.is_empty() {
            _ = write!(text, " ({})", self.measures.join(", "));
        }
        let parting = match self.parting {
            Some(Parting::Done(_)) => " The task is done.",
            Some(Parting::SetAside(_)) => " The task is set aside.",
            _ => "",
        };
        format!("{text}.{parting} {}", self.cost)
    }

    /// Its line in the log.
    pub fn line(&self, date: &str) -> String {
        format!("- **{}** {date}, {}", self.number, inline(&self.words()))
    }
}

impl Account {
    /// That of these iterations.
    pub fn new(
        state: String,
        iterations: Vec<Iteration>,
        cost: Money,
        pushed: Option<String>,
        backlog: &Backlog,
    ) -> Self {
        Self {
            state,
            iterations,
            cost,
            pushed,
            open: backlog.0.iter().filter(|item| item.status == Status::Open).count(),
        }
    }

    /// The tasks that it did, and those that it set aside.
    pub fn tasks(&self) -> [Vec<&Item>; 2] {
        let mut tasks = [Vec::new(), Vec::new()];
        for parting in self.iterations.iter().filter_map(|iteration| iteration.parting.as_ref()) {
            match parting {
                Parting::Done(item) => tasks[0].push(item),
                Parting::SetAside(item) => tasks[1].push(item),
                Parting::Split(..) => {}
            }
        }
        tasks
    }

    /// In a line.
    pub fn headline(&self) -> String {
        let [done, aside] = self.tasks().map(|tasks| tasks.len());
        format!(
            "The loop {}. Tasks: {done} done, {aside} set aside, {} open. It has cost {}",
            self.state, self.open, self.cost
        )
    }

    /// On a page.
    pub fn markdown(&self) -> String {
        let count = |decision| {
            self.iterations.iter().filter(|iteration| iteration.decision == decision).count()
        };
        let (made, kept, reverted) =
            (self.iterations.len(), count(Decision::Kept), count(Decision::Reverted));
        let mut text = format!(
            "{}.\nIterations: {made}. Changes: {kept} kept, {reverted} reverted.\n",
            self.headline()
        );
        let mut measured =
            self.iterations.iter().filter(|iteration| iteration.decision == Decision::Kept);
        measured.next_back().into_iter().for_each(|last| {
            _ = writeln!(text, "At the last change kept: {}.", inline(&last.measures.join(", ")))
        });
        self.pushed.iter().for_each(|branch| _ = writeln!(text, "Pushed to {}.", code(branch)));
        let next = [
            "`forge land` brings them onto your branch.",
            "`forge run --retry` opens them again. Their attempts are under `refs/forge/rejected/`.",
        ];
        for ((title, tasks), next) in ["Done", "Set aside"]
            .into_iter()
            .zip(self.tasks())
            .zip(next)
            .filter(|((_, tasks), _)| !tasks.is_empty())
        {
            let line = |item: &&Item| {
                format!(
                    "- {} {}: {}\n",
                    code(&item.id),
                    inline(&item.title),
                    inline(&clip(&item.note, 240))
                )
            };
            _ = write!(
                text,
                "\n## {title}\n\n{}\n{next}\n",
                tasks.iter().map(line).collect::<String>()
            );
        }
        text
    }
}
