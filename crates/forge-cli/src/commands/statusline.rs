//! `forge statusline`

use forge_exec::project::Project;
use forge_exec::{Result, runs};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

pub fn run(context: &Context) -> Result<Output> {
    let line = runs::statusline::line(&Project::nearest(&context.folder))?;
    Ok(Output::new(context.format, &json!({ "line": line }), || {
        if line.is_empty() { String::new() } else { format!("{line}\n") }
    }))
}
