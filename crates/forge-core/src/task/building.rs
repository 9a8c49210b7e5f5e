//! Judges what a builder did. Nothing that it says of its own success counts.

use forge_dag::Judgement;
use forge_gates::check::{CheckKind, CheckRun, Ending, Verdict};
use forge_gates::compare::{Edit, Trend};
use forge_gates::report::Outcome;
use serde::{Deserialize, Serialize};

use crate::dispatch::{Answer, Denial, Ground, Session};
use crate::evidence::bundle::Bundle;
use crate::evidence::trespass;
use crate::layout;
use crate::rules::Rules;

/// How often a builder is sent back at most, for one cause.
pub const FIX_ROUNDS: u32 = 3;

/// One turn of a builder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// What it left for whoever comes next.
    pub handoff: String,
    /// The commit subject that it proposes.
    pub subject: Option<String>,
    /// Why it says that it cannot do the task.
    pub blocked: Option<String>,
    /// Why it ended before it had replied.
    pub failure: Option<String>,
    /// The calls that it was refused for want of a permission.
    pub denials: Vec<Denial>,
    /// Its conversation, for the next round.
    pub session: Option<Session>,
}

/// Why a builder's work was not accepted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setback {
    /// In one line, for the person.
    pub cause: String,
    /// In full, for the builder.
    pub feedback: String,
}

impl Setback {
    /// One whose feedback is its cause and then some details.
    pub fn new(cause: impl Into<String>, details: &str) -> Self {
        let cause = cause.into();
        Self {
            feedback: format!("The work was not accepted: {cause}.\n\n{details}")
                .trim_end()
                .to_owned(),
            cause,
        }
    }
}

impl Turn {
    /// What a headless builder's answer comes to.
    pub fn of(answer: Answer) -> Self {
        let (text, failure) = answer
            .text()
            .map_or_else(|failure| (String::new(), Some(failure.to_string())), |text| (text, None));
        let denials = answer
            .account
            .denials
            .into_iter()
            .filter(|denial| !matches!(denial.ground, Ground::Guarded(_)));
        Self {
            failure,
            denials: denials.collect(),
            session: answer.account.session,
            ..Self::saying(&text)
        }
    }

    /// One that ended with these words.
    pub fn saying(text: &str) -> Self {
        let subject_of = |line: &str| {
            Some(
                line.trim()
                    .trim_matches(['`', '*'])
                    .strip_prefix("Subject:")?
                    .trim_matches(['`', '*', ' '])
                    .to_owned(),
            )
        };
        let handoff = text
            .lines()
            .filter(|line| subject_of(line).is_none())
            .collect::<Vec<_>>()
            .join("\n")
            .trim()
            .to_owned();
        Self {
            subject: text.lines().rev().find_map(subject_of).filter(|subject| !subject.is_empty()),
            blocked: handoff
                .trim_start_matches('*')
                .strip_prefix("BLOCKED:")
                .map(|why| why.trim_start_matches('*').trim().to_owned()),
            handoff,
            ..Self::default()
        }
    }

    /// Whether it fell short for want of a permission, so that another round would end the same way.
    pub fn failed_on_denial(&self, has_changed: bool) -> bool {
        let could_not_edit = self.denials.iter().any(|denial| {
            matches!(denial.tool.as_str(), "Edit" | "Write") && !denial.subject.starts_with("/tmp")
        });
        !self.denials.is_empty()
            && (!has_changed || could_not_edit || self.blocked.is_some() || self.failure.is_some())
    }

    /// What stands against it before any check is run. `edits` is the whole change so far.
    pub fn fault(&self, edits: &[Edit], rules: &Rules) -> Option<Setback> {
        // An open task opens the code, and a person may have accepted removals meanwhile.
        let judged = edits.iter().filter(|edit| edit.path() != layout::ACCEPTED);
        let breaches = trespass::objections(judged, rules, None);
        Some(match (&self.blocked, &self.failure) {
            (Some(why), _) => Setback::new(format!("the builder is blocked: {why}"), ""),
            (_, Some(failure)) => Setback::new(
                format!("the builder did not finish: {failure}"),
                "Go on from where the files stand.",
            ),
            _ if edits.is_empty() => {
                Setback::new("no file was changed", "Make the change, or say why you are blocked.")
            }
            _ if !breaches.is_empty() => Setback::new(
                breaches[0].trim_end_matches('.'),
                &format!("Undo these:\n{}", breaches.join("\n")),
            ),
            _ => return None,
        })
    }
}

/// What follows from the comparison of a builder's work with its baseline.
pub fn judge(bundle: &Bundle) -> Judgement<(), Setback> {
    let first = bundle.objections().into_iter().next().unwrap_or_default();
    let setback = Setback::new(first, &bundle.findings());
    // A builder can add tests and end a hang. It cannot mend the baseline's checkout.
    let is_its_own = !bundle.checks.iter().any(|row| row.kind == CheckKind::Test)
        || bundle
            .checks
            .iter()
            .flat_map(|row| &row.after)
            .any(|after| after.verdict != Verdict::Pass);
    match bundle.verdict {
        Trend::Improved | Trend::Held => Judgement::Accept(()),
        Trend::Unknown if !is_its_own => Judgement::GiveUp(setback),
        Trend::Regressed | Trend::Unknown => Judgement::Repair(setback),
    }
}

/// What a builder is told of the checks, and of how they stood before it began.
pub fn baseline(runs: &[CheckRun]) -> String {
    let line = |run: &CheckRun| {
        let failed = run.tests.iter().filter(|test| test.outcome == Outcome::Failed).take(10);
        let names: String = failed.map(|test| format!("\n  - {}", test.path.join(" › "))).collect();
        let before = run
            .shortfall()
            .filter(|_| run.ending != Ending::NotRun)
            .map(|it| format!(", which before any change {}{names}", it.cause));
        format!("- `{}`{}\n", run.command, before.unwrap_or_default())
    };
    let untested = runs.iter().all(|run| run.kind != CheckKind::Test);
    let advice = if untested {
        "There is no test command yet. A change to code needs tests that the usual runner finds.\n"
    } else {
        ""
    };
    runs.iter().map(line).collect::<String>() + advice
}

/// Why an agent is stuck on these refusals, and the allow rules that would let it go on.
pub fn explain(denials: &[Denial]) -> (String, Vec<String>) {
    let mut rules: Vec<_> = denials.iter().flat_map(Denial::rules).cloned().collect();
    rules.sort();
    rules.dedup();
    (denials.iter().take(3).map(ToString::to_string).collect::<Vec<_>>().join("; "), rules)
}
