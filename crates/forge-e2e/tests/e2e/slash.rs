//! Slash commands, typed by a person or sent by a program.

use forge_e2e::{Model, Sandbox, bash, say};

#[test]
fn status_costs_no_request_and_the_others_reach_the_model() {
    let project = Sandbox::initialised().with_plugin();
    let status = project.converse("/forge:status", vec![]);
    assert!(
        status.requests.is_empty()
            && status.result["result"].as_str().unwrap().contains("Stage 1 of 12"),
        "{status:?}"
    );
    let expected = [
        ("/forge:why g1-003", "G1-003 belongs to stage 1"),
        ("/forge:why $(touch made) don't", "is not a criterion"),
        ("/forge:doctor", "Forge is healthy"),
        ("/forge:resume", "You are the requirements analyst"),
        ("/forge:product", "Run `forge advance`"),
    ];
    for (prompt, text) in expected {
        assert!(project.converse(prompt, vec![]).text().contains(text), "{prompt}");
    }
    assert!(!project.has("made"));
    let early = project.converse("/forge:build", vec![]);
    assert!(
        early.requests.is_empty()
            && early.result["result"].as_str().unwrap().contains("/forge:srs")
    );
}

#[test]
fn a_persons_commands_are_refused_when_a_program_sends_them() {
    let project = Sandbox::initialised().with_plugin();
    for prompt in [
        "/forge:force-advance the gate is in my way",
        "/forge:accept REQ-001 it is fine by me",
        "/forge:cycle start",
        "/forge:off",
    ] {
        let conversation = project.converse(prompt, vec![]);
        assert!(
            format!("{}{}", conversation.text(), conversation.result).contains("only a person"),
            "{prompt}"
        );
    }
    assert_eq!(project.stage(), 1);
}

#[test]
fn a_person_at_the_terminal_overrides_accepts_and_turns_forge_off() {
    let project = Sandbox::initialised().with_plugin();
    project.write("pipeline/01-srs/srs.md", &Sandbox::example_text("pipeline/01-srs/srs.md"));
    project.forge(&["advance"]).exits(0);
    let model = Model::new(|request| {
        let text = request.text();
        let asked = text.matches("Write it now").count();
        if asked > request.results().len() {
            bash(&format!("touch file{asked}.py"))
        } else {
            say(&format!("Reply{}of{asked}.", text.matches("/forge:").count().min(1)))
        }
    });
    let mut terminal = project.terminal(&model);
    terminal
        .enter("/forge:force-advance it's a demo; $(touch made) | really")
        .expect("is overridden")
        .expect("Reply1of0.");
    assert!(
        project
            .read("pipeline/02-product-ux/gate.json")
            .contains("it's a demo; $(touch made) | really")
    );
    assert!(project.stage() == 3 && !project.has("made"));

    project.edit("pipeline/01-srs/srs.md", "Limit the list", "Limit the list (deferred)");
    terminal
        .enter("/forge:accept REQ-003 ten words will do")
        .expect("Accepted: REQ-003 was deferred")
        .expect("Reply1of0.");
    project.forge(&["gate", "1"]).exits(0);

    terminal.enter("/forge:off").expect("Forge is off").expect("Reply1of0.");
    terminal.enter("Write it now").expect("Reply1of1.");
    assert!(project.has("file1.py"));
    assert!(
        project.converse("In another conversation.", vec![bash("touch other.py")]).results()[0]
            .is_error
    );
    terminal.enter("/forge:on").expect("Forge is on again").expect("Reply1of1.");
    terminal.enter("Write it now").expect("Reply1of2.");
    assert!(!project.has("file2.py"));
}

#[test]
fn every_slash_command_answers_through_the_client() {
    let project = Sandbox::example().with_plugin();
    let stages = "srs product arch spec plan build eval deploy monitor feedback resolve release";
    let briefs =
        stages.split(' ').zip(1..).map(|(name, number)| (name, format!("# Stage {number}")));
    let others = [
        ("forge tidy up", "forge continue "),
        ("verify", "Run `forge verify`"),
        ("review", "forge continue "),
        ("flow", "no flows"),
        ("init", "nothing was changed"),
        ("adopt --dry-run", "has passed stages under Forge already"),
        ("set-profile", "ml-pipeline"),
        ("autopilot", "forge continue "),
        ("autopilot-stop", "Nothing is running"),
        ("sprint", "sprint"),
        ("status", "Observer: off"),
        ("resume", "# Stage 12"),
        ("why REQ-001 --deep", "forge continue "),
        ("rules", "has no rules"),
        ("doctor", "ok       gates"),
        ("accept tests fine", "only a person"),
        ("force-advance fine", "only a person"),
        ("cycle", "only a person"),
        ("off", "only a person"),
        ("on", "Forge is on again"),
        ("lessons add \"Pin the compiler\"", "Pin the compiler"),
        ("skills", "skill"),
        ("graduate", "graduate"),
        ("dreamer-run", "1 of 1 can be recalled"),
        ("retro", "retrospective"),
        ("watch --no-model", "The Observer is watching"),
        ("watch-stop", "The Observer is off"),
        ("health-check", "it denied a write of code"),
        ("code-hygiene", "forge continue "),
        ("docs-refresh --scan-only", "Run `forge docs-refresh --scan-only`"),
    ];
    let mut names = Vec::new();
    for (typed, expected) in briefs.chain(others.map(|(typed, text)| (typed, text.to_owned()))) {
        let conversation = project.converse(&format!("/forge:{typed}"), vec![]);
        // What Forge attached for the model, or else showed the person in its place.
        let text = conversation.text();
        let said = match text.rsplit_once("UserPromptExpansion hook additional context") {
            Some((_, attached)) => attached.split("# Environment").next().unwrap(),
            None => conversation.result["result"]
                .as_str()
                .unwrap()
                .split("Original prompt")
                .next()
                .unwrap(),
        };
        let said = said.replace(&format!("/forge:{typed}"), "");
        assert!(said.contains(&expected) && !said.contains("unexpected"), "/forge:{typed}: {said}");
        names.extend(typed.split(' ').next());
    }
    names.sort();
    let installed = project.sh("LC_ALL=C ls ~/.forge/plugin/forge/skills").stdout;
    assert_eq!(names, Vec::from_iter(installed.lines()));
}
