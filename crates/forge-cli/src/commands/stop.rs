//! `forge stop`

use forge_exec::project::Project;
use forge_exec::{Result, runs};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

pub fn run(context: &Context) -> Result<Output> {
    let titles: Vec<_> = runs::activity::stop(&Project::nearest(&context.folder))?
        .iter()
        .map(|run| run.title())
        .collect();
    let text = || match &titles[..] {
        [] => "Nothing is running here.\n".into(),
        _ => titles
            .iter()
            .map(|title| {
                format!("`{title}` stops before its next step. Its command takes it up again.\n")
            })
            .collect(),
    };
    Ok(Output::new(context.format, &json!({ "stopping": titles }), text))
}
