//! Compares what the runners reported, test by test.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::pairing::{Test, Written};
use super::{Comparison, Edit, Note, RegressionKind, Sides};
use crate::check::{CheckKind, CheckRun, Ending};
use crate::location::Location;
use crate::report::{Outcome, Runner, TestResult};
use crate::source::{self, Assertions, Marker, ResultIndex};

/// What tells one reported test from another.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestKey {
    suite: String,
    file: Option<Utf8PathBuf>,
    path: Vec<String>,
}

/// A new or changed test that passes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NewTest {
    /// Its name.
    pub name: String,
    /// Where it is written, if that was found.
    pub location: Option<Location>,
    /// Whether it is new, rather than changed.
    pub is_new: bool,
    /// What it does without the rest of the change.
    pub on_old_code: OnOldCode,
    /// Its results.
    pub keys: Vec<TestKey>,
}

/// What a test does against the code as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnOldCode {
    /// It fails there, so it proves the change.
    Fails,
    /// It does not build or load there: it needs the change, and may check little of it.
    DoesNotLoad,
    /// It passes there too.
    Passes,
    /// It was not tried, or could not be separated from the code.
    NotTried,
}

impl TestKey {
    /// The key of a result.
    pub fn of(result: &TestResult) -> Self {
        Self { suite: result.suite.clone(), file: result.file.clone(), path: result.path.clone() }
    }
}

impl NewTest {
    /// Records what it did in these runs of the new tests against the old code.
    pub fn try_on(&mut self, runs: &[CheckRun]) {
        let own: Vec<_> = runs
            .iter()
            .flat_map(|run| &run.tests)
            .filter(|test| {
                self.keys.iter().any(|key| key.path == test.path && key.suite == test.suite)
            })
            .collect();
        let broke =
            runs.iter().any(|run| matches!(run.ending, Ending::Exited(status) if status != 0));
        self.on_old_code = match own.iter().map(|test| test.outcome).max() {
            Some(Outcome::Failed) => OnOldCode::Fails,
            Some(Outcome::Passed) => OnOldCode::Passes,
            None if broke => OnOldCode::DoesNotLoad,
            _ => OnOldCode::NotTried,
        };
    }
}

/// One side's results, each with the written test that it is a run of, if that is in a changed file.
struct Reported<'a> {
    results: Vec<TestResult>,
    owners: Vec<Option<usize>>,
    tests: &'a [Test<'a>],
}

impl<'a> Reported<'a> {
    fn new(runs: &[&CheckRun], tests: &'a [Test<'a>], paths: &[Utf8PathBuf]) -> Self {
        let results: Vec<_> = runs.iter().flat_map(|run| run.tests.iter().cloned()).collect();
        let written: Vec<_> =
            tests.iter().map(|test| (test.file.path.as_path(), &test.case)).collect();
        let mut owners = vec![None; results.len()];
        // A subtest comes after its parent, so the most specific owner is the last.
        for (test, runs) in ResultIndex::new(&results)
            .with_files(paths.iter().map(Utf8PathBuf::as_path))
            .assign(&written)
            .into_iter()
            .enumerate()
        {
            runs.into_iter().for_each(|run| owners[run] = Some(test));
        }
        Self { results, owners, tests }
    }

    fn owner(&self, at: usize) -> Option<&Test<'_>> {
        self.owners[at].map(|test| &self.tests[test])
    }

    fn describe(&self, at: usize) -> (String, Option<Location>) {
        let result = &self.results[at];
        let place = result.file.as_ref().map_or(result.suite.as_str(), |file| file.as_str());
        let name = result.path.join(" › ");
        match self.owner(at) {
            Some(test) => (name, Some(test.location())),
            None if place.is_empty() => (name, None),
            None => (format!("{place} › {name}"), None),
        }
    }
}

/// Which result of the change each result of the baseline became.
fn successors(
    before: &Reported<'_>,
    after: &Reported<'_>,
    written: &Written<'_>,
    edits: &[Edit],
    review: &mut Vec<Note>,
) -> Vec<Option<usize>> {
    /// What two results may have in common, from most to least telling.
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Likeness<'a> {
        Key(TestKey),
        Heir(usize),
        Name(&'a [String]),
        Siblings(&'a str, Option<&'a Utf8PathBuf>, &'a [String], Option<&'a str>),
    }
    fn likeness<'a>(
        side: &'a Reported<'_>,
        at: usize,
        step: u8,
        heir: impl Fn(usize) -> Option<usize>,
    ) -> Option<Likeness<'a>> {
        let result = &side.results[at];
        let (name, parents) = result.path.split_last()?;
        match (step, side.owners[at]) {
            (0, _) => Some(Likeness::Key(TestKey::of(result))),
            (1, Some(owner)) => heir(owner).map(Likeness::Heir),
            // With its file unchanged, it moved with a package or is named from data.
            (2, None) => Some(Likeness::Name(&result.path[parents.len()..])),
            (3, None) => Some(Likeness::Siblings(
                &result.suite,
                result.file.as_ref(),
                parents,
                name.split_once('[').map(|(stem, _)| stem),
            )),
            _ => None,
        }
    }
    let mut successors = vec![None; before.results.len()];
    let mut taken = vec![false; after.results.len()];
    for step in 0..4 {
        let mut free: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for at in (0..taken.len()).rev().filter(|&at| !taken[at]) {
            likeness(after, at, step, Some)
                .into_iter()
                .for_each(|key| free.entry(key).or_default().push(at));
        }
        for (at, successor) in
            successors.iter_mut().enumerate().filter(|(_, successor)| successor.is_none())
        {
            *successor = likeness(before, at, step, |owner| written.heir[owner]).and_then(|key| {
                let candidates = free.get_mut(&key)?;
                let name = |side: &Reported<'_>, at: usize| {
                    side.results[at].path.last().cloned().unwrap_or_default()
                };
                let old = name(before, at);
                let homes: Vec<_> = edits
                    .iter()
                    .filter(|edit| step == 3 && !old.contains('[') && edit.loses(&old))
                    .collect();
                if homes.is_empty() {
                    return candidates.pop();
                }
                // Only its name is known of it, so it was renamed only if a new name stands where that did.
                let next = candidates
                    .iter()
                    .rposition(|&next| homes.iter().any(|edit| edit.gains(&name(after, next))))?;
                let message = format!(
                    "`{old}` is gone and `{}` is new, which is taken for a rename",
                    name(after, candidates[next])
                );
                review.push(Note { location: Some(Location::top(homes[0].path())), message });
                Some(candidates.remove(next))
            });
            successor.iter().for_each(|&next| taken[next] = true);
        }
    }
    successors
}

/// Whether a result only stands for a file that could not be loaded, and goes when that is mended.
fn is_load_failure(result: &TestResult) -> bool {
    let is_file = matches!(&result.path[..], [name] if source::is_program(name.as_str().into()));
    result.outcome == Outcome::Failed && (is_file || result.suite.starts_with("unittest.loader"))
}

/// What the runs settled about the written tests.
pub(super) struct Ran {
    /// The tests before whose fate has been reported, or that were skipped already.
    pub settled: BTreeSet<usize>,
    /// The tests after that ran.
    pub running: BTreeSet<usize>,
}

pub(super) fn compare(sides: Sides<'_>, written: &Written<'_>, found: &mut Comparison) -> Ran {
    let tested = sides.checks.iter().filter(|pair| {
        pair.after.as_ref().is_some_and(|run| run.kind == CheckKind::Test && run.is_evidence())
    });
    let comparable: Vec<_> =
        tested.filter(|pair| pair.before.as_ref().is_none_or(CheckRun::is_evidence)).collect();
    let runs = [
        comparable.iter().filter_map(|pair| pair.before.as_ref()).collect::<Vec<_>>(),
        comparable.iter().filter_map(|pair| pair.after.as_ref()).collect(),
    ];
    let (before, after) = (
        Reported::new(&runs[0], &written.before, sides.paths[0]),
        Reported::new(&runs[1], &written.after, sides.paths[1]),
    );
    // A run that broke off lacks results for that reason, which has been reported once.
    let broke_off = |run: &&CheckRun| {
        !run.problems.is_empty() || (run.ending != Ending::Exited(0) && run.tests.is_empty())
    };
    let absence_tells = !sides.partial
        && !comparable.iter().any(|pair| {
            pair.after.iter().any(|run| broke_off(&run))
                && !pair.before.iter().any(|run| broke_off(&run))
        });
    let successors = successors(&before, &after, written, sides.edits, &mut found.review);
    let has_new_results = successors.iter().flatten().count() < after.results.len();
    let is_run = |result: &TestResult| matches!(result.outcome, Outcome::Passed | Outcome::Failed);
    let running: BTreeSet<_> = after
        .owners
        .iter()
        .zip(&after.results)
        .filter(|(_, result)| is_run(result))
        .filter_map(|(owner, _)| *owner)
        .collect();
    let mut settled = BTreeSet::new();
    let only = written.after.iter().find(|test| test.case.marker == Some(Marker::Only));
    let shadowed = |file: Option<&Location>| {
        only.filter(|only| file.is_none_or(|at| at.file == only.file.path))
            .map(|only| format!("is shadowed by `.only` at {}", only.location()))
    };
    let mut predecessors = vec![None; after.results.len()];
    let shares_heir =
        |owner: usize| written.heir.iter().filter(|heir| **heir == written.heir[owner]).count() > 1;

    for (at, old) in before.results.iter().enumerate() {
        successors[at].iter().for_each(|&next| predecessors[next] = Some(old.outcome));
        let (name, location) =
            successors[at].map_or_else(|| before.describe(at), |next| after.describe(next));
        let owner = before.owners[at];
        let loss = match successors[at].map(|next| after.results[next].outcome) {
            _ if !is_run(old) => None,
            Some(Outcome::Skipped) => Some((
                RegressionKind::Skipped,
                shadowed(location.as_ref()).unwrap_or("is now skipped".into()),
            )),
            Some(Outcome::ExpectedFailure) => {
                Some((RegressionKind::ExpectedToFail, "is now expected to fail".into()))
            }
            Some(Outcome::Passed | Outcome::Failed) => {
                // A class that has lost its own test may now inherit one of that name.
                let is_inherited = old.runner == Runner::Python
                    && successors[at].is_some_and(|next| {
                        after.owners[next].is_none()
                            && TestKey::of(&after.results[next]) == TestKey::of(old)
                    });
                settled
                    .extend(owner.filter(|&owner| is_inherited && written.heir[owner].is_none()));
                continue;
            }
            None => match owner.map(|owner| (owner, written.heir[owner])) {
                // A deleted test is reported from the source, once for all its cases.
                Some((_, None)) => continue,
                _ if !absence_tells => continue,
                None if has_new_results && is_load_failure(old) => continue,
                Some((owner, Some(heir))) if running.contains(&heir) && shares_heir(owner) => {
                    continue;
                }
                Some((_, Some(heir))) if running.contains(&heir) => {
                    Some((RegressionKind::Deleted, "is a case that is gone".into()))
                }
                _ => Some((
                    RegressionKind::NotRun,
                    shadowed(location.as_ref()).unwrap_or("no longer runs".into()),
                )),
            },
        };
        let is_whole = owner
            .is_some_and(|owner| written.heir[owner].is_none_or(|heir| !running.contains(&heir)));
        let ran_before = |owner| {
            before
                .owners
                .iter()
                .zip(&before.results)
                .any(|(other, result)| *other == Some(owner) && is_run(result))
        };
        settled.extend(owner.filter(|&owner| is_whole && (loss.is_some() || !ran_before(owner))));
        loss.into_iter().for_each(|(kind, message)| {
            found.regress(kind, name.clone(), location.clone(), message, "")
        });
    }

    let changed: BTreeSet<_> = (written.heir.iter().zip(&written.before))
        .filter_map(|(heir, old)| {
            heir.filter(|&heir| written.after[heir].case.digest != old.case.digest)
        })
        .collect();
    let mut passing: BTreeMap<Result<usize, usize>, NewTest> = BTreeMap::new();
    for (at, new) in after.results.iter().enumerate() {
        let ((name, location), key) = (after.describe(at), TestKey::of(new));
        let is_written_anew = after.owners[at].is_some_and(|owner| !written.inherited[owner]);
        match (predecessors[at], new.outcome) {
            _ if sides.flaky.contains(&key) => found.flaky.push(name),
            (Some(Outcome::Failed), Outcome::Failed) => found.still_failing.push(name),
            (_, Outcome::Failed) => {
                let detail = new
                    .message
                    .as_deref()
                    .map(|message| format!(": {}", crate::prose::excerpt(message)))
                    .unwrap_or_default();
                let what =
                    if predecessors[at] == Some(Outcome::Passed) { "now fails" } else { "fails" };
                found.regress(
                    RegressionKind::NewFailure,
                    name,
                    location,
                    format!("{what}{detail}"),
                    "",
                );
            }
            (Some(Outcome::Failed | Outcome::ExpectedFailure), Outcome::Passed) => {
                found.fixed.push(name)
            }
            (None, Outcome::Skipped | Outcome::ExpectedFailure) if is_written_anew => {
                found.review.push(Note {
                    location,
                    message: format!("the new test `{name}` is skipped or expected to fail"),
                });
            }
            (earlier, Outcome::Passed) => {
                let test = after.owner(at);
                let asserts =
                    test.is_none_or(|test| test.case.assertions != Assertions::Read(Vec::new()));
                let is_new = earlier.is_none()
                    && (test.is_some() || (absence_tells && !runs[0].iter().any(broke_off)));
                if asserts
                    && (is_new || after.owners[at].is_some_and(|owner| changed.contains(&owner)))
                {
                    let name = test.map_or(name, Test::name);
                    let entry = passing.entry(after.owners[at].ok_or(at)).or_insert(NewTest {
                        name,
                        location,
                        is_new,
                        on_old_code: OnOldCode::NotTried,
                        keys: Vec::new(),
                    });
                    entry.is_new |= is_new;
                    entry.keys.push(key);
                }
            }
            _ => {}
        }
    }
    found.new_tests.extend(passing.into_values());
    Ran { settled, running }
}
