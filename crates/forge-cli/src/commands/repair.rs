//! `forge repair`

use forge_exec::{Result, runs};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;
use crate::render::{self, findings};

pub fn run(context: &Context) -> Result<Output> {
    let done = runs::repair::repair(&context.project()?, context.caller)?;
    let copies = Some(&done.copies).filter(|_| !done.rewritten.is_empty());
    let data = json!({ "rewritten": done.rewritten, "copies": copies, "stage": done.position.stage, "gates": findings::reviews_json(&done.reviews) });
    Ok(Output::new(context.format, &data, || {
        if done.rewritten.is_empty() && done.reviews.is_empty() {
            return "Nothing needs repair.\n".into();
        }
        let files = done.rewritten.iter().map(|file| format!("Rewrote {file}\n"));
        let copies = copies.map(|folder| {
            format!("The old texts are in {folder}. After a merge, `git add` the new ones.\n")
        });
        files
            .chain(copies)
            .chain([findings::reviews(&done.reviews), render::position(done.position)])
            .collect()
    }))
}
