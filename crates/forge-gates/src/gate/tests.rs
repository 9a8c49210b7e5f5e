use super::*;
use crate::check::{CheckKind, Ending};
use crate::report::{Outcome, Runner, TestResult};

const SPEC: &str = "\
### FR-1 Fire a batch
### FR-2 Cool the kiln slowly
### FR-3 Log the peak
### NFR-1 Accuracy
";

fn artifact(name: &str, text: &str) -> (String, Artifact) {
    let document = Some(Document::new(name, text));
    let template = "{{Say who this product is for}} {{Title}}";
    (
        name.into(),
        Artifact { path: name.into(), text: Some(text.into()), document, template, previous: None },
    )
}

/// Judges a rule over `a.md` and `b.md`. The spec is `a.md` if that defines requirements itself.
fn judge_texts(rule: Rule, spec: &str, texts: &[&str], last_seen: &Witnesses) -> Judgement {
    let artifacts: BTreeMap<_, _> =
        ["a.md", "b.md"].iter().zip(texts).map(|(name, text)| artifact(name, text)).collect();
    let spec = Spec::read(&Document::new("a.md", spec));
    let plan = Plan::read(
        &Document::new(
            "a.md",
            if matches!(rule, Rule::Tasks { .. } | Rule::Acyclic { .. } | Rule::Planned { .. }) {
                texts[0]
            } else {
                ""
            },
        ),
        &spec,
    );
    let passed = TestResult {
        runner: Runner::Other,
        suite: String::new(),
        file: None,
        path: vec!["cools_twice".into()],
        outcome: Outcome::Passed,
        message: None,
    };
    let checks = [CheckRun {
        ending: Ending::Exited(0),
        tests: vec![passed],
        ..CheckRun::not_run("test", CheckKind::Test, "test")
    }];
    let criterion =
        Criterion { id: "G".into(), description: String::new(), severity: Severity::Blocker, rule };
    let history = History::default();
    judge(
        [&criterion],
        Subject {
            artifacts: &artifacts,
            spec: &spec,
            plan: &plan,
            history: &history,
            last_seen,
            checks: &checks,
            commands: &[],
            inspections: &BTreeMap::new(),
            trace: None,
        },
    )
}

fn show(judgement: &Judgement) -> String {
    judgement.criteria[0].findings.iter().map(|finding| format!("{finding}\n")).collect()
}

fn check(rule: Rule, texts: &[&str]) -> String {
    let spec =
        if matches!(rule, Rule::Stated { .. } | Rule::Acceptance { .. }) { texts[0] } else { SPEC };
    show(&judge_texts(rule, spec, texts, &Witnesses::new()))
}

fn file() -> String {
    "a.md".into()
}

fn carried(text: &str) -> String {
    check(Rule::Carried { files: vec![file()], scope: Scope::All }, &[text])
}

const SENTENCE: &str = "Potters who fire at home want to leave the kiln alone overnight without worrying about the batch.";

#[test]
fn sections_need_content_of_their_own() {
    let section = |name: &str, may_be_empty| Section {
        name: name.into(),
        or: vec!["goal*".into()],
        may_be_empty,
    };
    let sections = ["Users", "Problem", "Features", "Steps"]
        .map(|name| Section { or: vec![], ..section(name, false) });
    let sections = [
        &sections[..],
        &[section("Overview", false), Section { or: vec![], ..section("Risks", true) }],
    ]
    .concat();
    let text = format!(
        "# Users\n## 1. Goals\n{SENTENCE}\n## Problem\nword word word word word word word word word\n## Features\n{SENTENCE}\n## Steps\nNone\n## Risks\nNone.\n"
    );
    insta::assert_snapshot!(check(Rule::Written { file: file(), sections }, &[&text]), @r#"
    a.md:1: there is no "Users" section
    a.md:4: "Problem" says too little
    a.md:8: "Steps" says too little
    a.md:2: "Overview" repeats "Features" word for word
    "#);
}

#[test]
fn template_text_is_found_with_or_without_braces() {
    let text = "# {{Title}}\n\nSay who this\nproduct is for\n\nOwner: TBD\n\nLorem ipsum dolor\n\n\
                The Todo list renders {{name}}.\n\nStatus: TODO\n\n## Open questions\nTBD\n";
    insta::assert_snapshot!(check(Rule::Finished { files: vec![file()] }, &[text]), @"
    a.md:1: template text is left: {{Title}}
    a.md:3: template text is left: Say who this
    a.md:6: this is a placeholder: Owner: TBD
    a.md:8: this is a placeholder: Lorem ipsum dolor
    ");
}

#[test]
fn a_log_may_say_that_there_is_nothing() {
    let passes = |text| check(Rule::Log { file: file() }, &[text]).is_empty();
    assert!(
        ["# Log\nNothing to report.", "No incidents so far.", "- FB-1: lid sticks badly", SENTENCE]
            .into_iter()
            .all(passes)
    );
    assert!(
        !["", "# Log", "Done.", "The log goes here.", "- FB-1\n- FB-2"].into_iter().any(passes)
    );
}

#[test]
fn requirements_need_a_statement_and_a_criterion() {
    let spec = "\
### FR-1 Fire
acceptance
### FR-2 Cool
The kiln cools by ten degrees an hour.
#### Acceptance criteria
1. The log shows no faster drop.
### FR-3 Cool
The kiln cools by ten degrees an hour.
#### Acceptance criteria
1. The log shows no faster drop.
### FR-4 Stop
- Given an open door, when it fires, then the element is cut.
### FR-5 Show the cone that was reached, as FR-2 needs
### FR-6 Print a label for every pot
**Acceptance criteria:** yes
### FR-4 Again
## Acceptance
| ID | For | Outcome |
|-|-|-|
| AC-1 | FR-5 | The display reads cone six |
";
    insta::assert_snapshot!(check(Rule::Stated { file: file() }, &[spec]), @"
    a.md:16: FR-4 is already defined at a.md:11
    a.md:1: FR-1 says too little
    a.md:7: FR-3 repeats FR-2 word for word
    ");
    insta::assert_snapshot!(check(Rule::Acceptance { file: file() }, &[spec]), @"
    a.md:1: FR-1 has no acceptance criterion
    a.md:14: FR-6 has no acceptance criterion
    ");
}

#[test]
fn a_criterion_may_be_mostly_literals() {
    assert_eq!(
        check(Rule::Acceptance { file: file() }, &["### FR-1 Add\nAcceptance: `add(2, 3)` → `5`"]),
        ""
    );
}

#[test]
fn honest_ways_to_carry_requirements_pass() {
    let texts = [
        format!("# P\n## Firing\n{SENTENCE}\n\nCovers: FR-1, FR-2\n## Records\nEach peak is written down (FR-3) to within one degree (NFR-1)."),
        "# P\n| Req | Feature |\n|-|-|\n| FR-1 | Schedules |\n| FR-2 | Schedules |\n| FR-3 | FEAT-2 |\n| NFR-1 | Calibrated probe |".into(),
        format!("# P\n### Firing (FR-1–FR-3)\n{SENTENCE}\n### NFR-1 Accuracy\nThe probe is calibrated at the factory."),
    ];
    for text in texts {
        assert_eq!(carried(&text), "", "{text}");
    }
}

#[test]
fn pasted_lists_carry_nothing() {
    let lists = [
        "FR-1 FR-2 FR-3 NFR-1",
        "The requirements met by all of this careful design work include FR-1, FR-2, FR-3 and NFR-1.",
        "Covers FR-1..NFR-1",
        "- FR-1\n- FR-2\n- FR-3\n- NFR-1",
        "- FR-1 is covered by this design\n- FR-2 is covered by this design\n- FR-3 is covered by this design\n- NFR-1 is covered by this design",
        "- FR-1 Fire a batch\n- FR-2 Cool the kiln slowly\n- FR-3 Log the peak\n- NFR-1 Accuracy",
        "| ID | Met |\n|-|-|\n| FR-1 | yes |\n| FR-2 | yes |\n| FR-3 | yes |\n| NFR-1 | yes |",
    ];
    for list in lists {
        let text = format!(
            "# P\n## Features\n{SENTENCE} It has schedules, alarms, graphs, profiles, exports, reminders, labels, themes and much more besides.\n\n{list}"
        );
        assert_eq!(carried(&text).matches("is only listed").count(), 4, "{list}");
    }
}

#[test]
fn an_undefined_id_is_named_with_its_line() {
    insta::assert_snapshot!(check(Rule::Defined { files: vec![file()] }, &["FR-1 and\nFR-11, REQ-2, UTF-8\n```\nFR-9\n```"]), @"
    a.md:2: FR-11 is not defined in a.md
    a.md:2: REQ-2 is not defined in a.md
    ");
}

#[test]
fn rewording_flags_a_passage_until_it_changes() {
    let rule = || Rule::Current { files: vec![file()] };
    let reworded = SPEC.replace("slowly", "quickly");
    let (before, after) =
        ("FR-1 lights it.\n\nFR-2 takes all night.", "FR-1 lights it.\n\nFR-2 takes an hour.");
    let first = judge_texts(rule(), SPEC, &[before], &Witnesses::new());
    let flagged = judge_texts(rule(), &reworded, &[before], &first.seen);
    assert_eq!(show(&flagged), "a.md:3: FR-2 was reworded after this was written for it\n");
    assert_eq!(show(&judge_texts(rule(), &reworded, &[before], &flagged.seen)), show(&flagged));
    assert_eq!(show(&judge_texts(rule(), &reworded, &[after], &flagged.seen)), "");
}

#[test]
fn a_quality_needs_a_measurement_and_a_result() {
    let evaluated = |text: &str| check(Rule::Evaluated { file: file() }, &[text]);
    assert_eq!(
        evaluated(
            "### NFR-1 Accuracy\nCompared with a reference probe over 20 firings, 0 failed.\n\nResult: met"
        ),
        ""
    );
    assert_eq!(
        evaluated(
            "| NFR | Method | Seen | Result |\n|-|-|-|-|\n| NFR-1 | reference probe | within one degree | ✅ |"
        ),
        ""
    );
    assert_eq!(
        evaluated("- NFR-1: five degrees off the reference probe, so it is not met."),
        "a.md:1: NFR-1 is not met\n"
    );
    for stub in [
        "NFR-1",
        "NFR-1: pass",
        "- NFR-1 Accuracy: met",
        "NFR-1 is something that we care a great deal about.",
    ] {
        assert_eq!(evaluated(stub), "a.md:1: NFR-1 is not evaluated\n", "{stub}");
    }
}

#[test]
fn a_plan_needs_ends_order_and_coverage() {
    let plan = "\
### T-1 Wire (FR-1)
Depends on: T-3. Done when: the relay clicks
### T-2 Probe
Depends on: T-1, T-8

Done when:
- readings appear every second
### T-3 Case (FR-2)
Depends on: T-2. Done when: done
";
    insta::assert_snapshot!([Rule::Tasks { file: file() }, Rule::Acyclic { file: file() }, Rule::Planned { file: file() }].map(|rule| check(rule, &[plan])).concat(), @"
    a.md:8: T-3 does not say when it is done
    a.md:3: a dependency names T-8, which is not a task
    a.md:1: these tasks wait for each other: T-1 → T-3 → T-2 → T-1
    a.md:1: FR-3 (Log the peak) has no task
    a.md:1: NFR-1 (Accuracy) has no task
    ");
}

#[test]
fn urgent_items_stay_open_until_a_later_file_closes_them() {
    let triage = "\
## Priority legend
- P0: data loss or a breach
## Items
| ID | Priority | Status | Why |
|-|-|-|-|
| FB-1 | P0 | open | Melts the shelf |
| FB-2 | P1 | not fixed | Alarm is silent |
| FB-3 | P2 | open | Was P1 at first |
| FB-4 | P1 | won't fix | By design |

- No open P0 or P1 remain
- P1: the display goes blank
";
    let rule = Rule::NothingUrgent { files: vec![file(), "b.md".into()] };
    insta::assert_snapshot!(check(rule, &[triage, "### FB-1 Shelf\nStatus: fixed"]), @r#"
    a.md:12: "P1: the display goes blank" is an open P1
    a.md:7: FB-2 is an open P1
    "#);
}

#[test]
fn feedback_cannot_be_triaged_as_nothing() {
    let rule = || Rule::Triaged { log: file(), triage: "b.md".into() };
    assert_eq!(check(rule(), &["Nothing to report.", "Nothing to report."]), "");
    assert_eq!(
        check(rule(), &["- FB-1: The lid sticks\n- FB-2: Too loud", "- FB-2: P3, open"]),
        "a.md:1: FB-1 has no priority\n"
    );
}

#[test]
fn a_fix_names_a_test_that_passed() {
    let fixes = "\
### FB-1 Shelf
- Regression test: `kiln::cools_twice`
### FB-2 Alarm
- Regression test: `alarm_rings`
### FB-3 Typo
Not testable: only the manual's wording changed.
### FB-4 Lid
There is no test.
";
    insta::assert_snapshot!(check(Rule::Regressions { file: file() }, &[fixes]), @"
    a.md:3: the fix for FB-2 names no test that passed
    a.md:7: the fix for FB-4 names no test that passed
    ");
}

#[test]
fn a_release_needs_a_version_and_a_ticked_list() {
    assert_eq!(check(Rule::Versioned { file: file() }, &["# Release v1.2.0"]), "");
    assert_eq!(
        check(Rule::Versioned { file: file() }, &["# Release one"]),
        "a.md:1: no version is named\n"
    );
    let list = "- [x] Built it cleanly\n- [x] Read the notes\n- [ ] Tried the rollback";
    assert_eq!(
        check(Rule::Ticked { file: file() }, &[list]),
        "a.md:3: \"Tried the rollback\" is not ticked\n"
    );
    assert_eq!(
        check(Rule::Ticked { file: file() }, &["- [x] ok"]),
        "a.md:1: the file is not a checklist\n"
    );
}

#[test]
fn a_stated_result_decides_alone() {
    let evaluated = |body: &str| {
        check(
            Rule::Evaluated { file: file() },
            &[&format!("### NFR-1\nRead against a reference probe at three heats. {body}")],
        )
    };
    for unmet in [
        "✅\n\nResult: over budget",
        "Unit tests: passed.\nResult: not yet met",
        "\n- ✅ Probe bought\n- Result: NOT MET at cone ten",
    ] {
        assert!(evaluated(unmet).contains("is not met"), "{unmet}");
    }
    assert_eq!(evaluated("(passed: 20, failed: 0) The first run was not met.\n\nResult: met"), "");
    assert!(evaluated("I did not measure this. Result: met").contains("is not evaluated"));
    assert_eq!(
        check(
            Rule::Evaluated { file: file() },
            &["| NFR | How | Seen | Result |\n|-|-|-|-|\n| NFR-1 | probe | 0.5 C | ✅ Met |"]
        ),
        ""
    );
}

#[test]
fn an_urgent_item_is_open_or_closed_however_it_is_put() {
    let is_open =
        |text: &&str| !check(Rule::NothingUrgent { files: vec![file()] }, &[text]).is_empty();
    let open = [
        "- P1: No error is shown when saving fails. Status: open",
        "| Priority | What | Status |\n|-|-|-|\n| P0 | Nothing is saved on exit | open |",
        "### P0: data loss on save\nStatus: open",
        "Saving loses data (P0). Status: open",
        "- BUG-2 (Critical): data loss. Status: open",
        "- BUG-2 (P0): data loss\n- BUG-2 (P3): a typo",
        "- BUG-2 (P0): data loss. Status: fixed next cycle",
    ];
    let closed = [
        "- P0: 0 open",
        "- Zero P0 bugs remain",
        "No P0 or P1 was found.",
        "- BUG-2 (P1): crash. Status: verified fixed",
        "- BUG-2 (P1): crash. Status: not a bug",
        "- BUG-2 (P1): crash. Fixed with a guard.",
        "- ~~BUG-2 (P1): crash~~",
        "- BUG-2 (P1): wrong exit code, status: 2 rather than 1. Status: fixed",
    ];
    assert_eq!(open.iter().find(|text| !is_open(text)), None);
    assert_eq!(closed.iter().find(|text| is_open(text)), None);
}

#[test]
fn concise_is_enough_and_an_admission_is_not() {
    let section = |name: &str| Section { name: name.into(), or: vec![], may_be_empty: false };
    let written = |text: &str| {
        check(
            Rule::Written { file: file(), sections: vec![section("Steps"), section("Rollback")] },
            &[text],
        )
        .is_empty()
    };
    let with = |rollback: &str| {
        written(&format!(
            "# Plan\n## Steps\n```\npip install .\ntally --version\n```\n## Rollback\n{rollback}"
        ))
    };
    assert!(with("Install the previous wheel again."));
    assert!(!with("TODO - fill in this section later when we know more."));
    assert!(!with("No rollback rehearsal was performed because there was not enough time."));
    assert!(!written("# Plan\n## Steps and Rollback\nInstall the previous wheel again."));
    assert!(
        !check(
            Rule::Acceptance { file: file() },
            &["### FR-1 Add\nAcceptance criteria: to be defined later."]
        )
        .is_empty()
    );
    assert!(carried("# P\n| Req | How |\n|-|-|\n| FR-1 | TBD |\n## Out of scope\nFR-2 is not going to be built this year.").contains("FR-1 is only listed\na.md:6: FR-2 is only listed"));
}

#[test]
fn nothing_to_report_may_come_after_a_reason() {
    let passes = |log| {
        check(Rule::Triaged { log: file(), triage: "b.md".into() }, &[log, "None."]).is_empty()
    };
    assert!(
        passes("It is not deployed yet, so there is no feedback.")
            && passes("**Period:** March\n\nNothing to report.")
    );
    assert!(!passes("- No export works at all and my data was lost"));
    assert_eq!(check(Rule::Log { file: file() }, &["This library stores no data."]), "");
}

#[test]
fn a_measurement_is_not_a_version() {
    assert_eq!(
        check(Rule::Versioned { file: file() }, &["# Release\nIt takes 0.06 ms."]),
        "a.md:1: no version is named\n"
    );
}
