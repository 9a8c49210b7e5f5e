//! `cost`: what dispatches have spent.

use forge_core::spend::Statement;

use crate::Result;
use crate::effects::host;
use crate::engine::Ledger;
use crate::project::Project;

/// The last 30 days' spend in every worktree of a project's repository.
pub fn cost(project: &Project) -> Result<Statement> {
    let caps = project.config()?.cost_cap;
    Ledger::of(project, host::now()).read(|book| book.statement(caps, host::now()))
}
