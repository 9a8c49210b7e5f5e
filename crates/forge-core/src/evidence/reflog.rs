//! Tells from git's record of HEAD which commits were made here, and which came from elsewhere.

use super::state::ObjectId;

/// One move of HEAD.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    /// The commit that it left.
    pub from: ObjectId,
    /// The commit that it came to.
    pub to: ObjectId,
    /// Git's words for the cause.
    pub action: String,
}

impl Move {
    /// Whether it is a commit that somebody wrote here.
    pub fn is_authored(&self) -> bool {
        self.is_any(&["commit:", "commit (amend)", "revert:"])
    }

    fn is_any(&self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.action.starts_with(start))
    }
}

/// The commits before and after each pull or rebase that only brought other people's work, earliest
/// first. `moves` has the latest first. Half a rebase, or one that was mended by hand, holds the agent's work too.
pub fn arrivals(moves: &[Move]) -> Vec<[&ObjectId; 2]> {
    let (mut found, mut start) = (Vec::new(), None);
    for step in moves.iter().rev() {
        let verb = step.action.split(": ").next().unwrap_or_default();
        match verb.rsplit_once(" (").map(|(_, stage)| stage) {
            _ if !step.is_any(&["pull", "rebase", "merge origin/"]) => start = None,
            None => found.push([&step.from, &step.to]),
            Some("start)") => start = Some(&step.from),
            Some("pick)") => {}
            Some("finish)") => found.extend(start.take().map(|from| [from, &step.to])),
            Some(_) => start = None,
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_and_untouched_pulls_are_arrivals() {
        let actions = [
            "pull -q: Fast-forward",
            "commit: pull it (start)",
            "pull --rebase (start): checkout abc",
            "pull --rebase (pick): mine",
            "pull --rebase (finish): returning to refs/heads/main",
            "merge mine: Fast-forward",
            "rebase (start): checkout main",
            "rebase (continue): mine",
            "rebase (finish): returning to refs/heads/mine",
            "rebase (start): checkout main",
        ];
        let id = |at: usize| ObjectId::new(&at.to_string());
        let step = |(at, action): (usize, &str)| Move {
            from: id(at),
            to: id(at + 1),
            action: action.into(),
        };
        let moves: Vec<_> = actions.into_iter().enumerate().map(step).rev().collect();
        assert_eq!(arrivals(&moves), [[&id(0), &id(1)], [&id(2), &id(5)]]);
    }
}
