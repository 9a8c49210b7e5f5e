//! `trace` in a repository that has never heard of Forge.

use forge_e2e::Sandbox;
use serde_json::Value;

const FIRING: &str = "# Feature Specification: Firing\n\n## Requirements\n\n### Functional Requirements\n\n\
    - **FR-001**: The kiln MUST heat to the chosen cone\n- **FR-002**: The kiln MUST stop when its door opens\n\n\
    ## Success Criteria\n\n- **SC-001**: Nine of ten pots survive\n";
const GLAZING: &str =
    "# Feature Specification: Glazing\n\n- **FR-001**: The mixer MUST weigh each oxide\n";

/// Two spec-kit features that each have an FR-001 and a T001.
pub fn with_features(sandbox: &Sandbox) -> &Sandbox {
    sandbox.write("specs/001-firing/spec.md", FIRING)
            .write("specs/001-firing/tasks.md", "- [x] T001 [P] Heat in src/kiln.py (FR-001)\n- [x] T002 Add src/door.py\n- [ ] T003 Vent (FR-007)\n")
            .write("specs/001-firing/checklists/requirements.md", "- [x] CHK001 The spec is clear\n")
            .write("specs/002-glazing/spec.md", GLAZING)
            .write("specs/002-glazing/tasks.md", "- [x] T001 Weigh, for FR-001, with tests/test_scale.py\n")
            .write("src/kiln.py", "# FR-001\ndef heat(cone):\n    return 1000 + cone\n")
            .write("tests/test_scale.py", "def test_fr_001_weighs():\n    assert sum([1, 2]) == 3\n")
}

fn rows(list: &Value, fields: &[&str]) -> String {
    let cell = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let row = |item: &Value| {
        fields.iter().map(|field| cell(&item[field])).collect::<Vec<_>>().join(" | ") + "\n"
    };
    list.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn each_feature_has_its_own_ids_and_nothing_is_written() {
    let sandbox = Sandbox::empty();
    with_features(&sandbox)
        .write("tests/test_any.py", "def test_it():\n    # FR-001\n    assert len('a') == 1\n")
        .commit();
    let everything = || sandbox.sh("find .. -type f -exec cksum {} + | sort").stdout;
    let before = everything();
    insta::assert_snapshot!(sandbox.forge(&["-C", "src", "trace"]).exits(0).stdout, @"
    001-firing/FR-001   implemented  The kiln MUST heat to the chosen cone
      tasks   T001
      code    src/kiln.py:1
    001-firing/FR-002   unplanned    The kiln MUST stop when its door opens
    002-glazing/FR-001  implemented  The mixer MUST weigh each oxide
      tasks   T001
      test    tests/test_scale.py:1 `test_fr_001_weighs` did not run

    Problems:
      specs/001-firing/tasks.md:3: FR-007 is cited, and no spec defines it
      tests/test_any.py:2: FR-001 is defined by several features, so this test proves none; say whose, as in `001-firing/FR-001`
      specs/001-firing/tasks.md:2: 001-firing/T002 is ticked, and src/door.py is not among the project's files
      specs/001-firing/spec.md:8: 001-firing/FR-002 has no task
      specs/001-firing/spec.md:7: 001-firing/FR-001 has no test
      specs/001-firing/spec.md:8: 001-firing/FR-002 has no test

    Read specs/001-firing/spec.md, specs/002-glazing/spec.md, specs/001-firing/tasks.md, specs/002-glazing/tasks.md.
    3 requirements: 2 implemented, 1 unplanned. 3 of 4 tasks done.
    No test has run on the files as they stand. Next: `forge trace --run`.
    ");
    assert_eq!(everything(), before);

    sandbox.edit("tests/test_any.py", "FR-001", "001-firing/FR-001").edit(
        "tests/test_scale.py",
        "== 3",
        "== 4",
    );
    let trace = sandbox.forge(&["trace", "--run", "--json"]).exits(1).json();
    insta::assert_snapshot!(rows(&trace["requirements"], &["feature", "id", "status"]), @"
    001-firing | FR-001 | implemented
    001-firing | FR-002 | unplanned
    002-glazing | FR-001 | failing
    ");
    let one = sandbox.forge(&["trace", "--spec", "specs/002-glazing/spec.md", "--json"]).json();
    assert_eq!(rows(&one["tasks"], &["id", "file"]), "T001 | specs/002-glazing/tasks.md\n");
}

#[test]
fn kiro_openspec_gsd_and_home_made_files_are_read_together() {
    let sandbox = Sandbox::empty();
    sandbox.forge(&["trace"]).exits(2).says("--spec FILE");
    let scenario = "#### Scenario: Cold\n- **WHEN** it is cold\n- **THEN** it opens\n";
    sandbox
        .write(".gitignore", ".planning/\n")
        .write(".kiro/specs/焼成/requirements.md", "# 要件定義書\n\n### 要件 1: 加熱する\n\n1. WHEN 開始 THEN 加熱\n")
        .write(".kiro/specs/焼成/tasks.md", "- [ ] 1. 加熱を作る\n  - _要件: 1.1, 4.2_\n")
        .write("openspec/specs/door/spec.md", &format!("## Requirements\n### Requirement: Door Lock\nIt SHALL lock.\n{scenario}```\n### Requirement: Example\n```\n"))
        .write("openspec/changes/add-bell/specs/door/spec.md", "## ADDED Requirements\n### Requirement: 2 Bells\nIt SHALL ring.\n## MODIFIED Requirements\n### Requirement: Door Lock\nIt SHALL bolt.\n")
        .write("openspec/changes/add-bell/tasks.md", "## 1. Build\n- [ ] 1.1 Hang the bells\n")
        .write(".planning/REQUIREMENTS.md", "## v1 Requirements\n- [x] **CLAY-01**: Wedges clay\n\n## Traceability\n| Requirement | Status |\n|-|-|\n| CLAY-01 | Pending |\n")
        .write(".planning/ROADMAP.md", "### Phase 1: Clay\n**Goal**: Clay\n**Requirements**: CLAY-01\n\n- [ ] 01-01-PLAN.md: the wedger\n")
        .write("TODO.md", "- [x] Sweep\n- [x] Mop\n")
        .write("test_door.py", "def test_locks():\n    \"\"\"Requirement: door lock\"\"\"\n    assert lock()\n");
    let trace = sandbox.forge(&["trace", "--json"]).exits(0).json();
    let found = rows(&trace["requirements"], &["feature", "id", "title", "status"])
        + &rows(&trace["problems"], &["kind", "file", "message"]);
    insta::assert_snapshot!(found, @"
    焼成 | 1 | 加熱する | planned
    door | door-lock | Door Lock | implemented
    null | CLAY-01 | Wedges clay | planned
    door | 2-bells | 2 Bells | planned
    dangling | .kiro/specs/焼成/tasks.md | 4.2 is cited, and no spec defines it
    contradiction | .planning/REQUIREMENTS.md | CLAY-01 is unfinished here, and ticked at .planning/REQUIREMENTS.md:2
    no-evidence | .planning/REQUIREMENTS.md | CLAY-01 is ticked, and no code or test cites it
    no-test | .kiro/specs/焼成/requirements.md | 焼成/1 has no test
    no-test | .planning/REQUIREMENTS.md | CLAY-01 has no test
    no-test | openspec/changes/add-bell/specs/door/spec.md | door/2-bells has no test
    unlinked | TODO.md | #69ea6264 (Sweep) is ticked, and nothing links it to a requirement, a file or a commit
    unlinked | TODO.md | #9ee89857 (Mop) is ticked, and nothing links it to a requirement, a file or a commit
    ");
}

#[test]
fn a_named_file_that_is_not_there_is_told_from_one_that_is() {
    let sandbox = Sandbox::empty();
    with_features(&sandbox).write("notes/a.txt", "");
    sandbox.forge(&["trace", "--spec", "nope.md"]).exits(2).says("there is no file nope.md");
    sandbox
        .forge(&["trace", "--tasks", "tasks.md"])
        .exits(2)
        .says("such as specs/001-firing/tasks.md");
    sandbox.forge(&["trace", "--spec", "notes"]).exits(2).says("no Markdown file in notes");
}

#[test]
fn commits_are_found_for_a_plan_and_for_an_id_that_starts_with_a_digit() {
    let sandbox = Sandbox::empty();
    sandbox
        .write(".planning/REQUIREMENTS.md", "- [ ] **2FA-01**: Asks for a code\n")
        .write(".planning/ROADMAP.md", "### Phase 1: Codes\n- [x] 01-01: Send it\n")
        .commit();
    for (file, message) in [("send.py", "feat(01-01): send it"), ("ask.py", "Ask, for 2FA-01")] {
        sandbox.write(file, "x = 1\n").sh(&format!("git add . && git commit -qm '{message}'"));
    }
    let trace = sandbox.forge(&["trace", "--json"]).exits(0).json();
    assert_eq!(trace["tasks"][0]["evidence"], "commit");
    assert_eq!(trace["requirements"][0]["commits"][0]["files"][0], "ask.py");
}
