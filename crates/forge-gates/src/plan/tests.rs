use super::*;

fn read(text: &str) -> Plan {
    let spec = Spec::read(&Document::new("srs.md", "### FR-1 Fire\n### FR-2 Cool\n### FR-3 Log\n"));
    Plan::read(&Document::new("plan.md", text), &spec)
}

fn show(plan: &Plan) -> String {
    let tasks = plan
        .tasks
        .iter()
        .map(|t| format!("{} {:?} {:?} {:?}\n", t.id, t.title, t.standing, t.requirements));
    let dependencies = plan.dependencies.iter().map(|d| format!("{} after {}\n", d.task, d.on));
    let repeated = plan.duplicates.iter().map(|(id, at)| format!("{id} again at {at}\n"));
    tasks.chain(dependencies).chain(repeated).collect()
}

fn check(text: &str) -> String {
    show(&read(text))
}

#[test]
fn every_checkbox_style_is_a_task_and_a_fenced_one_is_not() {
    insta::assert_snapshot!(check("- [x] a\n\n1. [ ] b\n\n+ [ ] c\n  - [ ] d\n+ [~] e\n+ [P] legend\n+ [ ] 4.1 f\n\n```\n- [ ] g\n```\n"), @r#"
    #17762fdd "a" Some(Done) {}
    #10e5cf3d "b" Some(Open) {}
    #ea7aa1fc "c" Some(Open) {}
    #d5ede538 "d" Some(Open) {}
    #27bb492e "e" Some(Open) {}
    4.1 "f" Some(Open) {}
    "#);
}

#[test]
fn headings_carry_fields_and_their_checkboxes_are_steps() {
    insta::assert_snapshot!(check("\
## M1 First light
### T-1 Wire the relay (FR-1)
- [x] buy it
- [x] solder it
### T-2 Read the probe
Covers FR-2–FR-3. **Depends on**: T-1, T-9. Blocks: T-3
Status: in progress
### T-3 Complete the case
### T-3 Paint the case
"), @r#"
    T-1 "Wire the relay (FR-1)" Some(Done) {0}
    T-2 "Read the probe" Some(Open) {1, 2}
    T-3 "Complete the case" None {}
    T-2 after T-1
    T-2 after T-9
    T-3 again at plan.md:9
    "#);
}

#[test]
fn rows_are_tasks_and_a_summary_only_adds_to_them() {
    insta::assert_snapshot!(check("\
| ID | Task | Depends on | Status |
|---|---|---|---|
| T-1 | Wire the relay for FR-1 | | ✅ |
| T-2 | Read the probe | T-1 | not done |

| Task | Status |
|---|---|
| Sweep the floor | done |
"), @r#"
    T-1 "Wire the relay for FR-1" Some(Done) {0}
    T-2 "Read the probe" Some(Open) {}
    #9f32e5ce "Sweep the floor" Some(Done) {}
    T-2 after T-1
    "#);
}

#[test]
fn arrows_and_sentences_are_dependencies() {
    insta::assert_snapshot!(check("\
- T-1: One
- T-2: Two
- T-3: Three
- T-4: Four

```mermaid
graph TD
  T1[One] --> T2
```
T-1, T-2 → T-3

T-4 depends on T-3.
"), @r#"
    T-1 "One" None {}
    T-2 "Two" None {}
    T-3 "Three" None {}
    T-4 "Four" None {}
    T2 after T1
    T-3 after T-1
    T-3 after T-2
    T-4 after T-3
    "#);
}

#[test]
fn the_last_word_in_a_progress_log_stands() {
    let mut plan = read("### T-1 One\n### T-2 Two\n### T-3 Three\n### T-4 Four\n### T-5 Five\n");
    let log = "- T-1 in progress\n- T-1 done\n- T-2 not done\n- [x] T-3 the third\n\n### T-4 Four (dropped)\n";
    plan.track(&Document::new("progress.md", log));
    insta::assert_snapshot!(show(&plan), @r#"
    T-1 "One" Some(Done) {}
    T-2 "Two" Some(Open) {}
    T-3 "Three" Some(Done) {}
    T-4 "Four" Some(Dropped) {}
    T-5 "Five" Some(Open) {}
    "#);
}

#[test]
fn a_remark_in_brackets_is_no_dependency_and_a_tick_cannot_contradict_its_words() {
    let mut plan = read(
        "### T-1 One\nDepends on: none (blocks T-2)\n### T-2 Two\nDepends on: T-1 (in parallel with T-3)\n### T-3 Three\n",
    );
    plan.track(&Document::new(
        "progress.md",
        "- [x] T-1: skipped, not done\n- T-2: Implemented\n- [x] T-3: skipped rows are counted",
    ));
    assert_eq!(plan.dependencies.len(), 1);
    assert_eq!(plan.tasks.iter().map(Task::is_done).collect::<Vec<_>>(), [false, true, true]);
}

#[test]
fn a_summary_or_a_remark_adds_no_task_and_changes_no_mark() {
    insta::assert_snapshot!(check("\
- [x] **Phase 1: Bisque** - the first firing

| Phase | Status |
|---|---|
| 1. Bisque | Complete |

| ID | Status | Task |
|---|---|---|
| B-1 | planned | Calibrate the probe |

1. **B-1 resolved** before we go on
2. B-2 (the lid) comes later
"), @r#"
    Phase-1 "Phase 1: Bisque - the first firing" Some(Done) {}
    B-1 "Calibrate the probe" Some(Open) {}
    "#);
}

#[test]
fn letter_case_and_gaps_in_a_table_change_nothing() {
    let text = "| ID | Task | Status |\n|-|-|-|\n| JOB-09 | wire it | done |\n| JOB-10 | read it | open |\n\n\
                | Step | Note |\n|-|-|\n| Paint | done |\n\n- [x] T003 case it\n- [ ] top-10 list\n";
    let marks = |text: &str| {
        let tasks = read(text).tasks.into_iter();
        tasks.map(|task| (task.has_id().then_some(task.id), task.standing)).collect::<Vec<_>>()
    };
    assert_eq!(marks(text).len(), 4);
    let gaps =
        ["\n| JOB", "| | | |\n| JOB", " \r\n\r\n| JOB"].map(|gap| text.replace("| JOB", gap));
    for variant in gaps.into_iter().chain([text.to_lowercase(), format!("Table 1\n{text}")]) {
        assert_eq!(marks(&variant), marks(text), "{variant}");
    }
}

#[test]
fn a_tick_claims_what_its_subtasks_or_its_phase_cite() {
    let spec = Spec::read(&Document::new(
        "srs.md",
        "- FR-1: A buyer can pay\n- FR-2: A buyer can leave\n",
    ));
    let text = "# Plan\n\n- [x] 1. Cart\n  - [x] 1.1 Pay (FR-1)\n  - [ ]* 1.2 Try it\n- [x] **Phase 2: Exit** - the door\n\n### Phase 2: Exit\n\n**Requirements**: [FR-2]\n";
    let plan = Plan::read(&Document::new("tasks.md", text), &spec);
    let cited: Vec<_> =
        plan.tasks.iter().map(|task| Vec::from_iter(task.requirements.iter().copied())).collect();
    assert_eq!(cited, [vec![0], vec![0], vec![], vec![1]]);
    assert_eq!(plan.tasks[2].id.local(), "1.2");
    assert_eq!(Standing::of_phrase("Done? no, blocked"), Some(Standing::Open));
}

#[test]
fn a_phase_is_a_task_only_until_it_has_plans() {
    let text = "\
- [x] **Phase 1: Bisque** - the first firing
- [ ] **Phase 1.1: Cracks** - inserted
- [ ] **Phase 2: Glaze** - the second

### Phase 1: Bisque
**Requirements**: FR-1
#### Plans
- [x] 01-01: Wire the relay
- [ ] 01-02-PLAN.md — Read the probe
- [x] 01-PLAN-C.md - Close the lid
### Phase 1.1: Cracks
**Requirements**: FR-2
- [ ] 01.1-01-dry-slowly-PLAN.md
### Phase 2: Glaze
**Requirements**: FR-3
- [ ] TBD (plan it first)

## Progress
| Phase | Plans | Status |
|---|---|---|
| 1. Bisque | 3/3 | Complete |
| 1.1 Cracks | 0/1 | Not started |
| 2. Glazing | 0/0 | Not started |

- [ ] 03-15 order clay
";
    insta::assert_snapshot!(check(text), @r#"
    Phase-2 "Phase 2: Glaze - the second" Some(Open) {2}
    01-01 "Wire the relay" Some(Done) {0}
    01-02 "Read the probe" Some(Open) {0}
    01-C "Close the lid" Some(Done) {0}
    01.1-01 "01.1-01-dry-slowly-PLAN.md" Some(Open) {1}
    #c9aa2fba "03-15 order clay" Some(Open) {}
    "#);
    let plan = read(text);
    assert_eq!(plan.contradictions, [(2, Location { file: "plan.md".into(), line: 1 })]);
    let ids = |text: &str| Vec::from_iter(read(text).tasks.into_iter().take(5).map(|task| task.id));
    for variant in [text.to_lowercase(), text.to_uppercase(), text.replace(' ', "\u{a0}")] {
        assert_eq!(ids(&variant), ids(text), "{variant}");
    }
}

#[test]
fn a_tick_claims_what_its_numbered_parts_cite_without_an_indent() {
    let plan = read("- [x] 1. Heat\n- [x] 1.1 Relay (FR-1)\n- [x] 2. Cool (FR-2)\n");
    assert_eq!(plan.tasks[0].requirements, BTreeSet::from([0]));
}

#[test]
fn the_tasks_of_a_change_serve_all_that_it_adds_modifies_or_renames() {
    let document = |path: &str, text: &str| {
        Document::new(path, text).of_feature(discovery::feature(path.into()))
    };
    let standing = "### Requirement: Fire\n### Requirement: Cool\n### Requirement: Ring\n\
                    ### Requirement: FR-4 Log\n### Requirement: Dry\n### Requirement: Vent\n";
    let hotter = "## ADDED Requirements\n### Requirement: Soak\n## MODIFIED Requirements\n### Requirement: Fire\n\
                  ### Requirement: FR-4 Log\n## REMOVED Requirements\n### Requirement: Dry\n\
                  ## RENAMED Requirements\n- FROM: `### Requirement: Ring`\n- TO: `### Requirement: Chime`\n";
    let slower = "## MODIFIED Requirements\n### Requirement: Fire\n### Requirement: Cool\n";
    let spec = Spec::read(
        &document("openspec/specs/kiln/spec.md", standing)
            .join(document("openspec/changes/hotter/specs/kiln/spec.md", hotter))
            .join(document("openspec/changes/slower/specs/kiln/spec.md", slower)),
    );
    let served = |list: &str| {
        let plan = Plan::read(&document(list, "- [ ] 1.1 Do it\n"), &spec);
        Vec::from_iter(
            plan.tasks[0].requirements.iter().map(|&at| spec.requirements[at].id.local()),
        )
    };
    assert_eq!(served("openspec/changes/hotter/tasks.md"), ["fire", "ring", "FR-4", "soak"]);
    assert_eq!(served("openspec/changes/slower/tasks.md"), ["fire", "cool"]);
    assert!(served("TODO.md").is_empty() && spec.duplicates.is_empty());
}

#[test]
fn what_a_phase_covers_is_served_even_if_each_plan_cites_something_else() {
    let plan = read(
        "- [x] Phase 2: Old\n### Phase 1: Heat\nRequirements: FR-1, FR-2, FR-3\n- [ ] 01-01: Relay (FR-1)\n- [ ] 01-02: Fan (FR-2)\n",
    );
    let served =
        plan.tasks.iter().map(|it| (it.scope().unwrap(), Vec::from_iter(&it.requirements)));
    insta::assert_snapshot!(format!("{:?}", Vec::from_iter(served)), @r#"[("(02-", []), ("(01-01)", [0, 2]), ("(01-02)", [1, 2])]"#);
}
