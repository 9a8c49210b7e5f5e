//! Junk fails each gate, and a project adds criteria of its own.

use forge_e2e::Sandbox;

const IDS: &str = "REQ-001, REQ-002, REQ-003, REQ-004, NFR-001, NFR-002";

#[test]
fn blank_templates_stubs_and_pasted_ids_fail_every_gate() {
    let project = Sandbox::example();
    for stage in (1..=12).map(|stage: u8| stage.to_string()) {
        let brief = project.forge(&["brief", &stage, "--json"]).exits(0).json();
        let artifact = &brief["artifacts"][0];
        let (file, template) =
            (artifact["file"].as_str().unwrap(), artifact["template"].as_str().unwrap());
        let honest = project.read(file);
        let junk = [
            template.to_owned(),
            template.replace("{{", "").replace("}}", ""),
            format!("{template}\n{IDS}\n"),
            "This is done.\n".into(),
            "REQ-001 acceptance FEAT-1 T-001 done: rollback alert security\n".into(),
            format!("# Title\n\n{IDS}\n"),
        ];
        for text in junk {
            let gate =
                project.write(file, &text).forge(&["gate", &stage, "--json"]).exits(1).json();
            let failed = gate["criteria"]
                .as_array()
                .unwrap()
                .iter()
                .find(|criterion| criterion["passed"] == false)
                .unwrap();
            let finding = &failed["findings"][0];
            assert!(
                finding["file"].is_string()
                    && finding["line"].is_u64()
                    && finding["fix"].is_string(),
                "{failed}"
            );
        }
        project.write(file, &honest).forge(&["gate", &stage]).exits(0);
    }
}

#[test]
fn a_list_of_ids_added_to_real_prose_carries_nothing() {
    let project = Sandbox::example();
    let ids = regex::Regex::new(r"(REQ|NFR)-\d+").unwrap();
    for (stage, file) in [
        ("2", "pipeline/02-product-ux/prd.md"),
        ("4", "pipeline/04-spec/technical-spec.md"),
        ("5", "pipeline/05-plan/task-dag.md"),
    ] {
        let text = format!("{}\nCovers {IDS}.\n", ids.replace_all(&project.read(file), "it"));
        project.write(file, &text).forge(&["gate", stage]).exits(1).says("REQ-003 is only");
    }
}

#[test]
fn an_empty_a_skipped_and_a_failing_test_prove_nothing() {
    let project = Sandbox::example();
    let assertion = r#"assert_eq!(words("b a c c"), ["c", "a", "b"]);"#;
    let cheats = [
        (assertion, "", "asserts nothing"),
        (assertion, "assert!(true);", "asserts nothing"),
        ("fn ties_are", "#[ignore]\n    fn ties_are", "was skipped"),
        ("fn ties_are", "#[cfg(any())]\n    fn ties_are", "did not run"),
        (r#"["c", "a", "b"]"#, r#"["a", "b", "c"]"#, "failed"),
    ];
    for (old, new, reason) in cheats {
        project
            .edit("src/lib.rs", old, new)
            .forge(&["gate", "6"])
            .exits(1)
            .says("REQ-002")
            .says(&format!("ties_are_alphabetical` {reason}"));
        project.sh("git checkout --quiet src");
    }
}

#[test]
fn an_open_p1_holds_the_release() {
    let project = Sandbox::example();
    project.write(
        "pipeline/09-monitor/incident-log.md",
        "- INC-001 (P1): it hangs on an empty pipe. Status: open\n",
    );
    project.forge(&["gate", "release"]).exits(1).says("incident-log.md:1: INC-001 is an open P1");
}

#[test]
fn advance_judges_earlier_gates_again_and_reuses_evidence() {
    let project = Sandbox::example();
    project.forge(&["reopen", "8"]).exits(0);
    project.forge(&["advance"]).exits(0).says("running test");
    project.edit("pipeline/09-monitor/observability.md", "nobody to wake", "nobody to call");
    project.forge(&["advance"]).exits(0).omits("running test");
    project.edit(
        "pipeline/01-srs/srs.md",
        "Leave out common words (deferred)",
        "Leave out common words",
    );
    project
        .forge(&["advance"])
        .exits(1)
        .says("G1-003")
        .says("G2-002")
        .says("G5-004")
        .says("G6-003");
    assert_eq!(project.stage(), 10);
    project.forge(&["status"]).says("REQ-005 has no acceptance criterion");
    project.forge(&["why"]).exits(0).says("fix: ");
    project.forge(&["why", "req-005"]).exits(0).says("It is unplanned");
    project.forge(&["why", "stage", "9"]).exits(0).says("was passed by tester");
}

#[test]
fn a_project_adds_criteria() {
    let project = Sandbox::initialised();
    project.write("pipeline/01-srs/srs.md", &Sandbox::example_text("pipeline/01-srs/srs.md"));
    let criteria = "criteria:\n  - { id: LAW, stage: 1, file: srs.md, contains: GDPR }\n  - { id: TONE, stage: srs, run: '! grep -q simply pipeline/01-srs/srs.md' }\n";
    project
        .write(".forge/config.yaml", criteria)
        .forge(&["brief"])
        .says("- LAW srs.md matches `GDPR`");
    project.forge(&["advance"]).exits(1).says("LAW").omits("FAIL  TONE");
    project.edit("pipeline/01-srs/srs.md", "Stable Rust", "It simply meets the GDPR");
    project.forge(&["advance"]).exits(1).says("FAIL  TONE").omits("LAW");
    project.edit("pipeline/01-srs/srs.md", "simply ", "").forge(&["advance"]).exits(0);
}
