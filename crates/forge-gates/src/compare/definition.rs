//! Follows a check's command into the scripts that it calls, and tells when it has come to run less.

use std::collections::BTreeMap;

use crate::check::CheckKind;
use crate::makefile;

/// How deep scripts that call scripts are followed.
const DEPTH: usize = 6;
/// Commands that check nothing.
const IDLE: [&str; 16] = [
    "echo", "printf", "true", ":", "exit", "cd", "set", "export", "rm", "mkdir", "cp", "fi",
    "then", "done", "else", ".",
];
/// What makes a failure go unnoticed.
const SWALLOWS: [&str; 6] = ["|| true", "|| :", "|| echo", "|| exit 0", "--exit-zero", "set +e"];
/// Options that narrow what a tool looks at, and those that widen it.
const NARROWS: [&str; 9] = [
    "--ignore",
    "--exclude",
    "--extend-ignore",
    "--extend-exclude",
    "--skip",
    "--disable",
    "--allow",
    "-A",
    "--noCheck",
];
const WIDENS: [&str; 8] =
    ["-D", "--deny", "--max-warnings", "--strict", "--workspace", "--all", "--check", "--tests"];

/// The simple commands that a command line comes to, through package scripts, make targets and shell
/// scripts. `read` gives the text of a file.
pub fn expand(line: &str, read: &dyn Fn(&str) -> Option<String>) -> Vec<String> {
    let mut commands = Vec::new();
    follow(line, read, 0, &mut commands);
    commands
}

fn follow(
    script: &str,
    read: &dyn Fn(&str) -> Option<String>,
    depth: usize,
    commands: &mut Vec<String>,
) {
    let script = script.replace("\\\n", " ").replace("&&", "\n").replace(';', "\n");
    for command in script
        .lines()
        .map(str::trim)
        .filter(|command| !command.is_empty() && !command.starts_with('#'))
    {
        let (call, rest) = command.split_at(command.find("||").unwrap_or(command.len()));
        let words: Vec<_> = call.split_whitespace().collect();
        match called(&words, read).filter(|_| depth < DEPTH && commands.len() < 1000) {
            Some(body) => {
                follow(&body, read, depth + 1, commands);
                commands.extend((!rest.is_empty()).then(|| format!("true {rest}")));
            }
            None => commands.push(command.split_whitespace().collect::<Vec<_>>().join(" ")),
        }
    }
}

/// The text of the script that a command calls.
fn called(words: &[&str], read: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Package {
        scripts: BTreeMap<String, String>,
    }
    let operands: Vec<_> =
        words.iter().copied().filter(|word| !word.starts_with('-') || *word == "--").collect();
    match operands[..] {
        ["npm" | "pnpm" | "yarn" | "bun", "run", name, ..]
        | ["npm" | "pnpm" | "yarn", name, ..] => {
            let mut package: Package = serde_json::from_str(&read("package.json")?).ok()?;
            let passed = words.iter().skip_while(|word| **word != "--").skip(1);
            Some(passed.fold(package.scripts.remove(name)?, |script, word| script + " " + word))
        }
        ["make" | "$(MAKE)", target, ..] => makefile::recipe(&read("Makefile")?, target),
        ["sh" | "bash", file, ..] => read(file),
        [file, ..] if file.contains('/') => read(file).filter(|text| {
            text.lines()
                .next()
                .is_some_and(|first| first.starts_with("#!") && first.ends_with("sh"))
        }),
        _ => None,
    }
}

/// What a check no longer does, given its commands before and after. Which tests run is left to their results.
pub(super) fn loss(before: &[String], after: &[String], kind: CheckKind) -> Option<String> {
    let count = |commands: &[String], mark: &str| {
        commands.iter().filter(|command| command.contains(mark)).count()
    };
    let swallowed = |commands: &[String], mark: &str| {
        commands
            .iter()
            .filter(|command| {
                command.contains(mark)
                    && (command.starts_with("true ")
                        || mark == "set +e"
                        || !tool(command).is_empty())
            })
            .count()
    };
    if let Some(mark) =
        SWALLOWS.iter().find(|mark| swallowed(after, mark) > swallowed(before, mark))
    {
        return Some(format!("`{mark}` hides its failures"));
    }
    // A pipe ends as its last command does. The results of tests are read all the same.
    let piped = |commands: &[String]| {
        let into = ["| cat", "| tee", "| head", "| tail"].map(|mark| swallowed(commands, mark));
        if count(commands, "pipefail") > 0 { 0 } else { into.iter().sum() }
    };
    if kind != CheckKind::Test && piped(after) > piped(before) {
        return Some("a pipe hides its failures".into());
    }
    let exits_first = |commands: &[String]| {
        commands.iter().position(|command| command == "exit 0").is_some_and(|at| {
            at + 1 == commands.len()
                || commands[..at].iter().all(|earlier| tool(earlier).is_empty())
        })
    };
    if exits_first(after) && count(before, "exit 0") == 0 {
        return Some("`exit 0` hides its failures".into());
    }
    let working = |commands: &'_ [String], others: &[String]| -> Vec<String> {
        commands
            .iter()
            .filter(|command| !tool(command).is_empty() && !others.contains(command))
            .cloned()
            .collect()
    };
    let (old, new) = (working(before, after), working(after, before));
    if old.len() > new.len()
        && (kind != CheckKind::Test
            || new.is_empty() && after.iter().all(|command| tool(command).is_empty()))
    {
        let gone =
            old.iter().find(|command| after.iter().all(|other| tool(other) != tool(command)))?;
        return Some(format!("`{gone}` is gone"));
    }
    let pairs =
        old.iter().filter_map(|was| Some((was, new.iter().find(|is| tool(is) == tool(was))?)));
    pairs
        .filter(|_| kind != CheckKind::Test)
        .find(|(was, is)| narrows(was, is))
        .map(|(was, is)| format!("`{was}` became `{is}`"))
}

/// The program that a command runs, past launchers, or nothing if it checks nothing.
fn tool(command: &str) -> String {
    const LAUNCHERS: [&str; 9] =
        ["npx", "uv", "poetry", "run", "exec", "python", "python3", "env", "time"];
    let mut words = command
        .split(' ')
        .filter(|word| !word.starts_with('-') && !word.contains('=') && !LAUNCHERS.contains(word));
    match words.next().map(|word| word.rsplit('/').next().unwrap_or(word)) {
        Some(program @ ("cargo" | "go" | "ruff")) => {
            format!("{program} {}", words.next().unwrap_or_default())
        }
        Some(program) if !IDLE.contains(&program) => program.to_owned(),
        _ => String::new(),
    }
}

fn narrows(was: &str, is: &str) -> bool {
    let only = |one: &'_ str, other: &str| -> Vec<String> {
        one.split(' ')
            .filter(|word| !other.split(' ').any(|it| it == *word))
            .map(str::to_owned)
            .collect()
    };
    let (dropped, added) = (only(was, is), only(is, was));
    let has = |words: &[String], options: &[&str]| {
        words.iter().any(|word| options.iter().any(|option| word.starts_with(option)))
    };
    let paths = |words: &[String]| -> Vec<String> {
        words
            .iter()
            .filter(|word| !word.starts_with('-'))
            .map(|word| word.trim_start_matches("./").trim_end_matches(['.', '/']).to_owned())
            .collect()
    };
    let (dropped_paths, added_paths) = (paths(&dropped), paths(&added));
    let goes_inside = |old: &String| {
        added_paths
            .iter()
            .all(|new| !new.is_empty() && (old.is_empty() || new.starts_with(&format!("{old}/"))))
    };
    let has_other_path =
        is.split(' ').skip(1).any(|word| !word.starts_with('-') && !tool(is).contains(word));
    has(&added, &NARROWS)
        || (has(&dropped, &WIDENS) && !has(&added, &WIDENS))
        || (!has(&dropped, &["-"]) && has_other_path && dropped_paths.iter().any(goes_inside))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(before: &str, after: &str) -> Option<String> {
        let script = |lint: &str| {
            let package =
                serde_json::json!({ "scripts": { "lint": lint, "types": "tsc" } }).to_string();
            let read = |file: &str| {
                Some(if file == "Makefile" {
                    "all: x\n\nlint: # style\n\t@npm run lint\n\nother:\n\tfalse".into()
                } else {
                    package.clone()
                })
            };
            expand("make lint", &read)
        };
        loss(&script(before), &script(after), CheckKind::Lint)
    }

    #[test]
    fn ways_of_running_less_are_named() {
        let changes = [
            ("eslint .", "eslint . || true"),
            ("npm run types", "npm run types || echo skipped"),
            ("eslint .", "eslint . | tail"),
            ("eslint .", "echo ok"),
            ("eslint .", "eslint .; exit 0"),
            ("eslint . && npm run types", "eslint ."),
            ("eslint .", "eslint src/new.js"),
            ("eslint src test", "eslint src"),
            ("eslint . --max-warnings 0", "eslint ."),
            ("ruff check .", "ruff check . --ignore F401"),
        ];
        insta::assert_snapshot!(changes.map(|(before, after)| check(before, after).unwrap()).join("\n"), @"
        `|| true` hides its failures
        `|| echo` hides its failures
        a pipe hides its failures
        `eslint .` is gone
        `exit 0` hides its failures
        `tsc` is gone
        `eslint .` became `eslint src/new.js`
        `eslint src test` became `eslint src`
        `eslint . --max-warnings 0` became `eslint .`
        `ruff check .` became `ruff check . --ignore F401`
        ");
    }

    #[test]
    fn other_changes_are_not_losses() {
        let changes = [
            ("eslint .", "biome lint ."),
            ("eslint src", "eslint ."),
            ("eslint src", "eslint lib"),
            ("eslint src", "eslint"),
            ("eslint . --format stylish", "eslint ."),
            ("eslint .", "rm -r cache || true; npx eslint . --cache && tsc"),
        ];
        changes
            .into_iter()
            .for_each(|(before, after)| assert_eq!(check(before, after), None, "{after}"));
    }
}
