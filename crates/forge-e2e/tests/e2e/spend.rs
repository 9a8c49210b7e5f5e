//! The caps hold across threads and processes, and `forge cost` accounts for the spend.

use forge_e2e::{Model, Sandbox, say, tool};
use serde_json::json;

use crate::steps::{Steps, cost, ended};

#[test]
fn two_processes_stop_at_the_daily_cap_and_go_on_once_it_is_raised() {
    let sandbox = Sandbox::empty();
    sandbox.write(".forge/config.yaml", "cost_cap: {daily_usd: 0.60}");
    // Each request costs $0.10, and each dispatch makes three.
    let looks = vec![tool("Glob", json!({ "pattern": "*" })); 2];
    let model = Model::new(move |request| request.pick(&looks).using(25_000, 0));
    let ask = json!({ "ask": { "prompt": "Review.", "tools": "read" } });
    let steps = json!([{ "together": [ask, ask] }]);
    let paid = || model.requests().len() as f64 / 10.0;

    let runs = ["one", "two"].map(|key| sandbox.start(&model, key, &steps));
    for ran in runs.map(ended) {
        ran.exits(3).says("the daily cap of $0.60 is reached").says("raise `cost_cap.daily_usd`");
    }
    // Two dispatches fit at once, and each may overshoot by a request.
    assert!((0.6..=0.8).contains(&paid()), "{}", paid());
    assert_eq!(cost(&sandbox)["today"]["usd"], paid());

    sandbox.write(".forge/config.yaml", "cost_cap: {daily_usd: 50}");
    let answers = sandbox.take(&model, &steps).exits(0).json();
    assert!(
        answers[0].as_array().unwrap().iter().all(|it| it["reply"]["Ok"].is_object()),
        "{answers}"
    );
    assert_eq!(cost(&sandbox)["today"]["usd"], paid());
}

#[test]
fn oversized_ceilings_run_side_by_side() {
    let sandbox = Sandbox::empty();
    sandbox.write(".forge/config.yaml", "cost_cap: {run_usd: 4}");
    let all_started = std::sync::Barrier::new(3);
    let model = Model::new(move |_| {
        all_started.wait();
        say("Met.")
    });
    let ask = json!({ "ask": { "prompt": "Go.", "ceiling": 100, "timeout_secs": 30 } });
    sandbox.take(&model, &json!([{ "together": [ask, ask, ask] }])).exits(0).omits("Err");
}

#[test]
fn a_run_pauses_at_its_own_cap_and_cost_shows_the_ledger() {
    let (sandbox, model) = (Sandbox::empty(), Model::scripted(vec![say("Done.")]));
    sandbox.forge(&["cost"]).exits(0).says("$0.00 of $250.00");
    assert!(!sandbox.has(".git/forge"));
    sandbox.write(".forge/config.yaml", "cost_cap: {run_usd: 0.50}");
    let opinion = json!({ "ask": { "via": "echo fine" } });
    let steps = json!([{ "ask": { "prompt": "Go.", "tools": "read" } }, opinion, opinion]);
    sandbox.take(&model, &steps).exits(3).says("the run cap of $0.50 is reached");
    sandbox
        .sh("for day in .git/forge/spend/*.jsonl; do printf '{\"version\":1,\"id' >> $day; done");
    ended(sandbox.start(&model, "another", &json!([opinion]))).exits(0);

    let mut lines: Vec<_> =
        sandbox.forge(&["cost"]).exits(0).stdout.lines().map(str::to_owned).collect();
    // Runs of the same second have no set order.
    lines[6..8].sort();
    insta::with_settings!({ filters => [(r"\d{4}-\d\d-\d\d \d\d:\d\d", "[TIME]")] }, {
        insta::assert_snapshot!(lines.join("\n"), @"
        Today (UTC):  $1.01 of $250.00
        Last 30 days: $1.01 of $2500.00
        One run may spend $0.50.
        $1.00 is ceilings, charged where a dispatch's cost is unknown.

        By run:
             $0.50     1 dispatch    [TIME]  steps another
             $0.51     2 dispatches  [TIME]  steps one

        By role and model:
             $1.00     2 dispatches  adviser on echo
            $0.006     1 dispatch    reviewer on claude-opus-5-6
        ");
    });
}
