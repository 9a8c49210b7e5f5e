//! What a project has on record, put together for a reviewer.

pub mod discretion;
pub mod graph;
pub mod timeline;

use camino::Utf8PathBuf;
use forge_gates::gate::Criterion;
use forge_gates::trace::Trace;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use self::graph::Graph;
use self::timeline::Timeline;
use crate::evidence::bundle::Bundle;
use crate::evidence::state::ObjectId;
use crate::journal::{Head, Journal, State};
use crate::pipeline::acceptance::Acceptance;
use crate::pipeline::status::Status;
use crate::pipeline::{Outcome, Receipt, Stage};
use crate::spend::{Money, Statement};
use crate::task::board::Board;

/// All that `forge report` shows.
#[derive(Debug)]
pub struct Report {
    /// The name of the project's folder.
    pub name: String,
    /// When it was put together.
    pub at: Timestamp,
    /// The commit that is checked out.
    pub commit: Option<ObjectId>,
    /// How many files differ from that.
    pub uncommitted: usize,
    /// Where the pipeline stands, with all of its history.
    pub status: Status,
    /// Each stage, unless there is no pipeline.
    pub stages: Vec<StageRecord>,
    /// The requirements, if there is a spec or a task list.
    pub trace: Option<Trace>,
    /// What people have accepted, the earliest first.
    pub acceptances: Vec<Acceptance>,
    /// The latest bundles, the last one first.
    pub bundles: Vec<(Shelved, Currency)>,
    /// The runs, the last one first.
    pub runs: Vec<RunRecord>,
    /// What was spent.
    pub cost: Statement,
}

/// What is on record of one stage.
#[derive(Debug)]
pub struct StageRecord {
    /// Which.
    pub stage: Stage,
    /// What its gate asks for.
    pub criteria: Vec<Criterion>,
    /// Its receipt, if that is in force.
    pub receipt: Option<Receipt>,
    /// Its documents that are not as the gate saw them.
    pub edited: Vec<Utf8PathBuf>,
}

/// A bundle as it is kept for reports.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Shelved {
    /// When the comparison ended.
    pub at: Timestamp,
    /// The files that it judged.
    pub tree: ObjectId,
    /// What it found.
    pub bundle: Bundle,
}

/// Whether evidence is about the files as they stand.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Currency {
    /// It is.
    Current,
    /// These files differ.
    Outdated(Vec<Utf8PathBuf>),
    /// Git no longer has the files that it judged.
    Lost,
}

/// What is on record of one run.
#[derive(Debug)]
pub struct RunRecord {
    /// What it is, and where it stands.
    pub head: Head,
    /// What it is about: its task's words, or else its key.
    pub subject: String,
    /// What it was charged.
    pub spent: Money,
    /// The graphs that it worked through.
    pub graphs: Vec<Graph>,
    /// What it did, and when.
    pub timeline: Timeline,
}

impl StageRecord {
    /// How it ended, if it has.
    pub fn outcome(&self) -> Option<Outcome> {
        self.receipt.as_ref().map(|receipt| receipt.outcome)
    }
}

impl Currency {
    /// That of evidence whose tree differs from the present one in these files, if git could tell.
    pub fn of(differing: Option<Vec<Utf8PathBuf>>, bundle: &Bundle) -> Self {
        let Some(mut files) = differing else { return Self::Lost };
        // A task commits its own report with the change.
        let is_report = |path: &Utf8PathBuf| {
            path.starts_with("implementations")
                && path.extension() == Some("md")
                && bundle.files.iter().all(|file| file.path != *path)
        };
        files.retain(|path| crate::layout::is_in_tree(path) && !is_report(path));
        if files.is_empty() { Self::Current } else { Self::Outdated(files) }
    }
}

impl RunRecord {
    /// Reads a run's journal.
    pub fn new(head: Head, journal: &Journal, board: &Board, spent: Money, now: Timestamp) -> Self {
        let running_until = matches!(head.state, State::Running(_)).then_some(now);
        let timeline = Timeline::of(journal, running_until);
        let task =
            board.tasks.iter().find(|task| head.kind == "task" && task.id.to_string() == head.key);
        let subject = task.map_or(&head.key, |task| &task.text).clone();
        Self { head, subject, spent, graphs: Graph::all_of(journal, &timeline), timeline }
    }
}
