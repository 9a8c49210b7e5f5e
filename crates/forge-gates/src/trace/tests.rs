use std::fmt::Write;

use super::*;
use crate::report::{Outcome, Runner};

const SPEC: &str = "- FR-1: Fires\n- FR-2: Cools\n- FR-3: Logs\n- FR-4: Stops\n- FR-5: Rings\n- FR-6: Prints (deferred)\n";

fn result(name: &str, outcome: Outcome) -> TestResult {
    TestResult {
        runner: Runner::Python,
        suite: "test_kiln".into(),
        file: None,
        path: vec![name.into()],
        outcome,
        message: None,
    }
}

fn check(
    spec: &str,
    plan: &str,
    files: &[(&str, &str)],
    commits: &[Commit],
    results: Option<&[TestResult]>,
) -> String {
    let spec = Spec::read(&Document::new("srs.md", spec));
    let document = Document::new("plan.md", plan);
    let plan = Plan::read(&document, &spec);
    let paths: Vec<_> = files.iter().map(|(path, _)| Utf8PathBuf::from(path)).collect();
    let files: Vec<_> = files
        .iter()
        .filter_map(|(path, text)| FileLinks::scan((*path).into(), text, &spec.catalog))
        .collect();
    let history = History::default();
    let trace = Trace::new(Sources {
        spec: &spec,
        plan: &plan,
        documents: &[&document],
        paths: &paths,
        files: &files,
        commits,
        results,
        history: &history,
    });
    let mut text = String::new();
    for traced in &trace.requirements {
        let tests: Vec<_> = traced
            .tests
            .iter()
            .map(|test| format!(" [{} {}]", test.name, test.status.describe()))
            .collect();
        writeln!(text, "{} {}{}", traced.id, traced.status.as_str(), tests.concat()).unwrap();
    }
    let shown = trace.problems.iter().filter(|problem| problem.kind < ProblemKind::NoTask);
    shown.for_each(|problem| writeln!(text, "{}: {}", problem.location, problem.message).unwrap());
    text
}

const TESTS: &str = r#"
# FR-5 is named in a comment on the file, which speaks for no test.

def test_fr_1_fires():
    assert fire() == "hot"

def test_cools():
    """FR-2"""

def test_logs():
    # FR-3, FR-9
    assert log() == ["FR-5"]

# FR-4
def test_stops():
    assert stop()
"#;

#[test]
fn only_a_test_that_ran_passed_and_asserts_proves() {
    let results = [
        result("test_fr_1_fires", Outcome::Passed),
        result("test_cools", Outcome::Passed),
        result("test_logs", Outcome::Skipped),
        result("test_stops", Outcome::Failed),
    ];
    insta::assert_snapshot!(check(SPEC, "", &[("test_kiln.py", TESTS)], &[], Some(&results)), @"
    FR-1 proven [test_fr_1_fires passed]
    FR-2 implemented [test_cools asserts nothing]
    FR-3 implemented [test_logs was skipped]
    FR-4 failing [test_stops failed]
    FR-5 unplanned
    FR-6 deferred
    test_kiln.py:11: FR-9 is cited by a test, and no spec defines it
    ");
    assert!(!check(SPEC, "", &[("test_kiln.py", TESTS)], &[], None).contains("proven"));
}

#[test]
fn a_requirement_stays_open_until_all_its_tasks_are_done() {
    let results = [result("test_fr_1_fires", Outcome::Passed)];
    let first = |plan| {
        check(SPEC, plan, &[("test_kiln.py", TESTS)], &[], Some(&results))
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    assert!(first("- [x] T-1 Wire (FR-1)\n- [ ] T-2 Case (FR-1)").starts_with("FR-1 implemented"));
    assert!(first("- [x] T-1 Wire (FR-1)\n- [x] T-2 Case (FR-1)").starts_with("FR-1 proven"));
}

#[test]
fn code_is_linked_by_tags_and_by_commits_that_touch_it() {
    let commit = |message: &str, file: &str| Commit {
        hash: "abc".into(),
        message: message.into(),
        files: vec![file.into()],
    };
    let commits = [
        commit("feat(T-1): cool", "kiln.py"),
        commit("Write FR-3 down", "srs.md"),
        commit("Stop, for FR-4", "kiln.py"),
    ];
    let plan = "- [x] T-1 Fan (FR-2)\n- [x] T-2 Logger (FR-3, FR-8)";
    insta::assert_snapshot!(check(SPEC, plan, &[("kiln.py", "# FR-1\ndef fire(): ...")], &commits, None), @"
    FR-1 implemented
    FR-2 implemented
    FR-3 planned
    FR-4 implemented
    FR-5 unplanned
    FR-6 deferred
    plan.md:2: FR-8 is cited, and no spec defines it
    plan.md:2: T-2 is ticked, and no code or test cites its requirements
    ");
}

#[test]
fn a_list_of_ids_on_one_assertion_proves_none_of_them() {
    let tests = "# FR-1 FR-2 FR-3 FR-4 FR-5\ndef test_all():\n    assert fire()\n";
    assert!(
        !check(
            SPEC,
            "",
            &[("test_kiln.py", tests)],
            &[],
            Some(&[result("test_all", Outcome::Passed)])
        )
        .contains("proven")
    );
}

#[test]
fn a_case_cites_for_itself_and_a_name_alone_is_counted_and_marked() {
    let tests = "CASES = ['FR-1', 'FR-2']\n@pytest.mark.parametrize('case', CASES)\ndef test_case(case):\n    assert run(case)\n";
    let other =
        TestResult { runner: Runner::Other, ..result("FR-3 logs the peak", Outcome::Passed) };
    let results = [
        result("test_case[FR-1]", Outcome::Passed),
        result("test_case[FR-2]", Outcome::Failed),
        other,
    ];
    insta::assert_snapshot!(check("- FR-1: Fires\n- FR-2: Cools\n- FR-3: Logs", "", &[("test_kiln.py", tests)], &[], Some(&results)), @"
    FR-1 proven [test_case passed]
    FR-2 failing [test_case failed]
    FR-3 proven [FR-3 logs the peak passed (its assertions were not read)]
    ");
}

#[test]
fn a_group_is_as_far_along_as_its_least_child() {
    let spec = "### FR-1 Firing\n- **FR-1.1**: Fires\n- **FR-1.2**: Cools\n";
    insta::assert_snapshot!(check(spec, "- [ ] T-1 Fan (FR-1.2)", &[("kiln.py", "# FR-1.1")], &[], None), @"
    FR-1 planned
    FR-1.1 implemented
    FR-1.2 planned
    ");
}

#[test]
fn a_plan_is_shown_by_its_commits_and_must_agree_with_its_phase() {
    let roadmap = "- [x] Phase 1: Heat\n### Phase 1: Heat\nRequirements: FR-1\n- [x] 01-01: Relay\n- [x] 01-02: Probe\n- [ ] 01-03: Lid\n";
    let commit = |message: &str, file: &str| Commit {
        hash: "abc".into(),
        message: message.into(),
        files: vec![file.into()],
    };
    let commits =
        [commit("feat(01-01): relay", "relay.py"), commit("docs(01-02): plan it", "01-02-PLAN.md")];
    insta::assert_snapshot!(check("- FR-1: Fires\n", roadmap, &[], &commits, None), @"
    FR-1 planned
    plan.md:6: 01-03 is open here, and its phase is ticked at plan.md:1
    plan.md:5: 01-02 (Probe) is ticked, and no code or test cites its requirements
    ");
}

#[test]
fn a_criterion_past_the_last_is_dangling_in_a_task_and_in_a_test() {
    let test = "def test_heats():\n    # Requirements: 1.3\n    assert heat() == 1\n";
    let (spec, plan) = (
        "### Requirement 1\n1. Heats\n2. Cools\n",
        "- [ ] 1. Heat\n  - _Requirements: 1.2, 1.7, 2.1_\n",
    );
    insta::assert_snapshot!(check(spec, plan, &[("test_kiln.py", test)], &[], None), @"
    1 planned
    plan.md:2: 1.7 is cited, and the criteria of requirement 1 end at 1.2
    plan.md:2: 2.1 is cited, and no spec defines it
    test_kiln.py:2: 1.3 is cited by a test, and the criteria of requirement 1 end at 1.2
    ");
}
