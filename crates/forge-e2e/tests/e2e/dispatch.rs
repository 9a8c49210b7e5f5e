//! What a headless agent gets, and how each of its endings is told apart, with the real client.

use forge_e2e::{Model, Ran, Sandbox, Turn, bash, error, reply, say, tool, write};
use serde_json::{Value, json};

use crate::steps::{Steps, cost};

fn verdict() -> Value {
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": { "verdict": { "enum": ["pass", "fail"] } },
        "required": ["verdict"],
    })
}

#[test]
fn a_first_request_is_many_times_smaller_than_a_plain_one() {
    let (sandbox, model) = (Sandbox::empty(), Model::scripted(vec![say("Hi.")]));
    sandbox.converse_with(&model, "say hi", &["--max-turns", "1"]);
    let asks = ["none", "read", "edit"]
        .map(|tools| json!({ "ask": { "prompt": "say hi", "tools": tools } }));
    sandbox.take(&model, &json!(asks)).exits(0);
    let sizes: Vec<_> = model.requests().iter().map(|request| request.size()).collect();
    println!("plain, no tools, read, edit: {sizes:?} bytes");
    let [plain, none, read, edit] = sizes[..] else { panic!("{sizes:?}") };
    assert!(none * 15 <= plain && read * 5 <= plain && edit * 2 <= plain, "{sizes:?}");
}

#[test]
fn each_role_gets_its_tools_and_only_an_editor_gets_the_projects_instructions() {
    let (sandbox, model) = (Sandbox::empty(), Model::scripted(vec![say("Done.")]));
    sandbox.write("CLAUDE.md", "Indent with tabs.").write("notes.txt", "a private note");
    let prompt = "/init @notes.txt $(touch ran)";
    let ask = |tools| json!({ "ask": { "prompt": prompt, "system": "Be brief.", "tools": tools, "effort": "low" } });
    let mut command =
        sandbox.steps(&model, "one", &json!([ask("inspect"), ask("edit")]).to_string());
    Ran::from(command.env("CLAUDE_CODE_EFFORT_LEVEL", "max").output().unwrap()).exits(0);

    let [tester, builder] = &model.requests()[..] else { panic!("{:?}", model.requests()) };
    assert_eq!(tester.tools(), ["Bash", "Glob", "Grep", "Read"]);
    assert_eq!(builder.tools(), ["Bash", "Edit", "Glob", "Grep", "Read", "Write"]);
    assert!(builder.text().contains("with tabs") && !tester.text().contains("with tabs"));
    assert!(tester.system().len() < 600 && builder.system().len() > 3000);
    for request in [tester, builder] {
        assert!(request.system().contains("Be brief."));
        assert!(request.text().contains(prompt) && !request.text().contains("a private note"));
        assert_eq!(request.0["output_config"]["effort"], "low");
    }
    assert!(!sandbox.has("ran"));
}

#[test]
fn no_failure_of_the_model_is_taken_for_a_reply() {
    let read = tool("Glob", json!({ "pattern": "*" }));
    let model = Model::by_marker(vec![
        ("#fits", vec![reply(json!({ "verdict": "pass" }))]),
        ("#quotes", vec![say("You've hit your session limit, said the log.")]),
        ("#prose", vec![say(r#"{"verdict":"pass"}"#); 2]),
        ("#garbled", vec![reply(json!({ "verdict": "maybe" })); 5]),
        ("#silent", vec![say(" "); 4]),
        ("#turns", vec![read.clone(); 3]),
        ("#dear", vec![read.using(100_000, 100)]),
        (
            "#long",
            vec![error(
                400,
                "invalid_request_error",
                "prompt is too long: 1250000 tokens > 1000000 maximum",
            )],
        ),
        ("#wordy", vec![Turn::Stop("max_tokens"); 5]),
        ("#declines", vec![Turn::Stop("refusal"); 3]),
        ("#odd", vec![error(400, "invalid_request_error", "no such field")]),
    ]);
    let asks = [
        json!({ "prompt": "#fits", "schema": verdict() }),
        json!({ "prompt": "#quotes" }),
        json!({ "prompt": "#prose", "schema": verdict() }),
        json!({ "prompt": "#garbled", "schema": verdict() }),
        json!({ "prompt": "#silent" }),
        json!({ "prompt": "#turns", "tools": "read", "max_turns": 2 }),
        json!({ "prompt": "#dear", "tools": "read", "ceiling": 0.05 }),
        json!({ "prompt": "#long" }),
        json!({ "prompt": "#wordy" }),
        json!({ "prompt": "#declines" }),
        json!({ "prompt": "#odd" }),
    ];
    let steps: Vec<_> = asks.iter().map(|ask| json!({ "ask": ask })).collect();
    let answers = Sandbox::empty().take(&model, &json!(steps)).exits(0).json();
    let lines = asks.iter().zip(answers.as_array().unwrap()).map(|(ask, answer)| {
        format!(
            "{} ${} {:.70}\n",
            ask["prompt"],
            answer["account"]["cost"],
            answer["reply"].to_string()
        )
    });
    insta::assert_snapshot!(lines.collect::<String>(), @r##"
    "#fits" $0.006 {"Ok":{"data":{"verdict":"pass"}}}
    "#quotes" $0.006 {"Ok":{"text":"You've hit your session limit, said the log."}}
    "#prose" $0.012 {"Err":{"no_data":"{\"verdict\":\"pass\"}"}}
    "#garbled" $0.03 {"Err":{"invalid_data":"Failed to provide valid structured output afte
    "#silent" $0.012 {"Err":"silent"}
    "#turns" $0.012 {"Err":"out_of_turns"}
    "#dear" $0.402 {"Err":"over_ceiling"}
    "#long" $0.0 {"Err":"prompt_too_long"}
    "#wordy" $0.024 {"Err":"reply_too_long"}
    "#declines" $0.012 {"Err":"declined"}
    "#odd" $0.0 {"Err":{"broke":"API Error: 400 no such field"}}
    "##);
}

#[test]
fn what_only_a_person_can_mend_stops_the_run_at_once_and_costs_nothing() {
    let sandbox = Sandbox::empty();
    let steps = json!([{ "ask": { "prompt": "Go." } }]);
    let model = Model::in_order(vec![
        error(401, "authentication_error", "invalid x-api-key"),
        error(
            400,
            "invalid_request_error",
            "Your credit balance is too low to access the Anthropic API.",
        ),
    ]);
    sandbox.take(&model, &steps).exits(2).says("cannot log in").says("`claude auth login`");
    sandbox.take(&model, &steps).exits(2).says("cannot pay").says("add credit");
    assert_eq!(model.requests().len(), 2);
    let unknown = Model::new(|_| error(404, "not_found_error", "model: nope"));
    sandbox.take(&unknown, &steps).exits(2).says("the model is not available");

    let hook = json!({ "hooks": { "UserPromptSubmit": [{ "hooks": [{ "type": "command", "command": "echo not today >&2; exit 2" }] }] } });
    sandbox.write(".claude/settings.json", &hook.to_string());
    sandbox.take(&model, &steps).exits(2).says("a hook blocked the prompt").says("not today");
    assert_eq!(cost(&sandbox)["month"]["usd"], 0.0);
}

#[test]
fn a_limit_is_waited_out_and_the_conversation_goes_on() {
    let limit = error(429, "rate_limit_error", "slow down").header("retry-after", "120");
    let model = Model::in_order(vec![bash("echo once"), limit, say("Done."), say("Again.")]);
    let steps = json!([
        { "ask": { "prompt": "The task.", "tools": "inspect" } },
        { "ask": { "prompt": "Once more.", "tools": "inspect", "after": 0 } },
    ]);
    let sandbox = Sandbox::empty();
    let answers =
        sandbox.take(&model, &steps).exits(0).says("rate limit").says("waiting until").json();
    assert_eq!(answers[0]["reply"]["Ok"]["text"], "Done.");
    assert_eq!(
        answers[0]["account"]["commands"],
        json!([{ "command": "echo once", "failed": false, "output": "once" }])
    );
    let last = model.requests()[3].text();
    assert!(["The task.", "You were cut off", "Once more."].iter().all(|said| last.contains(said)));
    // The client's totals run on across a conversation, and each request is charged once.
    assert_eq!([&answers[0]["account"]["cost"], &answers[1]["account"]["cost"]], [0.012, 0.006]);
    assert_eq!(answers[1]["account"]["context"], 1000);
    assert_eq!(cost(&sandbox)["today"]["usd"], 0.018);
}

#[test]
fn an_outage_past_the_deadline_pauses_the_run() {
    let sandbox = Sandbox::empty();
    let model = Model::in_order(vec![error(529, "overloaded_error", "Overloaded"), say("Back.")]);
    let steps = json!([{ "ask": { "prompt": "Go.", "patience_secs": 0 } }]);
    sandbox.take(&model, &steps).exits(3).says("the API is not answering");
    let mut unreachable = sandbox.steps(&model, "one", &steps.to_string());
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    unreachable.env("ANTHROPIC_BASE_URL", format!("http://{closed}"));
    Ran::from(unreachable.output().unwrap()).exits(3).says("ECONNREFUSED");
    sandbox.take(&model, &steps).exits(0).says("Back.");
}

#[test]
fn guards_and_deny_rules_hold_with_no_plugin_and_hooks_disabled() {
    let sandbox = Sandbox::initialised();
    sandbox.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    let own =
        json!({ "permissions": { "deny": ["Bash(rm *)"] }, "env": { "CLAUDE_CODE_SIMPLE": "1" } });
    sandbox.write(sandbox.home.join(".claude/settings.json"), &own.to_string());
    let model = Model::scripted(vec![
        write(sandbox.root.join("src/main.rs"), "fn main() {}"),
        bash("rm pipeline/01-srs/notes.md"),
        bash("echo $FORGE_DISPATCH"),
        bash("echo broken; exit 3"),
        bash("grep absent .claude/settings.json"),
        say("Done."),
    ]);
    let steps = json!([{ "ask": { "prompt": "Go.", "tools": "edit", "grant": { "allow": ["Edit", "Bash"] } } }]);
    let mut command = sandbox.steps(&model, "one", &steps.to_string());
    let ran = Ran::from(command.env("CLAUDE_CODE_SAFE_MODE", "1").output().unwrap()).exits(0);
    let account = &ran.json()[0]["account"];
    assert!(!sandbox.has("src/main.rs"));
    assert!(
        account["denials"][0]["ground"]["guarded"].as_str().unwrap().contains("stage"),
        "{account}"
    );
    assert_eq!(account["denials"][1]["ground"], "forbidden");
    let seen = account["commands"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["failed"], it["output"]]));
    insta::assert_snapshot!(seen.collect::<Value>(), @r#"[[false,"builder"],[true,"Exit code 3\nbroken"],[true,"(Bash completed with no output)"]]"#);
}

#[test]
fn the_rules_that_a_denial_names_permit_the_call() {
    let sandbox = Sandbox::empty();
    sandbox.write("sub/tool.sh", "true").write(sandbox.home.join("read (me).txt"), "outside");
    let model = Model::scripted(vec![
        bash("ls && A=1 sh sub/tool.sh 2>&1 | tail -1; git tag --delete none"),
        bash("for i in 1 2; do sh -c \"echo $(id -u)\"; done"),
        tool("Read", json!({ "file_path": sandbox.home.join("read (me).txt") })),
        write(sandbox.home.join("out.txt"), "x"),
        bash("cd sub"),
        write(sandbox.root.join("new.txt"), "x"),
        say("Done."),
    ]);
    let ask =
        |allow: &[&Value]| json!({ "prompt": "Go.", "tools": "edit", "grant": { "allow": allow } });
    let refused = sandbox.ask(&model, ask(&[]));
    let denials = refused["account"]["denials"].as_array().unwrap();
    let rules: Vec<_> =
        denials.iter().flat_map(|it| it["ground"]["ungranted"].as_array().unwrap()).collect();
    let listed: String = rules.iter().map(|rule| format!("{}\n", rule.as_str().unwrap())).collect();
    insta::assert_snapshot!(listed.replace(sandbox.home.as_str(), "/HOME"), @r#"
    Bash(A=1 sh *)
    Bash(git tag *)
    Bash(for i in 1 2; do sh -c "echo $\(id -u\)"; done)
    Read(//HOME/read \(me\).txt)
    Edit(//HOME/out.txt)
    Edit
    "#);

    assert_eq!(sandbox.ask(&model, ask(&rules))["account"]["denials"], json!([]));
    assert!(sandbox.has("new.txt") && sandbox.has(sandbox.home.join("out.txt")));
}

#[test]
fn a_client_that_lingers_after_its_result_is_ended() {
    let (sandbox, model) = (Sandbox::empty(), Model::scripted(vec![say("Done.")]));
    let wrapper = sandbox.home.join("lingering");
    sandbox
        .write(&wrapper, "#!/bin/sh\nclaude \"$@\"\nexec sleep 600\n")
        .sh("chmod +x ~/lingering");
    let mut command = sandbox.steps(&model, "one", r#"[{ "ask": { "prompt": "Go." } }]"#);
    let ran = Ran::from(command.env("FORGE_CLAUDE", wrapper).output().unwrap()).exits(0);
    assert_eq!(ran.json()[0]["reply"]["Ok"]["text"], "Done.");
    assert_eq!(sandbox.processes(), [""; 0]);
}

#[test]
fn any_command_can_give_a_second_opinion_and_is_charged_its_ceiling() {
    let (sandbox, model) = (Sandbox::empty(), Model::scripted(vec![]));
    let ask = |via| json!({ "prompt": r#"Is {"verdict": "pass"} right? $(touch ran)"#, "schema": verdict(), "via": via });
    let answer = sandbox.ask(&model, ask(r#"tee asked; echo 'So: {"verdict": "fail"}'"#));
    assert_eq!(answer["reply"]["Ok"]["data"]["verdict"], "fail");
    assert!(sandbox.read("asked").contains(r#""enum":["pass","fail"]"#) && !sandbox.has("ran"));
    assert_eq!(sandbox.ask(&model, ask("cat"))["reply"]["Err"], "silent");
    sandbox.take(&model, &json!([{ "ask": ask("no-such-agent") }])).exits(2).says("did not start");
    assert_eq!(cost(&sandbox)["today"]["assumed_usd"], 1.0);
}

#[test]
fn the_payer_is_known_before_any_request() {
    let (sandbox, model) = (Sandbox::empty(), Model::scripted(vec![]));
    sandbox.order(&model, "payer").exits(0).says("the API key from ANTHROPIC_API_KEY");
    let mut keyless = sandbox.steps(&model, "one", "payer");
    Ran::from(keyless.env_remove("ANTHROPIC_API_KEY").output().unwrap()).says("not logged in");
    assert!(model.requests().is_empty());
}
