//! The promises of the scheduler and the runner.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use forge_dag::{Allowance, Dag, Fate, GraphError, Limit, Money, Outcome, Runner, Scheduler, Step};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

fn threads(count: usize) -> NonZeroUsize {
    count.try_into().unwrap()
}

fn chain(length: usize) -> Dag<usize> {
    Dag::new((0..length).map(|key| (key, key.checked_sub(1)))).unwrap()
}

/// A graph, with a weight for each node and whether it fails.
fn graphs() -> impl Strategy<Value = (Dag<usize>, Vec<(u64, bool)>)> {
    let node = (prop::collection::vec(any::<Index>(), 0..4), 0..9_u64, prop::bool::weighted(0.15));
    prop::collection::vec(node, 0..80).prop_map(|nodes| {
        let edges = nodes.iter().enumerate().map(|(key, (on, ..))| {
            (key, on.iter().filter(move |_| key > 0).map(move |pick| pick.index(key)))
        });
        (Dag::new(edges).unwrap(), nodes.iter().map(|node| (node.1, node.2)).collect())
    })
}

/// Every node's fate, worked out with no scheduler.
fn expected(dag: &Dag<usize>, traits: &[(u64, bool)]) -> Vec<Fate<(), ()>> {
    let mut fates = Vec::new();
    for node in dag.nodes() {
        let blocker = dag.dependencies(node).filter(|on| fates[on.index()] != Fate::Done(())).min();
        fates.push(match blocker {
            Some(because) => Fate::Dropped { because },
            None if traits[node.index()].1 => Fate::Failed(()),
            None => Fate::Done(()),
        });
    }
    fates
}

proptest! {
    #![proptest_config(ProptestConfig {
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(2),
        ..ProptestConfig::default()
    })]

    #[test]
    fn in_any_completion_order_the_longest_ready_path_starts_and_no_slot_idles(
        (dag, traits) in graphs(), room in 1..6_usize, seed: u64,
    ) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scheduler = Scheduler::new(&dag, threads(room), |node| traits[node.index()].0);
        let mut fates = vec![Fate::NotStarted; dag.len()];
        let mut running = Vec::new();
        loop {
            let best = dag
                .nodes()
                .filter(|node| fates[node.index()] == Fate::NotStarted && !running.contains(node))
                .filter(|&node| dag.dependencies(node).all(|on| fates[on.index()] == Fate::Done(())))
                .min_by_key(|&node| std::cmp::Reverse(scheduler.remaining_path(node)));
            match scheduler.poll() {
                Step::Start(node) => {
                    prop_assert!(Some(node) == best && running.len() < room);
                    running.push(node);
                }
                Step::Drop { node, because } => fates[node.index()] = Fate::Dropped { because },
                Step::Wait => {
                    prop_assert!(best.is_none() || running.len() == room);
                    let node = running.swap_remove(random.usize(..running.len()));
                    let fails = traits[node.index()].1;
                    fates[node.index()] = if fails { Fate::Failed(()) } else { Fate::Done(()) };
                    scheduler.finish(node, if fails { Outcome::Failed } else { Outcome::Passed });
                }
                Step::Done => break,
            }
        }
        prop_assert_eq!(fates, expected(&dag, &traits));
        for node in dag.nodes() {
            let ahead = dag.dependants(node).map(|next| scheduler.remaining_path(next)).max();
            let path = traits[node.index()].0 + ahead.unwrap_or(0);
            prop_assert_eq!(scheduler.remaining_path(node), path);
        }
    }

    #[test]
    fn fates_are_the_same_on_any_number_of_threads((dag, traits) in graphs(), room in 1..6_usize) {
        let fates = Runner::new(&dag, threads(room))
            .run(|task| if traits[*task.key()].1 { Err(()) } else { Ok(()) });
        prop_assert_eq!(fates.unwrap(), expected(&dag, &traits));
    }
}

#[test]
fn blocked_tasks_fill_max_parallel_whatever_the_cores() {
    const ROOM: usize = 48;
    let dag = Dag::new((0..=ROOM).map(|key| (key, (key > 0).then_some(0)))).unwrap();
    let (arrived, changed) = (Mutex::new(0), Condvar::new());
    let fates = Runner::new(&dag, threads(ROOM)).run(|task| {
        if *task.key() == 0 {
            return Ok(());
        }
        let mut count = arrived.lock().unwrap();
        *count += 1;
        changed.notify_all();
        let waited = changed.wait_timeout_while(count, Duration::from_secs(30), |n| *n < ROOM);
        if waited.unwrap().1.timed_out() { Err(()) } else { Ok(()) }
    });
    assert_eq!(fates.unwrap(), vec![Fate::Done(()); ROOM + 1]);
}

#[test]
fn a_panic_reaches_the_caller_and_starts_nothing_more() {
    let (dag, calls) = (chain(10), AtomicUsize::new(0));
    let panic = catch_unwind(AssertUnwindSafe(|| {
        Runner::new(&dag, threads(4)).run(|_| match calls.fetch_add(1, SeqCst) {
            2 => panic!("third"),
            _ => Ok::<_, ()>(()),
        })
    }));
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"third"));
    assert_eq!(calls.into_inner(), 3);
}

#[test]
fn a_stopped_run_keeps_what_ended() {
    let fates = Runner::new(&chain(2), threads(2)).run(|task| {
        task.stop_run();
        Ok::<_, ()>(())
    });
    assert_eq!(fates.unwrap(), [Fate::Done(()), Fate::NotStarted]);
}

#[test]
fn only_admitted_nodes_run() {
    let dag = chain(3);
    let admission = dag.admit(Allowance { nodes: 1, budget: None }, |_| Money::ZERO);
    let fates = Runner::new(&dag, threads(2)).within(&admission).run(|_| Ok::<_, ()>(()));
    let because = dag.nodes().nth(1).unwrap();
    assert_eq!(
        fates.unwrap(),
        [Fate::Done(()), Fate::Refused(Limit::Nodes), Fate::Dropped { because }]
    );
}

#[test]
fn a_million_nodes_fit_a_small_stack() {
    const LENGTH: usize = 1_000_000;
    let work = || {
        let dag = chain(LENGTH);
        let admission = dag.admit(Allowance { nodes: LENGTH, budget: None }, |_| Money::ZERO);
        assert_eq!(admission.left.nodes, 0);
        let fates = Runner::new(&dag, threads(1))
            .run(|task| if *task.key() < LENGTH / 2 { Ok(()) } else { Err(()) })
            .unwrap();
        let dropped = fates.iter().filter(|fate| matches!(fate, Fate::Dropped { .. }));
        assert_eq!(dropped.count(), LENGTH / 2 - 1);
        let ring = Dag::new((0..LENGTH).map(|key| (key, [(key + 1) % LENGTH])));
        assert!(matches!(ring, Err(GraphError::Cycle(keys)) if keys.len() == LENGTH + 1));
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}
