//! A dispatch as a step: reserve, start the agent, settle, and go on until it has had its chance.

use std::time::{Duration, Instant};

use forge_core::dispatch::patience::Patience;
use forge_core::dispatch::{Account, Agent, Answer, Delay, Next, Progress, Request};
use forge_core::journal::{Event, Pause};
use forge_core::spend::{Need, Reservation, Settlement};
use jiff::Timestamp;

use super::Run;
use super::ledger::Hold;
use crate::Result;
use crate::effects::interrupts::Interrupts;
use crate::effects::{executor, host};

/// How often a wait looks for Ctrl-C, a stop request or money.
const POLL: Duration = Duration::from_millis(100);

impl Run {
    /// Puts a request to an agent, once for this key.
    ///
    /// The agent's own failures are in the answer, and are replayed like any value. A limit that
    /// outlasts the deadline, a cap, Ctrl-C, or something that a person must mend is an error: the
    /// next try goes on in the same conversation.
    pub fn dispatch(&self, key: &str, request: &Request) -> Result<Answer> {
        self.once(key, || {
            // Ctrl-C must not end Forge between an agent's exit and the record of its cost.
            let _interrupts = Interrupts::watch();
            self.remark(key, Event::Asks(request.role.clone()))?;
            let recorded = self.recorded(key).and_then(|step| step.progress);
            let mut progress = Progress::of(request, recorded.map(|progress| *progress));
            let mut patience = Patience::default();
            loop {
                self.proceed()?;
                let leg = match progress.next_leg(request) {
                    Ok(leg) => leg,
                    Err(failure) => return self.conclude(key, &progress.answer(Err(failure))),
                };
                let tokens = progress.account().tokens;
                match self.leg(key, request, leg, &mut progress)? {
                    Next::Answer(_) => return Ok(()),
                    Next::Leg => {}
                    Next::Barred(obstacle) => return Err(obstacle.into()),
                    Next::Delayed(delay) => {
                        if progress.account().tokens != tokens {
                            patience = Patience::default();
                        }
                        self.wait_out(delay, &mut patience, request)?;
                    }
                }
            }
        })
    }

    /// Starts the agent once, and records what came of it in the journal and the ledger.
    fn leg(
        &self,
        key: &str,
        request: &Request,
        leg: Request,
        progress: &mut Progress,
    ) -> Result<Next> {
        let hold = self.reserve(&leg, progress.need(request))?;
        let leg = Request { ceiling: hold.ceiling, ..leg };
        let started = Instant::now();
        let outcome = match executor::of(&leg.agent).execute(&leg) {
            Ok(outcome) => outcome,
            Err(error) => return self.settle(hold, &Account::free()).and(Err(error)),
        };
        let used = outcome.account.clone();
        let next = match progress.advance(request, &leg, outcome, started.elapsed()) {
            // An agent that Ctrl-C cut short has not failed.
            Next::Answer(answer) if answer.reply.is_err() && Interrupts::check().is_err() => {
                Next::Leg
            }
            next => next,
        };
        // The journal comes first: a crash in between overcharges, where the other order would pay twice.
        let recorded = match &next {
            Next::Answer(answer) => self.conclude(key, answer),
            _ => self.record(key, Event::Progressed(progress.clone().into())),
        };
        self.settle(hold, &used).and(recorded).map(|()| next)
    }

    fn wait_out(&self, delay: Delay, patience: &mut Patience, request: &Request) -> Result<()> {
        let Some(at) = patience.retry_at(&delay, Timestamp::now(), request.deadline) else {
            return Err(Pause::Delay(delay).into());
        };
        let clock = at.strftime("%H:%M:%S UTC");
        host::narrate(&format!("{}: {delay}; waiting until {clock}", request.role));
        // The wall clock, unlike a timer, goes on while a laptop sleeps.
        while Timestamp::now() < at {
            self.idle()?;
        }
        Ok(())
    }

    fn reserve(&self, request: &Request, need: Need) -> Result<Hold> {
        let model = match &request.agent {
            Agent::Claude => request.model.as_deref(),
            Agent::Command(line) => line.split_whitespace().find(|word| !word.contains('=')),
        };
        let mut has_told = false;
        loop {
            let wanted = Reservation {
                at: host::now(),
                run: self.head().id.clone(),
                title: self.head().title(),
                role: request.role.clone(),
                model: model.map(str::to_owned),
                ceiling: request.ceiling,
            };
            if let Some(hold) = self.ledger.reserve(&self.caps, wanted, need)? {
                return Ok(hold);
            }
            if !std::mem::replace(&mut has_told, true) {
                let role = &request.role;
                host::narrate(&format!(
                    "{role}: near a spend cap; waiting for other dispatches to end"
                ));
            }
            self.idle()?;
        }
    }

    fn settle(&self, hold: Hold, used: &Account) -> Result<()> {
        let settlement =
            Settlement { cost: used.cost, model: used.model.clone(), tokens: used.tokens };
        self.ledger.settle(hold, settlement)
    }

    fn idle(&self) -> Result<()> {
        std::thread::sleep(POLL);
        self.proceed()
    }
}
