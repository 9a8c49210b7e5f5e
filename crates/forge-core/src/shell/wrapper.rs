//! Finds the program that a simple command really runs, behind `env`, `xargs`, `sh -c` and their kind.

use super::call::{Call, is_among};
use super::disk::file_name;
use super::expansion::is_assignment;
use super::mark::{self, UNKNOWN};
use super::walk::{Shell, Stream};
use super::writer;

/// For a program that runs its operands as a command: its grammar, and how many operands come first.
fn wrapper(program: &str, subcommand: &str) -> Option<(&'static str, usize)> {
    Some(match (program, subcommand) {
        ("command" | "builtin" | "nohup" | "setsid" | "busybox", _) => ("+", 0),
        ("exec", _) => ("+ -a", 0),
        ("env", _) => ("+ -u --unset -C --chdir -P", 0),
        ("sudo" | "doas", _) => ("+ -u --user -g --group -h -p -C -D --chdir -R -T -U", 0),
        ("time", _) => ("+ -f --format -o --output", 0),
        ("nice", _) => ("+ -n --adjustment", 0),
        ("stdbuf", _) => ("+ -i -o -e --input --output --error", 0),
        ("timeout" | "gtimeout", _) => ("+ -s --signal -k --kill-after", 1),
        ("npx" | "bunx" | "uvx", _) => ("+ -p --package --python --from --with", 0),
        ("uv" | "poetry" | "pipenv" | "pipx", "run") => (
            "+ -p --python -w --with --extra --group --package --project --directory --env-file",
            0,
        ),
        ("npm" | "pnpm" | "yarn" | "bundle", "exec" | "dlx") => ("+ -p --package", 0),
        _ => return None,
    })
}

fn is_shell(program: &str) -> bool {
    matches!(program, "sh" | "bash" | "zsh" | "dash" | "ksh")
}

/// The name under which `word` is looked up. A project's own `./install` is not the system's.
fn program(word: &str) -> &str {
    match word.rsplit_once('/') {
        Some((folder, name)) if folder.ends_with("bin") => name,
        Some(_) => "",
        // `npx` accepts a version after the name.
        None => word.split('@').next().unwrap_or(word),
    }
}

/// A command as the caller sees it.
fn shown(words: &[String]) -> Vec<String> {
    let show = |(index, word): (usize, &String)| {
        mark::shown(if index == 0 { file_name(word) } else { word })
    };
    words.iter().enumerate().map(show).collect()
}

impl Shell<'_> {
    /// Runs the simple command `words` on `input`, and returns what it prints.
    pub fn command(&mut self, words: &[String], input: Stream) -> Stream {
        let Some((first, arguments)) = words.split_first() else { return Stream::Unknown };
        self.budget.spend(words.len());
        let program = program(first);
        if let Some((grammar, skipped)) =
            wrapper(program, arguments.first().map_or("", String::as_str))
        {
            let has_subcommand = wrapper(program, "").is_none();
            let call = Call::parse(&arguments[usize::from(has_subcommand)..], grammar);
            let only_asks =
                call.has("--help --version") || (program == "command" && call.has("-v -V"));
            if !only_asks && call.operands.len() > skipped {
                self.wrappers.push(shown(words));
                return self.nested(|shell| shell.wrapped(program, &call, skipped, input));
            }
        }
        match program {
            "eval" => return self.script(&mark::literal(&arguments.join(" "))),
            "xargs" => return self.xargs(arguments, input),
            _ if is_shell(program) => return self.child_shell(words, input),
            _ => self.record(words),
        }
        match (program, arguments) {
            ("find", _) => self.find(arguments),
            ("git", _) => self.subshell(|shell| shell.git(arguments, input)),
            ("trap", [action, _, ..]) => self.subshell(|shell| shell.script(action)),
            _ => match writer::lookup(program) {
                Some(writer) => self.run_writer(program, writer, arguments, input),
                None => self.builtin(program, arguments, input),
            },
        }
    }

    /// Runs `template` on `items`: once for each with `placeholder` replaced, or else once with all of
    /// them added. The items are only worked out if the command could write.
    pub fn run_on(
        &mut self,
        template: &[String],
        placeholder: Option<&str>,
        items: impl FnOnce(&mut Self) -> Vec<String>,
    ) {
        let may_write = |word: &String| {
            let program = program(word);
            is_shell(program) || program == "git" || writer::lookup(program).is_some()
        };
        let mut items = if template.iter().any(may_write) { items(self) } else { Vec::new() };
        if items.is_empty() {
            items.push(mark::unknown());
        }
        let run = |shell: &mut Self, words: Vec<String>| {
            shell.subshell(|shell| shell.nested(|shell| shell.command(&words, Stream::Unknown)));
        };
        let Some(placeholder) = placeholder else { return run(self, [template, &items].concat()) };
        let length: usize = template.iter().map(|word| word.len() + 1).sum();
        let uses: usize = template.iter().map(|word| word.matches(placeholder).count()).sum();
        for item in &items {
            let fits =
                self.budget.afford_repeat(uses.saturating_mul(item.len()).saturating_add(length));
            let item = if fits { item.clone() } else { mark::unknown() };
            run(self, template.iter().map(|word| word.replace(placeholder, &item)).collect());
            if !fits {
                break;
            }
        }
    }

    fn record(&mut self, words: &[String]) {
        self.commands.push(shown(words));
    }

    fn wrapped(&mut self, program: &str, call: &Call, skipped: usize, input: Stream) -> Stream {
        let words = call.operands_from(skipped);
        if is_among(program, "command builtin") {
            return self.command(words, input);
        }
        self.subshell(|shell| {
            if let Some(folder) =
                call.value(if program == "env" { "-C --chdir" } else { "-D --chdir --directory" })
            {
                shell.change_folder(folder);
            }
            let (assignments, words) =
                words.split_at(words.iter().take_while(|word| is_assignment(word)).count());
            assignments.iter().for_each(|assignment| shell.assign(assignment));
            shell.command(words, input)
        })
    }

    fn child_shell(&mut self, words: &[String], input: Stream) -> Stream {
        let call = Call::parse(&words[1..], "+ -o -O --rcfile --init-file");
        let (script, arguments) = match (call.operand(0), input) {
            _ if call.has("-n --help --version") => (None, 0),
            (Some(script), _) if call.has("-c") => (Some(script.to_owned()), 2),
            (file, Stream::Text(script))
                if call.has("-s") || file.is_none_or(|file| file == "-") =>
            {
                (Some(script), 0)
            }
            _ => (None, 0),
        };
        let Some(script) = script else {
            self.record(words);
            return Stream::Unknown;
        };
        self.subshell(|shell| {
            shell.set("0", call.operand(1).unwrap_or(&words[0]));
            shell.scope.arguments = Some(call.operands_from(arguments).into());
            shell.script(&script)
        })
    }

    fn xargs(&mut self, arguments: &[String], input: Stream) -> Stream {
        let grammar =
            "+ -I -J -i? -a --arg-file -d --delimiter -E -L -n --max-args -P --max-procs -s";
        let call = Call::parse(arguments, grammar);
        let placeholder =
            call.value("-I -J -i --replace").map(|text| if text.is_empty() { "{}" } else { text });
        let by_line = placeholder.is_some() || call.has("-0 --null -d --delimiter");
        let separates = |c: char| matches!(c, '\n' | '\0') || (!by_line && c.is_ascii_whitespace());
        self.run_on(&call.operands, placeholder, |shell| {
            let text = if call.has("-a --arg-file") { UNKNOWN.into() } else { shell.drain(input) };
            let items: Vec<_> =
                text.split(separates).filter(|item| !item.is_empty()).map(str::to_owned).collect();
            shell.glob(&items)
        });
        Stream::Unknown
    }
}
