//! Decides which checks a change needs, and what each is compared with on the baseline.

use std::collections::BTreeSet;

use camino::Utf8Path;
use forge_gates::check::{CheckKind, CheckRun, Verdict};
use forge_gates::compare::{Edit, TestKey};
use forge_gates::report::Outcome;
use forge_gates::{links, source};
use serde::{Deserialize, Serialize};

use crate::config::Check;

/// A check that takes this long is slow, in milliseconds.
const SLOW: u64 = 60_000;

/// How much of the checks to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Depth {
    /// Every check that the change bears on.
    Full,
    /// Their quick forms, and those without one that are not slow.
    Quick,
}

/// The commands that took a minute or more when they last ran.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pace(BTreeSet<String>);

/// One side's checks.
#[derive(Debug, Clone, Copy)]
pub struct Side<'a> {
    /// The checks.
    pub checks: &'a [Check],
    /// Whether a config names them. Otherwise they are Forge's guess.
    pub configured: bool,
}

/// What to do about one check.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    /// Run it on both sides.
    Compare {
        /// What to run on the change.
        check: Check,
        /// What to run on the baseline: the first of these that gives a result.
        earlier: Vec<Check>,
        /// Its whole command then and now, if it was a check then.
        commands: Option<[String; 2]>,
    },
    /// Leave it out: no file under its `paths` changed.
    Unaffected(Check),
    /// Leave it out of a quick run.
    Slow(Check),
    /// The baseline had this check, and the change does not.
    Gone(Check),
}

impl Pace {
    /// Whether a check is known to take a minute or more.
    pub fn is_slow(&self, check: &Check) -> bool {
        self.0.contains(&check.run)
    }

    /// Learns from a run, and says whether that changed anything. One that fails may have stopped early.
    pub fn note(&mut self, run: &CheckRun) -> bool {
        if run.millis >= SLOW {
            self.0.insert(run.command.clone())
        } else {
            run.verdict() == Verdict::Pass && self.0.remove(&run.command)
        }
    }

    /// The least depth at which these checks run a test within a minute, preferring all of them.
    pub fn affordable(&self, checks: &[Check]) -> Option<Depth> {
        let is_quick = |check: &Check| check.quick.is_some() || !self.is_slow(check);
        let tested = checks.iter().any(|check| check.kind == CheckKind::Test && is_quick(check));
        let depth =
            if checks.iter().any(|check| self.is_slow(check)) { Depth::Quick } else { Depth::Full };
        tested.then_some(depth)
    }
}

impl Step {
    /// Whether it runs less than one of these checks asks for.
    pub fn is_partial(&self, checks: &[Check]) -> bool {
        match self {
            Self::Compare { check, .. } => !checks.contains(check),
            other => matches!(other, Self::Slow(_)),
        }
    }
}

/// What a person should know if a first config sets aside the commands that Forge would have used.
pub fn novelty(then: Side<'_>, now: Side<'_>) -> Option<String> {
    let is_kept = |old: &&Check| now.checks.iter().any(|check| check.run == old.run);
    let dropped = then
        .checks
        .iter()
        .filter(|_| now.configured && !then.configured)
        .find(|old| old.kind == CheckKind::Test && !is_kept(old))?;
    Some(format!("the config is new, and its checks take the place of `{}`", dropped.run))
}

/// The steps that compare a change with its baseline.
pub fn steps(
    then: Side<'_>,
    now: Side<'_>,
    edits: &[Edit],
    depth: Depth,
    pace: &Pace,
) -> Vec<Step> {
    let mut left: Vec<_> = then.checks.iter().collect();
    let mut earlier = vec![None; now.checks.len()];
    // Tests are compared with tests, even if their command lives on as another kind of check.
    let likenesses: [fn(&Check, &Check) -> bool; 3] = [
        |a, b| a.run == b.run && (a.kind != CheckKind::Test || a.kind == b.kind),
        |a, b| a.name == b.name,
        |a, b| a.kind == b.kind,
    ];
    for alike in likenesses {
        for (check, slot) in now.checks.iter().zip(&mut earlier).filter(|(_, slot)| slot.is_none())
        {
            *slot = left.iter().position(|old| alike(old, check)).map(|at| left.remove(at));
        }
    }
    // A first config replaces a guess, which may never have worked.
    let is_first = now.configured && !then.configured;
    let is_affected = |(check, old): (&Check, Option<&Check>)| {
        let touches = |check: &Check| {
            check.paths.is_empty()
                || edits.iter().flat_map(Edit::paths).any(|path| check.paths.matches(path))
        };
        edits.is_empty()
            || touches(check)
            || old.is_some_and(|old| !is_first && (old.run != check.run || touches(old)))
    };
    let pairs = || now.checks.iter().zip(earlier.iter().copied());
    // Code that no check claims is tried by all the tests.
    let is_unclaimed = !pairs().any(|pair| pair.0.kind == CheckKind::Test && is_affected(pair))
        && !edits.iter().all(|edit| links::is_document(edit.path()));
    let step = |(check, old): (&Check, Option<&Check>)| {
        if !(is_affected((check, old)) || (is_unclaimed && check.kind == CheckKind::Test)) {
            return Step::Unaffected(check.clone());
        }
        let mut candidates: Vec<_> = match old {
            _ if is_first => [Some(check), old].into_iter().flatten().collect(),
            Some(old) => vec![old, check],
            None => Vec::new(),
        };
        candidates.dedup_by_key(|candidate| &candidate.run);
        let renamed = |candidate: &Check| Check { name: check.name.clone(), ..candidate.clone() };
        let after = edits.iter().filter_map(|edit| Some(edit.after.as_ref()?.path.as_path()));
        let before = edits.iter().filter_map(|edit| Some(edit.before.as_ref()?.path.as_path()));
        let commands = old
            .map(|old| [if is_first { check } else { old }, check].map(|check| check.run.clone()));
        let (check, earlier) = match narrowed(check, after).filter(|_| depth == Depth::Quick) {
            Some(quick) => (quick, narrowed(check, before).into_iter().collect()),
            None if depth == Depth::Quick && pace.is_slow(check) => {
                return Step::Slow(check.clone());
            }
            None => (check.clone(), candidates.into_iter().map(renamed).collect()),
        };
        Step::Compare { check, earlier, commands }
    };
    let gone = left.into_iter().filter(|_| !is_first).cloned().map(Step::Gone);
    pairs().map(step).chain(gone).collect()
}

/// A check's quick form for these changed files, unless it has none or none of them is its own.
pub fn narrowed<'a>(check: &Check, files: impl Iterator<Item = &'a Utf8Path>) -> Option<Check> {
    let quick = check.quick.as_ref()?;
    let is_own = |path: &&Utf8Path| {
        if check.paths.is_empty() { source::is_program(path) } else { check.paths.matches(path) }
    };
    let quote = |path: &Utf8Path| {
        let path =
            if path.as_str().starts_with('-') { format!("./{path}") } else { path.to_string() };
        shlex::try_quote(&path).ok().map(String::from)
    };
    let words: Vec<_> = files.filter(is_own).filter_map(quote).collect();
    // Each name brings its own quotes.
    let bare = quick.replace("\"{files}\"", "{files}").replace("'{files}'", "{files}");
    (!words.is_empty() || !quick.contains("{files}"))
        .then(|| Check { run: bare.replace("{files}", &words.join(" ")), ..check.clone() })
}

/// Whether a run can be judged only beside the baseline's.
pub fn needs_baseline(run: &CheckRun, edits: &[Edit], depth: Depth) -> bool {
    match (run.verdict(), run.kind) {
        (Verdict::Fail, _) => true,
        // With no test run, the baseline tells whether there used to be some.
        (Verdict::Unknown, kind) => kind == CheckKind::Test && run.is_evidence(),
        (Verdict::Pass, CheckKind::Test) => {
            depth == Depth::Full
                || run.count(Outcome::Passed) < run.tests.len()
                || edits.iter().any(Edit::concerns_tests)
        }
        (Verdict::Pass, _) => false,
    }
}

/// The tests that failed in a run.
pub fn failures(run: &CheckRun) -> BTreeSet<TestKey> {
    run.tests.iter().filter(|test| test.outcome == Outcome::Failed).map(TestKey::of).collect()
}

/// The tests that failed in one run and passed in the next.
pub fn recovered(first: &CheckRun, second: &CheckRun) -> Vec<TestKey> {
    let (before, again) = (failures(first), failures(second));
    let passed =
        second.tests.iter().filter(|test| test.outcome == Outcome::Passed).map(TestKey::of);
    passed.filter(|key| before.contains(key) && !again.contains(key)).collect()
}

/// Whether a stored failure of the baseline can still be believed. If some of it has gone away, the
/// cause may have lain outside the tree, such as a database that was down, and it would excuse anything.
pub fn still_holds(old: &CheckRun, new: &CheckRun) -> bool {
    match old.verdict() {
        Verdict::Pass => true,
        Verdict::Unknown => false,
        Verdict::Fail => {
            new.verdict() == Verdict::Fail
                && old.tests.is_empty() == new.tests.is_empty()
                && failures(old).is_subset(&failures(new))
        }
    }
}

/// Whether a failure is new and might not happen again. A compiler's error will.
pub fn deserves_second_run(old: Option<&CheckRun>, new: &CheckRun) -> bool {
    let (known, failed) = (old.map(failures).unwrap_or_default(), failures(new));
    let is_bare = new.verdict() == Verdict::Fail
        && failed.is_empty()
        && new.problems.is_empty()
        && new.kind >= CheckKind::Test
        && old.is_none_or(|old| old.verdict() == Verdict::Pass);
    new.is_evidence() && (is_bare || !failed.is_subset(&known))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    /// `then` is a config, or after `guess:` the checks that were detected.
    fn plan(then: &str, now: &str, changed: &[&str], depth: Depth) -> String {
        let read = |text: &str| {
            Config::read(&format!("checks: {}", text.trim_start_matches("guess:"))).unwrap().checks
        };
        let edits: Vec<_> =
            changed.iter().map(|path| Edit::new(path, Some("a"), Some("b"))).collect();
        let pace = Pace(["slow".to_owned()].into());
        let (old, new) = (read(then), read(now));
        let sides = [(then, &old), (now, &new)]
            .map(|(text, checks)| Side { checks, configured: !text.starts_with("guess:") });
        let line = |step: Step| match step {
            Step::Compare { check, earlier, .. } => {
                format!(
                    "{} beside {:?}\n",
                    check.run,
                    earlier.iter().map(|it| &it.run).collect::<Vec<_>>()
                )
            }
            Step::Unaffected(check) => format!("{} is unaffected\n", check.name),
            Step::Slow(check) => format!("{} is slow\n", check.name),
            Step::Gone(check) => format!("{} is gone\n", check.name),
        };
        steps(sides[0], sides[1], &edits, depth, &pace).into_iter().map(line).collect()
    }

    #[test]
    fn each_check_meets_its_predecessor() {
        insta::assert_snapshot!(plan("{lint: l, test: a, e2e: b}", "{unit: a, e2e: c, build: m}", &["a.py"], Depth::Full), @r#"
        m beside []
        a beside ["a"]
        c beside ["b", "c"]
        lint is gone
        "#);
        insta::assert_snapshot!(plan("guess:{lint: l, test: a}", "{test: b}", &["a.py"], Depth::Full), @r#"b beside ["b", "a"]"#);
    }

    #[test]
    fn paths_leave_out_only_what_cannot_be_affected() {
        let both = "{test-web: {run: w, paths: web/}, test-api: {run: a, paths: api/}}";
        insta::assert_snapshot!(plan(both, both, &["web/a.ts"], Depth::Full), @r#"
        w beside ["w"]
        test-api is unaffected
        "#);
        insta::assert_snapshot!(plan(both, both, &["shared/a.ts"], Depth::Full), @r#"
        w beside ["w"]
        a beside ["a"]
        "#);
        insta::assert_snapshot!(plan(both, &both.replace("api/", "none/"), &["api/a.py", "web/a.ts"], Depth::Full), @r#"
        w beside ["w"]
        a beside ["a"]
        "#);
    }

    #[test]
    fn quick_forms_get_file_names_as_words() {
        let checks = "{lint: l, e2e: slow, test: {run: t, quick: 't \"{files}\"'}}";
        insta::assert_snapshot!(plan(checks, checks, &["a b.py", "$(x).py", "-k.py", "README.md"], Depth::Quick), @r#"
        l beside ["l"]
        e2e is slow
        t 'a b.py' '$(x).py' ./-k.py beside ["t 'a b.py' '$(x).py' ./-k.py"]
        "#);
    }
}
