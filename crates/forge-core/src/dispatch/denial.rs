//! A refused tool call, and the allow rules that would have let it through.

use std::fmt;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Request;

/// Folders in which the client lets no rule permit an edit.
const PROTECTED: [&str; 2] = [".claude", ".git"];
/// Programs that the client runs with no rule, as long as they stay in the working folder.
const HARMLESS: [&str; 12] =
    ["cat", "cd", "echo", "false", "grep", "head", "ls", "pwd", "sort", "tail", "true", "wc"];
const KEYWORDS: [&str; 8] = ["!", "[[", "case", "for", "if", "until", "while", "{"];

/// A tool call that the client refused.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Denial {
    /// The tool's name.
    pub tool: String,
    /// The command or the path.
    pub subject: String,
    /// Why.
    pub ground: Ground,
}

/// Why a tool call was refused.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    /// Nothing allows it. These rules, added to the grant, would.
    Ungranted(Vec<String>),
    /// One of the person's deny rules forbids it.
    Forbidden,
    /// A hook or the client itself objects, in these words, and no rule would change that.
    Guarded(String),
}

/// What matters of a tool call.
#[derive(Debug)]
pub(super) struct Call {
    pub tool: String,
    pub subject: String,
}

impl Call {
    pub fn new(tool: String, input: &Value) -> Self {
        let subject = ["command", "file_path", "notebook_path", "path", "pattern"]
            .iter()
            .find_map(|field| input[field].as_str());
        Self { tool, subject: subject.unwrap_or_default().to_owned() }
    }
}

impl Denial {
    /// `refused_by` is the client's word for the cause, and `told` is what it told the model.
    pub(super) fn of(call: &Call, refused_by: Option<&str>, told: &str, request: &Request) -> Self {
        let lacks_rule = refused_by.map_or(told.contains("don't ask mode"), |by| by == "dont_ask");
        let granted = request.tools.grant().map_or(&[][..], |grant| &grant.allow);
        let path = Utf8Path::new(&call.subject);
        let path = path.strip_prefix(&request.folder).unwrap_or(path);
        let ground = match call.tool.as_str() {
            _ if refused_by == Some("rule") => Ground::Forbidden,
            _ if !lacks_rule => Ground::Guarded(told.to_owned()),
            "Bash" => Ground::Ungranted(command_rules(&call.subject, granted)),
            "Edit" | "Write" if path.iter().any(|part| PROTECTED.contains(&part)) => {
                Ground::Guarded("Claude Code lets only a person approve an edit there".into())
            }
            "Edit" | "Write" if path.is_relative() => Ground::Ungranted(vec!["Edit".into()]),
            // Two slashes start an absolute path.
            "Edit" | "Write" => Ground::Ungranted(vec![rule("Edit", &format!("/{path}"))]),
            "Read" | "Grep" | "Glob" if path.is_absolute() => {
                Ground::Ungranted(vec![rule("Read", &format!("/{path}"))])
            }
            tool => Ground::Ungranted(vec![tool.to_owned()]),
        };
        let subject = if call.tool == "Bash" {
            forge_memory::secrets::redact(&call.subject)
        } else {
            call.subject.clone()
        };
        Self { tool: call.tool.clone(), subject, ground }
    }

    /// The allow rules that would permit it. None if no rule would.
    pub fn rules(&self) -> &[String] {
        match &self.ground {
            Ground::Ungranted(rules) => rules,
            Ground::Forbidden | Ground::Guarded(_) => &[],
        }
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}` was refused: ", self.tool, self.subject)?;
        match &self.ground {
            Ground::Ungranted(rules) => write!(f, "allow `{}`", rules.join("` and `")),
            Ground::Forbidden => f.write_str("a deny rule in Claude Code's settings forbids it"),
            Ground::Guarded(reason) => f.write_str(reason),
        }
    }
}

pub(super) fn rule(tool: &str, pattern: &str) -> String {
    format!("{tool}({})", pattern.replace('\\', r"\\").replace('(', r"\(").replace(')', r"\)"))
}

/// The client wants a rule for each command in a list. It matches a command that it cannot split
/// only by its whole text, and one with a wildcard or several lines not even so.
fn command_rules(line: &str, granted: &[String]) -> Vec<String> {
    let Some(list) = List::read(line) else {
        let whole = if line.contains(['*', '\n']) { "Bash".into() } else { rule("Bash", line) };
        return vec![whole];
    };
    let covers = |rule: &String, command: &str| {
        let pattern = rule.strip_prefix("Bash(").and_then(|rule| rule.strip_suffix(')'));
        pattern.is_some_and(|pattern| match pattern.strip_suffix('*') {
            Some(start) => format!("{command} ").starts_with(start),
            None => pattern == command,
        })
    };
    let mut rules = Vec::new();
    for command in &list.commands {
        let words: Vec<_> = command.split_whitespace().collect();
        let program = words.iter().take_while(|word| word.contains('=')).count();
        let is_plain = |word: &&str| word.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
        let last = program + usize::from(words.get(program + 1).is_some_and(is_plain));
        let start = words[..words.len().min(last + 1)].join(" ");
        let wanted = rule("Bash", &format!("{start} *"));
        let is_allowed =
            HARMLESS.contains(&words[0]) || granted.iter().any(|it| covers(it, command));
        if !is_allowed && !rules.contains(&wanted) {
            rules.push(wanted);
        }
    }
    if list.writes && !granted.iter().any(|rule| rule == "Edit") {
        rules.push("Edit".into());
    }
    // What is left is a harmless or granted program that reaches outside the folder.
    if rules.is_empty() { vec!["Bash".into()] } else { rules }
}

/// Simple commands joined by operators. Rules match the text as typed, with its assignments,
/// wrappers and paths, all of which the `shell` module sees through.
struct List<'a> {
    commands: Vec<&'a str>,
    /// Whether output is redirected into a file.
    writes: bool,
}

impl<'a> List<'a> {
    /// `None` for a line with substitutions, groups, heredocs or control flow.
    fn read(line: &'a str) -> Option<Self> {
        let (mut commands, mut writes, mut start, mut quote) = (Vec::new(), false, 0, None);
        let mut characters = line.char_indices();
        while let Some((at, character)) = characters.next() {
            let (before, after) = (&line[..at], &line[at + character.len_utf8()..]);
            match (quote, character) {
                (Some(open), _) if open == character => quote = None,
                (Some('\''), _) => {}
                (_, '\\') => _ = characters.next(),
                (_, '$' | '`') | (None, '(') => return None,
                (Some(_), _) => {}
                (None, '\'' | '"') => quote = Some(character),
                (None, '<') if after.starts_with('<') => return None,
                (None, '>') => {
                    let target = after.trim_start_matches(['>', ' ']);
                    writes |= !target.starts_with('&') && !target.starts_with("/dev/null");
                }
                (None, '&') if before.ends_with('>') || after.starts_with('>') => {}
                (None, '&' | '|' | ';' | '\n') => {
                    commands.push(line[start..at].trim());
                    start = at + 1;
                }
                (None, _) => {}
            }
        }
        commands.push(line[start..].trim());
        commands.retain(|command| !command.is_empty());
        let mut programs = commands.iter().filter_map(|command| command.split_whitespace().next());
        (!programs.any(|word| KEYWORDS.contains(&word))).then_some(Self { commands, writes })
    }
}
