//! Compares the tests as they are written: which are gone, and what each asserts.

use std::collections::{BTreeMap, BTreeSet};

use super::pairing::{Test, Written, literals};
use super::results::Ran;
use super::{Comparison, Note, RegressionKind};
use crate::digest::Digest;
use crate::source::{Assertion, Assertions, Marker};

/// What holds of almost any value.
const WEAK: [&str; 24] = [
    "is not None",
    "!= None",
    "assertIsNotNone",
    "assertIsInstance",
    "isinstance(",
    "callable(",
    "toBeDefined",
    "toBeTruthy",
    "not.toBeNull",
    "not.toBeUndefined",
    "toBeInstanceOf",
    "expect.anything",
    "expect.any(",
    "not.toThrow",
    "typeof ",
    "!== undefined",
    ".is_ok()",
    ".is_some()",
    "NotNil",
    "NotEmpty",
    ">= 0",
    "> 0",
    "GreaterThan(0",
    "GreaterThanOrEqual(0",
];
/// What pins a value down, in lower case.
const EXACT: [&str; 9] =
    ["==", "equal", "_eq", "tobe(", "approx", "closeto", "snapshot", "abs(", "abs()"];
/// How the libraries' own assertions start. Any other is a helper's, which may assert much.
const STOCK: [&str; 12] = [
    "assert ",
    "assert(",
    "assert!",
    "assert_eq!",
    "assert_ne!",
    "assert.",
    "require.",
    "self.assert",
    "expect(",
    "await expect(",
    "if ",
    "t.",
];

/// One assertion, with the helpers that it calls taken apart.
#[derive(Clone)]
struct Claim {
    text: String,
    digest: Digest,
    shape: Digest,
    /// It is a call to a helper whose own assertions are counted instead.
    delegates: bool,
}

fn claims(test: &Test<'_>) -> Vec<Claim> {
    let claim = |found: &Assertion| {
        let text = &test.file.text[found.span.start..found.claim.end.max(found.span.start)];
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Claim { text, digest: found.digest, shape: found.shape, delegates: !found.inner.is_empty() }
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
        let kept = cancel(&mut lost, &mut added, |claim| claim.digest).len();
        let emptied = new.case.assertions == Assertions::Read(Vec::new())
            && old.case.assertions != new.case.assertions;
        lost.retain(|claim| !still_made(claim));
        let mut notes = Vec::new();
        match gained {
            Some(Marker::ExpectedFailure) => {
                lose(RegressionKind::ExpectedToFail, "is now expected to fail".into())
            }
            _ if now_panics && kept > 0 => {
                lose(RegressionKind::ExpectedToFail, "is now expected to panic".into())
            }
            Some(Marker::Skip) if !ran.running.contains(&heir) => {
                lose(RegressionKind::Skipped, "is now skipped".into())
            }
            _ if emptied => lose(RegressionKind::Weakened, "no longer asserts anything".into()),
            _ => match judge(lost, added, new, &mut notes) {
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

/// Whether a value outside a test's assertions, as in its table of cases, is gone.
fn has_other_data(old: &Test<'_>, new: &Test<'_>) -> bool {
    let is_asserted = |value: &str| {
        old.assertions().iter().any(|found| old.file.text[found.span.clone()].contains(value))
    };
    let gone: BTreeSet<_> = &literals(&old.code()) - &literals(&new.code());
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
    let values_now = literals(&new.code());
    let calls_helper = added
        .iter()
        .any(|claim| claim.delegates || !STOCK.iter().any(|start| claim.text.starts_with(start)));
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
        let best = added.iter().position(|claim| !weakens(&old.text, &claim.text)).unwrap_or(0);
        replaced.push((old, added.remove(best)));
    }
    for (old, now) in &replaced {
        if weakens(&old.text, &now.text) {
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

/// The comparisons and negations in an assertion.
fn operators(text: &str) -> Vec<&'static str> {
    ["==", "!=", "<", ">", "not", "_ne!", "False"]
        .into_iter()
        .filter(|operator| text.replace("=>", "").replace("->", "").contains(operator))
        .collect()
}

fn is_weak(text: &str) -> bool {
    let is_exact = text.contains("== ") && !text.contains("typeof ") && !text.contains("!== ");
    !text.starts_with("if ") && !is_exact && WEAK.iter().any(|mark| text.contains(mark))
}

fn weakens(old: &str, new: &str) -> bool {
    // A condition that leads to a failure says the opposite of a claim.
    let inverted = old.starts_with("if ") && new.starts_with("if ");
    let alternatives = |text: &str| {
        if inverted {
            text.matches("&&").count()
        } else {
            text.matches(" || ").count() + text.matches(" or ").count()
        }
    };
    let is_exact = |text: &str| {
        if text.starts_with("if ") {
            text.contains("!=") || text.to_lowercase().contains("equal")
        } else {
            EXACT.iter().any(|mark| {
                text.to_lowercase().replace("orequal", "").replace("notequal", "").contains(mark)
            })
        }
    };
    let telling = |value: &String| !matches!(value.as_str(), "0" | "");
    let drops_value = literals(old)
        .iter()
        .filter(|value| telling(value))
        .any(|value| !new.contains(value.as_str()));
    let expects_error = ["raises", "throw", "is_err", "rejects", "panic"]
        .iter()
        .any(|mark| new.to_lowercase().contains(mark))
        && !new.contains("not.toThrow");
    let is_stock = STOCK.iter().any(|start| new.starts_with(start));
    let bounds = [" >= ", " <= ", " > ", " < ", "Greater", "Less"]
        .iter()
        .any(|mark| new.contains(mark) && !old.contains(mark));
    (is_weak(new) && !is_weak(old) && (is_exact(old) || drops_value))
        || alternatives(new) > alternatives(old)
        || (is_exact(old)
            && is_stock
            && !is_exact(new)
            && !expects_error
            && (drops_value || (bounds && !new.contains(" - "))))
}
