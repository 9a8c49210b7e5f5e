//! A validated graph of dependencies.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::hash::Hash;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::{DiGraph, NodeIndex};

/// Nodes named by keys, with no cycle among their dependencies.
///
/// ```
/// use forge_dag::Dag;
///
/// let error = Dag::new([("egg", ["hen"]), ("hen", ["egg"])]).unwrap_err();
/// assert_eq!(error.to_string(), "these depend on each other: egg → hen → egg");
/// ```
#[derive(Debug, Clone)]
pub struct Dag<K> {
    /// An edge leads from a dependency to what waits for it.
    graph: DiGraph<K, ()>,
    order: Vec<NodeId>,
}

/// A node, known by its place in the list that the graph was made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

/// Why a list of nodes is not a graph.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum GraphError<K: std::fmt::Display> {
    /// Two nodes have one key.
    #[error("`{0}` is defined twice")]
    Duplicate(K),
    /// A node depends on a key that no node has.
    #[error("`{node}` depends on `{missing}`, which is not defined")]
    UnknownDependency {
        /// The node that waits.
        node: K,
        /// What it names.
        missing: K,
    },
    /// Each of these depends on the next, and the last is the first again.
    #[error("these depend on each other: {}", .0.iter().map(K::to_string).collect::<Vec<_>>().join(" → "))]
    Cycle(Vec<K>),
}

impl NodeId {
    /// Its place in the list that the graph was made from.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    fn of(index: NodeIndex) -> Self {
        Self(index.index() as u32)
    }
}

impl<K: Clone + Eq + Hash + std::fmt::Display> Dag<K> {
    /// Validates nodes, each given with the keys that it depends on.
    pub fn new<D: IntoIterator<Item = K>>(
        nodes: impl IntoIterator<Item = (K, D)>,
    ) -> Result<Self, GraphError<K>> {
        let (keys, dependencies): (Vec<K>, Vec<D>) = nodes.into_iter().unzip();
        let mut graph = DiGraph::with_capacity(keys.len(), keys.len());
        let mut indices = HashMap::with_capacity(keys.len());
        for key in &keys {
            if indices.insert(key, graph.add_node(key.clone())).is_some() {
                return Err(GraphError::Duplicate(key.clone()));
            }
        }
        for (node, dependencies) in dependencies.into_iter().enumerate() {
            for missing in dependencies {
                let Some(&dependency) = indices.get(&missing) else {
                    return Err(GraphError::UnknownDependency {
                        node: keys[node].clone(),
                        missing,
                    });
                };
                graph.add_edge(dependency, NodeIndex::new(node), ());
            }
        }
        let mut dag = Self { graph, order: Vec::new() };
        dag.sort().map_err(|cycle| {
            GraphError::Cycle(cycle.into_iter().map(|node| dag[node].clone()).collect())
        })?;
        Ok(dag)
    }
}

impl<K> Dag<K> {
    /// How many nodes it has.
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Whether it has no nodes.
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// Every node, as they were listed.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<K> {
        self.graph.node_indices().map(NodeId::of)
    }

    /// Every node, dependencies first and otherwise as they were listed.
    pub fn order(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator {
        self.order.iter().copied()
    }

    /// What a node waits for.
    pub fn dependencies(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.graph.neighbors_directed(node.0.into(), Incoming).map(NodeId::of)
    }

    /// What waits for a node.
    pub fn dependants(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.graph.neighbors_directed(node.0.into(), Outgoing).map(NodeId::of)
    }

    /// The nodes grouped by the length of their longest chain of dependencies, each group as listed.
    /// Waves are for display: a [`Scheduler`](crate::Scheduler) never waits for one to end.
    ///
    /// ```
    /// # use forge_dag::Dag;
    /// let dag = Dag::new([("a", vec![]), ("b", vec!["a"]), ("c", vec![])]).unwrap();
    /// assert_eq!(dag.waves().iter().map(Vec::len).collect::<Vec<_>>(), [2, 1]);
    /// ```
    pub fn waves(&self) -> Vec<Vec<NodeId>> {
        let mut depths = vec![0; self.len()];
        for node in self.order() {
            let below = self.dependencies(node).map(|other| depths[other.index()] + 1);
            depths[node.index()] = below.max().unwrap_or(0);
        }
        let mut waves = vec![Vec::new(); depths.iter().max().map_or(0, |deepest| deepest + 1)];
        for node in self.nodes() {
            waves[depths[node.index()]].push(node);
        }
        waves
    }

    /// Every dependency with what waits for it.
    pub(crate) fn edges(&self) -> impl ExactSizeIterator<Item = (NodeId, NodeId)> {
        let edges = self.graph.raw_edges().iter();
        edges.map(|edge| (NodeId::of(edge.source()), NodeId::of(edge.target())))
    }

    /// Kahn's algorithm. Petgraph's own sort has no stable order and names one node of a cycle.
    fn sort(&mut self) -> Result<(), Vec<NodeId>> {
        let nodes = || self.nodes();
        let mut unmet: Vec<_> = nodes().map(|node| self.dependencies(node).count()).collect();
        let mut ready: BinaryHeap<_> =
            nodes().filter(|node| unmet[node.index()] == 0).map(Reverse).collect();
        let mut order = Vec::with_capacity(unmet.len());
        while let Some(Reverse(node)) = ready.pop() {
            order.push(node);
            for next in self.dependants(node) {
                unmet[next.index()] -= 1;
                if unmet[next.index()] == 0 {
                    ready.push(Reverse(next));
                }
            }
        }
        let is_stuck = |node: &NodeId| unmet[node.index()] > 0;
        let Some(mut node) = nodes().find(is_stuck) else {
            self.order = order;
            return Ok(());
        };
        // Every stuck node waits for another, so following them must come round.
        let mut path = Vec::new();
        let mut steps = vec![None; unmet.len()];
        while steps[node.index()].is_none() {
            steps[node.index()] = Some(path.len());
            path.push(node);
            node =
                self.dependencies(node).filter(is_stuck).min().expect("a stuck node waits for one");
        }
        path.push(node);
        Err(path.split_off(steps[node.index()].expect("the loop ends on a visited node")))
    }
}

impl<K> std::ops::Index<NodeId> for Dag<K> {
    type Output = K;

    fn index(&self, node: NodeId) -> &K {
        &self.graph[NodeIndex::from(node.0)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(nodes: &[(&'static str, &[&'static str])]) -> String {
        match Dag::new(nodes.iter().map(|(key, on)| (*key, on.iter().copied()))) {
            Ok(dag) => dag.order().map(|node| dag[node]).collect(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn order_is_the_listed_one_where_dependencies_allow() {
        assert_eq!(check(&[("a", &["c"]), ("b", &[]), ("c", &[]), ("d", &[])]), "bcad");
    }

    #[test]
    fn errors_name_what_is_wrong() {
        assert_eq!(check(&[("a", &[]), ("a", &[])]), "`a` is defined twice");
        assert_eq!(check(&[("a", &["z"])]), "`a` depends on `z`, which is not defined");
        let tangled: &[(&str, &[&str])] =
            &[("a", &["b"]), ("b", &["c"]), ("c", &["d"]), ("d", &["b"])];
        assert_eq!(check(tangled), "these depend on each other: b → c → d → b");
    }
}
