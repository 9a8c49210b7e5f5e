//! Runs a closure for every node of a graph, on threads.

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::pool::{self, Queue, ThreadError};
use crate::{Admission, Dag, Limit, NodeId, Outcome, Refusal, Scheduler, Step};

/// Runs a graph on `max_parallel` threads of its own, however few cores there are, so a task may
/// block for as long as it likes. With one, it uses the caller's thread.
///
/// ```
/// use std::num::NonZeroUsize;
/// use forge_dag::{Dag, Fate, Runner};
///
/// let dag = Dag::new([(2, vec![]), (3, vec![]), (10, vec![2, 3])]).unwrap();
/// let fates = Runner::new(&dag, NonZeroUsize::new(4).unwrap()).run(|task| {
///     let below: i32 = task.inputs().map(|(_, value)| value).sum();
///     Ok::<_, String>(task.key() + below)
/// });
/// assert_eq!(fates.unwrap(), [Fate::Done(2), Fate::Done(3), Fate::Done(15)]);
/// ```
pub struct Runner<'a, K> {
    dag: &'a Dag<K>,
    max_parallel: NonZeroUsize,
    weights: Option<Vec<u64>>,
    admission: Option<&'a Admission>,
}

/// One node's turn.
pub struct Task<'a, K, T> {
    node: NodeId,
    dag: &'a Dag<K>,
    values: &'a [OnceLock<T>],
    is_stopped: &'a AtomicBool,
}

/// What became of a node.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate<T, E> {
    /// Its task returned this.
    Done(T),
    /// Its task failed.
    Failed(E),
    /// It was not admitted.
    Refused(Limit),
    /// A dependency has no value.
    Dropped {
        /// The first listed of those.
        because: NodeId,
    },
    /// The run was stopped first.
    NotStarted,
}

struct Progress<'a, T, E> {
    scheduler: Scheduler,
    admission: Option<&'a Admission>,
    is_stopped: &'a AtomicBool,
    /// Values are kept apart until the end, where tasks can read them without the lock.
    setbacks: Vec<(NodeId, Fate<T, E>)>,
}

impl<'a, K: Sync> Runner<'a, K> {
    /// A runner that takes every node to weigh the same.
    pub fn new(dag: &'a Dag<K>, max_parallel: NonZeroUsize) -> Self {
        Self { dag, max_parallel, weights: None, admission: None }
    }

    /// Says how long each node is expected to take, in any unit, so that long paths start first.
    #[must_use]
    pub fn weights(self, weight: impl FnMut(NodeId) -> u64) -> Self {
        Self { weights: Some(self.dag.nodes().map(weight).collect()), ..self }
    }

    /// Runs only what [`Dag::admit`] admitted of this graph.
    #[must_use]
    pub fn within(self, admission: &'a Admission) -> Self {
        Self { admission: Some(admission), ..self }
    }

    /// Runs `work` once for each node whose dependencies succeeded, and returns every node's fate
    /// in the order in which the nodes were listed.
    ///
    /// A parallel iterator inside `work` gets no help from the other threads; give it its own pool.
    ///
    /// # Panics
    ///
    /// If `work` panics, nothing more starts, and the panic resumes here when running tasks end.
    pub fn run<T: Send + Sync, E: Send>(
        &self,
        work: impl Fn(Task<'_, K, T>) -> Result<T, E> + Sync,
    ) -> Result<Vec<Fate<T, E>>, ThreadError> {
        let Self { dag, max_parallel, admission, .. } = *self;
        let weight = |node: NodeId| self.weights.as_ref().map_or(1, |all| all[node.index()]);
        let values: Vec<_> = dag.nodes().map(|_| OnceLock::new()).collect();
        let is_stopped = &AtomicBool::new(false);
        let scheduler = Scheduler::new(dag, max_parallel, weight);
        let progress = Progress { scheduler, admission, is_stopped, setbacks: Vec::new() };
        let progress = pool::drain(progress, max_parallel.get().min(dag.len()), |node| {
            let value = work(Task { node, dag, values: &values, is_stopped });
            (node, value.map(|value| _ = values[node.index()].set(value)))
        })?;
        let fate = |value: OnceLock<T>| value.into_inner().map_or(Fate::NotStarted, Fate::Done);
        let mut fates: Vec<_> = values.into_iter().map(fate).collect();
        for (node, fate) in progress.setbacks {
            fates[node.index()] = fate;
        }
        Ok(fates)
    }
}

impl<'a, K, T> Task<'a, K, T> {
    /// The node.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// The node's key.
    pub fn key(&self) -> &'a K {
        &self.dag[self.node]
    }

    /// Each dependency's key and value, in the order in which the graph's nodes were listed.
    pub fn inputs(&self) -> impl Iterator<Item = (&'a K, &'a T)> + use<'a, K, T> {
        let Self { dag, values, .. } = *self;
        let mut dependencies: Vec<_> = dag.dependencies(self.node).collect();
        dependencies.sort_unstable();
        dependencies.dedup();
        dependencies.into_iter().map(move |node| {
            (&dag[node], values[node.index()].get().expect("a task starts after its dependencies"))
        })
    }

    /// Lets running tasks end and starts no others.
    pub fn stop_run(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }
}

impl<T: Send, E: Send> Queue for Progress<'_, T, E> {
    type Work = NodeId;
    type Ended = (NodeId, Result<(), E>);

    fn take(&mut self) -> Option<NodeId> {
        if self.is_stopped.load(Ordering::Relaxed) {
            self.scheduler.stop();
        }
        loop {
            match self.scheduler.poll() {
                Step::Start(node) => match self.admission.and_then(|it| it.refusal(node)) {
                    Some(Refusal::Over(limit)) => {
                        self.scheduler.finish(node, Outcome::Failed);
                        self.setbacks.push((node, Fate::Refused(limit)));
                    }
                    _ => return Some(node),
                },
                Step::Drop { node, because } => {
                    self.setbacks.push((node, Fate::Dropped { because }));
                }
                Step::Wait | Step::Done => return None,
            }
        }
    }

    fn has_more(&self) -> bool {
        self.scheduler.has_step()
    }

    fn finish(&mut self, (node, result): Self::Ended) {
        self.scheduler.finish(node, if result.is_ok() { Outcome::Passed } else { Outcome::Failed });
        self.setbacks.extend(result.err().map(|error| (node, Fate::Failed(error))));
    }
}
