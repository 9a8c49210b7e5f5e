//! Finds the cycles of a graph, in a form that a person can follow.

use std::collections::{BTreeMap, VecDeque};

use petgraph::graph::{DiGraph, NodeIndex};

/// One cycle through each knot of a graph, from its first node round to that node.
pub(crate) fn cycles<N, E>(graph: &DiGraph<N, E>) -> Vec<Vec<NodeIndex>> {
    let knots = petgraph::algo::kosaraju_scc(graph).into_iter().filter_map(|knot| {
        let start = *knot.iter().min()?;
        (knot.len() > 1 || graph.contains_edge(start, start)).then(|| shortest_cycle(graph, start))
    });
    knots.collect()
}

/// From `start`, which lies on a cycle, round to `start`.
fn shortest_cycle<N, E>(graph: &DiGraph<N, E>, start: NodeIndex) -> Vec<NodeIndex> {
    let mut came_from = BTreeMap::new();
    let mut queue = VecDeque::from([start]);
    while let Some(node) = queue.pop_front().filter(|_| !came_from.contains_key(&start)) {
        queue.extend(
            graph.neighbors(node).filter(|&next| *came_from.entry(next).or_insert(node) == node),
        );
    }
    let back = std::iter::successors(Some(came_from[&start]), |node| {
        (*node != start).then(|| came_from[node])
    });
    let mut cycle: Vec<_> = std::iter::once(start).chain(back).collect();
    cycle.reverse();
    cycle
}
