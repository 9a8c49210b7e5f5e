//! Inputs, conditions, drops, changes and pauses.

use std::time::Duration;

use forge_dag::flow::Status;
use insta::assert_snapshot;

use super::*;

#[test]
fn a_failed_branch_fails_the_run_and_spares_the_others() {
    let nodes = json!([
        {"id": "split", "prompt": r#"{"parts": [{"id": "$(x)"}], "raw": "{{split}}"}"#},
        {"id": "left", "depends_on": "split", "prompt": "fail"},
        {"id": "right", "depends_on": "split", "run": "cat {{split.parts[0].id}}"},
        {"id": "quote", "depends_on": "split", "prompt_template": "Saw {{split.raw}}."},
        {"id": "typo", "depends_on": "split", "prompt_template": "{{split.prats}}"},
        {"id": "merge", "depends_on": ["typo", "right", "left"], "prompt": "Merge."},
    ]);
    let ran = run(nodes, limits(), echo);
    assert_eq!(ran.report.status(), Status::Failed);
    assert_snapshot!(ran.summary(), @r#"
    jobs: split left right quote
    quote = "Saw \"{{split}}\"."
    right = "$(x)"
    split = {"parts":[{"id":"$(x)"}],"raw":"{{split}}"}
    left dropped: scripted
    merge dropped: it depends on `left`, which was dropped
    typo dropped: `split.prats` has no value: there is no field `prats`; did you mean `parts`?
    "#);
}

#[test]
fn a_skip_spreads_up_to_a_join_and_is_no_failure() {
    let nodes = json!([
        {"id": "size", "prompt": "3"},
        {"id": "big", "depends_on": "size", "when": "size > 9", "prompt": "big"},
        {"id": "small", "depends_on": "size", "when": "size <= 9", "prompt": "small"},
        {"id": "both", "depends_on": ["big", "small"], "prompt": "both"},
        {"id": "none", "depends_on": "big", "join": "any", "prompt": "none"},
        {"id": "either", "depends_on": ["big", "small"], "join": "any", "prompt_template": "[{{big.x}}, {{small}}]"},
    ]);
    let ran = run(nodes, limits(), echo);
    assert_eq!(ran.report.status(), Status::Passed);
    assert_snapshot!(ran.summary(), @r#"
    jobs: size small either
    either = [null,"small"]
    size = 3
    small = "small"
    big skipped: `size > 9` does not hold
    both skipped: it depends on `big`, which was skipped
    none skipped: it depends on `big`, which was skipped
    "#);
}

#[test]
fn inputs_are_typed_defaulted_and_checked() {
    let inputs = json!({"file": {"description": "what to read"}, "depth": {"default": 2}, "note": {"required": false}});
    let nodes = json!([{"id": "a", "prompt_template": "{{inputs}}"}]);
    let flow = Flow::new(&json!({"inputs": inputs, "nodes": nodes})).unwrap();
    let bind = |given: &[(&str, &str)]| flow.bind(given.iter().map(|&(k, v)| (k.into(), v.into())));
    let inputs = bind(&[("file", "7"), ("depth", "7")]).unwrap();
    let report = record(flow.run(&inputs, limits()), echo).report;
    assert_eq!(report.results["a"], json!({"file": "7", "depth": 7, "note": null}));
    let problems = bind(&[("fiel", "a"), ("depth", "deep"), ("depth", "1")]).unwrap_err();
    let lines: Vec<_> = problems.iter().map(|it| format!("{it}: {:?}", it.hint)).collect();
    assert_snapshot!(lines.join("\n"), @r#"
    the flow has no input `fiel`: Some("did you mean `file`?")
    input `depth` must be a number: None
    input `depth` is given twice: None
    input `file` is required: Some("what to read")
    "#);
}

#[test]
fn the_plan_names_the_drops_that_the_run_makes() {
    let nodes = json!([
        {"id": "b", "prompt": "b"},
        {"id": "a", "prompt": "[1]"},
        {"id": "c", "run": "true", "depends_on": "a", "for_each": "a"},
        {"id": "d", "run": "true", "depends_on": "b"},
    ]);
    let limits = Limits { max_budget: forge_dag::Money::from_dollars(0.11), ..limits() };
    let plan = flow(nodes.clone()).plan(&limits);
    assert_snapshot!(serde_json::to_string(&plan).unwrap(), @r#"{"waves":[["a","b"],["c","d"]],"admitted":["a","c"],"estimate_usd":0.06,"expanding":["c"],"dropped":[{"id":"b","reason":"it would exceed the budget of $0.11"},{"id":"d","reason":"it depends on `b`, which was dropped"}]}"#);
    assert_eq!(run(nodes, limits, echo).report.dropped, plan.dropped);
}

#[test]
fn past_durations_start_the_long_path_first() {
    let flow = flow(
        json!([{"id": "a", "prompt": "a"}, {"id": "b", "prompt": "b"}, {"id": "c", "prompt": "c"}]),
    );
    let past = [("a", 1), ("c", 9)].map(|(id, time)| (id.into(), Duration::from_secs(time))).into();
    let inputs = flow.bind([]).unwrap();
    assert_eq!(record(flow.run(&inputs, limits()).past_durations(&past), echo).steps(), "c b a");
}

#[test]
fn a_job_sees_every_change_upstream_and_the_report_only_accepted_ones() {
    let nodes = json!([
        {"id": "z", "prompt": "Edit.", "tools": "edit"},
        {"id": "read", "prompt": "Read.", "depends_on": "z"},
        {"id": "a", "prompt": "Edit.", "tools": "edit", "depends_on": "read"},
        {"id": "bad", "prompt": "Edit.", "tools": "edit", "depends_on": "a", "schema": {"type": "array"}, "retries": 0},
    ]);
    let ran = run(nodes, limits(), in_turn(&["", "ok", "ok", "ok"]));
    assert_eq!(ran.jobs[3].changes, ran.report.changes);
    assert_eq!(
        json!(ran.report.changes),
        json!([{"node": "a", "id": "c3"}, {"node": "z", "id": "c1"}])
    );
}

#[test]
fn a_pause_starts_nothing_and_drops_nothing() {
    let flow = flow(json!([
        {"id": "a", "prompt": "a"},
        {"id": "b", "prompt": "b", "depends_on": "a"},
        {"id": "c", "prompt": "c", "depends_on": "b"},
        {"id": "d", "prompt": "d"},
    ]));
    let (inputs, told) = (flow.bind([]).unwrap(), Mutex::new(Vec::new()));
    let run = flow.run(&inputs, limits()).observe(|it| told.lock().unwrap().push(it.to_string()));
    let report = record(run, in_turn(&["retry", "ok", "pause"])).report;
    assert_eq!(report.status(), Status::Paused);
    assert_snapshot!(serde_json::to_string(&report).unwrap(), @r#"{"results":{"a":"ok"},"dropped":[],"skipped":[],"changes":[],"paused":"the cap is reached","pending":["b","c","d"]}"#);
    assert_snapshot!(told.into_inner().unwrap().join("\n"), @"
    a: started
    a: overloaded
    a: started (attempt 2)
    a: done
    b: started
    paused: the cap is reached
    ");
}

#[test]
fn a_job_that_is_running_at_a_pause_keeps_its_result() {
    let flow = flow(json!([{"id": "a", "prompt": "a"}, {"id": "b", "prompt": "b"}]));
    let (inputs, meeting) = (flow.bind([]).unwrap(), std::sync::Barrier::new(2));
    let run = flow.run(&inputs, Limits::default()).observe(|event| {
        if matches!(event, forge_dag::flow::Event::Paused(_)) {
            meeting.wait();
        }
    });
    let ran = record(run, |job| {
        meeting.wait();
        if job.key.unit.node == "a" {
            return JobResult::Pause("interrupted".into());
        }
        meeting.wait();
        echo(job)
    });
    assert_eq!(
        (json!(ran.report.results), ran.report.pending),
        (json!({"b": "b"}), vec!["a".into()])
    );
}
