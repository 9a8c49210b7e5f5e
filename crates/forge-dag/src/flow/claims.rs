//! Admission of items and children, whose number is known only once the run is under way.
//!
//! Claims are settled as if in the order of admission, whichever is made first. A claim waits only
//! while an earlier one could still change its answer. That order puts dependencies first, so no
//! claim waits for a node that waits for it.

use crate::{Allowance, Limit, Money, NodeId};

pub(super) struct Claims {
    /// What the flow's own nodes left.
    spare: Allowance,
    claims: Vec<Claim>,
}

struct Claim {
    node: NodeId,
    /// The estimate for each part.
    each: Money,
    state: State,
}

enum State {
    /// Not made yet. It will be for at most so many parts.
    Expected(usize),
    /// For the first of these numbers of parts that fits.
    Made(Vec<usize>),
    Settled(usize),
}

/// The answer to a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Ruling {
    pub node: NodeId,
    /// The position of the choice that was granted.
    pub granted: Option<usize>,
    /// What the first choice ran into.
    pub limit: Option<Limit>,
}

impl Claims {
    /// Takes each node that will claim, in order, with its estimate for a part and its most parts.
    pub(super) fn new(
        spare: Allowance,
        nodes: impl Iterator<Item = (NodeId, Money, usize)>,
    ) -> Self {
        let claims =
            nodes.map(|(node, each, most)| Claim { node, each, state: State::Expected(most) });
        Self { spare, claims: claims.collect() }
    }

    pub(super) fn make(&mut self, node: NodeId, choices: Vec<usize>) {
        self.replace_expected(node, State::Made(choices));
    }

    /// Notes that a node has ended, and will make no claim if it has not yet.
    pub(super) fn waive(&mut self, node: NodeId) {
        self.replace_expected(node, State::Settled(0));
    }

    fn replace_expected(&mut self, node: NodeId, state: State) {
        let is_open = |it: &&mut Claim| it.node == node && matches!(it.state, State::Expected(_));
        if let Some(claim) = self.claims.iter_mut().find(is_open) {
            claim.state = state;
        }
    }

    /// Settles one claim whose answer is now certain.
    pub(super) fn settle(&mut self) -> Option<Ruling> {
        let (mut at_worst, mut is_exact) = (self.spare, true);
        for Claim { node, each, state } in &mut self.claims {
            let parts = match state {
                State::Settled(parts) => *parts,
                State::Expected(most) => {
                    is_exact = false;
                    *most
                }
                State::Made(choices) => {
                    let exceeds =
                        |&parts: &usize| at_worst.exceeded_by(parts, *each * parts as u64);
                    let limit = choices.first().and_then(exceeds);
                    if is_exact || limit.is_none() {
                        let granted = choices.iter().position(|parts| exceeds(parts).is_none());
                        *state = State::Settled(granted.map_or(0, |at| choices[at]));
                        return Some(Ruling { node: *node, granted, limit });
                    }
                    choices.iter().copied().max().unwrap_or(0)
                }
            };
            at_worst = at_worst.less(parts, *each * parts as u64);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn claims(nodes: usize, bounds: impl IntoIterator<Item = usize>) -> Claims {
        let spare = Allowance { nodes, budget: Some(Money::from_micros(14)) };
        let each = |at: u32| Money::from_micros(u64::from(at) % 3);
        Claims::new(spare, (0..).zip(bounds).map(|(at, most)| (NodeId(at), each(at), most)))
    }

    #[test]
    fn a_claim_waits_only_if_an_earlier_one_could_crowd_it_out() {
        for (earlier, is_granted) in [(6, true), (7, false)] {
            let mut claims = claims(10, [earlier, 4]);
            claims.make(NodeId(1), vec![4]);
            assert_eq!(claims.settle().is_some(), is_granted);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn rulings_do_not_depend_on_the_order_of_arrival(
            spare in 0..20_usize,
            choices in prop::collection::vec(prop::collection::vec(0..=6_usize, 1..3), 5),
            order in Just([0, 1, 2, 3, 4]).prop_shuffle(),
        ) {
            let rule = |order: [u32; 5]| {
                let (mut claims, mut rulings) = (claims(spare, [6; 5]), Vec::new());
                for at in order {
                    claims.make(NodeId(at), choices[at as usize].clone());
                    rulings.extend(std::iter::from_fn(|| claims.settle()));
                }
                rulings.sort_by_key(|ruling| ruling.node);
                rulings
            };
            prop_assert_eq!(rule(order).len(), 5);
            prop_assert_eq!(rule(order), rule([0, 1, 2, 3, 4]));
        }
    }
}
