//! How long whole runs take, simulated on random graphs with log-normal durations.
//!
//! No schedule beats the lower bound: the critical path, or the total work shared evenly, whichever
//! is longer. Each row gives medians over the same graphs, and the median of the ratios.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::f64::consts::TAU;
use std::num::NonZeroUsize;

use fastrand::Rng;
use forge_dag::{Dag, NodeId, Outcome, Scheduler, Step};

use crate::{median, verdict};

const GRAPHS: u64 = 1_001;
const SLOTS: usize = 4;

/// From 16 to 64 nodes, each waiting for up to three earlier ones.
struct Sample {
    dag: Dag<usize>,
    /// Milliseconds: a median of 30 s, and a deviation of 0.8 in the logarithm.
    durations: Vec<u64>,
    /// Those of an earlier run, which differ by a deviation of 0.25 in the logarithm.
    past: Vec<u64>,
}

/// Running nodes, by when they end.
#[derive(Default)]
struct Clock {
    now: u64,
    running: BinaryHeap<Reverse<(u64, NodeId)>>,
}

pub fn run() {
    let samples: Vec<_> = (0..GRAPHS).map(Sample::new).collect();
    let row = |name: &str, makespan: fn(&Sample) -> u64, target| {
        let times = |time: fn(&Sample) -> u64| samples.iter().map(move |it| time(it) as f64 / 1e3);
        let ratios = times(makespan).zip(times(Sample::bound)).map(|(own, bound)| own / bound);
        let [own, bound] = [makespan, Sample::bound].map(|time| median(times(time).collect()));
        let verdict = verdict(median(ratios.collect()), target);
        println!("| Makespan, {name} | {own:.0}s | lower bound | {bound:.0}s | {verdict} |");
    };
    row("durations known", |it| it.scheduled(|node| it.durations[node.index()]), Some(1.03));
    row("past durations off by 25%", |it| it.scheduled(|node| it.past[node.index()]), Some(1.03));
    row("no durations known", |it| it.scheduled(|_| 1), None);
    row("first come, first served", Sample::first_come, None);
    row("wave barriers", Sample::in_waves, None);
}

fn log_normal(random: &mut Rng, deviation: f64) -> f64 {
    let normal = (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos();
    (normal * deviation).exp()
}

impl Sample {
    fn new(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let nodes = (0..random.usize(16..=64)).map(|key| {
            (key, (0..random.usize(..=key.min(3))).map(|_| random.usize(..key)).collect::<Vec<_>>())
        });
        let dag = Dag::new(nodes).unwrap();
        let durations: Vec<_> =
            dag.nodes().map(|_| (3e4 * log_normal(random, 0.8)) as u64).collect();
        let past = durations.iter().map(|&time| (time as f64 * log_normal(random, 0.25)) as u64);
        Self { past: past.collect(), dag, durations }
    }

    fn bound(&self) -> u64 {
        let paths = Scheduler::new(&self.dag, NonZeroUsize::MIN, |it| self.durations[it.index()]);
        let critical = self.dag.nodes().map(|node| paths.remaining_path(node)).max().unwrap();
        critical.max(self.durations.iter().sum::<u64>() / SLOTS as u64)
    }

    fn scheduled(&self, weight: impl Fn(NodeId) -> u64) -> u64 {
        let mut scheduler = Scheduler::new(&self.dag, SLOTS.try_into().unwrap(), weight);
        let mut clock = Clock::default();
        loop {
            match scheduler.poll() {
                Step::Start(node) => clock.start(node, self),
                Step::Wait => scheduler.finish(clock.next_end().unwrap(), Outcome::Passed),
                Step::Drop { .. } | Step::Done => return clock.now,
            }
        }
    }

    fn first_come(&self) -> u64 {
        let dag = &self.dag;
        let mut unmet: Vec<_> = dag.nodes().map(|node| dag.dependencies(node).count()).collect();
        let mut queue: VecDeque<_> = dag.nodes().filter(|node| unmet[node.index()] == 0).collect();
        let mut clock = Clock::default();
        while let Some(ended) = clock.serve(&mut queue, self) {
            let mut dependants: Vec<_> = dag.dependants(ended).collect();
            dependants.sort();
            for node in dependants {
                unmet[node.index()] -= 1;
                queue.extend((unmet[node.index()] == 0).then_some(node));
            }
        }
        clock.now
    }

    fn in_waves(&self) -> u64 {
        let mut clock = Clock::default();
        for mut wave in self.dag.waves().into_iter().map(VecDeque::from) {
            while clock.serve(&mut wave, self).is_some() {}
        }
        clock.now
    }
}

impl Clock {
    fn start(&mut self, node: NodeId, sample: &Sample) {
        self.running.push(Reverse((self.now + sample.durations[node.index()], node)));
    }

    fn next_end(&mut self) -> Option<NodeId> {
        let Reverse((end, node)) = self.running.pop()?;
        self.now = end;
        Some(node)
    }

    /// Fills the free slots from a queue, and waits for a node to end.
    fn serve(&mut self, queue: &mut VecDeque<NodeId>, sample: &Sample) -> Option<NodeId> {
        for node in queue.drain(..queue.len().min(SLOTS - self.running.len())) {
            self.start(node, sample);
        }
        self.next_end()
    }
}
