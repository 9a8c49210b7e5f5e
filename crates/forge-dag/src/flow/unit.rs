//! The work of one node, item or child, from the cache through retries to verification and a heal.
//!
//! It is plain sequential code on one worker, so it has at most one job running.

use serde_json::{Value, json};

use super::cache::{Kept, digest};
use super::definition::{Decompose, Node, Verify};
use super::job::{Action, Change, Job, JobResult, Prompt, Purpose, Reply, StepKey, Tools, UnitId};
use super::prompts::{self, Finding};
use super::report::Event;
use super::run::Effects;
use super::schema::{Packaging, json_in};
use crate::{Judgement, Repaired, repair};

/// A piece of work whose references have been resolved.
pub(super) struct Unit<'a> {
    pub id: UnitId,
    pub node: &'a Node,
    pub action: Action,
    pub packaging: Packaging,
    /// Set if the work is to write a graph.
    pub decompose: Option<&'a Decompose>,
    pub changes: Vec<Change>,
    /// What else must be unchanged for its result to be reused.
    pub context: Value,
}

/// The run has paused.
pub(super) struct Paused;

/// A result or the reason for having none, unless the run paused first.
pub(super) type Ended<T> = Result<Result<T, String>, Paused>;

/// What one attempt leaves for the next.
#[derive(Default)]
struct Thread {
    session: Option<String>,
    draft: Option<String>,
}

struct Question<'a> {
    purpose: Purpose,
    action: &'a Action,
    tools: Tools,
}

/// Why a job yielded nothing.
enum Setback {
    Unanswered(String),
    /// It answered, and can be told what was wrong.
    Unusable(String),
}

/// Why a result was not accepted.
enum Doubt {
    Refuted { result: Value, reasons: Vec<String> },
    Failed(String),
}

impl Unit<'_> {
    pub(super) fn perform(&self, effects: &Effects<'_>) -> Ended<Kept> {
        let Some(cache) = effects.run.cache.filter(|_| self.node.is_reusable) else {
            return self.compute(effects);
        };
        let tree = || if self.sees_files() { cache.tree() } else { Some(String::new()) };
        let Some(before) = tree() else { return self.compute(effects) };
        let digest = digest(json!({
            "id": self.id.node,
            "action": self.action,
            "tools": self.tools(),
            "schema": self.node.schema.as_ref().map(|schema| &schema.source),
            "verify": self.verify(),
            "changes": self.changes,
            "context": self.context,
            "tree": before,
        }));
        if !effects.run.is_fresh
            && let Some(kept) = cache.look_up(&digest)
            && self.check(&kept.value).is_ok()
        {
            effects.tell(Event::Reused(&self.id));
            return Ok(Ok(kept));
        }
        let result = self.compute(effects)?;
        if let Ok(kept) = &result
            && tree() == Some(before)
        {
            cache.keep(&digest, kept);
        }
        Ok(result)
    }

    fn tools(&self) -> Tools {
        if self.decompose.is_some() { self.node.tools.min(Tools::Read) } else { self.node.tools }
    }

    fn verify(&self) -> Option<&Verify> {
        self.node.verify.as_ref().filter(|_| self.decompose.is_none())
    }

    fn sees_files(&self) -> bool {
        matches!(self.action, Action::Command(_))
            || self.tools() != Tools::None
            || self.verify().is_some_and(|verify| verify.tools != Tools::None)
    }

    fn compute(&self, effects: &Effects<'_>) -> Ended<Kept> {
        let purpose = if self.decompose.is_some() { Purpose::Decompose } else { Purpose::Work };
        let thread = &mut Thread::default();
        let (Some(verify), Action::Prompt(prompt)) = (self.verify(), &self.action) else {
            return self.work(effects, thread, purpose, &self.action);
        };
        let attempt = |thread: &mut Thread, _, doubt| match doubt {
            Some(Doubt::Refuted { result, reasons }) => {
                let text = prompts::heal(&prompt.text, &result, &reasons);
                let action = Action::Prompt(Prompt { text, ..prompt.clone() });
                self.work(effects, thread, Purpose::Heal, &action)
            }
            _ => self.work(effects, thread, purpose, &self.action),
        };
        let Repaired { result, .. } = repair(thread, 1, attempt, |_, round, made| match made {
            Ok(result) => self.cross_examine(effects, verify, &prompt.text, round, result),
            Err(reason) if round == 1 => Ok(Judgement::GiveUp(Doubt::Failed(reason))),
            Err(reason) => {
                Ok(Judgement::GiveUp(Doubt::Failed(format!("its heal failed: {reason}"))))
            }
        })?;
        Ok(result.map_err(|doubt| match doubt {
            Doubt::Failed(reason) => reason,
            Doubt::Refuted { reasons, .. } => {
                format!("it failed verification after a heal: {}", reasons.join("; "))
            }
        }))
    }

    fn work(
        &self,
        effects: &Effects<'_>,
        thread: &mut Thread,
        purpose: Purpose,
        action: &Action,
    ) -> Ended<Kept> {
        let question = Question { purpose, action, tools: self.tools() };
        let value = self.ask(effects, thread, &question, |reply| self.read(reply))?;
        Ok(value.map(|value| Kept { value, change: thread.draft.clone() }))
    }

    /// Asks the skeptics in turn until a majority of all of them has passed it, or no longer can.
    fn cross_examine(
        &self,
        effects: &Effects<'_>,
        verify: &Verify,
        prompt: &str,
        round: u32,
        result: Kept,
    ) -> Result<Judgement<Kept, Doubt>, Paused> {
        let action = &Action::Prompt(Prompt {
            text: prompts::verify(verify, prompt, &result),
            model: verify.model.clone(),
            schema: Some(prompts::verdict_schema()),
            session: None,
        });
        let read = |reply: Reply| {
            let value = reply.data.or_else(|| json_in(&reply.text, Packaging::Fenced));
            prompts::read_verdict(value.unwrap_or_default())
        };
        let majority = verify.skeptics / 2 + 1;
        let (mut passes, mut reasons, mut silence) = (0, Vec::new(), String::new());
        for skeptic in 1..=verify.skeptics {
            let purpose = Purpose::Verify { round, skeptic };
            let question = Question { purpose, action, tools: verify.tools };
            let thread = &mut Thread { session: None, draft: result.change.clone() };
            match self.ask(effects, thread, &question, read)? {
                Ok(it) if it.verdict == Finding::Pass => passes += 1,
                Ok(it) if it.reasons.is_empty() => reasons.push("no reason was given".into()),
                Ok(it) => reasons.extend(it.reasons),
                Err(reason) => silence = reason,
            }
            if passes == majority || passes + verify.skeptics - skeptic < majority {
                break;
            }
        }
        effects.tell(Event::Verified(&self.id, passes == majority));
        Ok(if passes == majority {
            Judgement::Accept(result)
        } else if reasons.is_empty() {
            // Nobody objected, so a heal would have nothing to put right.
            Judgement::GiveUp(Doubt::Failed(format!("it could not be verified: {silence}")))
        } else {
            reasons.dedup();
            Judgement::Repair(Doubt::Refuted { result: result.value, reasons })
        })
    }

    /// Puts a question until `read` can use the reply or the retries run out.
    fn ask<T>(
        &self,
        effects: &Effects<'_>,
        thread: &mut Thread,
        question: &Question<'_>,
        read: impl Fn(Reply) -> Result<T, String>,
    ) -> Ended<T> {
        let limits = &effects.run.limits;
        let keeps_session =
            limits.session_reuse && !matches!(question.purpose, Purpose::Verify { .. });
        let attempt = |thread: &mut Thread, attempt, setback| {
            let mut action = question.action.clone();
            if let Action::Prompt(prompt) = &mut action {
                // Taken, so that a session which fails to resume is not tried again.
                prompt.session = thread.session.take();
                if let Some(Setback::Unusable(reason)) = setback {
                    prompt.text = prompts::retry(&prompt.text, &reason);
                }
            }
            let Question { purpose, tools, .. } = *question;
            let (changes, draft) = (self.changes.clone(), thread.draft.clone());
            let digest = digest(json!([action, tools, changes, draft, self.context]))[..16].into();
            let key = StepKey { unit: self.id.clone(), purpose, attempt, digest };
            let timeout = self.node.timeout.unwrap_or(limits.timeout);
            let job = Job { key, action, tools, timeout, changes, draft };
            effects.perform(&job).map(|result| (job.key, result))
        };
        let judge = |thread: &mut Thread, _, (key, result)| {
            let judgement = match result {
                JobResult::Reply(mut reply) => {
                    thread.session = reply.session.take().filter(|_| keeps_session);
                    if question.tools == Tools::Edit {
                        thread.draft = reply.change.take();
                    }
                    let unusable = |reason| Judgement::Repair(Setback::Unusable(reason));
                    read(reply).map_or_else(unusable, Judgement::Accept)
                }
                JobResult::Retry(reason) => Judgement::Repair(Setback::Unanswered(reason)),
                JobResult::Unusable(reason) => Judgement::Repair(Setback::Unusable(reason)),
                JobResult::Fail(reason) => Judgement::GiveUp(Setback::Unanswered(reason)),
                JobResult::Pause(reason) => return Err(effects.pause(reason)),
            };
            if let Judgement::Repair(setback) | Judgement::GiveUp(setback) = &judgement {
                effects.tell(Event::Setback(&key, setback.reason()));
            }
            Ok(judgement)
        };
        let ended = repair(thread, self.node.retries, attempt, judge)?;
        Ok(ended.result.map_err(|setback| setback.reason().into()))
    }

    fn read(&self, Reply { text, data, .. }: Reply) -> Result<Value, String> {
        if let Some(value) = data {
            return self.check(&value).map(|()| value);
        }
        let plain = Value::from(text.trim_end_matches(['\r', '\n']));
        if matches!(self.action, Action::Prompt(_))
            && self.tools() != Tools::Edit
            && text.trim().is_empty()
        {
            return Err("the reply is empty".into());
        }
        let json = json_in(&text, self.packaging).or_else(|| {
            // A schema settles what `1.10` is.
            self.node.schema.as_ref().filter(|it| it.check(&plain).is_err())?;
            serde_json::from_str(&text).ok()
        });
        match json.map(|value| self.check(&value).map(|()| value)) {
            Some(Ok(value)) => Ok(value),
            _ if self.check(&plain).is_ok() => Ok(plain),
            Some(Err(reason)) => Err(reason),
            None if self.node.schema.as_ref().is_some_and(|it| it.source["type"] == "string") => {
                self.check(&plain).map(|()| plain)
            }
            None => Err("the reply is not JSON".into()),
        }
    }

    fn check(&self, value: &Value) -> Result<(), String> {
        match (self.decompose, &self.node.schema) {
            (Some(limits), _) => prompts::read_graph(value, limits).map(drop),
            (None, Some(schema)) => schema.check(value),
            (None, None) => Ok(()),
        }
    }
}

impl Setback {
    fn reason(&self) -> &str {
        let (Self::Unanswered(reason) | Self::Unusable(reason)) = self;
        reason
    }
}
