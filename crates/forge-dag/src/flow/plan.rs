//! A run's limits, and what they mean for a flow before it starts.

use std::num::NonZeroUsize;
use std::time::Duration;

use serde::Serialize;

use super::definition::{Body, Decompose, Flow, Node};
use super::job::UnitId;
use super::report::Omission;
use crate::{Admission, Allowance, Limit, Money, NodeId, Refusal};

/// What a run may do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The most jobs at once. The default is 4.
    pub max_parallel: NonZeroUsize,
    /// The most nodes, items and children in all. The default is 64.
    pub max_total: usize,
    /// The most that their estimates may add up to. By default there is no most.
    pub max_budget: Option<Money>,
    /// The estimate for each of them that asks a model. The default is $0.06.
    pub node_estimate: Money,
    /// The timeout of a node that sets none. The default is ten minutes.
    pub timeout: Duration,
    /// Whether `decompose` has any effect. By default it has none.
    pub allow_generated_subdags: bool,
    /// Whether a retry or a heal continues its node's session. By default it does not.
    pub session_reuse: bool,
}

/// What a run would do, as far as that is known before it starts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Plan {
    /// Every node's ID, by depth in the graph.
    pub waves: Vec<Vec<String>>,
    /// The nodes that the limits admit.
    pub admitted: Vec<String>,
    /// The sum of their estimates. Retries, verifiers and heals are not in it.
    #[serde(rename = "estimate_usd")]
    pub estimate: Money,
    /// Those of them whose items or children will be admitted, and add to the estimate, as they run.
    pub expanding: Vec<String>,
    /// The nodes that the limits refuse, and their dependants.
    pub dropped: Vec<Omission>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_parallel: NonZeroUsize::new(4).expect("four is not zero"),
            max_total: 64,
            max_budget: None,
            node_estimate: Money::from_micros(60_000),
            timeout: Duration::from_secs(600),
            allow_generated_subdags: false,
            session_reuse: false,
        }
    }
}

impl Limits {
    pub(super) fn estimate(&self, node: &Node) -> Money {
        if matches!(node.body, Body::Prompt(_)) { self.node_estimate } else { Money::ZERO }
    }

    pub(super) fn decompose<'a>(&self, node: &'a Node) -> Option<&'a Decompose> {
        node.decompose.as_ref().filter(|_| self.allow_generated_subdags)
    }

    pub(super) fn expands(&self, node: &Node) -> bool {
        node.for_each.is_some() || self.decompose(node).is_some()
    }

    /// Says that `what` was refused.
    pub(super) fn refusal(&self, what: &str, limit: Limit) -> String {
        match (limit, self.max_budget) {
            (Limit::Budget, Some(budget)) => format!("{what} would exceed the budget of {budget}"),
            _ => format!("{what} would exceed `max_total`, which is {}", self.max_total),
        }
    }
}

impl Flow {
    /// The waves, the estimate, and what the limits would drop.
    pub fn plan(&self, limits: &Limits) -> Plan {
        let admission = self.admit(limits);
        let id = |node: NodeId| self.dag[node].clone();
        let admitted = || self.dag.nodes().filter(|&node| admission.refusal(node).is_none());
        let dropped = self.dag.nodes().filter_map(|node| {
            let reason = match admission.refusal(node)? {
                Refusal::Over(limit) => limits.refusal("it", limit),
                Refusal::Dependency(other) => needs(&self.dag[other]),
            };
            Some(Omission { id: UnitId { node: id(node), part: None }, reason })
        });
        Plan {
            waves: self.dag.waves().iter().map(|it| it.iter().copied().map(id).collect()).collect(),
            admitted: admitted().map(id).collect(),
            estimate: admission.estimate,
            expanding: admitted()
                .filter(|it| limits.expands(&self.nodes[it.index()]))
                .map(id)
                .collect(),
            dropped: dropped.collect(),
        }
    }

    pub(super) fn admit(&self, limits: &Limits) -> Admission {
        let allowance = Allowance { nodes: limits.max_total, budget: limits.max_budget };
        self.dag.admit(allowance, |node| limits.estimate(&self.nodes[node.index()]))
    }
}

/// Why a dependant is dropped.
pub(super) fn needs(dependency: impl std::fmt::Display) -> String {
    format!("it depends on `{dependency}`, which was dropped")
}
