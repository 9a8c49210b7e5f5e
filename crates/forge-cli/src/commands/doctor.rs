//! `forge doctor`

use std::fmt::Write;

use forge_exec::Result;
use forge_exec::project::Project;
use forge_exec::runs::doctor::{self, Condition};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

pub fn run(context: &Context) -> Result<Output> {
    let symptoms = doctor::doctor(Project::around(&context.folder).as_ref());
    let overall = doctor::overall(&symptoms);
    let word = |condition| match condition {
        Condition::Healthy => "healthy",
        Condition::Note => "note",
        Condition::Wedged => "wedged",
        Condition::Broken => "broken",
    };
    let output =
        Output::new(context.format, &json!({ "verdict": overall, "checks": symptoms }), || {
            let mut text = String::new();
            for symptom in &symptoms {
                let mark = if symptom.condition == Condition::Healthy {
                    "ok"
                } else {
                    word(symptom.condition)
                };
                _ = writeln!(text, "{mark:<7} {:<8} {}", symptom.subject, symptom.message);
                symptom.fix.iter().for_each(|fix| _ = writeln!(text, "{:16} fix: {fix}", ""));
            }
            text + &format!("Forge is {}.\n", word(overall))
        });
    Ok(output.passing_if(overall == Condition::Healthy))
}
