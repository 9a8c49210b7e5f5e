//! Answers Claude Code's hook events. It runs none of a project's commands, and outside a Forge
//! project it does and writes nothing.

mod advice;
mod recall;
mod rulings;
mod tool_call;
mod turn;

use std::io::{Read, Write};
use std::process::{Command, Stdio};

use camino::Utf8PathBuf;
use forge_core::guard::Objection;
use forge_core::hook::slash::Slash;
use forge_core::hook::{Event, Payload, Reply, context};
use forge_core::pipeline::status::Status;
use forge_memory::journal::Journal;

use crate::effects::{files, host};
use crate::project::Project;
use crate::runs::observer::Observer;
use crate::{Error, Result, runs};

/// What the program prints when it is given any argument, which Claude Code never does.
pub const VERSION: &str = concat!("forge-hook ", env!("CARGO_PKG_VERSION"), "\n");

/// Reads one payload and gives the text of the reply, which is usually empty.
pub fn answer(input: impl Read) -> String {
    let payload = match read_payload(input) {
        Ok(payload) => payload,
        Err(cause) => {
            return unsure(
                &Payload::default(),
                &format!("the hook's input is unreadable: {cause}"),
            )
            .write();
        }
    };
    let answer = || match payload.hook_event_name {
        Event::PreToolUse => tool_call::answer(&payload).write(),
        Event::PostToolUse | Event::PostToolUseFailure => returned(&payload).write(),
        // A dispatched agent is briefed and judged by the run that started it.
        _ if is_dispatched() => String::new(),
        Event::Stop => {
            attended(&payload).map(|project| stop(&project, &payload).write()).unwrap_or_default()
        }
        Event::SessionStart => session_start(&payload).write(),
        Event::SubagentStart => attended(&payload)
            .map(|project| open(&project, &payload, "", "").write())
            .unwrap_or_default(),
        Event::UserPromptSubmit => prompt(&payload).unwrap_or_default().write(),
        Event::UserPromptExpansion if Slash::named(&payload.command_name).is_some() => {
            typed(&payload)
        }
        Event::UserPromptExpansion | Event::Other => String::new(),
    };
    std::panic::catch_unwind(answer)
        .unwrap_or_else(|_| unsure(&payload, "its hook crashed").write())
}

/// Reads until the JSON is whole, since the client may leave the pipe open.
pub fn read_payload(mut input: impl Read) -> serde_json::Result<Payload> {
    let (mut bytes, mut filled) = (vec![0; 8 << 10], 0);
    loop {
        let count = input.read(&mut bytes[filled..]).map_err(serde_json::Error::io)?;
        filled += count;
        if count == 0 || bytes[..filled].trim_ascii_end().ends_with(b"}") {
            match serde_json::from_slice(&bytes[..filled]) {
                Err(error) if error.is_eof() && count > 0 => {}
                whole => return whole,
            }
        }
        if filled == bytes.len() {
            bytes.resize(filled * 4, 0);
        }
    }
}

/// The folder that the conversation was started in.
pub fn home_folder(payload: &Payload) -> Utf8PathBuf {
    let started = host::variable("CLAUDE_PROJECT_DIR").map(Utf8PathBuf::from);
    let working = || Some(payload.cwd.clone()).filter(|cwd| cwd.is_absolute());
    files::resolve(&started.or_else(working).or_else(|| host::cwd().ok()).unwrap_or_default())
}

/// The project that the conversation was started in, or else the one that it has moved into.
pub fn project(payload: &Payload) -> Option<Project> {
    Project::around(&home_folder(payload)).or_else(|| {
        Project::around(&files::resolve(&payload.cwd)).filter(|_| payload.cwd.is_absolute())
    })
}

fn off_marker(project: &Project, payload: &Payload) -> Utf8PathBuf {
    project.store().conversation(&payload.session_id, "off")
}

fn is_off(project: &Project, payload: &Payload) -> bool {
    off_marker(project, payload).exists()
}

/// The conversation's project, unless Forge is off in that conversation.
fn attended(payload: &Payload) -> Option<Project> {
    project(payload).filter(|project| !is_off(project, payload))
}

/// Silences Forge in one conversation.
pub fn turn_off(project: &Project, payload: &Payload) -> Result<()> {
    project.audit("off", serde_json::json!({ "conversation": payload.session_id }));
    files::write(&off_marker(project, payload), "")
}

/// Undoes [`turn_off`].
pub fn turn_on(project: &Project, payload: &Payload) -> Result<()> {
    files::remove(&off_marker(project, payload))
}

/// What the model needs to know of where a project stands.
pub fn briefing(project: &Project) -> Result<String> {
    describe(project, &runs::status::status(project)?)
}

fn describe(project: &Project, status: &Status) -> Result<String> {
    Ok(forge_core::task::statusline::briefing(&project.board()?)
        + &context::session(
            status,
            &project.latest(Journal::Decisions, 3)?,
            &project.latest(Journal::Reflections, 1)?,
        ))
}

fn session_start(payload: &Payload) -> Reply {
    let Some(project) = attended(payload) else { return Reply::default() };
    advice::forget(&project, payload);
    let described = runs::status::status(&project)
        .and_then(|status| Ok((describe(&project, &status)?, status.task)));
    let reply = match described {
        Ok((text, task)) => {
            let task = task.map(|task| task.title).unwrap_or_default();
            let news = Observer::of(&project).greet();
            let news =
                news.unwrap_or_else(|error| Some(format!("[Forge] {}\n", error.explained())));
            let news = news.map(|news| host::printable(&host::spell(&news)));
            let opening = host::spell(&text) + news.as_deref().unwrap_or_default();
            let told = news.map(|news| news.trim_end().to_owned());
            told.into_iter().fold(open(&project, payload, &opening, &task), Reply::telling)
        }
        Err(error) => {
            let text = host::spell(&format!("[Forge] {}", error.explained()));
            open(&project, payload, &format!("{text}\n"), "").telling(text)
        }
    };
    recall::warn(reply, project.memory().lend_skills().err().map(|error| error.explained()))
}

/// What an agent starts with: an opening text, then the lessons, then the standing rules.
fn open(project: &Project, payload: &Payload, opening: &str, task: &str) -> Reply {
    let room = context::BUDGET.saturating_sub(opening.len());
    let (lessons, problem) = recall::opening(project, payload, task, room);
    let reply = advice::open(project, payload.hook_event_name, &[opening, &lessons].concat());
    recall::warn(reply, problem.filter(|_| payload.hook_event_name == Event::SessionStart))
}

fn prompt(payload: &Payload) -> Option<Reply> {
    let project = attended(payload)?;
    let lessons = recall::prompt(&project, payload);
    let reply = turn::prompt(&project, payload).and_then(|()| {
        let rules = advice::mentioned(&project, &payload.prompt, lessons.len())?;
        Ok(Reply::context(Event::UserPromptSubmit, &(rules + &lessons)))
    });
    let reply = reply.unwrap_or_else(|error| unsure(payload, &error.explained()));
    Some(recall::correction(&project, payload).into_iter().fold(reply, Reply::telling))
}

fn returned(payload: &Payload) -> Reply {
    if payload.tool_name != "Skill" {
        turn::result(payload);
    }
    let lessons = attended(payload).map(|project| recall::result(&project, payload));
    Reply::context(payload.hook_event_name, &lessons.unwrap_or_default())
}

fn stop(project: &Project, payload: &Payload) -> Reply {
    let reply =
        turn::stop(project, payload).unwrap_or_else(|error| unsure(payload, &error.explained()));
    if reply.is_block() {
        return reply;
    }
    match project.memory().end_turn(&payload.session_id) {
        Ok(news) => news
            .iter()
            .map(|line| host::spell(&format!("[Forge] {line}")))
            .fold(reply, Reply::telling),
        Err(error) => recall::warn(reply, Some(error.explained())),
    }
}

fn is_dispatched() -> bool {
    host::variable(forge_core::dispatch::ROLE_VARIABLE).is_some()
}

/// A slash command is a `forge` command, so `forge` carries it out. That keeps this program small.
fn typed(payload: &Payload) -> String {
    let program = host::sibling("forge");
    let ask = || {
        let mut child = Command::new(&program)
            .arg("typed")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        child.stdin.take().expect("stdin is piped").write_all(&serde_json::to_vec(payload)?)?;
        let output = child.wait_with_output()?;
        if output.status.success() {
            Ok(String::from_utf8_lossy(&output.stdout).into_owned())
        } else {
            Err(std::io::Error::other(output.status.to_string()))
        }
    };
    ask().unwrap_or_else(|cause| {
        Reply::block(format!("{}; run `forge install` again", Error::io("run", &program)(cause)))
            .write()
    })
}

/// A guard is never silently off.
fn unsure(payload: &Payload, cause: &str) -> Reply {
    let message = format!("Forge cannot judge this: {cause}. `forge doctor` may say more.");
    match payload.hook_event_name {
        _ if project(payload).is_none() => Reply::default(),
        Event::PreToolUse | Event::Other => Reply::object(Objection::Unsure(message)),
        Event::SessionStart
        | Event::SubagentStart
        | Event::UserPromptSubmit
        | Event::PostToolUse
        | Event::PostToolUseFailure
        | Event::Stop
        | Event::UserPromptExpansion => Reply::default().telling(message),
    }
}
