//! Finds what is worth a note in a change: risk, the lack of tests, and drift from the spec.

use camino::Utf8Path;
use forge_gates::catalog::Catalog;
use forge_gates::compare::Edit;
use forge_gates::risk::Risk;
use forge_gates::source;
use forge_gates::trace::{ProblemKind, Status, Trace};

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
    let files = sight.edits.iter().map(|edit| ChangedFile::new(edit, sight.ratings));
    let risks = files.filter(|file| file.risk == Risk::Red).map(|file| Note {
        kind: Kind::Risk,
        message: format!("{} changed, and {}", file.path, file.reason),
        subject: file.path.into_string(),
    });
    risks.chain(drift(sight)).chain(untested(sight)).collect()
}

fn untested(Sight { edits, unnamed, .. }: Sight<'_>) -> Vec<Note> {
    let note =
        |subject: &str, message| Note { kind: Kind::Untested, subject: subject.into(), message };
    let mut notes = Vec::from_iter(
        unnamed
            .iter()
            .map(|path| note(path.as_str(), format!("{path} changed, and no test names it"))),
    );
    let is_code =
        |edit: &&Edit| edit.after.is_some() && edit.lines() > 0 && source::is_program(edit.path());
    let others =
        edits.iter().filter(is_code).map(Edit::path).filter(|path| !unnamed.contains(path));
    let others = Vec::from_iter(others.map(Utf8Path::as_str));
    if !others.is_empty() && !edits.iter().any(changes_tests) {
        let more =
            others.len().checked_sub(NAMED + 1).map(|rest| format!(" and {} more", rest + 1));
        let named = others[..others.len().min(NAMED)].join(", ") + &more.unwrap_or_default();
        notes.push(note("", format!("{named} changed, and no test did")));
    }
    notes
}

/// A file may hold both code and its tests.
fn changes_tests(edit: &Edit) -> bool {
    let tests = |text| {
        Vec::from_iter(source::read_tests(edit.path(), text).into_iter().map(|test| test.digest))
    };
    source::is_test_file(edit.path()) || tests(edit.text_before()) != tests(edit.text_after())
}

fn drift(Sight { edits, trace, .. }: Sight<'_>) -> Vec<Note> {
    let note =
        |id: &dyn ToString, message| Note { kind: Kind::Drift, subject: id.to_string(), message };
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
