//! Finds what is worth a note in a change: risk, the lack of tests, and drift from the spec.

use camino::Utf8Path;
use forge_gates::catalog::Catalog;
use forge_gates::compare::Edit;
use forge_gates::id::Id;
use forge_gates::risk::Risk;
use forge_gates::source;
use forge_gates::trace::{ProblemKind, Status, Trace};
use forge_memory::secrets;

use super::{Kind, Note};
use crate::config::Ratings;
use crate::evidence::bundle::ChangedFile;

/// How many files a note about several of them names.
const NAMED: usize = 3;

/// What one look has seen.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    /// The work in hand.
    pub edits: &'a [Edit],
    /// The project's own ratings of risk.
    pub ratings: &'a Ratings,
    /// The changed source files that no test file names.
    pub unnamed: &'a [&'a Utf8Path],
    /// The trace, which is empty where there is no spec.
    pub trace: &'a Trace,
}

/// The notes that a change calls for.
pub fn notes(sight: Sight<'_>) -> Vec<Note> {
    let matters = |edit: &&Edit| {
        edit.paths().count() > 1
            || !source::is_same_code(edit.path(), [edit.text_before(), edit.text_after()])
    };
    let edits = Vec::from_iter(sight.edits.iter().filter(matters));
    let risks = edits.iter().filter_map(|edit| risk(edit, sight.ratings));
    risks.chain(drift(sight)).chain(untested(&edits, sight.unnamed)).collect()
}

fn risk(edit: &Edit, ratings: &Ratings) -> Option<Note> {
    let keys = |text| secrets::redact_issued(text).matches(secrets::REDACTED).count();
    let ChangedFile { path, risk, reason, .. } = ChangedFile::new(edit, ratings);
    let message =
        if keys(edit.text_after()) > keys(edit.text_before()) && !source::is_test_file(&path) {
            format!("{path} gains what looks like a credential, and git does not ignore it")
        } else {
            (risk == Risk::Red).then(|| format!("{path} changed, and {reason}"))?
        };
    Some(Note::new(Kind::Risk, path, message, &[edit]))
}

fn untested(edits: &[&Edit], unnamed: &[&Utf8Path]) -> Vec<Note> {
    let note = |edit: &&Edit, what: &str| {
        Note::new(Kind::Untested, edit.path(), format!("{} {what}", edit.path()), &[edit])
    };
    let tests = Vec::from_iter(edits.iter().map(|edit| {
        let digests = |text| {
            Vec::from_iter(source::read_tests(edit.path(), text).into_iter().map(|it| it.digest))
        };
        (edit, digests(edit.text_before()), digests(edit.text_after()))
    }));
    let is_code =
        |edit: &&Edit| edit.after.is_some() && edit.lines() > 0 && source::is_program(edit.path());
    let (lone, others): (Vec<_>, Vec<_>) =
        edits.iter().copied().filter(is_code).partition(|edit| unnamed.contains(&edit.path()));
    let mut notes =
        Vec::from_iter(lone.iter().map(|edit| note(edit, "changed, and no test names it")));
    // Tests that only moved to another file are not lost.
    if tests.iter().map(|(_, old, new)| old.len() as i64 - new.len() as i64).sum::<i64>() > 0 {
        let losers = tests.iter().filter(|(_, old, new)| old.len() > new.len());
        notes.extend(losers.map(|(edit, old, new)| {
            note(edit, &format!("lost {} of its {} tests", old.len() - new.len(), old.len()))
        }));
    }
    // A file may hold both code and its tests.
    let is_tested =
        tests.iter().any(|(edit, old, new)| source::is_test_file(edit.path()) || old != new);
    if !others.is_empty() && !is_tested {
        let named =
            Vec::from_iter(others.iter().take(NAMED).map(|edit| edit.path().as_str())).join(", ");
        let more = (others.len() > NAMED).then(|| format!(" and {} more", others.len() - NAMED));
        let message = format!("{named}{} changed, and no test did", more.unwrap_or_default());
        notes.push(Note::new(Kind::Untested, "", message, &others));
    }
    notes
}

fn drift(Sight { edits, trace, .. }: Sight<'_>) -> Vec<Note> {
    let note = |id: &Id, message| Note::new(Kind::Drift, id, message, &[]);
    let is_changed = |file: &Utf8Path| edits.iter().any(|edit| edit.path() == file);
    let problems = trace.problems.iter().filter(|problem| match problem.kind {
        ProblemKind::Unaccepted | ProblemKind::Reworded => true,
        ProblemKind::Dangling => is_changed(&problem.location.file),
        _ => false,
    });
    let mut notes = Vec::from_iter(
        problems.map(|it| note(&it.id, format!("{} ({})", it.message, it.location))),
    );
    for it in trace.requirements.iter().filter(|it| it.status == Status::Changed) {
        notes.push(note(
            &it.id,
            format!("{} was proven under other words ({})", it.id, it.location),
        ));
    }
    let catalog = Catalog::new(trace.requirements.iter().map(|it| &it.id), &[]);
    for edit in edits.iter().filter(|edit| edit.concerns_tests()) {
        let cited = catalog.mentions(edit.text_before()).into_iter().filter_map(|it| it.position);
        let orphans = cited.map(|at| &trace.requirements[at]).filter(|it| it.tests.is_empty());
        let is_gone = |id: &str| !edit.text_after().contains(id);
        notes.extend(orphans.filter(|it| is_gone(it.id.local())).map(|it| {
            note(&it.id, format!("{} no longer cites {}, and no test does", edit.path(), it.id))
        }));
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(edits: &[Edit], unnamed: &[&str]) -> String {
        let unnamed = Vec::from_iter(unnamed.iter().map(Utf8Path::new));
        let (ratings, trace) = (&Ratings::default(), &Trace::default());
        let notes = notes(Sight { edits, ratings, unnamed: &unnamed, trace });
        notes.iter().map(|note| format!("{note}\n")).collect()
    }

    #[test]
    fn code_without_tests_and_red_files_are_noted() {
        let mut edits = Vec::from(
            ["src/auth.py", "a.py", "b.py", "c.py", "d.py", "README.md"]
                .map(|path| Edit::new(path, Some("a"), Some("b"))),
        );
        insta::assert_snapshot!(check(&edits, &["d.py"]), @"
        risky: src/auth.py changed, and its path is about authentication
        no test: d.py changed, and no test names it
        no test: src/auth.py, a.py, b.py and 1 more changed, and no test did
        ");
        edits.push(Edit::new("tests/test_a.py", Some("a"), Some("b")));
        insta::assert_snapshot!(check(&edits, &[]), @"risky: src/auth.py changed, and its path is about authentication");
    }

    #[test]
    fn lost_tests_and_new_keys_are_noted_and_comments_are_not() {
        let test = "def test_a():\n    assert a()\n";
        let edits = [
            Edit::new("src/auth.py", Some("a = 1"), Some("# Why.\na = 1")),
            Edit::new("tests/test_a.py", Some(test), None),
            Edit::new(".env", None, Some("KEY=ghp_madeUpForThisTest")),
        ];
        insta::assert_snapshot!(check(&edits, &["src/auth.py"]), @"
        risky: .env gains what looks like a credential, and git does not ignore it
        no test: tests/test_a.py lost 1 of its 1 tests
        ");
        assert_eq!(
            check(&[edits[1].clone(), Edit::new("tests/test_b.py", None, Some(test))], &[]),
            ""
        );
    }

    #[test]
    fn tests_inside_a_source_file_count_only_if_they_change() {
        let file = |value, expected| {
            format!(
                "fn a() -> u8 {{ {value} }}\n#[test]\nfn t() {{ assert!(a() > {expected}); }}\n"
            )
        };
        let change = |after: String| [Edit::new("src/a.rs", Some(&file(1, 0)), Some(&after))];
        assert_eq!(check(&change(file(2, 0)), &[]), "no test: src/a.rs changed, and no test did\n");
        assert_eq!(check(&change(file(2, 1)), &[]), "");
    }
}
