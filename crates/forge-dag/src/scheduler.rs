//! Chooses the next node to start. Holds no thread, clock or process.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::num::NonZeroUsize;

use crate::{Dag, NodeId};

/// Starts each node as soon as its dependencies have passed and there is room. Of several that
/// could start, the one with the longest path still ahead goes first, then the first listed.
///
/// Drive it from threads, an async runtime or a simulation; [`Runner`](crate::Runner) does the first.
///
/// ```
/// use std::num::NonZeroUsize;
/// use forge_dag::{Dag, Outcome, Scheduler, Step};
///
/// let dag = Dag::new([("lint", vec![]), ("build", vec![]), ("test", vec!["build"])]).unwrap();
/// let mut scheduler = Scheduler::new(&dag, NonZeroUsize::MIN, |_| 1);
/// let mut log = Vec::new();
/// loop {
///     match scheduler.poll() {
///         Step::Start(node) => {
///             log.push(format!("start {}", dag[node]));
///             let broke = dag[node] == "build";
///             scheduler.finish(node, if broke { Outcome::Failed } else { Outcome::Passed });
///         }
///         Step::Drop { node, because } => log.push(format!("no {} without {}", dag[node], dag[because])),
///         Step::Wait | Step::Done => break,
///     }
/// }
/// assert_eq!(log, ["start build", "no test without build", "start lint"]);
/// ```
#[derive(Debug, Clone)]
pub struct Scheduler {
    slots: Vec<Slot>,
    /// Every node's dependants, end to end, so that finishing a node reads one stretch of memory.
    dependants: Vec<u32>,
    ready: Ready,
    /// Drops not yet announced, each with its cause.
    doomed: Vec<(NodeId, NodeId)>,
    running: usize,
    /// Zero once stopped.
    max_parallel: usize,
}

/// What the caller should do next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Start this node, and call [`Scheduler::finish`] when it ends.
    Start(NodeId),
    /// A node will never start. This is said once all its dependencies have ended, so that the
    /// cause does not depend on which of them ended first.
    Drop {
        /// The node.
        node: NodeId,
        /// The first listed of its dependencies that failed or were dropped.
        because: NodeId,
    },
    /// Nothing can start until a running node ends.
    Wait,
    /// Nothing is running, and nothing more will start.
    Done,
}

/// How a node ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Its dependants may start.
    Passed,
    /// Its dependants are dropped.
    Failed,
}

#[derive(Debug, Clone, Copy, Default)]
struct Slot {
    remaining_path: u64,
    /// Where its dependants lie in the shared list.
    first: u32,
    end: u32,
    /// How many of its dependencies have not ended.
    unmet: u32,
    blocker: Option<NodeId>,
    is_running: bool,
}

/// The nodes that could start, most urgent first. A large batch is sorted once, since taking each
/// node of a wide graph from a heap would cost more than all the rest of its scheduling.
#[derive(Debug, Clone)]
struct Ready {
    sorted: Vec<Urgency>,
    recent: BinaryHeap<Urgency>,
}

type Urgency = (u64, Reverse<NodeId>);

impl Ready {
    const BATCH: usize = 16;

    fn is_empty(&self) -> bool {
        self.sorted.is_empty() && self.recent.is_empty()
    }

    #[inline]
    fn pop(&mut self) -> Option<Urgency> {
        if self.sorted.is_empty() && self.recent.len() > Self::BATCH {
            self.sorted.extend(self.recent.drain());
            self.sorted.sort_unstable();
        }
        if self.sorted.last() > self.recent.peek() { self.sorted.pop() } else { self.recent.pop() }
    }
}

impl Scheduler {
    /// `weight` is how long a node is expected to take, in any unit; `|_| 1` if nothing is known.
    pub fn new<K>(
        dag: &Dag<K>,
        max_parallel: NonZeroUsize,
        mut weight: impl FnMut(NodeId) -> u64,
    ) -> Self {
        let mut slots = vec![Slot::default(); dag.len()];
        for (dependency, node) in dag.edges() {
            slots[dependency.index()].end += 1;
            slots[node.index()].unmet += 1;
        }
        let mut taken = 0;
        for slot in &mut slots {
            let count = slot.end;
            (slot.first, slot.end) = (taken, taken);
            taken += count;
        }
        let mut dependants = vec![0; dag.edges().len()];
        for (dependency, node) in dag.edges() {
            let slot = &mut slots[dependency.index()];
            dependants[slot.end as usize] = node.0;
            slot.end += 1;
        }
        let mut ready = Vec::new();
        for node in dag.order().rev() {
            let Slot { first, end, unmet, .. } = slots[node.index()];
            let next = dependants[first as usize..end as usize].iter();
            let ahead = next.map(|&next| slots[next as usize].remaining_path).max();
            let path = weight(node).saturating_add(ahead.unwrap_or(0));
            slots[node.index()].remaining_path = path;
            if unmet == 0 {
                ready.push((path, Reverse(node)));
            }
        }
        let ready = Ready { sorted: Vec::new(), recent: ready.into() };
        let max_parallel = max_parallel.get();
        Self { slots, dependants, ready, doomed: Vec::new(), running: 0, max_parallel }
    }

    /// The next step. Call it until it says to wait, and again after each [`finish`](Self::finish).
    #[inline]
    pub fn poll(&mut self) -> Step {
        if let Some((node, because)) = self.doomed.pop() {
            self.release(node, Outcome::Failed);
            return Step::Drop { node, because };
        }
        if self.running < self.max_parallel
            && let Some((_, Reverse(node))) = self.ready.pop()
        {
            self.slots[node.index()].is_running = true;
            self.running += 1;
            return Step::Start(node);
        }
        if self.running > 0 { Step::Wait } else { Step::Done }
    }

    /// Records how a node ended. One that is not running is ignored.
    #[inline]
    pub fn finish(&mut self, node: NodeId, outcome: Outcome) {
        if std::mem::take(&mut self.slots[node.index()].is_running) {
            self.running -= 1;
            self.release(node, outcome);
        }
    }

    /// Starts nothing more. Running nodes are still waited for, and drops are still announced.
    pub fn stop(&mut self) {
        self.max_parallel = 0;
    }

    /// The weight of the heaviest path that begins with a node. The greatest is the critical path.
    pub fn remaining_path(&self, node: NodeId) -> u64 {
        self.slots[node.index()].remaining_path
    }

    /// Whether a poll would start or drop a node.
    pub(crate) fn has_step(&self) -> bool {
        !self.doomed.is_empty() || (self.running < self.max_parallel && !self.ready.is_empty())
    }

    #[inline]
    fn release(&mut self, node: NodeId, outcome: Outcome) {
        let Slot { first, end, .. } = self.slots[node.index()];
        for &next in &self.dependants[first as usize..end as usize] {
            let slot = &mut self.slots[next as usize];
            if outcome == Outcome::Failed {
                slot.blocker = Some(slot.blocker.map_or(node, |other| other.min(node)));
            }
            slot.unmet -= 1;
            match (slot.unmet, slot.blocker) {
                (0, None) => self.ready.recent.push((slot.remaining_path, Reverse(NodeId(next)))),
                (0, Some(because)) => self.doomed.push((NodeId(next), because)),
                _ => {}
            }
        }
    }
}
