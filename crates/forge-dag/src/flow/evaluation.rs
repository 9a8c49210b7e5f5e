//! A run's state: which work is ready, and what each ending means. It performs no job itself.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use super::cache::Kept;
use super::claims::{Claims, Ruling};
use super::definition::{Decompose, Flow, Join, Node};
use super::group::{Group, Output, Parts};
use super::job::{Change, Part, UnitId};
use super::plan::{Limits, needs};
use super::prompts;
use super::report::{Event, Omission, Report};
use super::run::Effects;
use super::unit::{Ended, Unit};
use super::upstream::Upstream;
use crate::pool::Queue;
use crate::{Admission, NodeId, Outcome, Refusal, Scheduler, Step};

pub(super) struct Evaluation<'a> {
    effects: &'a Effects<'a>,
    flow: &'a Flow,
    limits: &'a Limits,
    admission: Admission,
    claims: Claims,
    /// It has no bound: a node that has begun may have no work running, or several pieces.
    scheduler: Scheduler,
    states: Vec<State>,
    /// Longest path first: the node's, then the part's within the node.
    ready: BTreeMap<(Reverse<(u64, u64)>, Place), Unit<'a>>,
    report: Report,
}

/// A node, and which of its parts.
type Place = (NodeId, Option<NodeId>);

/// What a running unit's result will be filed under.
pub(super) struct Ticket {
    place: Place,
    id: UnitId,
    changes: Vec<Change>,
}

#[derive(Default)]
enum State {
    #[default]
    Open,
    /// Waiting for the first of these that fits to be admitted.
    Claiming(Vec<Group>),
    Expanded(Box<Group>),
    Done(Output),
    Skipped,
    Dropped,
}

impl<'a> Evaluation<'a> {
    pub(super) fn new(effects: &'a Effects<'a>) -> Self {
        let (flow, limits) = (effects.run.flow, &effects.run.limits);
        let admission = flow.admit(limits);
        let claimants = flow.dag.waves().into_iter().flatten().filter_map(|id| {
            let node = &flow.nodes[id.index()];
            let most = match limits.decompose(node) {
                Some(it) => it.max_nodes.max(it.fallback.as_ref().map_or(0, |it| it.dag.len())),
                None => node.max_items.map_or(usize::MAX, |most| most - 1),
            };
            let will_claim = limits.expands(node) && admission.refusal(id).is_none();
            will_claim.then(|| (id, limits.estimate(node), most))
        });
        let weight = |node: NodeId| effects.run.weights[node.index()];
        Self {
            claims: Claims::new(admission.left, claimants),
            scheduler: Scheduler::new(&flow.dag, NonZeroUsize::MAX, weight),
            states: flow.nodes.iter().map(|_| State::Open).collect(),
            ready: BTreeMap::new(),
            report: Report::default(),
            effects,
            flow,
            limits,
            admission,
        }
    }

    pub(super) fn report(mut self) -> Report {
        let mut changes = BTreeSet::new();
        for (node, state) in self.flow.nodes.iter().zip(self.states) {
            match state {
                State::Done(output) => {
                    changes.extend(output.changes);
                    self.report.results.insert(node.id.clone(), output.value);
                }
                State::Skipped | State::Dropped => {}
                _ => self.report.pending.push(node.id.clone()),
            }
        }
        self.report.dropped.sort();
        self.report.skipped.sort();
        let paused = self.effects.paused().cloned();
        Report { changes: changes.into_iter().collect(), paused, ..self.report }
    }

    fn node(&self, id: NodeId) -> &'a Node {
        &self.flow.nodes[id.index()]
    }

    fn id(&self, node: NodeId, part: Option<Part>) -> UnitId {
        UnitId { node: self.flow.dag[node].clone(), part }
    }

    fn upstream(&self, id: NodeId) -> Upstream<'_, 'a> {
        let outputs =
            self.flow.dag.dependencies(id).filter_map(|on| match &self.states[on.index()] {
                State::Done(output) => Some((self.flow.dag[on].as_str(), output)),
                _ => None,
            });
        Upstream {
            node: self.node(id),
            inputs: self.effects.run.inputs,
            outputs: outputs.collect(),
        }
    }

    /// Does all that needs no job.
    fn advance(&mut self) {
        loop {
            match self.scheduler.poll() {
                Step::Start(node) => {
                    self.begin(node).unwrap_or_else(|why| self.end(node, Err(why)))
                }
                Step::Drop { node, because } => self.end(node, Err(needs(&self.flow.dag[because]))),
                Step::Wait | Step::Done => match self.claims.settle() {
                    Some(ruling) => self.expand(ruling),
                    None => return,
                },
            }
        }
    }

    fn begin(&mut self, id: NodeId) -> Result<(), String> {
        if let Some(Refusal::Over(limit)) = self.admission.refusal(id) {
            return Err(self.limits.refusal("it", limit));
        }
        let (node, upstream) = (self.node(id), self.upstream(id));
        if let Some(reason) = reason_to_skip(&upstream)? {
            let omission = Omission { id: self.id(id, None), reason };
            self.effects.tell(Event::Skipped(&omission));
            self.report.skipped.push(omission);
            self.close(id, State::Skipped, Outcome::Passed);
        } else if let Some(list) = &node.for_each {
            self.claim(id, vec![Group::of_items(node, list, &upstream.scope())?]);
        } else if let Some(decompose) = self.limits.decompose(node) {
            self.enqueue((id, None), u64::MAX, upstream.generation(decompose)?);
        } else {
            self.enqueue((id, None), 1, upstream.whole()?);
        }
        Ok(())
    }

    fn enqueue(&mut self, place: Place, path_within: u64, unit: Unit<'a>) {
        let urgency = Reverse((self.scheduler.remaining_path(place.0), path_within));
        self.ready.insert((urgency, place), unit);
    }

    fn claim(&mut self, node: NodeId, choices: Vec<Group>) {
        self.claims.make(node, choices.iter().map(Group::claim).collect());
        self.states[node.index()] = State::Claiming(choices);
    }

    /// Claims room for a generated graph, or else for the fallback.
    fn decompose(&mut self, node: NodeId, spec: &Decompose, generated: Result<Kept, String>) {
        let fallback =
            |reason| spec.fallback.clone().map(|graph| Group::of_children(graph, reason));
        match generated.and_then(|kept| prompts::read_graph(&kept.value, spec)) {
            Ok(graph) => {
                let generated = Group::of_children(graph, None);
                self.claim(node, [generated].into_iter().chain(fallback(None)).collect());
            }
            Err(reason) => match fallback(Some(reason.clone())) {
                Some(fallback) => self.claim(node, vec![fallback]),
                None => self.end(node, Err(reason)),
            },
        }
    }

    fn expand(&mut self, Ruling { node, granted, limit }: Ruling) {
        let State::Claiming(mut choices) = std::mem::take(&mut self.states[node.index()]) else {
            unreachable!("a ruling answers a claim");
        };
        let refusal = limit.map(|limit| self.limits.refusal(&choices[0].counted(), limit));
        let Some(mut group) = granted.map(|at| choices.swap_remove(at)) else {
            return self.end(node, Err(refusal.expect("only a limit refuses a claim")));
        };
        if let Parts::Children(_, rejection @ None) = &mut group.parts {
            *rejection = refusal;
        }
        self.effects.tell(Event::Expanded(&self.id(node, None), group.len()));
        self.advance_group(node, Box::new(group));
    }

    /// Readies the parts that can start, and ends the node after its last.
    fn advance_group(&mut self, node: NodeId, mut group: Box<Group>) {
        loop {
            match group.scheduler.poll() {
                Step::Start(part) => match self.upstream(node).part(&group, part) {
                    Ok(unit) => {
                        self.enqueue(
                            (node, Some(part)),
                            group.scheduler.remaining_path(part),
                            unit,
                        );
                    }
                    Err(reason) => self.end_part(node, &mut group, part, Err(reason)),
                },
                Step::Drop { node: part, because } => {
                    let reason = needs(self.id(node, Some(group.name(because))));
                    self.end_part(node, &mut group, part, Err(reason));
                }
                Step::Wait => return self.states[node.index()] = State::Expanded(group),
                Step::Done => return self.end(node, group.output()),
            }
        }
    }

    fn end_part(
        &mut self,
        node: NodeId,
        group: &mut Group,
        part: NodeId,
        result: Result<Output, String>,
    ) {
        let output = self.record(self.id(node, Some(group.name(part))), result);
        group
            .scheduler
            .finish(part, if output.is_some() { Outcome::Passed } else { Outcome::Failed });
        group.outputs.extend(output.map(|output| (part, output)));
    }

    fn end(&mut self, node: NodeId, result: Result<Output, String>) {
        match self.record(self.id(node, None), result) {
            Some(mut output) => {
                // A list with no items still hands on what came before it.
                let upstream = self.upstream(node).outputs.into_values();
                output.changes.extend(upstream.flat_map(|it| it.changes.iter().cloned()));
                self.close(node, State::Done(output), Outcome::Passed);
            }
            None => self.close(node, State::Dropped, Outcome::Failed),
        }
    }

    fn record(&mut self, id: UnitId, result: Result<Output, String>) -> Option<Output> {
        match &result {
            Ok(_) => self.effects.tell(Event::Done(&id)),
            Err(reason) => {
                let omission = Omission { id, reason: reason.clone() };
                self.effects.tell(Event::Dropped(&omission));
                self.report.dropped.push(omission);
            }
        }
        result.ok()
    }

    fn close(&mut self, node: NodeId, state: State, outcome: Outcome) {
        self.states[node.index()] = state;
        self.claims.waive(node);
        self.scheduler.finish(node, outcome);
    }
}

fn reason_to_skip(upstream: &Upstream<'_, '_>) -> Result<Option<String>, String> {
    let Upstream { node, outputs, .. } = upstream;
    let skipped = node.depends_on.iter().filter(|id| !outputs.contains_key(id.as_str())).min();
    if let Some(id) = skipped.filter(|_| node.join == Join::All || outputs.is_empty()) {
        return Ok(Some(format!("it depends on `{id}`, which was skipped")));
    }
    let Some(when) = node.when.as_ref().filter(|when| !when.is_about_items()) else {
        return Ok(None);
    };
    Ok((!when.holds(&upstream.scope())?).then(|| format!("`{}` does not hold", when.text)))
}

impl<'a> Queue for Evaluation<'a> {
    type Work = (Ticket, Unit<'a>);
    type Ended = (Ticket, Ended<Kept>);

    fn take(&mut self) -> Option<Self::Work> {
        self.advance();
        let ((_, place), unit) = self.has_more().then(|| self.ready.pop_first())??;
        Some((Ticket { place, id: unit.id.clone(), changes: unit.changes.clone() }, unit))
    }

    fn has_more(&self) -> bool {
        !self.ready.is_empty() && self.effects.paused().is_none()
    }

    fn finish(&mut self, (Ticket { place: (node, part), id, changes }, ended): Self::Ended) {
        let Ok(result) = ended else { return };
        if let (None, Some(decompose)) = (part, self.limits.decompose(self.node(node))) {
            return self.decompose(node, decompose, result);
        }
        let result = result.map(|Kept { value, change }| {
            let own = change.map(|change| Change { node: id, id: change });
            Output { value, changes: changes.into_iter().chain(own).collect() }
        });
        match (part, std::mem::take(&mut self.states[node.index()])) {
            (Some(part), State::Expanded(mut group)) => {
                self.end_part(node, &mut group, part, result);
                self.advance_group(node, group);
            }
            _ => self.end(node, result),
        }
    }
}
