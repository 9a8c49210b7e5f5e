//! A dispatch in several legs. A limit, a cap or Ctrl-C cuts one leg off, and the next goes on in
//! the same conversation with what is left of the request's ceiling and time.

use std::time::Duration;

use forge_dag::Money;
use forge_gates::digest::Digest;
use serde::{Deserialize, Serialize};

use super::{Account, Agent, Answer, Delay, Failure, Halt, Obstacle, Outcome, Reply, Request};
use crate::spend::{CRUMB, Need};

const GO_ON: &str = "You were cut off, through no fault of yours. Files may have changed since, so \
    look before you rely on one. Finish the task above, and give your whole final reply.";

/// How far a dispatch has got.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    request: Digest,
    account: Account,
    /// The known costs of its legs. A leg of unknown cost is charged to the caps, but takes nothing
    /// from the next, or one Ctrl-C could leave it nothing.
    spent: Money,
    worked: Duration,
    /// What the last leg that outspent its share cost.
    outspent: Money,
}

/// What follows a leg.
#[derive(Debug, Clone, PartialEq)]
pub enum Next {
    /// The dispatch is over.
    Answer(Box<Answer>),
    /// Another leg, at once.
    Leg,
    /// Another leg, after a wait.
    Delayed(Delay),
    /// Nothing, until a person acts.
    Barred(Obstacle),
}

impl Progress {
    /// What was recorded, if that was for this very request, or else none.
    pub fn of(request: &Request, recorded: Option<Self>) -> Self {
        let request = request.digest();
        recorded.filter(|progress| progress.request == request).unwrap_or(Self {
            request,
            account: Account::free(),
            spent: Money::ZERO,
            worked: Duration::ZERO,
            outspent: Money::ZERO,
        })
    }

    /// What its legs have used and done.
    pub fn account(&self) -> &Account {
        &self.account
    }

    /// The request for the next leg, unless nothing is left for one.
    pub fn next_leg(&self, request: &Request) -> Result<Request, Failure> {
        let mut leg = Request {
            ceiling: request.ceiling - self.spent,
            timeout: request.timeout.saturating_sub(self.worked),
            ..request.clone()
        };
        if leg.ceiling < CRUMB {
            return Err(Failure::OverCeiling);
        }
        if leg.timeout.is_zero() {
            return Err(Failure::TimedOut(request.timeout.as_secs()));
        }
        if let Some(session) = &self.account.session {
            (leg.session, leg.prompt) = (Some(session.clone()), GO_ON.into());
        }
        Ok(leg)
    }

    /// What the next leg needs of the ledger. The client drops a final reply that crosses its
    /// budget, so a share that was too small is not asked for again.
    pub fn need(&self, request: &Request) -> Need {
        match request.agent {
            Agent::Claude => Need::Share(self.outspent * 2),
            Agent::Command(_) => Need::Whole,
        }
    }

    /// Takes in what came of a leg, whose ceiling is what the ledger granted.
    pub fn advance(
        &mut self,
        request: &Request,
        leg: &Request,
        Outcome { reply, account }: Outcome,
        elapsed: Duration,
    ) -> Next {
        let was_rationed = leg.ceiling < request.ceiling - self.spent;
        let cost = account.cost.unwrap_or_default();
        let has_paid = cost > Money::ZERO;
        if has_paid {
            self.worked += elapsed;
        }
        self.spent += cost;
        self.account.extend(account);
        let reply = match reply {
            Ok(reply) => Ok(reply),
            Err(Halt::Delayed(delay)) => return Next::Delayed(delay),
            Err(Halt::Barred(obstacle)) => return Next::Barred(obstacle),
            Err(Halt::Failed(Failure::OverCeiling)) if was_rationed && has_paid => {
                self.outspent = cost;
                return Next::Leg;
            }
            Err(Halt::Failed(Failure::SessionLost)) if leg.session != request.session => {
                self.account.session = None;
                return Next::Leg;
            }
            Err(Halt::Failed(Failure::TimedOut(_))) => {
                Err(Failure::TimedOut(request.timeout.as_secs()))
            }
            Err(Halt::Failed(failure)) => Err(failure),
        };
        Next::Answer(self.answer(reply).into())
    }

    /// The answer of a dispatch that ends here.
    pub fn answer(&self, reply: Result<Reply, Failure>) -> Answer {
        Answer { reply, account: self.account.clone() }
    }
}
