use forge_dag::Money;
use proptest::prelude::*;

use super::*;

fn check(events: &[Value], ending: Ending) -> String {
    let Outcome { reply, account } = read(&request(), events, &ending);
    format!("{} {reply:?}", account.cost.map_or("unknown".into(), |cost| cost.to_string()))
}

fn api_error(class: &str, status: Option<u16>, text: &str) -> Vec<Value> {
    let mut notice = assistant(json!({ "type": "text", "text": text }));
    notice["error"] = class.into();
    let fields = json!({ "is_error": true, "terminal_reason": "api_error", "api_error_status": status, "result": text, "total_cost_usd": 0 });
    vec![init(), notice, result(fields)]
}

#[test]
fn api_errors_are_told_apart_even_when_the_client_exits_with_0() {
    let errors = [
        ("authentication_failed", None, "Not logged in"),
        ("unknown", Some(403), "Forbidden"),
        ("billing_error", Some(400), "Credit balance is too low"),
        ("invalid_request", Some(400), "You have reached your specified API usage limits"),
        ("rate_limit", Some(429), "Your org is out of usage"),
        ("rate_limit", Some(429), "Request rejected"),
        ("rate_limit", Some(429), "You've hit your weekly limit"),
        ("server_error", Some(500), "Internal server error"),
        ("unknown", None, "Connection refused"),
        ("model_not_found", Some(404), "No such model"),
    ];
    let lines = errors
        .map(|(class, status, text)| check(&api_error(class, status, text), Ending::Exited(0)));
    insta::assert_snapshot!(lines.join("\n"), @r#"
    $0.00 Err(Barred(Login("Not logged in")))
    $0.00 Err(Barred(Login("Forbidden")))
    $0.00 Err(Barred(Billing("Credit balance is too low")))
    $0.00 Err(Barred(Billing("You have reached your specified API usage limits")))
    $0.00 Err(Barred(Billing("Your org is out of usage")))
    $0.00 Err(Delayed(Rate("Request rejected")))
    $0.00 Err(Delayed(Usage { message: "You've hit your weekly limit", weekly: true, resets: None }))
    $0.00 Err(Delayed(Outage("Internal server error")))
    $0.00 Err(Delayed(Outage("Connection refused")))
    $0.00 Err(Barred(UnknownModel("No such model")))
    "#);
}

#[test]
fn an_allowance_says_when_it_resets_and_a_quoted_limit_is_no_limit() {
    let allowance = |window| json!({ "type": "rate_limit_event", "rate_limit_info": { "status": "rejected", "resetsAt": 1_800_000_000, "rateLimitType": window } });
    let text = "You've hit your limit";
    let after = |window, rest: Vec<Value>| [vec![allowance(window)], rest].concat();
    let streams = [
        after("five_hour", api_error("rate_limit", Some(429), text)),
        after("seven_day_opus", api_error("rate_limit", Some(429), text)),
        after("five_hour", api_error("server_error", Some(500), "Broken")),
        after("five_hour", vec![init(), result(json!({ "result": text }))]),
        vec![init(), result(json!({ "result": text, "usage": { "output_tokens": 0 } }))],
    ];
    insta::assert_snapshot!(streams.map(|events| check(&events, Ending::Exited(0))).join("\n"), @r#"
    $0.00 Err(Delayed(Usage { message: "You've hit your limit", weekly: false, resets: Some(2027-01-15T08:00:00Z) }))
    $0.00 Err(Delayed(Usage { message: "You've hit your limit", weekly: true, resets: Some(2027-01-15T08:00:00Z) }))
    $0.00 Err(Delayed(Outage("Broken")))
    $0.25 Ok(Text("You've hit your limit"))
    $0.25 Err(Delayed(Usage { message: "You've hit your limit", weekly: false, resets: None }))
    "#);
}

#[test]
fn a_turn_that_did_not_complete_is_no_reply() {
    let failed = |text| json!({ "is_error": true, "subtype": "error_during_execution", "terminal_reason": null, "result": null, "errors": [text], "total_cost_usd": 0 });
    let aborted = json!({ "is_error": true, "terminal_reason": "aborted_tools" });
    let results = [
        (json!({ "terminal_reason": "hook_stopped", "result": "" }), Ending::Exited(0)),
        (json!({ "terminal_reason": "tool_deferred", "result": "" }), Ending::Exited(0)),
        (json!({ "terminal_reason": "something_new" }), Ending::Exited(0)),
        (json!({ "terminal_reason": null }), Ending::Exited(0)),
        (aborted.clone(), Ending::Exited(0)),
        (aborted, Ending::TimedOut(9)),
        (failed("No conversation found with session ID: s"), Ending::Exited(1)),
        (failed("Sandbox required but unavailable · turn it off"), Ending::Exited(1)),
    ];
    insta::assert_snapshot!(results.map(|(fields, ending)| check(&[result(fields)], ending)).join("\n"), @r#"
    $0.25 Err(Failed(StoppedByHook))
    $0.25 Err(Failed(StoppedByHook))
    $0.25 Err(Failed(Broke("Fine.")))
    $0.25 Err(Barred(Client("its result does not say how the turn ended")))
    $0.25 Err(Failed(Killed))
    $0.25 Err(Failed(TimedOut(9)))
    $0.00 Err(Failed(SessionLost))
    $0.00 Err(Barred(NoSandbox("Sandbox required but unavailable")))
    "#);
}

#[test]
fn only_the_last_result_counts_and_with_none_the_cost_is_unknown() {
    let (first, last) =
        (result(json!({})), result(json!({ "result": "Later.", "total_cost_usd": 0.5 })));
    let lines = [
        check(&[init(), first.clone(), init(), last], Ending::Exited(0)),
        check(&[init(), first.clone()], Ending::Killed),
        check(&[init(), first, init()], Ending::TimedOut(9)),
        check(&[init()], Ending::Exited(143)),
        check(&[init()], Ending::Exited(1)),
        check(&[], Ending::Exited(0)),
        check(&[], Ending::Exited(1)),
    ];
    insta::assert_snapshot!(lines.join("\n"), @r#"
    $0.50 Ok(Text("Later."))
    $0.25 Ok(Text("Fine."))
    unknown Err(Failed(TimedOut(9)))
    unknown Err(Failed(Killed))
    unknown Err(Failed(Broke("status 1\non stderr")))
    unknown Err(Failed(Silent))
    $0.00 Err(Barred(Client("on stderr")))
    "#);
}

#[test]
fn a_continued_conversation_is_charged_only_what_is_new() {
    let session = |micros| Some(Session { id: "s".into(), spent: Money::from_micros(micros) });
    let events = [init(), assistant(json!({ "type": "thinking" })), result(json!({}))];
    let account =
        read(&Request { session: session(100_000), ..request() }, &events, &Ending::Exited(0))
            .account;
    assert_eq!(
        (account.cost, account.session),
        (Some(Money::from_micros(150_000)), session(250_000))
    );
    assert_eq!(account.context, 910);
}

#[test]
fn data_is_checked_whatever_the_client_says_of_it() {
    let events = [init(), result(json!({ "structured_output": { "verdict": "maybe" } }))];
    let reply = read(&wanting_a_verdict(), &events, &Ending::Exited(0)).reply;
    assert!(
        matches!(reply, Err(Halt::Failed(Failure::InvalidData(why))) if why.starts_with("/verdict"))
    );
}

#[test]
fn a_command_replies_with_its_last_whole_object() {
    let request =
        Request { prompt: r#"They said {"verdict":"pass"}."#.into(), ..wanting_a_verdict() };
    let outputs = [
        "fn a() {}\n```json\n{\"verdict\": \"fail\", \"why\": \"a \\\" }\"}\n```\ntokens: {12}",
        r#"First {"verdict":"pass"}, then {"verdict":"fail"}"#,
        r#"First {"verdict":"pass"}, then {"verdict":"fa"#,
        r#"{"draft": oops, "inner": {"verdict":"pass"}}"#,
        r#"{"verdict":"maybe"}"#,
        &format!("{}I cannot say.", command::input(&request)),
        " \n",
    ];
    let lines = outputs.map(|stdout| {
        format!("{:?}", command::outcome(&request, &Ending::Exited(0), stdout, "").reply)
    });
    insta::assert_snapshot!(lines.join("\n"), @r#"
    Ok(Data(Object {"verdict": String("fail"), "why": String("a \" }")}))
    Ok(Data(Object {"verdict": String("fail")}))
    Err(Failed(InvalidData("EOF while parsing a string at line 1 column 14")))
    Err(Failed(InvalidData("expected value at line 1 column 11")))
    Err(Failed(InvalidData("/verdict: \"maybe\" is not one of \"pass\" or \"fail\"")))
    Err(Failed(NoData("I cannot say.")))
    Err(Failed(Silent))
    "#);
    assert!(command::outcome(&request, &Ending::Exited(1), outputs[1], "").reply.is_err());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_stream_cut_anywhere_is_no_reply(cut: prop::sample::Index, status in 0..3, noise in ".*") {
        let events = [init(), assistant(json!({ "type": "text", "text": "Fine." })), result(json!({}))];
        let whole = events.map(|event| event.to_string()).join("\n");
        let mut stream = Stream::default();
        whole[..cut.index(whole.len())].lines().chain([&*noise]).for_each(|line| stream.line(line));
        prop_assert!(stream.finish(&request(), &Ending::Exited(status), "").reply.is_err());
    }

    #[test]
    fn any_text_can_be_excerpted_and_searched_for_data(text in "[{}\"\\\\a:é☃ ]{0,3000}") {
        prop_assert!(excerpt(&text).len() < EXCERPT_BYTES + 40);
        prop_assert!(command::outcome(&wanting_a_verdict(), &Ending::Exited(0), &text, "").reply.is_err());
    }
}
