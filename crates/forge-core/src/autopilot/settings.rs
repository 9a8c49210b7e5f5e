//! The `autopilot:` block of the config, and what follows from it.

use std::collections::BTreeMap;
use std::num::{NonZeroU8, NonZeroU32, NonZeroU64};

use forge_dag::Money;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::dispatch::{Account, Request, Session};
use crate::pipeline::{Position, Stage};

/// How autopilot works.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Autopilot {
    /// The most stages in one run.
    pub max_stages: Option<NonZeroU8>,
    /// A stage that it leaves to a person.
    pub stop_before: Option<Stage>,
    /// When it turns to the person.
    pub checkpoint: Checkpoint,
    /// Accepted, and has no effect: autopilot never overrides a gate.
    pub allow_force: bool,
    /// The model that works a stage.
    pub model: Option<String>,
    /// The same for single stages, by number or command.
    pub models: BTreeMap<Stage, String>,
    /// The most that one dispatch may spend.
    #[schemars(with = "Option<f64>")]
    pub max_budget_usd: Option<Money>,
    /// How often a stage's work is sent back.
    pub max_heal_attempts: u32,
    /// Whether a fresh agent must approve each stage.
    pub verify: bool,
    /// After this many dispatches, a conversation gives way to a fresh one.
    pub session_max_dispatches: Option<NonZeroU32>,
    /// The model's context, in tokens. With it, a conversation that is nearly full gives way too.
    pub context_window_size: Option<NonZeroU64>,
    /// How full the context may get.
    context_threshold_percent: Percent,
}

/// When an attended run turns to the person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Checkpoint {
    /// With an agent's questions, and at a gate that it cannot pass.
    Gate,
    /// After every stage as well.
    Every,
    /// Never, as if it were unattended.
    Never,
}

/// In hundredths of a percent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
struct Percent(u64);

/// An agent's conversation so far.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Thread {
    session: Option<Session>,
    dispatches: u32,
    context: u64,
}

/// Why there is no stage to work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum NoRoute {
    #[error("the project is released: every stage of this cycle has passed")]
    Released,
    #[error("the state says stage {claimed}, and stage {stage} has no receipt")]
    Unproven { stage: Stage, claimed: Stage },
    #[error("stage {to} has passed already, and the project is at stage {stage}")]
    Behind { stage: Stage, to: Stage },
    #[error("the project is at stage {stage}, and `autopilot.stop_before` is {bar}")]
    Barred { stage: Stage, bar: Stage },
}

impl Default for Autopilot {
    fn default() -> Self {
        Self {
            max_stages: None,
            stop_before: None,
            checkpoint: Checkpoint::Gate,
            allow_force: false,
            model: None,
            models: BTreeMap::new(),
            max_budget_usd: None,
            max_heal_attempts: 1,
            verify: false,
            session_max_dispatches: None,
            context_window_size: None,
            context_threshold_percent: Percent(8000),
        }
    }
}

impl Autopilot {
    /// The stages to work from a position, up to and including `to`. There is at least one.
    pub fn route(&self, from: Position, to: Option<Stage>) -> Result<Vec<Stage>, NoRoute> {
        let Position { stage, claimed, .. } = from;
        match (to, self.stop_before) {
            _ if from.released => Err(NoRoute::Released),
            _ if claimed > stage => Err(NoRoute::Unproven { stage, claimed }),
            (Some(to), _) if to < stage => Err(NoRoute::Behind { stage, to }),
            (_, Some(bar)) if bar <= stage => Err(NoRoute::Barred { stage, bar }),
            (_, bar) => Ok(Stage::all()
                .filter(|&it| (stage..=to.unwrap_or(Stage::LAST)).contains(&it))
                .take_while(|&it| Some(it) != bar)
                .take(self.max_stages.map_or(usize::MAX, |most| most.get().into()))
                .collect()),
        }
    }

    /// A request for work on a stage, with the model and the budget that are set for it.
    pub fn fit(&self, stage: Stage, request: Request) -> Request {
        let model = self.models.get(&stage).or(self.model.as_ref()).cloned();
        self.limit(Request { model: model.or(request.model), ..request })
    }

    /// A request with the budget alone.
    pub fn limit(&self, request: Request) -> Request {
        Request { ceiling: self.max_budget_usd.unwrap_or(request.ceiling), ..request }
    }

    /// The conversation to go on in, unless it is time for a fresh one.
    pub fn session(&self, thread: &Thread) -> Option<Session> {
        let is_long = |most: NonZeroU32| thread.dispatches >= most.get();
        let is_full = |window: NonZeroU64| {
            u128::from(thread.context) * 10_000
                >= u128::from(window.get()) * u128::from(self.context_threshold_percent.0)
        };
        let is_spent = self.session_max_dispatches.is_some_and(is_long)
            || self.context_window_size.is_some_and(is_full);
        thread.session.clone().filter(|_| !is_spent)
    }

    /// What a person who set these should know.
    pub fn caveat(&self) -> Option<&'static str> {
        self.allow_force.then_some(
            "`autopilot.allow_force` has no effect: only a person overrides a gate, with `forge force-advance`",
        )
    }
}

impl Thread {
    /// The conversation after a dispatch of this request.
    pub fn after(&self, request: &Request, account: &Account) -> Self {
        let earlier = if request.session.is_some() { self.dispatches } else { 0 };
        Self { session: account.session.clone(), dispatches: earlier + 1, context: account.context }
    }
}

impl NoRoute {
    /// What to do about it.
    pub fn hint(self) -> &'static str {
        match self {
            Self::Released => "a person starts the next cycle with `forge cycle start`",
            Self::Unproven { .. } => "run `forge repair`",
            Self::Behind { .. } => "run `forge autopilot` with a later `--to`, or with none",
            Self::Barred { .. } => "work the stage from `forge brief`, or change that setting",
        }
    }
}

impl TryFrom<f64> for Percent {
    type Error = &'static str;

    fn try_from(percent: f64) -> Result<Self, Self::Error> {
        let is_valid = percent > 0.0 && percent <= 100.0;
        is_valid
            .then(|| Self((percent * 100.0).ceil() as u64))
            .ok_or("`context_threshold_percent` is above 0 and at most 100")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::dispatch::Tools;
    use crate::yaml;

    fn at(stage: Stage) -> Position {
        Position { cycle: 1, stage, released: false, claimed: stage }
    }

    fn request() -> Request {
        Request::new("author", Tools::Read, "/app", "Go.")
    }

    #[test]
    fn a_stages_model_is_found_by_number_or_command() {
        let settings: Autopilot =
            yaml::read("{model: haiku, models: {1: opus, build: sonnet}, max_budget_usd: 0.4}")
                .unwrap();
        let fitted =
            [Stage::FIRST, Stage::PLAN, Stage::BUILD].map(|it| settings.fit(it, request()));
        assert_eq!(fitted[0].ceiling.to_string(), "$0.40");
        assert_eq!(fitted.map(|request| request.model.unwrap()), ["opus", "haiku", "sonnet"]);
    }

    #[test]
    fn mistakes_are_refused() {
        let texts = [
            "checkpoint: often",
            "max_stages: 0",
            "context_threshold_percent: 101",
            "models: {13: opus}",
        ];
        let errors = texts.map(|text| yaml::read::<Autopilot>(text).unwrap_err().to_string());
        insta::assert_snapshot!(errors.join("\n"), @"
        checkpoint: unknown variant `often`, expected one of `gate`, `every`, `never` at line 1 column 13
        max_stages: invalid value: integer `0`, expected a nonzero u8 at line 1 column 13
        `context_threshold_percent` is above 0 and at most 100
        models: `13` is not a stage; give a number from 1 to 12, or a name such as `srs` or `build` at line 1 column 10
        ");
    }

    #[test]
    fn a_conversation_gives_way_when_it_is_long_or_nearly_full() {
        let settings: Autopilot =
            yaml::read("{session_max_dispatches: 2, context_window_size: 1000}").unwrap();
        let session = Some(Session { id: "one".into(), spent: Money::ZERO });
        let used = |context| Account { context, session: session.clone(), ..Account::default() };
        let first = Thread::default().after(&request(), &used(799));
        assert_eq!(settings.session(&first), session);
        assert_eq!(settings.session(&Thread::default().after(&request(), &used(800))), None);
        let second = first.after(&Request { session: session.clone(), ..request() }, &used(1));
        assert_eq!(settings.session(&second), None);
        assert_eq!(settings.session(&second.after(&request(), &used(1))), session);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_route_skips_no_stage_and_ends_at_the_first_limit(
            from in 1..=12u8, to in 0..=12u8, bar in 0..=12u8, most in 0..=12u8,
        ) {
            let settings = Autopilot {
                stop_before: Stage::new(bar),
                max_stages: NonZeroU8::new(most),
                ..Autopilot::default()
            };
            let limits = [(to, to), (bar, bar.saturating_sub(1)), (most, from + most - 1), (1, 12)];
            let last = limits.iter().filter(|(set, _)| *set > 0).map(|(_, last)| *last).min();
            let route = settings.route(at(Stage::new(from).unwrap()), Stage::new(to));
            prop_assert_ne!(&route, &Ok(Vec::new()));
            let numbers: Vec<_> = route.unwrap_or_default().into_iter().map(Stage::number).collect();
            prop_assert_eq!(numbers, Vec::from_iter(from..=last.unwrap()));
        }
    }
}
