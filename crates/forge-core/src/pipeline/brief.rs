//! What a model works from at each stage.

use std::fmt::Write;

use forge_gates::gate::Severity;

use super::{PLAN, PROGRESS, Position, SPEC, Stage};
use crate::config::Config;
use crate::rules::Rules;

/// The most that the rules take, so that a slash command's brief reaches the model whole.
const RULES_BYTES: usize = 4000;

/// A stage's brief: the role, what to read, write and ask, the criteria, how to finish, and the
/// project's rules.
pub fn brief(stage: Stage, config: &Config, position: Option<Position>, rules: &Rules) -> String {
    let mut text = format!("# Stage {stage} of 12: {}\n\n", stage.title());
    if let Some(profile) = config.profile.filter(|_| config.skips(stage)) {
        return format!(
            "{text}This stage does not apply to the {profile} profile. `forge advance` records it as skipped.\n"
        );
    }
    _ = writeln!(text, "{}", stage.brief());
    if let Some((profile, advice)) =
        config.profile.and_then(|profile| Some((profile, profile.brief(stage)?)))
    {
        _ = writeln!(text, "**For the {profile} profile**: {advice}\n");
    }
    for (artifact, papers) in
        [(SPEC, &config.specs), (PLAN, &config.tasks), (PROGRESS, &config.tasks)]
    {
        if !papers.is_empty() && stage.brief().contains(artifact) {
            _ = writeln!(
                text,
                "**In place of {artifact}** this project has {}. Work there, in its own style.\n",
                papers.patterns().join(", ")
            );
        }
    }
    text.push_str("**The gate**\n");
    for criterion in config.criteria_of(stage) {
        let advice = if criterion.severity == Severity::Warning { " (warning)" } else { "" };
        _ = writeln!(text, "- {} {}{advice}", criterion.id, criterion.description);
    }
    let finish = match position {
        Some(at) if at.released || stage < at.stage => {
            format!(
                "This stage has passed. Revise its files where you must, then run `forge gate {stage}` and `forge check`."
            )
        }
        Some(at) if stage > at.stage => {
            format!("The project is at stage {}, and this one comes later.", at.stage)
        }
        _ => {
            let next = Stage::all()
                .find(|&next| next > stage && !config.skips(next))
                .map_or("that it is released".into(), |next| {
                    format!("that `/forge:{}` is next", next.command())
                });
            format!(
                "Replace each `{{{{placeholder}}}}` in the templates there. `forge gate` says what is missing. When it passes, run \
                 `forge advance --reflection \"what you learned\"`, and tell the person what you decided and {next}."
            )
        }
    };
    let rules = rules.standing_within(Some(stage), RULES_BYTES);
    text + "\n" + &finish + if rules.is_empty() { "\n" } else { "\n\n" } + &rules
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_brief_is_complete_and_about_two_kilobytes() {
        for stage in Stage::all() {
            let text = brief(stage, &Config::default(), None, &Rules::default());
            assert!((1400..2400).contains(&text.len()), "stage {stage} has {} bytes", text.len());
            assert!(
                ["You ", "**Read**", "**Ask the person**", "**The gate**"]
                    .iter()
                    .all(|part| text.contains(part))
            );
            assert!(
                stage.artifacts().iter().all(|kind| kind.on_request || text.contains(&kind.name)),
                "stage {stage}"
            );
        }
    }
}
