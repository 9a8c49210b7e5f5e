//! How far a task has got, in a few characters and in words.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::board::{Board, Status};
use crate::pipeline::Position;

/// What a task's run is doing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    /// Running the checks before any change.
    Baseline,
    /// Waiting for the person's answers.
    Questions,
    /// Research, and the second opinion on it.
    Research,
    /// Writing the plan.
    Plan,
    /// Reviewing it: the round, and the result so far of each review.
    PlanReview(u32, [Option<bool>; 3]),
    /// Building: how many steps are done, of how many.
    Build(usize, usize),
    /// Running the checks and the testers.
    Verify,
    /// Reviewing the diff, in this round.
    Review(u32),
    /// Collecting and auditing evidence.
    Audit,
    /// Committing.
    Commit,
    /// Mending the docs that the change made stale.
    Docs,
}

impl Phase {
    fn code(&self) -> String {
        let mark = |(letter, result): (char, &Option<bool>)| {
            format!("{letter}{}", result.map_or('·', |passed| if passed { '✓' } else { '✗' }))
        };
        match self {
            Self::Baseline => "BAS".into(),
            Self::Questions => "ASK".into(),
            Self::Research => "RES".into(),
            Self::Plan => "PLN".into(),
            Self::PlanReview(round, results) => {
                format!("REV·{round} {}", "SI2".chars().zip(results).map(mark).collect::<String>())
            }
            Self::Build(done, total) => format!("EXE {done}/{total}"),
            Self::Verify => "VER".into(),
            Self::Review(round) => format!("ADV·{round}"),
            Self::Audit => "AUD".into(),
            Self::Commit => "COM".into(),
            Self::Docs => "DOC".into(),
        }
    }

    /// The same in words.
    pub fn words(&self) -> String {
        match self {
            Self::Baseline => "taking the baseline".into(),
            Self::Questions => "asking".into(),
            Self::Research => "researching".into(),
            Self::Plan => "planning".into(),
            Self::PlanReview(round, _) => format!("reviewing the plan, round {round}"),
            Self::Build(_, 1) => "building".into(),
            Self::Build(done, total) => format!("building, with {done} of {total} steps done"),
            Self::Verify => "verifying".into(),
            Self::Review(round) => format!("reviewing the diff, round {round}"),
            Self::Audit => "collecting evidence".into(),
            Self::Commit => "committing".into(),
            Self::Docs => "refreshing the docs".into(),
        }
    }
}

/// The status line: the active task's phase or else the stage, and how many tasks wait. Empty if there is nothing to say.
pub fn line(board: &Board, position: Option<Position>) -> String {
    let phase = board.active().map(|task| task.phase.as_ref().map_or("NEW".into(), Phase::code));
    let stage = position
        .map(|at| if at.released { "released".into() } else { format!("stage {}/12", at.stage) });
    let mut parts = Vec::from_iter(phase.or(stage));
    for (status, word) in [(Status::Parked, "parked"), (Status::Blocked, "blocked")] {
        let count = board.tasks.iter().filter(|task| task.status == status).count();
        parts.extend((count > 0).then(|| format!("+{count}{word}")));
    }
    if parts.is_empty() { String::new() } else { format!("forge:{}", parts.join(" ")) }
}

/// What a conversation is told of the open tasks, at its start and after compaction.
pub fn briefing(board: &Board) -> String {
    let mut text = String::new();
    if let Some(task) = board.active() {
        let phase = task.phase.as_ref().map_or("not started".into(), Phase::words);
        _ = writeln!(
            text,
            "[Forge] Task `{}` is open ({phase}): {:.200}\nIf you are working on it, `forge do` says what is next.",
            task.id,
            task.title()
        );
    }
    let waiting =
        board.tasks.iter().filter(|task| task.is_open() && task.status != Status::Active).count();
    if waiting > 0 {
        _ = writeln!(text, "[Forge] Tasks set aside: {waiting}. `forge task list` shows them.");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::board::Options;

    #[test]
    fn lines() {
        let (mut board, now) = (Board::default(), jiff::Timestamp::UNIX_EPOCH);
        assert_eq!(line(&board, None), "");
        let id = board.add("one", Options::default(), now).unwrap();
        board.activate(&id, now).unwrap();
        board.touch(&id, now, |task| task.phase = Some(Phase::Build(4, 6)));
        assert_eq!(line(&board, None), "forge:EXE 4/6");
        board.add("two", Options::default(), now).unwrap();
        board.touch(&id, now, |task| {
            task.phase = Some(Phase::PlanReview(2, [Some(true), Some(true), Some(false)]))
        });
        assert_eq!(line(&board, None), "forge:REV·2 S✓I✓2✗ +1parked");
    }
}
