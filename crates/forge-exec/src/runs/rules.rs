//! `rules`: setting the folder up, adding a rule, and finding one.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::layout;
use forge_core::memory::enforce::Patterns;
use forge_core::rules::{Draft, GUIDE, Rule};
use forge_gates::prose::nearest;
use forge_memory::votes::{Rated, Tier};
use serde_json::json;

use crate::effects::{files, host};
use crate::project::Project;
use crate::{Error, Result};

/// Makes the rules' folder with a guide to the format, and gives the files that were missing.
pub fn init(project: &Project) -> Result<Vec<Utf8PathBuf>> {
    project.create([(Utf8Path::new(layout::RULES).join("README.md"), GUIDE)])
}

/// Adds a rule. An agent may: no rule lifts another, and no file is ever replaced.
pub fn add(project: &Project, draft: &Draft) -> Result<Rule> {
    let (rule, text) = draft
        .write()
        .map_err(|problem| Error::usage(problem, "`forge rules add --help` shows the options"))?;
    let _lock = project.lock()?;
    let is_taken = project.rules()?.named(rule.name()).any(|other| !other.is_cursors());
    if is_taken || !files::create(&project.root.join(&rule.file), &text)? {
        return Err(Error::usage(
            format!("there is a rule named `{}` already", rule.name()),
            format!("choose another name; `forge rules show {}` prints that one", rule.name()),
        ));
    }
    project.vouch(&rule.file);
    project.audit("rule", json!({ "added": rule.file }));
    Ok(rule)
}

/// The rules of a name: Forge's, Cursor's, or both.
pub fn show(project: &Project, name: &str) -> Result<Vec<Rule>> {
    let (rules, name) = (project.rules()?, name.trim_start_matches('@'));
    let found = Vec::from_iter(rules.named(name).cloned());
    if found.is_empty() {
        let hint = nearest(name, rules.iter().map(Rule::name))
            .map_or("`forge rules list` names them".into(), |near| {
                format!("did you mean `{near}`?")
            });
        return Err(Error::usage(format!("there is no rule named `{name}`"), hint));
    }
    Ok(found)
}

/// Adds a rule that refuses these patterns, or with none those that a lesson speaks against.
pub fn enforce(project: &Project, lesson: &str, given: Patterns) -> Result<Rule> {
    let Rated { lesson, tier, .. } = project.memory().lesson(lesson)?;
    if tier == Tier::Global {
        let problem =
            format!("{} came from another project, and stays out of this one's files", lesson.id);
        return Err(Error::usage(problem, "write a rule of your own with `forge rules add`"));
    }
    let named = || Patterns::of(&lesson, &|word| host::find(word).is_some());
    let patterns = if given == Patterns::default() { named() } else { given };
    let draft = patterns.rule(&lesson).ok_or_else(|| {
        let hint = "name it with `--forbid PATTERN` or `--forbid-command PATTERN`";
        Error::usage(format!("{} has nothing in backticks that it speaks against", lesson.id), hint)
    })?;
    add(project, &draft)
}
