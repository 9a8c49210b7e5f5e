//! Holds changes to the guards after the fact, since a command may write what the guard could not read.

use forge_gates::compare::Edit;

use super::conversation::{Blame, Deed, Ledger};
use super::state::Former;
use crate::guard;
use crate::layout::{self, Zone};
use crate::pipeline::{Position, Stage};
use crate::rules::Rules;

/// Why a deed was not the agent's to do, if it was not. `is_vouched` says whether Forge itself left the
/// file so.
pub fn judge(
    deed: &Deed,
    ledger: &Ledger,
    position: Option<Position>,
    is_vouched: impl FnOnce() -> bool,
) -> Option<String> {
    let path = &deed.path;
    // Putting something back is no offence.
    let stands = ledger.pending.contains_key(path);
    match layout::zone(path) {
        Zone::Record => {
            let is_restored = !ledger.seen.dirty.contains_key(path) && !matches!(deed.former, Former::Committed(_));
            (path != layout::EVENTS && !is_restored && !is_vouched()).then(|| {
                format!("{path} is Forge's own record, and a command of the agent's changed it; `forge repair` judges the gates again.")
            })
        }
        Zone::Setting if stands && deed.blame == Blame::Unseen && !is_vouched() => {
            Some(format!("{path} decides what Forge checks and enforces, and a command of the agent's changed it unasked."))
        }
        Zone::Code if stands && deed.is_source() => position.filter(|at| !at.is_code_open()).map(|at| {
            format!("{path} is code, which waits for stage {}, and the agent changed it at stage {}.", Stage::BUILD, at.stage)
        }),
        _ => None,
    }
}

/// What the guards and the enforced rules have against these edits. There is nobody to ask about a
/// setting, so a change to one is refused too.
pub fn objections<'a>(
    edits: impl IntoIterator<Item = &'a Edit>,
    rules: &Rules,
    position: Option<Position>,
) -> Vec<String> {
    let objection = |edit: &Edit| {
        let on_path = edit.paths().find_map(|path| {
            guard::judge_write(layout::zone(path), path, || Ok(position))
                .or_else(|| rules.judge_path(path))
        });
        let on_text = || rules.breach(edit.path(), edit.text_before(), edit.text_after());
        on_path.map(|objection| objection.reason().to_owned()).or_else(on_text)
    };
    edits.into_iter().filter_map(objection).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pipeline::Stage;
    use crate::rules::Rule;

    #[test]
    fn records_settings_early_code_and_forbidden_text_are_refused() {
        let rule = "---\nscope: always\nenforce: true\nforbid: [SECRET]\n---\nNo secrets.";
        let rules = Rules::new(vec![Rule::read(".forge/rules/a.md".into(), rule)]);
        let early =
            Position { cycle: 1, stage: Stage::FIRST, released: false, claimed: Stage::FIRST };
        let refuses = |path, text, position| {
            !objections(&[Edit::new(path, None, Some(text))], &rules, position).is_empty()
        };
        for path in ["pipeline/state.md", ".forge/config.yaml", ".forge/workflows/a.yaml"] {
            assert!(refuses(path, "", None), "{path}");
        }
        assert!(refuses("src/a.py", "", Some(early)) && !refuses("src/a.py", "", None));
        assert!(refuses("a.md", "SECRET", None) && !refuses("a.md", "fine", Some(early)));
    }
}
