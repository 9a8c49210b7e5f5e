//! Random flows give the same bytes on any number of threads, in any order of completion.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use fastrand::Rng;
use proptest::prelude::*;
use serde_json::json;

use super::evaluation::Evaluation;
use super::run::Effects;
use super::*;
use crate::Money;
use crate::pool::Queue;

struct Ran {
    report: Report,
    jobs: Vec<Job>,
}

/// Nodes of every kind, whose IDs are not in the order of their dependencies, and tight limits.
fn random_flow(seed: u64) -> (Flow, Limits) {
    let mut random = Rng::with_seed(seed);
    let mut ids: Vec<_> = (0..random.usize(2..10)).map(|n| format!("n{n}")).collect();
    random.shuffle(&mut ids);
    let nodes = ids.iter().enumerate().map(|(at, id)| {
        let on: Vec<_> =
            (0..random.usize(..=at.min(2))).map(|_| &ids[random.usize(..at)]).collect();
        let quotes: String = on.iter().map(|id| format!("{{{{{id}}}}}")).collect();
        let mut node =
            json!({"id": id, "depends_on": on, "prompt_template": format!("Do {quotes}")});
        match (random.usize(..7), on.first()) {
            (0, Some(list)) => node["for_each"] = json!(list),
            (1, Some(list)) => (node["for_each"], node["max_items"]) = (json!(list), 3.into()),
            (2, _) => {
                node["decompose"] =
                    json!({"max_nodes": 3, "fallback": [{"id": "f", "prompt": "F"}]})
            }
            (3, Some(other)) => node["when"] = json!(other),
            _ => {}
        }
        node["tools"] = ["none", "read", "edit"][random.usize(..3)].into();
        node["join"] = ["all", "any"][random.usize(..2)].into();
        if random.usize(..4) == 0 {
            node["verify"] = json!({"skeptics": random.u32(1..=3)});
        }
        node
    });
    let flow = Flow::new(&json!({"nodes": nodes.collect::<Vec<_>>()})).unwrap();
    let max_budget = random.bool().then(|| Money::from_micros(random.u64(300_000..900_000)));
    let (max_total, max_parallel) = (random.usize(4..16), NonZeroUsize::MIN);
    let limits = Limits { max_total, max_budget, max_parallel, ..Limits::default() };
    (flow, Limits { allow_generated_subdags: true, ..limits })
}

fn seeded_by(value: impl Hash) -> Rng {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    Rng::with_seed(hasher.finish())
}

/// An answer that depends only on the job.
fn answer(job: &Job) -> JobResult {
    let mut random = seeded_by(job.key.to_string());
    let data = match (random.usize(..16), job.key.purpose) {
        (0, _) => return JobResult::Fail("broke".into()),
        (1 | 2, _) => return JobResult::Retry("busy".into()),
        (3..7, Purpose::Verify { .. }) => json!({"verdict": "fail", "reasons": [job.key.digest]}),
        (_, Purpose::Verify { .. }) => json!({"verdict": "pass"}),
        (_, Purpose::Decompose) => {
            let child =
                |n| json!({"id": n, "prompt": "C", "depends_on": &[0][..usize::from(n == 2)]});
            json!({"nodes": (0..random.usize(..5)).map(child).collect::<Vec<_>>()})
        }
        _ => (0..random.usize(..5)).map(|_| random.u8(..)).collect(),
    };
    let change = Some(job.key.digest.clone());
    JobResult::Reply(Reply { data: Some(data), change, ..Reply::default() })
}

fn record(run: Run<'_>, answer: impl Fn(&Job) -> JobResult + Sync) -> Ran {
    let jobs = Mutex::new(Vec::new());
    let run = run.observe(|event| {
        if let Event::Started(job) = event {
            jobs.lock().unwrap().push(job.clone());
        }
    });
    let report = run.execute(answer).unwrap();
    Ran { report, jobs: jobs.lock().unwrap().clone() }
}

fn keys(ran: &Ran) -> BTreeSet<String> {
    ran.jobs.iter().map(|job| job.key.to_string()).collect()
}

fn bytes(ran: &Ran) -> String {
    serde_json::to_string(&ran.report).unwrap()
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// With no threads, so that the seed alone chooses which running work ends next.
    #[test]
    fn every_completion_order_gives_the_same_bytes(seed: u64, order: u64) {
        let (flow, limits) = random_flow(seed);
        let (inputs, mut random) = (flow.bind([]).unwrap(), Rng::with_seed(order));
        let expected = bytes(&record(flow.run(&inputs, limits), answer));
        let run = flow.run(&inputs, limits);
        for room in [2, 3, 4, 64, 64] {
            let effects = Effects::new(&run, &answer);
            let (mut evaluation, mut running) = (Evaluation::new(&effects), Vec::new());
            loop {
                let free = room - running.len();
                running.extend(std::iter::from_fn(|| evaluation.take()).take(free));
                let Some(at) = random.choice(0..running.len()) else { break };
                let (ticket, unit) = running.swap_remove(at);
                evaluation.finish((ticket, unit.perform(&effects)));
            }
            prop_assert_eq!(&serde_json::to_string(&evaluation.report()).unwrap(), &expected);
        }
    }

    #[test]
    fn threads_and_past_durations_change_neither_the_report_nor_the_jobs(seed: u64, timing: u64) {
        let (flow, limits) = random_flow(seed);
        let inputs = flow.bind([]).unwrap();
        let first = record(flow.run(&inputs, limits), answer);
        prop_assert_eq!(keys(&first).len(), first.jobs.len());
        prop_assert!(first.report.pending.is_empty());
        let units: BTreeSet<_> = first.jobs.iter().map(|job| &job.key.unit).collect();
        prop_assert!(units.len() <= limits.max_total);
        prop_assert!(limits.max_budget.is_none_or(|it| limits.node_estimate * units.len() as u64 <= it));
        for room in [1, 2, 8] {
            let dag = flow.dag();
            let time = |id| Duration::from_millis(1 << seeded_by((timing, room, id)).u32(..20));
            let past: BTreeMap<_, _> = dag.nodes().map(|it| (dag[it].clone(), time(it))).collect();
            let limits = Limits { max_parallel: room.try_into().unwrap(), ..limits };
            let running = AtomicUsize::new(0);
            let other = record(flow.run(&inputs, limits).past_durations(&past), |job| {
                assert!(running.fetch_add(1, SeqCst) < room);
                (0..seeded_by((timing, &job.key.digest)).u8(..4)).for_each(|_| std::thread::yield_now());
                running.fetch_sub(1, SeqCst);
                answer(job)
            });
            prop_assert_eq!(bytes(&other), bytes(&first));
            prop_assert_eq!(keys(&other), keys(&first));
        }
    }

    #[test]
    fn a_run_paused_anywhere_resumes_to_the_same_report(seed: u64, allowed in 0..12_usize) {
        let (flow, limits) = random_flow(seed);
        let (inputs, cache) = (flow.bind([]).unwrap(), MemoryCache::default());
        let whole = record(flow.run(&inputs, limits), answer);
        let started = AtomicUsize::new(0);
        let paused = record(flow.run(&inputs, limits).cache(&cache), |job| {
            if started.fetch_add(1, SeqCst) < allowed { answer(job) } else { JobResult::Pause("cap".into()) }
        });
        prop_assert_eq!(paused.jobs.len(), whole.jobs.len().min(allowed + 1));
        prop_assert_eq!(paused.report.status() == Status::Paused, allowed < whole.jobs.len());
        let resumed = record(flow.run(&inputs, limits).cache(&cache), answer);
        prop_assert_eq!(bytes(&resumed), bytes(&whole));
        let is_finished = |job: &Job| paused.report.results.contains_key(&job.key.unit.node);
        prop_assert!(resumed.jobs.iter().all(|job| !is_finished(job) || job.key.purpose == Purpose::Decompose));
    }
}
