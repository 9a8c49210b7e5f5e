use super::*;

fn invocation(request: &Request) -> client::Invocation {
    let variable = &|_: &str| Some("10".to_owned());
    let setting = client::Setting {
        hook: "/bin/forge-hook".into(),
        system_file: "/tmp/role".into(),
        variable,
    };
    client::invocation(request, setting)
}

#[test]
fn an_editor_is_started_with_its_grant_and_the_guard() {
    let grant = Grant {
        sandbox: true,
        ..Grant::of(["Edit", "Edit(./src/**)", "Read(*.md)", "Read(~/a/b)", "Bash(a/b *)"])
    };
    let request = Request {
        model: Some("sonnet".into()),
        effort: Some(Effort::XHigh),
        ..Request::new("builder", Tools::Edit(grant), "/app", "/init")
    };
    let invocation = invocation(&request);
    insta::assert_snapshot!(format!("{}\n{}", invocation.arguments.join("\n"), invocation.input), @r#"
    --print
    --input-format=stream-json
    --output-format=stream-json
    --verbose
    --permission-mode=dontAsk
    --strict-mcp-config
    --disable-slash-commands
    --tools=Read,Grep,Glob,Bash,Edit,Write
    --append-system-prompt-file=/tmp/role
    --settings={"disableAllHooks":false,"env":{"CLAUDE_CODE_DISABLE_AUTO_MEMORY":"1","CLAUDE_CODE_DISABLE_BACKGROUND_TASKS":"1","CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS":"1","CLAUDE_CODE_EFFORT_LEVEL":"xhigh","CLAUDE_CODE_MAX_RETRIES":"2","CLAUDE_CODE_SAFE_MODE":"0","CLAUDE_CODE_SIMPLE":"0","FORGE_DISPATCH":"builder"},"hooks":{"PostToolUse":[{"hooks":[{"args":[],"command":"/bin/forge-hook","timeout":30,"type":"command"}],"matcher":"Bash"}],"PostToolUseFailure":[{"hooks":[{"args":[],"command":"/bin/forge-hook","timeout":30,"type":"command"}],"matcher":"Bash"}],"PreToolUse":[{"hooks":[{"args":[],"command":"/bin/forge-hook","onFailure":"block","timeout":30,"type":"command"}],"matcher":"Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor"}]},"permissions":{"allow":["Read(*.md)","Read(~/a/b)","Bash(a/b *)"]},"sandbox":{"allowUnsandboxedCommands":false,"autoAllowBashIfSandboxed":true,"enabled":true,"failIfUnavailable":true}}
    --allowedTools=Edit(/**)
    --allowedTools=Edit(/src/**)
    --max-turns=200
    --max-budget-usd=10
    --model=sonnet
    --effort=xhigh
    --exclude-dynamic-system-prompt-sections
    {"client_composed":true,"message":{"content":"/init","role":"user"},"type":"user"}
    "#);
}

#[test]
fn all_but_the_prompt_is_the_same_for_every_dispatch_of_a_role() {
    let other = Request { prompt: "Another.".into(), folder: "/elsewhere".into(), ..request() };
    assert_eq!(invocation(&other).arguments, invocation(&request()).arguments);
    assert_eq!(client::system_prompt(&other), client::system_prompt(&request()));
    assert_ne!(other.digest(), request().digest());
}

#[test]
fn a_schema_must_describe_an_object_and_fetches_nothing() {
    assert_eq!(Schema::new(json!({ "type": "array" })), Err(SchemaError::NotAnObject));
    for schema in [json!({ "required": 1 }), json!({ "$ref": "other.json" })] {
        assert!(matches!(Schema::new(schema), Err(SchemaError::Invalid(_))));
    }
}

#[test]
fn a_denial_names_the_rules_that_are_missing() {
    let calls = [
        ("Bash", "cd a && cargo test -p x | tail -3; cargo clippy --fix 2>&1", "dont_ask"),
        ("Bash", "./run.sh 'a;b' > out.txt", "dont_ask"),
        ("Bash", "echo $(date)", "dont_ask"),
        ("Bash", "python3 <<E\nprint(1)\nE", "dont_ask"),
        ("Bash", "cat /etc/hosts", "dont_ask"),
        ("Bash", "rm a", "rule"),
        ("Write", "/app/.claude/settings.json", "dont_ask"),
        ("Edit", "/app/pipeline/state.md", "hook"),
    ];
    let events = calls.iter().enumerate().flat_map(|(id, (tool, subject, by))| {
        let (id, field) = (id.to_string(), if *tool == "Bash" { "command" } else { "file_path" });
        let told =
            json!({ "type": "tool_result", "tool_use_id": id, "content": "No.", "is_error": true });
        let meta =
            json!({ "id": id, "refused_by": by, "permission_decision": { "decision": "reject" } });
        [
            assistant(
                json!({ "type": "tool_use", "id": id, "name": tool, "input": { field: subject } }),
            ),
            json!({ "type": "user", "message": { "content": [told] }, "tool_result_meta": [meta] }),
        ]
    });
    let request = Request { tools: Tools::Edit(Grant::of(["Bash(cargo test *)"])), ..request() };
    let account = read(&request, &events.collect::<Vec<_>>(), &Ending::Killed).account;
    assert_eq!(account.commands, []);
    insta::assert_snapshot!(account.denials.iter().map(|it| format!("{it}\n")).collect::<String>(), @r"
    Bash `cd a && cargo test -p x | tail -3; cargo clippy --fix 2>&1` was refused: allow `Bash(cargo clippy *)`
    Bash `./run.sh 'a;b' > out.txt` was refused: allow `Bash(./run.sh *)` and `Edit`
    Bash `echo $(date)` was refused: allow `Bash(echo $\(date\))`
    Bash `python3 <<E
    print(1)
    E` was refused: allow `Bash`
    Bash `cat /etc/hosts` was refused: allow `Bash`
    Bash `rm a` was refused: a deny rule in Claude Code's settings forbids it
    Write `/app/.claude/settings.json` was refused: Claude Code lets only a person approve an edit there
    Edit `/app/pipeline/state.md` was refused: No.
    ");
}

#[test]
fn the_payer_is_read_from_the_clients_status() {
    let statuses = [
        r#"{"loggedIn":true,"authMethod":"claude.ai","apiProvider":"firstParty"}"#,
        r#"warning {"loggedIn":true,"authMethod":"claude.ai","apiKeySource":"ANTHROPIC_API_KEY"}"#,
        r#"{"loggedIn":true,"authMethod":"third_party","apiProvider":"bedrock"}"#,
        "unknown command",
    ];
    let payers = statuses.map(|status| Payer::read(status, |_| false).to_string());
    insta::assert_snapshot!(payers.join("\n"), @"
    dispatches count against your Claude subscription; costs are shown at API prices
    dispatches are billed to the API key from ANTHROPIC_API_KEY
    dispatches are billed through bedrock
    `claude auth status` does not say who will be billed
    ");
    let token = Payer::read(r#"{"loggedIn":true,"authMethod":"oauth_token"}"#, |_| true);
    assert_eq!(token, Payer::ApiKey("ANTHROPIC_AUTH_TOKEN".into()));
}

#[test]
fn a_secret_in_a_command_is_kept_nowhere_and_its_claim_still_holds() {
    let (command, printed) = ("API_TOKEN=t0ps3cretValue ./probe.sh", "sent t0ps3cretValue: 200");
    let told = json!({ "type": "tool_result", "tool_use_id": "1", "content": printed });
    let events = [
        assistant(
            json!({ "type": "tool_use", "id": "1", "name": "Bash", "input": { "command": command } }),
        ),
        json!({ "type": "user", "message": { "content": [told] } }),
        result(
            json!({ "structured_output": { "trials": [{ "command": command, "observed": printed }] } }),
        ),
    ];
    let schema = Some(Schema::new(json!({})).unwrap());
    let request = Request { tools: Tools::Inspect(Grant::default()), schema, ..request() };
    let outcome = read(&request, &events, &Ending::Exited(0));
    assert!(!format!("{outcome:?}").contains("t0ps3cret"), "{outcome:?}");
    let Ok(Reply::Data(data)) = &outcome.reply else { panic!("{outcome:?}") };
    let [command, observed] =
        ["command", "observed"].map(|key| data["trials"][0][key].as_str().unwrap());
    let passed = crate::crew::trials::Standing::Passed;
    assert!(crate::crew::trials::bears_out(
        &outcome.account.commands[0],
        command,
        observed,
        passed
    ));
}
