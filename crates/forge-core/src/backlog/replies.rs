//! What the replies of the hats that do not build come to.

use super::course::Outcome;
use super::tasks::{Choice, Item};
use crate::crew::findings::{self, Findings};
use crate::crew::trials::{Standing, Trials};
use crate::dispatch::Answer;

/// A planner's, who was offered these tasks.
pub fn choose(answer: &Answer, offered: &[Item]) -> Outcome {
    let choice: Choice = match answer.data() {
        Ok(choice) => choice,
        Err(failure) => return Outcome::Silent(failure.to_string()),
    };
    let Some(item) = offered
        .iter()
        .find(|item| item.id.eq_ignore_ascii_case(choice.task.trim()))
        .cloned()
        .map(Box::new)
    else {
        return Outcome::Silent(format!("it named `{}`, which was not on offer", choice.task));
    };
    match choice.set_aside.filter(|why| !why.trim().is_empty()) {
        Some(why) => Outcome::Blocked(item, why),
        // A part is not split again, or a planner could go on for ever.
        None if choice.split.len() > 1 && item.parent.is_none() && item.commits.is_empty() => {
            Outcome::Split(item, choice.split)
        }
        None => Outcome::Chose(item, choice.approach),
    }
}

/// A reviewer's.
pub fn review(answer: &Answer) -> Outcome {
    match answer.data::<Findings>() {
        Err(failure) => Outcome::Silent(failure.to_string()),
        Ok(Findings { findings }) => match findings
            .iter()
            .filter(|finding| finding.blocks())
            .max_by_key(|finding| finding.score)
        {
            Some(worst) => Outcome::Rejected(
                worst.to_string(),
                format!("A reviewer found:\n{}", findings::to_fix(&findings)),
            ),
            None => Outcome::Approved,
        },
    }
}

/// That of an agent who tried the work.
pub fn accept(answer: &Answer) -> Outcome {
    let trials = match answer.data::<Trials>() {
        Ok(trials) => trials.witnessed(&answer.account.commands, &[]),
        Err(failure) => return Outcome::Silent(failure.to_string()),
    };
    match trials.list(Standing::Failed) {
        failed if !failed.is_empty() => Outcome::Rejected(
            failed.trim_start_matches("- ").into(),
            format!("When it was tried:\n{failed}"),
        ),
        _ if trials.count(Standing::Passed) > 0 => Outcome::Approved,
        _ => Outcome::Silent("Forge saw no command that shows the task done".into()),
    }
}
