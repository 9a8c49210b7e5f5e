//! Gives the model the lessons that bear on what it is doing, each once, and traces what it does.

use camino::Utf8PathBuf;
use forge_core::crew::is_maker;
use forge_core::dispatch::ROLE_VARIABLE;
use forge_core::hook::{CONTEXT_CHARS, Event, Payload, Reply};
use forge_core::{layout, shell};
use forge_gates::links::is_document;
use forge_memory::command::{self, Command};
use forge_memory::learning::Fate;
use forge_memory::lesson::Source;
use forge_memory::recall::{Budget, Cue, Match, Situation};
use forge_memory::trace::{Ending, Step};
use forge_memory::{failure, secrets, sources};

use super::advice;
use crate::effects::{files, host};
use crate::memory::{Recalled, budget};
use crate::project::{DISPATCHES, Project};

/// How many of one call's files and commands are looked at.
const PER_CALL: usize = 12;

/// The lessons that an agent starts with, and why some could not be read.
pub(super) fn opening(
    project: &Project,
    payload: &Payload,
    task: &str,
    room: usize,
) -> (String, Option<String>) {
    let situation = Situation { text: task, is_opening: true, ..Situation::default() };
    let Recalled { matches, problem } = project.memory().recall(situation, None);
    (deliver(project, payload, matches, room), problem)
}

/// The lessons for a prompt.
pub(super) fn prompt(project: &Project, payload: &Payload) -> String {
    project.memory().begin_turn(&payload.session_id);
    // A skill that a person types is loaded with no tool call.
    let typed = payload.prompt.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
    if let Some(name) = typed.filter(|name| project.memory().skill_file(name).exists()) {
        trace(project, payload, &Step::Loaded(name.into()));
    }
    let situation = Situation { text: &payload.prompt, ..Situation::default() };
    deliver(project, payload, project.memory().recall(situation, None).matches, CONTEXT_CHARS / 2)
}

/// Learns from a prompt that corrects the agent, and gives what to tell the person of that.
pub(super) fn correction(project: &Project, payload: &Payload) -> Option<String> {
    let draft = sources::correction(&payload.prompt)?;
    let told = match project
        .memory()
        .take_in([(draft, Source::Correction)], Some(&payload.session_id))
    {
        Ok(fates) => match fates.first()? {
            Fate::Added(id) => format!(
                "That correction is now lesson {id}. If it was for this once, take it out of {}.",
                layout::LESSONS
            ),
            _ => return None,
        },
        Err(error) => format!("That correction was not kept: {}", error.explained()),
    };
    Some(host::spell(&format!("[Forge] {told}")))
}

/// The lessons for the files that a call is about to change.
pub(super) fn edits(
    project: &Project,
    payload: &Payload,
    files: &[Utf8PathBuf],
    room: usize,
) -> String {
    let inside = files.iter().filter_map(|file| file.strip_prefix(&project.root).ok());
    let inside = Vec::from_iter(inside.take(PER_CALL));
    if inside.is_empty() || super::is_off(project, payload) {
        return String::new();
    }
    let paths = Vec::from_iter(inside.iter().map(|path| path.as_str()));
    let situation = Situation { paths: &paths, ..Situation::default() };
    let text = deliver(project, payload, project.memory().recall(situation, None).matches, room);
    for path in inside.iter().filter(|path| layout::is_source(path) || is_document(path)) {
        trace(project, payload, &Step::Edited(secrets::redact(path.as_str())));
    }
    text
}

/// The lessons for the error that a call has ended with.
pub(super) fn result(project: &Project, payload: &Payload) -> String {
    let has_failed = payload.hook_event_name == Event::PostToolUseFailure;
    let typed = match (
        payload.tool_name.as_str(),
        &payload.tool_input.command,
        payload.tool_input.skill.as_str(),
    ) {
        ("Bash", Some(typed), _) => typed,
        ("Skill", _, Some(name)) if !has_failed => {
            trace(project, payload, &Step::Loaded(name.into()));
            return String::new();
        }
        _ => return String::new(),
    };
    let commands = commands(project, payload, typed);
    let (is_check, is_masked) =
        (commands.iter().any(Command::is_check), payload.goes_on() || may_mask(typed));
    if !commands.is_empty() {
        let line = || {
            let line =
                failure::telling_line(&payload.error.replace(&format!("{}/", project.root), ""))?;
            (!failure::is_assertion(&line))
                .then(|| command::without_echoes(&line, typed, &commands))
        };
        let ending = match (has_failed, is_masked) {
            (true, _) => Ending::Failed(is_check.then(line).flatten()),
            (false, true) => Ending::Unknown,
            (false, false) => Ending::Passed,
        };
        trace(project, payload, &Step::Ran(commands, ending));
    }
    let error = match payload.tool_response["stdout"].as_str() {
        _ if has_failed => &payload.error,
        Some(output) if is_check && is_masked => output,
        _ => return String::new(),
    };
    let mut matches =
        project.memory().recall(Situation { error, ..Situation::default() }, None).matches;
    // Output that may be no failure at all recalls only an error that is known.
    matches.retain(|it| has_failed || it.cue == Cue::Error);
    deliver(project, payload, matches, CONTEXT_CHARS)
}

/// Tells the person that some of the memory cannot be used.
pub(super) fn warn(reply: Reply, problem: Option<String>) -> Reply {
    let told = problem.map(|problem| {
        host::spell(&format!("[Forge] Going on without some of the memory: {problem}"))
    });
    told.into_iter().fold(reply, Reply::telling)
}

fn commands(project: &Project, payload: &Payload, typed: &str) -> Vec<Command> {
    // Variables stay unknown, so no value of one reaches the trace.
    let context = shell::Context { cwd: &payload.cwd, variable: &|_| None, list: &|_| None };
    let is_path = |word: &str| {
        let is_inside = !word.is_empty() && !word.starts_with(['/', '~']) && !word.contains("..");
        is_inside && (payload.cwd.join(word).exists() || project.root.join(word).exists())
    };
    let command = |mut words: Vec<String>| {
        // The shell's reader gives a program by its file name alone.
        let name = format!("/{}", words.first()?);
        if let Some(script) =
            typed.split_whitespace().find(|word| word.ends_with(&name) && is_path(word))
        {
            words[0] = script.to_owned();
        }
        Command::of(&words, &is_path)
    };
    shell::read(typed, context).commands.into_iter().filter_map(command).take(PER_CALL).collect()
}

/// Whether a command line can succeed although a command in it has failed.
fn may_mask(typed: &str) -> bool {
    let plain = ["&&", ">&", "&>", "\\\n"]
        .iter()
        .fold(typed.trim().to_owned(), |text, it| text.replace(it, ""));
    plain.contains(['|', ';', '&', '\n'])
}

/// Headless agents that change files share a trace, which the run that started them takes in.
fn trace(project: &Project, payload: &Payload, step: &Step) {
    match host::variable(ROLE_VARIABLE) {
        None => project.memory().trace(&payload.session_id, step),
        Some(role) if is_maker(&role) => {
            project.memory().trace(DISPATCHES, step);
        }
        Some(_) => {}
    }
}

/// The text of the matches that this agent has not had, which from now on it has.
fn deliver(project: &Project, payload: &Payload, mut matches: Vec<Match>, room: usize) -> String {
    if matches.is_empty() {
        return String::new();
    }
    let record = advice::told(project, payload);
    let had = files::read(&record).ok().flatten().unwrap_or_default();
    let key = |it: &Match| {
        let kind = if it.cue == Cue::Error { "error" } else { "lesson" };
        format!("{kind} {}", it.rated.lesson.id)
    };
    // An error that returns in spite of its lesson is worth one more telling.
    let is_new = |it: &Match| {
        let keys = [key(it), format!("error {}", it.rated.lesson.id)];
        !had.lines().any(|line| keys.iter().any(|key| key == line))
    };
    if payload.hook_event_name != Event::SessionStart {
        matches.retain(is_new);
    }
    let budget = budget();
    let (mut chosen, text) = Budget { tokens: budget.tokens.min(room / 3), ..budget }.fit(matches);
    chosen.retain(is_new);
    if !chosen.is_empty() {
        // If this fails, the model is told again.
        _ = files::append(&record, &Vec::from_iter(chosen.iter().map(key)).join("\n"));
        let shown = Vec::from_iter(chosen.iter().filter_map(Match::shown));
        if !shown.is_empty() {
            trace(project, payload, &Step::Shown(shown));
        }
    }
    text
}
