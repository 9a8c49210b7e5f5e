//! Requirements that change after they were approved or proven.

use forge_e2e::Sandbox;

const SRS: &str = "pipeline/01-srs/srs.md";

fn statuses(project: &Sandbox) -> String {
    let trace = project.forge(&["trace", "--run", "--json"]).json();
    trace["requirements"]
        .as_array()
        .unwrap()
        .iter()
        .take(4)
        .map(|r| r["status"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn rewording_a_proven_requirement_needs_a_changed_test_each_time() {
    let project = Sandbox::example();
    project.edit(SRS, "in alphabetical order", "in dictionary order");
    assert_eq!(statuses(&project), "proven changed proven proven");
    project.forge(&["check"]).exits(1).says("REQ-002 changed after it was proven");
    project.edit(
        "src/lib.rs",
        "fn ties_are_alphabetical() {",
        "fn ties_are_alphabetical() {\n// Looked at.",
    );
    project.forge(&["check"]).exits(1);
    project.edit("src/lib.rs", "\"b a c c\"", "\"c b c a\"").forge(&["check"]).exits(0);
    project.edit(SRS, "dictionary", "reverse").forge(&["check"]).exits(1).says("REQ-002 changed");
}

#[test]
fn a_person_accepts_one_wording_where_a_fresh_clone_sees_it() {
    let project = Sandbox::example();
    project
        .forge(&["accept", "REQ-002", "--reason", "nothing happened yet"])
        .exits(2)
        .says("nothing about `REQ-002`");
    project.edit(SRS, "in alphabetical order", "in dictionary order");
    project.forge(&["accept", "REQ-002", "--reason", "same meaning, plainer words"]).exits(0);
    project.commit();
    project.sh("git clone --quiet . ../clone && forge -C ../clone check");
    assert!(project.read("pipeline/decisions.md").contains("same meaning, plainer words"));
    project.edit(SRS, "dictionary", "reverse").forge(&["check"]).exits(1);
}

#[test]
fn wrapping_and_line_ends_change_nothing() {
    let project = Sandbox::example();
    project.edit(SRS, "comes first, and words", "comes\nfirst,  and\nwords").edit(
        SRS,
        "quotation marks\naround",
        "quotation marks around",
    );
    for file in Sandbox::example_files()
        .iter()
        .filter(|file| file.starts_with("pipeline") && !file.ends_with("attributes"))
    {
        project.write(file, &format!("\u{feff}{}", project.read(file).replace('\n', "\r\n")));
    }
    project.commit();
    project.forge(&["check"]).exits(0).omits("warn");
    project.forge(&["advance"]).exits(0);
    assert_eq!(project.sh("git status --porcelain").stdout, "");
}

#[test]
fn dropping_or_deferring_needs_a_person_even_after_reopening() {
    let project = Sandbox::initialised();
    project.write(SRS, &Sandbox::example_text(SRS)).forge(&["advance"]).exits(0);
    project.edit(SRS, "### REQ-004", "### REQ-014").edit(
        SRS,
        "Limit the list",
        "Limit the list (deferred)",
    );
    project
        .forge(&["check"])
        .exits(1)
        .says("REQ-004 was approved, and has since been dropped")
        .says("REQ-003 was approved, and has since been deferred");
    project.forge(&["reopen", "1"]).exits(0);
    project.forge(&["advance"]).exits(1).says("forge accept REQ-004");
    project.forge(&["accept", "REQ-003", "REQ-004", "--reason", "cut from this release"]).exits(0);
    project.forge(&["advance"]).exits(0);
}

#[test]
fn before_proof_rewording_flags_what_cites_it() {
    let project = Sandbox::initialised();
    for file in Sandbox::example_files()
        .iter()
        .filter(|file| file.starts_with("pipeline/0") && file.ends_with(".md"))
    {
        project.write(file, &Sandbox::example_text(file));
    }
    (1..=2).for_each(|_| _ = project.forge(&["advance"]).exits(0));
    project.edit(SRS, "Ten words", "Twenty words");
    let flag = "prd.md:19: REQ-003 was reworded after this was written for it";
    project.forge(&["trace"]).exits(0).says(flag).says("task-dag.md:12: REQ-003 was reworded");
    project.forge(&["advance"]).exits(0).says(flag);
    project.forge(&["check"]).exits(0).says(flag);
    project
        .edit("pipeline/02-product-ux/prd.md", "fits on a screen", "shows twenty words")
        .forge(&["check"])
        .exits(0)
        .omits("reworded");
}

#[test]
fn a_proof_counts_before_its_gate_has_passed() {
    let project = Sandbox::example();
    project.sh("rm pipeline/0[6-9]*/gate.json pipeline/1*/gate.json && forge repair --json >/dev/null && forge reopen 6 && rm pipeline/06*/gate.json && rm -r .git/forge");
    assert_eq!(statuses(&project), "proven proven proven proven");
    project
        .edit(SRS, "Ten words", "Twenty words")
        .forge(&["check"])
        .exits(1)
        .says("REQ-003 changed after it was proven");
}

#[test]
fn a_quality_cannot_be_loosened_after_it_was_measured() {
    let project = Sandbox::example();
    project
        .edit(SRS, "under one second", "under one hour")
        .forge(&["check"])
        .exits(1)
        .says("NFR-001 was reworded");
    project.forge(&["accept", "NFR-001", "--reason", "nobody is waiting"]).exits(0);
    project.forge(&["check"]).exits(0);
}
