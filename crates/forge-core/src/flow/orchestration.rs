//! The `orchestration:` block of the config.

use std::num::NonZeroUsize;

use forge_dag::Money;
use forge_dag::flow::Limits;
use schemars::JsonSchema;
use serde::Deserialize;

/// What graphs of agents may do. The switches are independent of each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Orchestration {
    /// Whether an agent may start a flow. A person always may.
    pub flows_enabled: bool,
    /// Whether independent tasks are built at the same time.
    pub parallel_build: bool,
    /// Whether each node that edits has a worktree and a branch of its own.
    pub worktree_isolation: bool,
    /// Whether `decompose` has any effect.
    pub allow_generated_subdags: bool,
    /// Whether a retry or a heal continues its node's session.
    pub session_reuse: bool,
    /// The most dispatches and commands at once.
    pub max_parallel: NonZeroUsize,
    /// The most nodes, items and children in a run.
    pub max_total: NonZeroUsize,
    /// The most that a run's estimates may add up to.
    #[schemars(with = "Option<f64>")]
    pub max_budget_usd: Option<Money>,
    /// Whether progress is told on stderr.
    pub narrate: bool,
}

impl Default for Orchestration {
    fn default() -> Self {
        let limits = Limits::default();
        Self {
            flows_enabled: false,
            parallel_build: false,
            worktree_isolation: false,
            allow_generated_subdags: limits.allow_generated_subdags,
            session_reuse: limits.session_reuse,
            max_parallel: limits.max_parallel,
            max_total: limits.max_total.try_into().expect("the default admits some nodes"),
            max_budget_usd: limits.max_budget,
            narrate: true,
        }
    }
}

impl Orchestration {
    /// The limits of a flow's run.
    pub fn limits(&self) -> Limits {
        Limits {
            max_parallel: self.max_parallel,
            max_total: self.max_total.get(),
            max_budget: self.max_budget_usd,
            allow_generated_subdags: self.allow_generated_subdags,
            session_reuse: self.session_reuse,
            ..Limits::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml;

    #[test]
    fn a_budget_of_a_dollar_twenty_admits_twenty_nodes() {
        let settings: Orchestration = yaml::read("max_budget_usd: 1.20").unwrap();
        let nodes: String = (10..35).map(|n| format!("- {{id: n{n}, prompt: Go.}}\n")).collect();
        let plan = crate::flow::read(&format!("nodes:\n{nodes}")).unwrap().plan(&settings.limits());
        assert_eq!((plan.admitted.len(), plan.dropped.len()), (20, 5));
        assert_eq!(plan.estimate.to_string(), "$1.20");
    }

    #[test]
    fn an_empty_budget_is_no_cap_and_mistakes_are_refused() {
        assert_eq!(yaml::read("max_budget_usd:"), Ok(Orchestration::default()));
        let errors = ["max_paralel: 2", "max_total: 0", "max_budget_usd: -1", "narrate: 1"]
            .map(|text| yaml::read::<Orchestration>(text).unwrap_err().to_string());
        insta::assert_snapshot!(errors.join("\n"), @"
        unknown field `max_paralel`, expected one of `flows_enabled`, `parallel_build`, `worktree_isolation`, `allow_generated_subdags`, `session_reuse`, `max_parallel`, `max_total`, `max_budget_usd`, `narrate`; did you mean `max_parallel`?
        max_total: invalid value: integer `0`, expected a nonzero usize at line 1 column 12
        max_budget_usd: invalid value: floating point `-1.0`, expected a number of dollars, such as 1.20 at line 1 column 17
        narrate: invalid type: integer `1`, expected a boolean at line 1 column 10
        ");
    }
}
