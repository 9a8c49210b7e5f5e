//! The model calls of the Observer and the Dreamer, which share one small daily cap.

use forge_core::dispatch::{Answer, Request};
use forge_core::spend::CostCap;

use crate::Result;
use crate::effects::claim::Claim;
use crate::effects::host;
use crate::engine::{Ledger, Run};
use crate::project::Project;

/// Why background work is not done. None of these is an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum Excuse {
    #[error("FORGE_NO_BACKGROUND is set")]
    TurnedOff,
    #[error("Claude Code is not installed")]
    NoClient,
    #[error("the day's `cost_cap.background_usd` is spent")]
    Spent,
}

/// Whether anything may run in the background here.
pub fn is_allowed() -> Result<(), Excuse> {
    match host::variable("FORGE_NO_BACKGROUND").as_deref() {
        None | Some("0" | "false") => host::find(&host::client()).map(drop).ok_or(Excuse::NoClient),
        Some(_) => Err(Excuse::TurnedOff),
    }
}

/// Puts one request to a model, within what is left of the day's cap.
pub(super) fn ask(project: &Project, request: Request) -> Result<Result<Answer, Excuse>> {
    if let Err(excuse) = is_allowed() {
        return Ok(Err(excuse));
    }
    // One at a time in a repository, so that two cannot both take what is left.
    let _turn = Claim::queue(&project.store().shared.join("background.lock"), "the Observer")?;
    let (caps, now) = (project.config()?.cost_cap, host::now());
    let Some(left) = Ledger::of(project, now).read(|book| book.left_for_background(&caps, now))?
    else {
        return Ok(Err(Excuse::Spent));
    };
    let caps = CostCap { run_usd: left.min(caps.run_usd), ..caps };
    let run = Run::open(&project.aside("background"), &request.role, &format!("{now:.0}"), caps)?;
    // A limit is not waited out: there will be another look.
    let request = Request { ceiling: left, deadline: Some(now), max_turns: 2, ..request };
    let answer = run.dispatch("ask", &request);
    run.finish("asked")?;
    answer.map(Ok)
}
