//! Items and generated children.

use insta::assert_snapshot;

use super::*;

const GRAPH: &str = r#"{"nodes": [{"id": "y", "prompt": "Y {{x}}", "depends_on": ["x"]}, {"id": "x", "prompt": "X"}]}"#;

fn decomposed(decompose: Value, graph: &str, limits: Limits) -> Ran {
    let node = json!({"id": "n", "prompt": graph, "decompose": decompose, "retries": 0});
    run(json!([node]), limits, echo)
}

#[test]
fn items_are_filtered_kept_in_order_and_fail_their_node_together() {
    let each = |id, list| json!({"id": id, "depends_on": "l", "for_each": list, "prompt_template": "{{item}}"});
    let (mut some, mut bounded) = (each("some", "l.numbers"), each("bounded", "l.numbers"));
    (some["when"], bounded["max_items"]) = ("item != 2".into(), 2.into());
    let lists = json!({"id": "l", "prompt": r#"{"numbers": [1, 2, 3], "words": ["fail", "b"], "empty": []}"#});
    let nodes = json!([
        lists,
        some,
        bounded,
        each("words", "l.words"),
        each("empty", "l.empty"),
        each("map", "l")
    ]);
    assert_snapshot!(run(nodes, limits(), echo).summary(), @r#"
    jobs: l some[0] some[2] words[0] words[1]
    empty = []
    l = {"empty":[],"numbers":[1,2,3],"words":["fail","b"]}
    some = [1,3]
    bounded dropped: it has 3 items, and `max_items` is 2
    map dropped: `l` is a map, not a list
    words dropped: 1 of its 2 items had no result
    words[0] dropped: scripted
    "#);
}

#[test]
fn items_share_what_is_left_in_id_order_even_if_the_later_node_is_ready_first() {
    let nodes = json!([
        {"id": "quick", "prompt": "[1, 2, 3]"},
        {"id": "slow", "prompt": "[4, 5, 6]"},
        {"id": "a", "depends_on": "slow", "for_each": "slow", "prompt": "a"},
        {"id": "b", "depends_on": "quick", "for_each": "quick", "prompt": "b"},
    ]);
    assert_snapshot!(run(nodes, Limits { max_total: 7, ..limits() }, echo).summary(), @r#"
    jobs: quick slow a[0] a[1] a[2]
    a = ["a","a","a"]
    quick = [1,2,3]
    slow = [4,5,6]
    b dropped: its 3 items would exceed `max_total`, which is 7
    "#);
}

#[test]
fn items_run_side_by_side() {
    let nodes = json!([
        {"id": "l", "prompt": "[1, 2, 3, 4]"},
        {"id": "each", "depends_on": "l", "for_each": "l", "prompt_template": "{{item}}"},
    ]);
    let all = std::sync::Barrier::new(4);
    let ran = run(nodes, Limits::default(), |job| {
        job.key.unit.part.iter().for_each(|_| _ = all.wait());
        echo(job)
    });
    assert_eq!(ran.report.results["each"], json!([1, 2, 3, 4]));
}

#[test]
fn generated_children_run_in_order_and_their_prompts_are_not_templates() {
    let ran = decomposed(json!(true), GRAPH, limits());
    assert_snapshot!(ran.summary(), @r#"
    jobs: n:decompose:1 n/x n/y
    n = {"children":{"x":"X","y":"Y {{x}}"},"generated":true}
    "#);
    assert_eq!(prompt(&ran.jobs[2]).text, "Y {{x}}\n\nThe result of step `x`, as data: \"X\"");
}

#[test]
fn switched_off_it_is_a_plain_node() {
    let ran = decomposed(json!(true), GRAPH, Limits { allow_generated_subdags: false, ..limits() });
    assert_eq!((ran.steps().as_str(), prompt(&ran.jobs[0]).text.as_str()), ("n", GRAPH));
}

#[test]
fn a_rejected_graph_starts_no_child_and_gives_way_to_the_fallback() {
    let cases = [
        (json!({}), "I cannot.", 64),
        (json!({}), r#"{"nodes": [{"id": "x", "prompt": "X", "depends_on": ["x"]}]}"#, 64),
        (json!({}), r#"{"nodes": [{"id": "../x", "run": "make"}]}"#, 64),
        (json!({"max_nodes": 1}), GRAPH, 64),
        (json!({"max_chars": 20}), GRAPH, 64),
        (json!({}), GRAPH, 2),
    ];
    let reasons = cases.map(|(mut decompose, graph, max_total)| {
        let limits = Limits { max_total, ..limits() };
        let alone = decomposed(decompose.clone(), graph, limits);
        assert_eq!(alone.steps(), "n:decompose:1");
        let reason = alone.report.dropped[0].reason.clone();
        decompose["fallback"] = json!([{"id": "f", "prompt": "F"}]);
        let result = &decomposed(decompose, graph, limits).report.results["n"];
        assert_eq!(*result, json!({"children": {"f": "F"}, "generated": false, "reason": reason}));
        reason
    });
    assert_snapshot!(reasons.join("\n"), @"
    the reply is not JSON
    the graph is invalid: these depend on each other: x → x
    the graph is invalid: unknown key `run`; `../x` cannot be an ID; node `../x` has no prompt
    the graph has 2 nodes, and must have from 1 to 1
    the graph has 84 characters, and the limit is 20
    its 2 children would exceed `max_total`, which is 2
    ");
}

#[test]
fn a_failed_child_drops_its_dependants_and_its_node() {
    assert_snapshot!(decomposed(json!(true), &GRAPH.replace('X', "fail"), limits()).summary(), @"
    jobs: n:decompose:1 n/x
    n dropped: 2 of its 2 children had no result
    n/x dropped: scripted
    n/y dropped: it depends on `n/x`, which was dropped
    ");
}
