//! Gives the model the rules and warnings that apply, and remembers which it has had.

use camino::Utf8PathBuf;
use forge_core::hook::{CONTEXT_CHARS, Event, Payload, Reply, context};
use forge_core::rules::{self, Rule};
use forge_gates::digest::Digest;

use crate::Result;
use crate::effects::{files, host};
use crate::project::Project;

/// How many red files one call is told of. The others wait for their next change.
const RED_FILES: usize = 10;

/// What a tool call gives reason to say.
#[derive(Default)]
pub(super) struct Notices {
    /// The files of the rules that apply.
    pub rules: Vec<Utf8PathBuf>,
    /// The red files that it changes, each with what makes it so.
    pub red: Vec<(Utf8PathBuf, &'static str)>,
}

impl Notices {
    /// The text of those that this agent has not had, which from now on it has.
    pub fn deliver(&self, project: &Project, payload: &Payload) -> String {
        if self.rules.is_empty() && self.red.is_empty() {
            return String::new();
        }
        let record = told(project, payload);
        let had = files::read(&record).ok().flatten().unwrap_or_default();
        let mut news = Vec::new();
        let mut is_new = |kind: &str, file: &Utf8PathBuf| {
            // Worktrees share the record, so a file goes by its whole path.
            let key = format!("{kind} {:?}", project.root.join(file));
            let is_new = !had.lines().any(|line| line == key) && !news.contains(&key);
            news.extend(is_new.then_some(key));
            is_new
        };
        let red = self.red.iter().filter(|(file, _)| is_new("red", file)).take(RED_FILES);
        let warnings: String =
            red.map(|(file, subject)| context::red_risk(file, subject)).collect();
        let due = self.rules.iter().filter(|file| is_new("rule", file));
        let due: Vec<Rule> = due.map(|file| project.rule(file)).collect();
        if news.is_empty() || super::is_off(project, payload) {
            return String::new();
        }
        // If this fails, the model is told again.
        _ = files::append(&record, &news.join("\n"));
        let heading =
            "[Forge] These rules cover what this call changes. Check the change against them:";
        let room = CONTEXT_CHARS.saturating_sub(warnings.len());
        warnings + &rules::digest(heading, &due, room)
    }
}

/// What one agent has been told in a conversation, a line each.
pub(super) fn told(project: &Project, payload: &Payload) -> Utf8PathBuf {
    let file = match payload.agent_id.as_str() {
        "" => "told".to_owned(),
        agent => format!("told-{}", Digest::of(agent)),
    };
    project.store().conversation(&payload.session_id, &file)
}

/// Forgets what an agent was told, once that has left its context.
pub(super) fn forget(project: &Project, payload: &Payload) {
    if matches!(payload.source.as_str(), "compact" | "clear") {
        _ = files::remove(&told(project, payload));
    }
}

/// Adds the standing rules to an opening text within the budget, and tells the person of any guard
/// that is broken.
pub(super) fn open(project: &Project, event: Event, opening: &str) -> Reply {
    let rules = match project.rules() {
        Ok(rules) => rules,
        Err(error) => {
            return Reply::context(event, opening)
                .telling(format!("[Forge] {}", error.explained()));
        }
    };
    let is_staged = rules.iter().any(|rule| !rule.stages.is_empty());
    let stage = is_staged.then(|| project.stage().ok()?).flatten();
    let standing = rules.standing_within(stage, context::BUDGET.saturating_sub(opening.len()));
    let text = context::clip(&format!("{opening}{}", host::spell(&standing)), context::BUDGET);
    let reply = Reply::context(event, &text);
    match rules.iter().find(|rule| rule.is_broken_guard()) {
        Some(rule) if event == Event::SessionStart => reply.telling(host::spell(&format!(
            "[Forge] {} is broken, so what it guards will be put to you. `forge rules validate` says why.",
            rule.file
        ))),
        _ => reply,
    }
}

/// The rules that a prompt names, leaving room for so many more bytes.
pub(super) fn mentioned(project: &Project, prompt: &str, beside: usize) -> Result<String> {
    if !prompt.contains('@') {
        return Ok(String::new());
    }
    let rules = project.rules()?;
    let heading = "[Forge] The rules that this prompt names:";
    let room = CONTEXT_CHARS.saturating_sub(beside);
    Ok(host::spell(&rules::digest(heading, rules.mentioned(prompt), room)))
}
