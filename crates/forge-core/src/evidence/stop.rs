//! The Stop gate: what happens when an agent ends its turn with work that nothing has proven.

use camino::Utf8PathBuf;
use forge_gates::compare::Trend;
use serde::{Deserialize, Serialize};

use super::bundle::Bundle;
use super::claim::Claim;
use super::conversation::Ledger;
use super::markdown::some_of;
use super::plan::Depth;
use super::state::TreeState;
use crate::hook::context::clip;
use crate::markup::word;

/// How many things of one kind a message lists.
const LISTED: usize = 5;

/// What Forge saw of one tree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    /// The tree.
    pub state: TreeState,
    /// How it compared.
    pub verdict: Trend,
    /// Whether the checks were narrowed.
    pub partial: bool,
    /// The files that the comparison was about. `None` if a gate ran all the checks and compared nothing.
    pub files: Option<Vec<Utf8PathBuf>>,
    /// The first things that stand against it.
    pub objections: Vec<String>,
    /// Whether all of those are removals, which a person may accept.
    pub only_removes: bool,
    /// How many tests and checks fail that failed before.
    pub still_failing: usize,
}

impl Proof {
    /// What a bundle shows of a tree.
    pub fn of_bundle(state: TreeState, bundle: &Bundle) -> Self {
        let files = bundle.files.iter().flat_map(|file| file.from.iter().chain([&file.path]));
        Self {
            state,
            verdict: bundle.verdict,
            partial: bundle.partial,
            files: Some(files.cloned().collect()),
            objections: bundle
                .objections()
                .iter()
                .take(LISTED)
                .map(|line| clip(line, 300))
                .collect(),
            only_removes: bundle.comparison.only_removes(),
            still_failing: bundle.comparison.still_failing.len(),
        }
    }

    /// That every check passed on a tree.
    pub fn of_gate(state: TreeState) -> Self {
        Self {
            state,
            verdict: Trend::Held,
            partial: false,
            files: None,
            objections: Vec::new(),
            only_removes: false,
            still_failing: 0,
        }
    }

    /// Whether it was about these files. A baseline that had them as they are says nothing of their change.
    pub fn covers(&self, changed: &[Utf8PathBuf]) -> bool {
        let covered = |files: &Vec<_>| {
            let files: std::collections::BTreeSet<_> = files.iter().collect();
            changed.iter().all(|path| files.contains(path))
        };
        self.files.as_ref().is_none_or(covered)
    }

    /// Whether later work may start from here.
    pub fn settles(&self) -> bool {
        self.verdict.passes() && !self.partial
    }
}

/// What is known when an agent wants to stop.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    /// Its last message.
    pub message: &'a str,
    /// Whether it is going on because a stop was refused.
    pub is_second_try: bool,
    /// What it changed in this turn and had no leave to.
    pub trespasses: &'a [String],
    /// What Forge saw of its source files as they stand.
    pub proof: Option<&'a Proof>,
    /// The depth at which `verify` takes under a minute, if there is one. It is asked for only when needed.
    pub affordable: &'a dyn Fn() -> Option<Depth>,
}

/// What to do about a stop.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ruling {
    /// Why the agent must go on, if it must.
    pub refusal: Vec<String>,
    /// What the person is told.
    pub notice: Vec<String>,
}

/// Rules on a stop, and notes in the ledger what has been said.
pub fn judge(ledger: &mut Ledger, situation: Situation<'_>) -> Ruling {
    let Situation { message, is_second_try, trespasses, proof, affordable } = situation;
    let more =
        (trespasses.len() > LISTED).then(|| format!("And {} more.", trespasses.len() - LISTED));
    let mut ruling = Ruling {
        refusal: Vec::new(),
        notice: trespasses.iter().take(LISTED).cloned().chain(more).collect(),
    };
    if !is_second_try && !trespasses.is_empty() {
        ruling.refusal.clone_from(&ruling.notice);
        ruling.refusal.push("Undo that, or tell the person what you changed and why.".into());
    }
    if ledger.sources.is_empty() {
        return ruling;
    }
    let is_news = ledger.told_at < ledger.changed_at;
    if let Some(proof) = proof.filter(|proof| proof.verdict.passes()) {
        if proof.partial && is_news {
            ledger.told_at = ledger.at;
            ruling.notice.push(
                "The evidence is partial: only the quick checks ran. `forge verify` runs all."
                    .into(),
            );
        }
        if proof.still_failing > 0 && Claim::of(message) == Claim::ChecksPass {
            ruling.notice.push(format!("Nothing got worse, but not everything passes: {} failed before this work and still fail.", proof.still_failing));
        }
        return ruling;
    }
    let files = some_of(&ledger.sources.iter().map(|path| path.as_str()).collect::<Vec<_>>());
    let facts = match proof {
        None => format!("{files} changed, and Forge has seen no checks pass on the result."),
        Some(proof) => format!(
            "{files} changed, and `forge verify` says {}:\n- {}",
            word(&proof.verdict),
            proof.objections.join("\n- ")
        ),
    };
    let claim = Claim::of(message);
    let may_refuse =
        claim != Claim::Nothing && !is_second_try && ledger.blocked_at < ledger.changed_at;
    match may_refuse.then(affordable).flatten() {
        Some(depth) => {
            ledger.blocked_at = ledger.at;
            let command =
                if depth == Depth::Quick { "forge verify --quick" } else { "forge verify" };
            let said = if claim == Claim::Done { "the work is done" } else { "checks pass" };
            let next = match proof {
                Some(proof) if proof.only_removes => format!(
                    "Put that back and run `{command}`. If it was meant to go, ask the person to type `/forge:accept tests <reason>`."
                ),
                Some(_) => {
                    format!("Fix that and run `{command}` again, or tell the person what is wrong.")
                }
                None => format!("Run `{command}`, and report what it says."),
            };
            ruling.refusal.push(format!("You said that {said}, but {facts}\n{next}"));
        }
        None if is_news || claim != Claim::Nothing => {
            ledger.told_at = ledger.at;
            let next = if proof.is_none() { " `forge verify` checks it." } else { "" };
            ruling.notice.push(format!("This work is unproven: {facts}{next}"));
        }
        None => {}
    }
    ruling
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rules on each message in turn, with one file changed at the start. `+` marks a second try.
    fn rulings(messages: &[&str], proof: Option<&Proof>, depth: Option<Depth>) -> String {
        let mut ledger =
            Ledger { sources: vec!["src/a.rs".into()], changed_at: 1, at: 1, ..Ledger::default() };
        let rule = |message: &&str| {
            let situation = Situation {
                message,
                is_second_try: message.starts_with('+'),
                trespasses: &[],
                proof,
                affordable: &|| depth,
            };
            let Ruling { refusal, notice } = judge(&mut ledger, situation);
            let lines = refusal
                .iter()
                .map(|it| format!("  block: {it}\n"))
                .chain(notice.iter().map(|it| format!("  tell: {it}\n")));
            format!("{message}\n{}", lines.collect::<String>())
        };
        messages.iter().map(rule).collect()
    }

    #[test]
    fn a_claim_is_blocked_once_and_then_reported() {
        let messages = [
            "Which name do you prefer?",
            "It is in a.rs.",
            "Done.",
            "+Done.",
            "All tests pass.",
            "Hello.",
        ];
        insta::assert_snapshot!(rulings(&messages, None, Some(Depth::Full)), @"
        Which name do you prefer?
          tell: This work is unproven: src/a.rs changed, and Forge has seen no checks pass on the result. `forge verify` checks it.
        It is in a.rs.
        Done.
          block: You said that the work is done, but src/a.rs changed, and Forge has seen no checks pass on the result.
        Run `forge verify`, and report what it says.
        +Done.
          tell: This work is unproven: src/a.rs changed, and Forge has seen no checks pass on the result. `forge verify` checks it.
        All tests pass.
          tell: This work is unproven: src/a.rs changed, and Forge has seen no checks pass on the result. `forge verify` checks it.
        Hello.
        ");
    }

    #[test]
    fn slow_suites_get_the_quick_command_or_only_a_notice() {
        insta::assert_snapshot!(rulings(&["Done."], None, Some(Depth::Quick)) + &rulings(&["Done."], None, None), @"
        Done.
          block: You said that the work is done, but src/a.rs changed, and Forge has seen no checks pass on the result.
        Run `forge verify --quick`, and report what it says.
        Done.
          tell: This work is unproven: src/a.rs changed, and Forge has seen no checks pass on the result. `forge verify` checks it.
        ");
    }

    #[test]
    fn evidence_speaks_for_itself() {
        let held = Proof::of_gate(TreeState::default());
        let proofs = [
            Proof { partial: true, still_failing: 2, ..held.clone() },
            Proof {
                verdict: Trend::Regressed,
                objections: vec!["`test_a` is now skipped".into()],
                only_removes: true,
                ..held.clone()
            },
            held,
        ];
        insta::assert_snapshot!(proofs.iter().map(|proof| rulings(&["Tests pass."], Some(proof), Some(Depth::Full))).collect::<String>(), @"
        Tests pass.
          tell: The evidence is partial: only the quick checks ran. `forge verify` runs all.
          tell: Nothing got worse, but not everything passes: 2 failed before this work and still fail.
        Tests pass.
          block: You said that checks pass, but src/a.rs changed, and `forge verify` says regressed:
        - `test_a` is now skipped
        Put that back and run `forge verify`. If it was meant to go, ask the person to type `/forge:accept tests <reason>`.
        Tests pass.
        ");
    }
}
