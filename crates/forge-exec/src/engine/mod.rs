//! Durable runs. A run is plain sequential code whose steps are journalled by key, so that running
//! it again after a crash or a pause replays what was done and goes on from there.
//!
//! ```no_run
//! use forge_core::dispatch::{Request, Tools};
//! use forge_exec::engine::Run;
//!
//! # let project = forge_exec::project::Project::at("/app".into());
//! let run = Run::open(&project, "explain", "README.md", project.config()?.cost_cap)?;
//! let text: Option<String> = run.step("read", || project.read("README.md"))?;
//! let request = Request::new("explainer", Tools::None, &project.root, text.unwrap_or_default());
//! let answer = run.dispatch("explain", &request)?;
//! run.finish(answer.text().unwrap_or_else(|failure| failure.to_string()))?;
//! # Ok::<(), forge_exec::Error>(())
//! ```

mod dispatch;
mod job;
mod ledger;
mod registry;
mod run;

pub use self::job::{Job, Order, Printed};
pub use self::ledger::Ledger;
pub use self::registry::Registry;
pub use self::run::{Changed, Run};
