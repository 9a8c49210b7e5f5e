//! Compares the tests as they are written: which are gone, and what each asserts.

use std::collections::{BTreeMap, BTreeSet};

use super::pairing::{Test, Written, literals};
use super::results::Ran;
use super::strength::{is_incidental, is_stock, is_weak, operators, weakens};
use super::{Comparison, Note, RegressionKind};
use crate::digest::Digest;
use crate::source::{Assertion, Assertions, Marker, Naming};

/// One assertion, with the helpers that it calls taken apart.
#[derive(Clone)]
struct Claim {
    text: String,
    digest: Digest,
    shape: Digest,
    /// It is a call to a helper whose own assertions are counted instead.
    delegates: bool,
    /// It is only that some step gave no error.
    is_incidental: bool,
    /// A condition under which it is passed over.
    condition: Option<String>,
}

fn claims(test: &Test<'_>) -> Vec<Claim> {
    let claim = |found: &Assertion| {
        let text = &test.file.text[found.span.start..found.claim.end.max(found.span.start)];
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Claim {
            is_incidental: is_incidental(&text)
                || is_incidental(&test.file.text[found.span.clone()]),
            condition: found.condition.clone().map(|bytes| test.file.text[bytes].to_owned()),
            text,
            digest: found.digest,
            shape: found.shape,
            delegates: !found.inner.is_empty(),
        }
    };
    test.assertions()
        .iter()
        .flat_map(|found| std::iter::once(found).chain(&found.inner))
        .map(claim)
        .collect()
}

/// Removes from each list what the other has too, by some key, and gives those pairs.
fn cancel(
    old: &mut Vec<Claim>,
    new: &mut Vec<Claim>,
    key: impl Fn(&Claim) -> Digest,
) -> Vec<(Claim, Claim)> {
    let mut pairs = Vec::new();
    old.retain(|claim| {
        let twin = new.iter().position(|other| key(other) == key(claim));
        twin.map(|at| pairs.push((claim.clone(), new.remove(at)))).is_none()
    });
    pairs
}

pub(super) fn compare(written: &Written<'_>, ran: &Ran, found: &mut Comparison) {
    // How many more times each assertion stands in the changed files' tests: it may have only moved.
    let mut surplus: BTreeMap<Digest, isize> = BTreeMap::new();
    for (tests, sign) in [(&written.after, 1), (&written.before, -1)] {
        tests
            .iter()
            .flat_map(claims)
            .for_each(|claim| *surplus.entry(claim.digest).or_default() += sign);
    }
    let still_made = |claim: &Claim| surplus[&claim.digest] >= 0;
    for (at, old) in written.before.iter().enumerate().filter(|(at, _)| !ran.settled.contains(at)) {
        let Some(heir) = written.heir[at] else {
            let own = claims(old);
            let was_split = !own.is_empty() && own.iter().all(still_made) && own.len() > 1;
            if !was_split && old.case.marker != Some(Marker::Skip) {
                found.regress(
                    RegressionKind::Deleted,
                    old.name(),
                    Some(old.location()),
                    "was deleted".into(),
                    "",
                );
            }
            continue;
        };
        let new = &written.after[heir];
        let losses = found.regressions.len();
        let mut lose = |kind, message: String| {
            let state = if kind == RegressionKind::Weakened {
                new.case.digest.to_string()
            } else {
                String::new()
            };
            found.regress(kind, new.name(), Some(new.location()), message, &state);
        };
        let gained = new.case.marker.filter(|_| old.case.marker != new.case.marker);
        let now_panics =
            new.code().contains("should_panic") && !old.code().contains("should_panic");
        let (mut lost, mut added) = (claims(old), claims(new));
        let kept = cancel(&mut lost, &mut added, |claim| claim.digest);
        let emptied = new.case.assertions == Assertions::Read(Vec::new())
            && old.case.assertions != new.case.assertions;
        lost.retain(|claim| !still_made(claim));
        // A step that can no longer fail has no error to check.
        let ignores_more = ignored_errors(new) > ignored_errors(old);
        lost.retain(|claim| !claim.is_incidental || ignores_more);
        let mut notes = Vec::new();
        let passed_over =
            passed_over(&kept, &added, &mut notes).or_else(|| lost_row(written, old, new));
        match gained {
            Some(Marker::ExpectedFailure) => {
                lose(RegressionKind::ExpectedToFail, "is now expected to fail".into())
            }
            _ if now_panics && !kept.is_empty() => {
                lose(RegressionKind::ExpectedToFail, "is now expected to panic".into())
            }
            Some(Marker::Skip) if !ran.running.contains(&heir) => {
                lose(RegressionKind::Skipped, "is now skipped".into())
            }
            _ if emptied => lose(RegressionKind::Weakened, "no longer asserts anything".into()),
            _ => match passed_over.or_else(|| judge(lost, added, new, &mut notes)) {
                Some(message) => lose(RegressionKind::Weakened, message),
                None => notes.extend(gained.map(|marker| {
                    if marker == Marker::Only {
                        "is marked `.only`"
                    } else {
                        "is now skipped on some systems"
                    }
                    .to_owned()
                })),
            },
        }
        if notes.is_empty() && found.regressions.len() == losses && has_other_data(old, new) {
            notes.push("has other inputs or expected values".into());
        }
        found.review.extend(notes.into_iter().map(|note| Note {
            location: Some(new.location()),
            message: format!("`{}` {note}", new.name()),
        }));
    }
    let idle = written.after.iter().zip(&written.inherited).filter(|(test, inherited)| {
        !**inherited && test.case.assertions == Assertions::Read(Vec::new())
    });
    found.review.extend(idle.map(|(test, _)| Note {
        location: Some(test.location()),
        message: format!("the new test `{}` asserts nothing", test.name()),
    }));
    found.review.dedup();
}

/// Compares the helpers that tests in other files rely on. One that is gone was inlined, or breaks them.
pub(super) fn compare_helpers(helpers: &Written<'_>, found: &mut Comparison) {
    let made: BTreeSet<_> = helpers.after.iter().flat_map(claims).map(|it| it.digest).collect();
    for (old, heir) in helpers.before.iter().zip(&helpers.heir) {
        let Some(new) = heir.map(|heir| &helpers.after[heir]) else { continue };
        let (mut lost, mut added, mut notes) = (claims(old), claims(new), Vec::new());
        let kept = cancel(&mut lost, &mut added, |claim| claim.digest);
        lost.retain(|claim| {
            !claim.is_incidental && !claim.delegates && !made.contains(&claim.digest)
        });
        let loss =
            passed_over(&kept, &added, &mut notes).or_else(|| judge(lost, added, new, &mut notes));
        if let Some(message) = loss {
            let state = new.case.digest.to_string();
            found.regress(
                RegressionKind::Weakened,
                new.name(),
                Some(new.location()),
                message,
                &state,
            );
        }
        found.review.extend(notes.into_iter().map(|note| Note {
            location: Some(new.location()),
            message: format!("`{}` {note}", new.name()),
        }));
    }
}

/// How often a test throws an error away.
fn ignored_errors(test: &Test<'_>) -> usize {
    let code = test.code();
    ["_ =", "_ :=", ".ok()", ".unwrap_or"].iter().map(|mark| code.matches(mark).count()).sum()
}

/// How an assertion that was always made has come to depend on a condition, if one has. That is only
/// for review if the condition is about the system, or the test has gained a claim for the other case.
fn passed_over(
    kept: &[(Claim, Claim)],
    added: &[Claim],
    notes: &mut Vec<String>,
) -> Option<String> {
    let (claim, condition) = kept.iter().find_map(|(old, new)| {
        Some((new, new.condition.as_ref().filter(|_| old.condition.is_none())?))
    })?;
    let [claim, condition] = [&claim.text, condition].map(|text| crate::prose::excerpt(text));
    let message = format!("may now pass over `{claim}`, depending on `{condition}`");
    let is_about_system =
        ["platform", "os.name", "GOOS", "cfg!"].iter().any(|mark| condition.contains(mark));
    if is_about_system || added.iter().any(|claim| claim.condition.is_none()) {
        notes.push(message);
        return None;
    }
    Some(message)
}

/// Which row a test's table has lost, if it has fewer and that one is tried nowhere else.
fn lost_row(written: &Written<'_>, old: &Test<'_>, new: &Test<'_>) -> Option<String> {
    // Rows with names of their own are tests, and are compared as such.
    if old.case.naming == Naming::Cases || new.case.rows.len() >= old.case.rows.len() {
        return None;
    }
    let unchanged: BTreeSet<_> = written.before.iter().map(|test| test.case.digest).collect();
    let changed = written.after.iter().filter(|test| !unchanged.contains(&test.case.digest));
    let homes = |test: &Test<'_>| -> Vec<_> {
        let rows: Vec<_> = test.rows().map(literals).collect();
        if rows.is_empty() { vec![test.literals()] } else { rows }
    };
    let homes: Vec<_> = changed.flat_map(homes).collect();
    let is_lost = |row: &&str| match literals(row) {
        values if values.is_empty() => !new.file.text.contains(*row),
        values => !homes.iter().any(|home| values.is_subset(home)),
    };
    let row = old.rows().find(is_lost)?.split_whitespace().collect::<Vec<_>>().join(" ");
    Some(format!("no longer tries `{}`", crate::prose::excerpt(&row)))
}

/// Whether a value outside a test's assertions, as in its table of cases, is gone.
fn has_other_data(old: &Test<'_>, new: &Test<'_>) -> bool {
    let is_asserted = |value: &str| {
        old.assertions().iter().any(|found| old.file.text[found.span.clone()].contains(value))
    };
    let gone: BTreeSet<_> = &old.literals() - &new.literals();
    old.case.digest != new.case.digest
        && gone.iter().any(|value| !old.case.path.contains(value) && !is_asserted(value))
}

/// How a test got weaker, if it did, given the assertions that it lost and gained.
fn judge(
    mut lost: Vec<Claim>,
    mut added: Vec<Claim>,
    new: &Test<'_>,
    notes: &mut Vec<String>,
) -> Option<String> {
    let show = |claim: &Claim| crate::prose::excerpt(&claim.text);
    let mut replaced = cancel(&mut lost, &mut added, |claim| claim.shape);
    let values_now = new.literals();
    let calls_helper = added.iter().any(|claim| claim.delegates || !is_stock(&claim.text));
    let was_call = lost.iter().any(|claim| claim.delegates);
    // One assertion on a whole value, a table or a helper may take the place of several.
    let absorbs = added.iter().any(|claim| !is_weak(&claim.text));
    let is_absorbed = |claim: &Claim| {
        let values = literals(&claim.text);
        absorbs && values.is_subset(&values_now) && (!values.is_empty() || calls_helper)
    };
    if added.iter().any(|claim| claim.delegates) || was_call {
        lost.retain(|claim| !claim.delegates || !is_absorbed(claim));
        added.retain(|claim| !claim.delegates || was_call);
    }
    let spare = lost.len().saturating_sub(added.len());
    let absorbed: Vec<_> = lost.extract_if(.., |claim| is_absorbed(claim)).take(spare).collect();
    if lost.len() > added.len() {
        let gone = lost
            .iter()
            .rfind(|claim| !literals(&claim.text).is_subset(&values_now))
            .unwrap_or(&lost[0]);
        return Some(format!("no longer asserts `{}`", show(gone)));
    }
    // Each lost assertion is set against the strongest that might stand in its place.
    for old in lost {
        let best = added
            .iter()
            .position(|claim| !weakens(&old.text, &claim.text, &values_now))
            .unwrap_or(0);
        replaced.push((old, added.remove(best)));
    }
    for (old, now) in &replaced {
        if weakens(&old.text, &now.text, &values_now) {
            return Some(format!("asserts less: `{}` became `{}`", show(old), show(now)));
        }
        let has_values = literals(&old.text).is_subset(&values_now) && old.shape != now.shape;
        let (was, is) = (operators(&old.text), operators(&now.text));
        if !has_values || (was != is && !was.is_empty() && !is.is_empty()) {
            notes.push(format!("expects something else: `{}` became `{}`", show(old), show(now)));
        }
    }
    notes.extend(
        absorbed.first().map(|claim| format!("no longer asserts `{}` by itself", show(claim))),
    );
    None
}
