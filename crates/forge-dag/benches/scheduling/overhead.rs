//! Time per node when the tasks do nothing.
//!
//! A "run" row times one call on a graph that is already built: `Runner::run` beside `dag_exec`'s
//! `run_parallel` with as many workers, or its `run_sequential` for one thread. On both sides that
//! takes in counting dependencies, starting threads, a task per node that returns a number, and
//! freeing the results. `dag_exec` is asked only for the nodes that nothing depends on, the least
//! that makes it run them all, and hands each task its inputs; Forge's tasks would ask for theirs.
//! A "build and run" row adds making the graph from the same lists, and freeing it.

use std::hint::black_box;
use std::num::NonZeroUsize;

use dag_exec::{DagBuilder, Executor, ExecutorConfig};
use forge_dag::{Dag, Fate, Runner};

use crate::{median, verdict};

const NODES: usize = 10_000;
const ROUNDS: usize = 41;
const THREADS: usize = 4;
const LAYER: usize = 100;

/// What a node depends on.
type Shape = fn(usize) -> Vec<usize>;

const SHAPES: [(&str, Shape); 3] = [
    ("chain", |key| key.checked_sub(1).into_iter().collect()),
    ("fan-out", |key| if key == 0 { vec![] } else { vec![0] }),
    ("layers", |key| match (key / LAYER).checked_sub(1) {
        Some(above) => [0, 37, 71].map(|step| above * LAYER + (key + step) % LAYER).into(),
        None => vec![],
    }),
];

pub fn beside_dag_exec() {
    for (shape, dependencies) in SHAPES {
        let lists: Vec<_> = (0..NODES).map(dependencies).collect();
        let (ours, theirs) = (build(&lists), build_peer(&lists));
        let ends = ours.nodes().filter(|&node| ours.dependants(node).next().is_none());
        let ends: Vec<_> = ends.map(|node| ours[node]).collect();
        let config = ExecutorConfig {
            max_workers: THREADS,
            max_in_flight: THREADS * 2,
            worker_queue_cap: 2,
        };
        let peer = Executor::new(config);
        let in_parallel = |dag: &_| peer.run_parallel(dag, ends.clone()).unwrap().len();
        compare(
            &format!("Run, {shape}, {THREADS} threads"),
            || run(&ours, THREADS),
            ("run_parallel", || in_parallel(&theirs)),
        );
        compare(
            &format!("Build and run, {shape}, {THREADS} threads"),
            || run(&build(&lists), THREADS),
            ("run_parallel", || in_parallel(&build_peer(&lists))),
        );
        compare(
            &format!("Run, {shape}, 1 thread"),
            || run(&ours, 1),
            ("run_sequential", || peer.run_sequential(&theirs, ends.clone()).unwrap().len()),
        );
    }
}

/// Linear growth is a ratio of one, but only the small graph fits the processor's caches. It is run
/// a hundred times over, so that other work on the machine interrupts both sides alike.
pub fn growth() {
    const LARGE: usize = 1_000_000;
    for (shape, dependencies) in SHAPES {
        let [small, large] =
            [NODES, LARGE].map(|nodes| build(&(0..nodes).map(dependencies).collect::<Vec<_>>()));
        let time = |dag: &Dag<usize>| {
            nanoseconds(|| (0..LARGE / dag.len()).map(|_| run(dag, 1)).sum()) / LARGE as f64
        };
        let (own, other) = (0..15).map(|_| (time(&large), time(&small))).unzip();
        let case = format!("Run, {shape} of 1,000,000, 1 thread");
        row(&case, median(own), ("10,000 nodes", median(other)), None);
    }
}

fn build(lists: &[Vec<usize>]) -> Dag<usize> {
    Dag::new(lists.iter().cloned().enumerate()).unwrap()
}

fn build_peer(lists: &[Vec<usize>]) -> dag_exec::Dag<usize, usize, ()> {
    let mut builder = DagBuilder::new();
    for (key, dependencies) in lists.iter().cloned().enumerate() {
        builder.add_task(key, dependencies, move |_| Ok(black_box(key))).unwrap();
    }
    builder.build().unwrap()
}

fn run(dag: &Dag<usize>, threads: usize) -> usize {
    let runner = Runner::new(dag, NonZeroUsize::new(threads).unwrap());
    let fates = runner.run(|task| Ok::<_, ()>(black_box(*task.key()))).unwrap();
    assert_eq!(fates.last(), Some(&Fate::Done(dag.len() - 1)));
    fates.len()
}

fn compare(case: &str, ours: impl Fn() -> usize, (name, theirs): (&str, impl Fn() -> usize)) {
    let (own, other) = (0..ROUNDS).map(|_| (nanoseconds(&ours), nanoseconds(&theirs))).unzip();
    let [own, other] = [own, other].map(|times| median(times) / NODES as f64);
    row(case, own, (&format!("`dag_exec` `{name}`"), other), Some(0.2));
}

#[expect(clippy::disallowed_types, reason = "a benchmark reads the clock")]
fn nanoseconds(work: impl Fn() -> usize) -> f64 {
    let started = std::time::Instant::now();
    black_box(work());
    started.elapsed().as_nanos() as f64
}

fn row(case: &str, own: f64, (peer, other): (&str, f64), target: Option<f64>) {
    let verdict = verdict(own / other, target);
    println!("| {case} | {own:.0}ns a node | {peer} | {other:.0}ns a node | {verdict} |");
}
