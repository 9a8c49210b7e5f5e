//! What the model is told unasked: where the project stands, and which files call for care.

use std::fmt::Write;

use camino::Utf8Path;

use crate::pipeline::status::Status;

/// 2,000 tokens, at a cautious three bytes each.
pub const BUDGET: usize = 6000;
/// The most that one blocker or journal entry takes of it.
const LINE: usize = 300;
const BLOCKERS: usize = 8;

/// The stage, task, blockers and next step, then the latest decisions and reflections.
pub fn session(status: &Status, decisions: &[String], reflections: &[String]) -> String {
    let Some(stage) = status.stage else { return String::new() };
    let mut text = format!("[Forge] {}.\n", status.headline());
    if let Some(task) = &status.task {
        _ = writeln!(text, "Task: {task}");
    }
    _ = match status.next.as_str() {
        _ if status.released => writeln!(
            text,
            "Code is open; keep `forge check` passing. A person starts the next cycle with `/forge:cycle start`."
        ),
        "forge brief" => writeln!(
            text,
            "Next: to work this stage (`/forge:{}`), run `forge brief` and follow it.",
            stage.command()
        ),
        next => writeln!(
            text,
            "Next: run `{next}`. `forge brief` describes this stage (`/forge:{}`).",
            stage.command()
        ),
    };
    if stage < crate::pipeline::Stage::BUILD {
        text.push_str("Code and tests wait for stage 6; documents and spikes/ are open.\n");
    }
    let blockers: Vec<_> = status.blockers.iter().take(BLOCKERS).map(ToString::to_string).collect();
    for (heading, lines) in [
        ("Blockers", &blockers[..]),
        ("Latest decisions", decisions),
        ("Latest reflection", reflections),
    ] {
        if !lines.is_empty() {
            _ = writeln!(text, "{heading}:");
            lines
                .iter()
                .for_each(|line| _ = writeln!(text, "- {}", clip(&line.replace('\n', " "), LINE)));
        }
    }
    clip(&text, BUDGET)
}

/// What the model is told of a file whose path makes it red.
pub fn red_risk(path: &Utf8Path, subject: &str) -> String {
    format!(
        "[Forge] {path} is red-risk: its path is about {subject}. Keep the change as small as the task \
         allows, cover it with a test, and tell the person that you changed it.\n"
    )
}

/// Asks the model to run a command for the person.
pub fn delegation(words: &[String]) -> String {
    let command = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    format!(
        "[Forge] Run `{command}`, with a timeout of ten minutes. If it says what you are to do or run next, do that. Otherwise show the person what it prints, as it stands, and change nothing."
    )
}

/// A text cut to at most this many bytes.
pub fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(bytes - '…'.len_utf8())])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pipeline::Stage;
    use crate::pipeline::status::Blocker;

    #[test]
    fn the_next_step_survives_any_amount_of_blockers() {
        let blocker = Blocker { criterion: None, message: "長".repeat(9000), fix: None, more: 0 };
        let status = Status {
            stage: Some(Stage::FIRST),
            cycle: Some(1),
            blockers: vec![blocker; 500],
            next: "forge gate".into(),
            ..Status::without_pipeline()
        };
        let text = session(&status, &vec!["x".repeat(9000); 3], &["y".repeat(9000)]);
        assert!(
            text.len() <= BUDGET
                && text.contains("Next: run `forge gate`")
                && text.contains("Latest reflection")
        );
    }
}
