//! What runs again, and what does not.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use forge_dag::flow::{Cache, Kept, MemoryCache};

use super::*;

fn rerun(nodes: &Value, cache: &dyn Cache) -> Ran {
    let flow = flow(nodes.clone());
    record(flow.run(&flow.bind([]).unwrap(), limits()).cache(cache), echo)
}

#[test]
fn a_change_reruns_exactly_what_reads_the_changed_output() {
    let cache = MemoryCache::default();
    let mut nodes = json!([
        {"id": "source", "prompt": r#"{"a": 1, "b": [1, 1]}"#},
        {"id": "a", "depends_on": "source", "prompt_template": "{{source.a}}"},
        {"id": "b", "depends_on": "source", "for_each": "source.b", "prompt_template": "{{item}}"},
        {"id": "waits", "depends_on": "source", "prompt": "same"},
        {"id": "last", "depends_on": "waits", "prompt_template": "{{waits}}"},
    ]);
    let first = rerun(&nodes, &cache);
    assert_eq!(first.steps(), "source waits a b[0] b[1] last");
    let second = rerun(&nodes, &cache);
    assert_eq!((second.jobs, second.report), (vec![], first.report));
    nodes[0]["model"] = "other".into();
    assert_eq!(rerun(&nodes, &cache).steps(), "source");
    nodes[0]["prompt"] = r#"{"a": 1, "b": [2, 1, 1]}"#.into();
    assert_eq!(rerun(&nodes, &cache).steps(), "source waits b[0]");
}

#[test]
fn the_tree_matters_only_to_what_can_see_it() {
    let mut cache = MemoryCache::default();
    let nodes = json!([
        {"id": "always", "prompt": "a", "tools": "none", "reuse": false},
        {"id": "blind", "prompt": "b", "tools": "none"},
        {"id": "command", "run": "ls", "tools": "none"},
        {"id": "reader", "prompt": "r"},
    ]);
    rerun(&nodes, &cache);
    assert_eq!(rerun(&nodes, &cache).steps(), "always");
    cache.tree = "changed".into();
    assert_eq!(rerun(&nodes, &cache).steps(), "always command reader");
}

#[test]
fn what_failed_or_was_not_verified_is_not_reused() {
    let cache = MemoryCache::default();
    let nodes = json!([
        {"id": "failed", "prompt": "fail"},
        {"id": "invalid", "prompt": "1", "schema": {"type": "array"}},
        {"id": "unverified", "prompt": "u", "verify": true},
    ]);
    let first = rerun(&nodes, &cache);
    assert_eq!(first.report.dropped.len(), 3);
    assert_eq!(rerun(&nodes, &cache).jobs, first.jobs);
}

#[test]
fn a_fresh_run_replaces_what_was_kept() {
    let (cache, nodes) = (MemoryCache::default(), json!([{"id": "a", "prompt": "old"}]));
    rerun(&nodes, &cache);
    let flow = flow(nodes.clone());
    record(flow.run(&flow.bind([]).unwrap(), limits()).cache(&cache).fresh(), in_turn(&["new"]));
    assert_eq!(rerun(&nodes, &cache).report.results["a"], "new");
}

#[test]
fn a_command_that_changed_the_files_is_not_kept() {
    struct Shifting(AtomicUsize);
    impl Cache for Shifting {
        fn tree(&self) -> Option<String> {
            Some(self.0.fetch_add(1, SeqCst).to_string())
        }

        fn look_up(&self, _: &str) -> Option<Kept> {
            None
        }

        fn keep(&self, _: &str, result: &Kept) {
            panic!("kept {result:?}");
        }
    }
    let nodes = json!([{"id": "a", "run": "touch a"}]);
    assert_eq!(rerun(&nodes, &Shifting(0.into())).summary(), "jobs: a\na = \"\"");
}

#[test]
fn a_step_key_changes_with_what_the_job_is_given() {
    let key = |source| {
        let nodes =
            json!([{"id": "a", "prompt": source}, {"id": "b", "depends_on": "a", "prompt": "b"}]);
        run(nodes, limits(), echo).jobs[1].key.to_string()
    };
    insta::assert_snapshot!(key("1"), @"b:work:1:1eae1bb89d5fe625");
    assert_ne!(key("1"), key("2"));
}
