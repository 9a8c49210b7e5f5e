//! The tasks of one checkout: which is being worked, which wait, and why.

use std::fmt;

use forge_gates::digest::Digest;
use forge_gates::prose;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::statusline::Phase;
use crate::stored::Version;

/// How many closed tasks are remembered.
const CLOSED_KEPT: usize = 30;
/// The longest description of a task.
pub const MAX_BYTES: usize = 100_000;

/// Every task, the one touched last first.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Board {
    version: Version,
    /// The tasks.
    pub tasks: Vec<Task>,
}

/// Names a task, in words that a person can type and a file can be called by.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TaskId(String);

/// One task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    /// Its name.
    pub id: TaskId,
    /// What was asked.
    pub text: String,
    /// How it is to be done.
    pub options: Options,
    /// Where it stands.
    pub status: Status,
    /// Why it was parked or abandoned, or the note that it was completed with.
    pub reason: Option<String>,
    /// The task that it was spawned from.
    pub parent: Option<TaskId>,
    /// Whether that one waits for it.
    pub blocks_parent: bool,
    /// How far its run has got.
    pub phase: Option<Phase>,
    /// When any of this last changed.
    pub updated: Timestamp,
}

/// How a task is to be done.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// As a large one, whatever its size.
    pub full: bool,
    /// With a reviewed plan, whatever its size.
    pub plan: bool,
    /// With questions first.
    pub discuss: bool,
    /// The change is the one that is in the tree already.
    pub existing: bool,
    /// Without a commit.
    pub no_commit: bool,
}

/// Where a task stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It is the one being worked.
    Active,
    /// It waits for a child.
    Blocked,
    /// It is set aside.
    Parked,
    /// It is done.
    Completed,
    /// It was given up.
    Abandoned,
}

/// Why a board cannot do what was asked.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
pub struct BoardError {
    /// The cause.
    pub problem: String,
    /// What to do.
    pub hint: String,
}

impl TaskId {
    /// Its text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Options {
    /// These with those that a later command gives. While a run is under way, only the commit can be called off.
    pub fn with(self, later: Self, is_under_way: bool) -> Self {
        let no_commit = self.no_commit || later.no_commit;
        if is_under_way {
            return Self { no_commit, ..self };
        }
        Self {
            full: self.full || later.full,
            plan: self.plan || later.plan,
            discuss: self.discuss || later.discuss,
            existing: self.existing || later.existing,
            no_commit,
        }
    }
}

impl Task {
    /// Whether there is work left in it.
    pub fn is_open(&self) -> bool {
        self.status < Status::Completed
    }

    /// Its first line.
    pub fn title(&self) -> &str {
        self.text.lines().next().unwrap_or_default()
    }
}

/// Up to four of a text's words, in any script, and four digits that tell it from its likes.
pub fn slug(text: &str, salt: &str) -> String {
    const SMALL_WORDS: [&str; 10] =
        ["a", "an", "the", "to", "of", "in", "for", "and", "on", "that"];
    let lower = text.to_lowercase();
    let words = lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !SMALL_WORDS.contains(word));
    let stem: String = words.take(4).flat_map(|word| word.chars().take(14).chain(['-'])).collect();
    format!(
        "{}{:.4}",
        if stem.is_empty() { "task-" } else { &stem },
        Digest::of_parts([text, salt]).to_string()
    )
}

impl Board {
    /// The task being worked.
    pub fn active(&self) -> Option<&Task> {
        self.tasks.iter().find(|task| task.status == Status::Active)
    }

    /// The task of this ID.
    pub fn get(&self, id: &TaskId) -> Option<&Task> {
        self.tasks.iter().find(|task| task.id == *id)
    }

    /// The open task whose ID starts so; with no name, the active one, or else the one parked last.
    pub fn find(&self, name: Option<&str>) -> Result<&Task, BoardError> {
        let open = || self.tasks.iter().filter(|task| task.is_open());
        let Some(name) = name else {
            let hint = "start one with `forge do \"<task>\"`".into();
            return open()
                .min_by_key(|task| (task.status != Status::Active, task.status == Status::Blocked))
                .ok_or(BoardError { problem: "no task is open".into(), hint });
        };
        match open().filter(|task| task.id.0.starts_with(name)).collect::<Vec<_>>()[..] {
            [task] => Ok(task),
            [] => {
                let near = prose::nearest(name, open().map(|task| task.id.as_str()));
                let hint = near.map_or("`forge task list` names them".into(), |id| {
                    format!("did you mean `{id}`?")
                });
                Err(BoardError { problem: format!("no open task is called `{name}`"), hint })
            }
            [first, second, ..] => Err(BoardError {
                problem: format!("`{name}` could be `{}` or `{}`", first.id, second.id),
                hint: "give more of its name".into(),
            }),
        }
    }

    /// Adds a parked task.
    pub fn add(
        &mut self,
        text: &str,
        options: Options,
        now: Timestamp,
    ) -> Result<TaskId, BoardError> {
        let text = text.trim();
        if text.is_empty() || text.len() > MAX_BYTES {
            let problem = format!("a task is described in 1 to {MAX_BYTES} bytes");
            return Err(BoardError {
                problem,
                hint: "say what to do, and name a file for the details".into(),
            });
        }
        let mut ids = (0..).map(|attempt: u32| TaskId(slug(text, &format!("{now} {attempt}"))));
        let id = ids.find(|id| self.get(id).is_none()).expect("some ID is free");
        let (status, text) = (Status::Parked, text.to_owned());
        self.tasks.insert(
            0,
            Task {
                id: id.clone(),
                text,
                options,
                status,
                reason: None,
                parent: None,
                blocks_parent: false,
                phase: None,
                updated: now,
            },
        );
        Ok(id)
    }

    /// Adds a parked child. A parent that it blocks can be worked again once it is closed.
    pub fn spawn(
        &mut self,
        parent: &TaskId,
        text: &str,
        blocks: Blocks,
        now: Timestamp,
    ) -> Result<TaskId, BoardError> {
        let id = self.add(text, Options::default(), now)?;
        self.touch(&id, now, |child| {
            (child.parent, child.blocks_parent) = (Some(parent.clone()), blocks == Blocks::Parent)
        });
        if blocks == Blocks::Parent {
            self.set(parent, Status::Blocked, Some(format!("it waits for `{id}`")), now);
        }
        Ok(id)
    }

    /// Makes a task the active one, and parks the one that was.
    pub fn activate(&mut self, id: &TaskId, now: Timestamp) -> Result<(), BoardError> {
        if let Some(child) = self.blocker(id) {
            let hint = format!(
                "`forge task resume {0}` works on that, and `forge task abandon --id {0}` gives it up",
                child.id
            );
            return Err(BoardError { problem: format!("`{id}` waits for `{}`", child.id), hint });
        }
        if let Some(other) = self.active().map(|task| task.id.clone()).filter(|other| other != id) {
            self.set(&other, Status::Parked, Some(format!("`{id}` took its place")), now);
        }
        self.set(id, Status::Active, None, now);
        Ok(())
    }

    /// Sets a task aside, unless it is closed or blocked.
    pub fn park(&mut self, id: &TaskId, reason: Option<String>, now: Timestamp) {
        if self.get(id).is_some_and(|task| matches!(task.status, Status::Active | Status::Parked)) {
            self.set(id, Status::Parked, reason, now);
        }
    }

    /// Completes or abandons a task, which frees a parent that waited only for it.
    pub fn close(&mut self, id: &TaskId, status: Status, reason: Option<String>, now: Timestamp) {
        self.set(id, status, reason, now);
        let parent = self.get(id).and_then(|task| self.get(task.parent.as_ref()?));
        if let Some(parent) = parent
            .filter(|it| it.status == Status::Blocked && self.blocker(&it.id).is_none())
            .map(|it| it.id.clone())
        {
            let ended = if status == Status::Completed { "is done" } else { "was abandoned" };
            self.set(
                &parent,
                Status::Parked,
                Some(format!("`{id}` {ended}, so it can go on")),
                now,
            );
        }
        let mut closed = 0;
        self.tasks.retain(|task| {
            closed += usize::from(!task.is_open());
            task.is_open() || closed <= CLOSED_KEPT
        });
    }

    /// Changes a task, and moves it to the front.
    pub fn touch(&mut self, id: &TaskId, now: Timestamp, change: impl FnOnce(&mut Task)) {
        if let Some(at) = self.tasks.iter().position(|task| task.id == *id) {
            self.tasks[..=at].rotate_right(1);
            self.tasks[0].updated = now;
            change(&mut self.tasks[0]);
        }
    }

    fn blocker(&self, id: &TaskId) -> Option<&Task> {
        self.tasks
            .iter()
            .find(|task| task.is_open() && task.blocks_parent && task.parent.as_ref() == Some(id))
    }

    fn set(&mut self, id: &TaskId, status: Status, reason: Option<String>, now: Timestamp) {
        self.touch(id, now, |task| (task.status, task.reason) = (status, reason));
    }
}

/// Whether a child holds its parent up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "they read as they are")]
pub enum Blocks {
    Parent,
    Nothing,
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn ids_keep_the_words_of_any_script() {
        let ids = ["Add a limit to the cart!", "Добавить лимит", "上限を追加する", "../.."]
            .map(|text| slug(text, ""));
        insta::assert_snapshot!(ids.join(" "), @"add-limit-cart-1b1a добавить-лимит-5022 上限を追加する-b4e0 task-9cdf");
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn one_task_is_active_and_only_an_open_child_blocks(moves in prop::collection::vec((0..6u8, 0..8usize), 0..40)) {
            let (mut board, now) = (Board::default(), Timestamp::UNIX_EPOCH);
            board.add("first", Options::default(), now).unwrap();
            for (verb, pick) in moves {
                let open: Vec<_> = board.tasks.iter().filter(|task| task.is_open()).collect();
                let Some(id) = open.get(pick % open.len().max(1)).map(|task| task.id.clone()) else { break };
                match verb {
                    0 => _ = board.spawn(&id, "child", Blocks::Parent, now).unwrap(),
                    1 => _ = board.spawn(&id, "child", Blocks::Nothing, now).unwrap(),
                    2 => _ = board.activate(&id, now),
                    3 => board.park(&id, None, now),
                    4 => board.close(&id, Status::Completed, None, now),
                    _ => board.close(&id, Status::Abandoned, None, now),
                }
                prop_assert!(board.tasks.iter().filter(|task| task.status == Status::Active).count() <= 1);
                for task in board.tasks.iter().filter(|task| task.is_open()) {
                    prop_assert_eq!(task.status == Status::Blocked, board.blocker(&task.id).is_some());
                }
            }
        }
    }
}
