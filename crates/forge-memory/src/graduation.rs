//! Decides which lessons and workflows have earned a place in every project on this machine.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::gist::Print;
use crate::learning::Sighting;
use crate::lesson::Lesson;
use crate::short_digest;
use crate::votes::{self, Ballot, Vote};

/// How many clean runs a workflow needs.
pub const RUNS_NEEDED: usize = 2;

/// What tells a repository from others. Clones and worktrees share at least one mark.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity(BTreeSet<String>);

/// A sighting that is offered for graduation. No project is ever shown one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    /// Tells it from the other sightings.
    pub key: String,
    /// Where it arose.
    pub repository: Identity,
    /// What arose.
    pub sighting: Sighting,
}

/// A clean run of a workflow.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// The workflow's file name.
    pub name: String,
    /// The digest of its text.
    pub digest: String,
    /// The repository's store, for a workflow that has graduated from there.
    pub from: String,
    /// When.
    pub at: Timestamp,
}

impl Identity {
    /// From a repository's root commits, and its own and its remotes' addresses.
    pub fn of<'a>(marks: impl IntoIterator<Item = &'a str>) -> Self {
        let plain = |mark: &str| {
            let address = mark.split_once("://").map_or(mark, |(_, rest)| rest);
            let address = address.split_once('@').map_or(address, |(_, host)| host);
            let address = address.trim_end_matches('/').trim_end_matches(".git");
            short_digest(&address.trim_end_matches('/').replace(':', "/").to_lowercase())
        };
        Self(marks.into_iter().filter(|mark| !mark.is_empty()).map(plain).collect())
    }
}

/// The lessons that some new candidates make graduate, and the votes for those that already have.
/// A candidate has no words, so it takes them from the lesson `at_hand` that is just as it arose.
pub fn lessons(
    (new, at_hand): (&[Candidate], &[Lesson]),
    earlier: &[Candidate],
    graduated: &[Lesson],
    now: Timestamp,
) -> (Vec<Lesson>, Vec<Ballot>) {
    let mut known = Vec::from_iter(graduated.iter().map(|it| (it.id.clone(), Print::of(it))));
    let (mut lessons, mut ballots) = (Vec::new(), Vec::new());
    for Candidate { sighting, repository, .. } in new {
        let print = &sighting.print;
        if let Some((id, _)) = known.iter().find(|(_, it)| it.repeats(print)) {
            ballots.push(Ballot { lesson: id.clone(), vote: Vote::Again, at: sighting.at });
            continue;
        }
        // A shallow clone may share a mark only with a third copy.
        let mut marks = repository.0.clone();
        for other in earlier {
            if !marks.is_disjoint(&other.repository.0) {
                marks.extend(other.repository.0.iter().cloned());
            }
        }
        let elsewhere = earlier
            .iter()
            .find(|it| marks.is_disjoint(&it.repository.0) && it.sighting.print.repeats(print));
        if let Some(other) = elsewhere
            && let Some(lesson) = at_hand.iter().find(|it| it.digest() == sighting.digest)
            && known.iter().all(|(id, _)| *id != lesson.id)
        {
            let mut lesson = Lesson { date: Some(now), ..lesson.clone() };
            // One repository's paths mean something else in the next.
            lesson.paths.retain(|glob| other.sighting.paths.contains(&short_digest(glob)));
            ballots.push(Ballot {
                lesson: lesson.id.clone(),
                vote: Vote::Worded(lesson.wording()),
                at: now,
            });
            known.push((lesson.id.clone(), print.clone()));
            lessons.push(lesson);
        }
    }
    (lessons, ballots)
}

/// The latest run of each workflow that has run cleanly often enough as it then stood, and is not
/// among those that have graduated. A name that another repository holds is left to it until it expires.
pub fn workflows<'a>(runs: &'a [Run], graduated: &[Run], now: Timestamp) -> Vec<&'a Run> {
    let mut names = BTreeSet::new();
    let latest = runs.iter().rev().filter(|run| names.insert(&run.name));
    let is_due = |run: &&Run| {
        let count =
            runs.iter().filter(|it| (&it.name, &it.digest) == (&run.name, &run.digest)).count();
        let is_free = graduated.iter().rfind(|it| it.name == run.name).is_none_or(|held| {
            let may_replace = held.from == run.from
                || held.digest == run.digest
                || votes::has_expired(held.at, now);
            may_replace && (held.at < run.at || held.digest != run.digest)
        });
        count >= RUNS_NEEDED && is_free && !votes::has_expired(run.at, now)
    };
    latest.filter(is_due).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::day;

    #[test]
    fn clones_count_as_one_repository() {
        let lesson = [Lesson { rule: "Close the cursor".into(), ..Lesson::default() }];
        let candidate = |marks: &[&str]| Candidate {
            key: String::new(),
            repository: Identity::of(marks.iter().copied()),
            sighting: Sighting::of(&lesson[0], "", true),
        };
        let first = [candidate(&["root1", "/a/.git", "git@example.com:team/app.git"])];
        let graduates =
            |marks| lessons((&[candidate(marks)], &lesson), &first, &[], day(0)).0.len();
        assert_eq!(graduates(&["root1", "/b/.git"]), 0);
        assert_eq!(graduates(&["shallow", "https://example.com/team/app"]), 0);
        assert_eq!(graduates(&["shallow", "file:///a"]), 0);
        assert_eq!(graduates(&["root2", "/b/.git"]), 1);
    }

    #[test]
    fn a_workflow_needs_two_runs_as_it_stands() {
        let run = |digest: &str, from: &str, at| Run {
            name: "a.yaml".into(),
            digest: digest.into(),
            from: from.into(),
            at: day(at),
        };
        assert!(workflows(&[run("x", "p", 40), run("y", "p", 41)], &[], day(41)).is_empty());
        let runs = [run("x", "p", 40), run("x", "p", 41)];
        let due = |held: Run| workflows(&runs, &[held], day(41)).len();
        assert_eq!(
            [run("x", "p", 41), run("z", "q", 39), run("z", "q", 1), run("z", "p", 39)].map(due),
            [0, 0, 1, 1]
        );
    }
}
