//! Turns the urgent findings into parked tasks, one for each file and category.

use std::collections::BTreeMap;

use forge_gates::hygiene::{Priority, Scan};
use jiff::Timestamp;
use serde::Serialize;

use crate::markup;
use crate::task::board::{Board, BoardError, Options, Status, TaskId};

/// The most tasks that one scan stands for, and the most findings that one task lists.
const MOST_TASKS: usize = 50;
const MOST_LISTED: usize = 40;

/// What became of the urgent findings.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Parked {
    /// The new tasks.
    pub added: Vec<TaskId>,
    /// Those that were open already, or that a person gave up.
    pub known: Vec<TaskId>,
    /// How many more there would have been.
    pub left_out: usize,
}

/// Adds a task for the P0 and P1 findings of each file and category that has none.
pub fn park(board: &mut Board, scan: &Scan, now: Timestamp) -> Result<Parked, BoardError> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for finding in scan.findings.iter().filter(|it| it.priority <= Priority::P1) {
        groups.entry((finding.category, &finding.location.file)).or_default().push(finding);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, findings)| findings[0]);
    let mut parked =
        Parked { left_out: groups.len().saturating_sub(MOST_TASKS), ..Parked::default() };
    groups.truncate(MOST_TASKS);
    // The task that was added last is the first to be resumed.
    for ((category, file), findings) in groups.into_iter().rev() {
        let title = format!("Fix {category} in {}", markup::code(file.as_str()));
        let listed: Vec<_> = findings.iter().take(MOST_LISTED).map(|it| super::plain(it)).collect();
        let text = format!(
            "{title}\n\n`forge hygiene` reported what is quoted below. Mend the cause of each, \
             and do not silence the analyser.\n\n{}",
            markup::block(&listed.join("\n"))
        );
        match board.tasks.iter().find(|it| it.title() == title && it.status != Status::Completed) {
            Some(task) => parked.known.insert(0, task.id.clone()),
            None => {
                let id = board.add(&text, Options::default(), now)?;
                board.park(&id, Some(format!("a {} hygiene finding", findings[0].priority)), now);
                parked.added.insert(0, id);
            }
        }
    }
    Ok(parked)
}
