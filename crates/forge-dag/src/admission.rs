//! Which nodes may run at all. It is settled from estimates before any does, so timing has no say.

use crate::{Dag, Money, NodeId};

/// How much may still be admitted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Allowance {
    /// How many nodes.
    pub nodes: usize,
    /// The most that their estimates may add up to, if there is a most.
    pub budget: Option<Money>,
}

/// The part of an [`Allowance`] that was too small.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// The count of nodes.
    Nodes,
    /// The budget.
    Budget,
}

/// Why a node was not admitted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// It does not fit.
    Over(Limit),
    /// This, the first listed of its refused dependencies, was not admitted.
    Dependency(NodeId),
}

/// What [`Dag::admit`] settled.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Admission {
    refusals: Vec<Option<Refusal>>,
    /// The sum of the admitted nodes' estimates.
    pub estimate: Money,
    /// What they leave.
    pub left: Allowance,
}

impl Allowance {
    /// The limit that so many nodes, at this cost in all, would pass.
    pub fn exceeded_by(self, nodes: usize, cost: Money) -> Option<Limit> {
        if nodes > self.nodes {
            Some(Limit::Nodes)
        } else {
            self.budget.is_some_and(|budget| cost > budget).then_some(Limit::Budget)
        }
    }

    /// What is left after so many nodes at this cost in all.
    #[must_use]
    pub fn less(self, nodes: usize, cost: Money) -> Self {
        Self {
            nodes: self.nodes.saturating_sub(nodes),
            budget: self.budget.map(|budget| budget - cost),
        }
    }
}

impl Admission {
    /// Why a node was not admitted, or `None` if it was.
    pub fn refusal(&self, node: NodeId) -> Option<Refusal> {
        self.refusals[node.index()]
    }
}

impl<K> Dag<K> {
    /// Admits each node that still fits, wave by wave and as listed within a wave.
    /// What depends on a refused node is refused too, and takes nothing.
    ///
    /// ```
    /// use forge_dag::{Allowance, Dag, Money};
    ///
    /// let dag = Dag::new((0..25).map(|key| (key, []))).unwrap();
    /// let allowance = Allowance { nodes: 64, budget: Money::from_dollars(1.20) };
    /// let admission = dag.admit(allowance, |_| Money::from_micros(60_000));
    /// assert_eq!(dag.nodes().filter(|&node| admission.refusal(node).is_none()).count(), 20);
    /// ```
    pub fn admit(&self, allowance: Allowance, estimate: impl Fn(NodeId) -> Money) -> Admission {
        let mut admission =
            Admission { refusals: vec![None; self.len()], estimate: Money::ZERO, left: allowance };
        for node in self.waves().into_iter().flatten() {
            let cost = estimate(node);
            let refused = self.dependencies(node).filter(|&on| admission.refusal(on).is_some());
            let refusal = (refused.min().map(Refusal::Dependency))
                .or_else(|| admission.left.exceeded_by(1, cost).map(Refusal::Over));
            if refusal.is_none() {
                admission.left = admission.left.less(1, cost);
                admission.estimate += cost;
            }
            admission.refusals[node.index()] = refusal;
        }
        admission
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_takes_its_dependants_and_leaves_room_for_cheaper_nodes() {
        let nodes = [(9, vec![]), (1, vec![9]), (2, vec![]), (3, vec![2]), (0, vec![3])];
        let dag = Dag::new(nodes).unwrap();
        let allowance = Allowance { nodes: 2, budget: Some(Money::from_micros(6)) };
        let admission = dag.admit(allowance, |node| Money::from_micros(dag[node]));
        assert_eq!(
            dag.nodes().map(|node| admission.refusal(node)).collect::<Vec<_>>(),
            [
                Some(Refusal::Over(Limit::Budget)),
                dag.nodes().next().map(Refusal::Dependency),
                None,
                None,
                Some(Refusal::Over(Limit::Nodes)),
            ]
        );
        assert_eq!(admission.estimate, Money::from_micros(5));
    }
}
