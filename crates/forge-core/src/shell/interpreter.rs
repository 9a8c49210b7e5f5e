//! Programs that take a script: finds the script, and the files that it is told to edit in place.

use super::Change::Content;
use super::call::{Call, is_among};
use super::inline;
use super::token::Language;
use super::walk::{Shell, Stream};
use super::writer;

/// Records what `sed -i` rewrites.
pub fn sed(shell: &mut Shell<'_>, call: &Call) {
    let files = call.operands_from(usize::from(!call.has("-e --expression -f --file")));
    in_place(shell, files, call.value("-i -I --in-place"));
}

/// Records what `awk` rewrites or prints to.
pub fn awk(shell: &mut Shell<'_>, call: &Call) {
    let has_program = call.has("-f --file -e --source");
    let operands = call.operands_from(usize::from(!has_program));
    if let Some(code) = if has_program { call.value("-e --source") } else { call.operand(0) } {
        let assignments = call.values("-v --assign").chain(operands.iter().map(String::as_str));
        let variables = assignments.filter_map(|assignment| assignment.split_once('='));
        inline::read(shell, code, Language::Awk, variables);
    }
    if call.values("-i --include").any(|library| library.starts_with("inplace")) {
        let files: Vec<_> =
            operands.iter().filter(|operand| !operand.contains('=')).cloned().collect();
        shell.write_files(&files, Content);
    }
}

/// Records what `perl` rewrites or plainly writes.
pub fn perl(shell: &mut Shell<'_>, call: &Call) {
    one_liner(shell, call, Language::Perl);
}

/// Records what `ruby` rewrites or plainly writes.
pub fn ruby(shell: &mut Shell<'_>, call: &Call) {
    one_liner(shell, call, Language::Ruby);
}

/// Records what inline JavaScript plainly writes.
pub fn node(shell: &mut Shell<'_>, call: &Call) {
    match call.operand(0) {
        _ if call.has("-c") => {}
        Some(code) if call.has("-p --print") => inline::read(shell, code, Language::JavaScript, []),
        _ => script(shell, call, "-e --eval", Language::JavaScript),
    }
}

/// Records what inline Python plainly writes, or what a formatter run with `-m` does.
pub fn python(shell: &mut Shell<'_>, call: &Call) {
    if !call.has("-m") {
        script(shell, call, "-c", Language::Python);
    } else if let Some(module) =
        call.operand(0).filter(|module| is_among(module, "black isort ruff autopep8 yapf"))
        && let Some(writer) = writer::lookup(module)
    {
        shell.run_writer(module, writer, call.operands_from(1), Stream::Unknown);
    }
}

/// Records what the commands given to `ed`, `ex` or `vim` save.
pub fn editor(shell: &mut Shell<'_>, call: &Call) {
    let files: Vec<_> =
        call.operands.iter().filter(|operand| !operand.starts_with(['+', '-'])).cloned().collect();
    let arguments = call
        .operands
        .iter()
        .filter_map(|operand| operand.strip_prefix('+'))
        .chain(call.values("-c --cmd"));
    let (mut is_typing, mut saved) = (false, 0);
    for line in arguments.chain([".", ""]).flat_map(str::lines).chain(call.input.lines()) {
        if is_typing {
            is_typing = line != ".";
            continue;
        }
        for command in line.split('|') {
            let (name, target) = editor_command(command);
            match name {
                "a" | "i" | "c" | "append" | "insert" | "change" => is_typing = target.is_empty(),
                "wa" | "wqa" | "xa" | "wall" | "wqall" => saved = files.len(),
                _ if !is_among(name, "w W wq x xit write up update sav saveas")
                    || target.starts_with('!') => {}
                _ if target.is_empty() => saved = saved.max(1),
                _ => shell.write(target, Content),
            }
        }
    }
    shell.write_files(&files[..saved.min(files.len())], Content);
}

/// The name of an `ed` or `ex` command, after any address, and its argument.
fn editor_command(command: &str) -> (&str, &str) {
    let command = command
        .strip_prefix('/')
        .and_then(|rest| rest.split_once('/'))
        .map_or(command, |(_, rest)| rest);
    let command =
        command.trim_start_matches(|c: char| c.is_ascii_digit() || ":,.$%+- ".contains(c));
    let (name, target) = command.split_once(' ').unwrap_or((command, ""));
    (name.trim_end_matches('!'), target.trim_start_matches(['>', ' ']).trim_end())
}

fn one_liner(shell: &mut Shell<'_>, call: &Call, language: Language) {
    if !call.has("-c") {
        script(shell, call, "-e -E", language);
        in_place(shell, call.operands_from(usize::from(!call.has("-e -E"))), call.value("-i"));
    }
}

/// Reads the code in the values of `options`, or else on standard input if no script file is named.
fn script(shell: &mut Shell<'_>, call: &Call, options: &str, language: Language) {
    if call.has(options) {
        inline::read(shell, &call.values(options).collect::<Vec<_>>().join("\n"), language, []);
    } else if call.operand(0).is_none_or(|file| file == "-") {
        inline::read(shell, &call.input, language, []);
    }
}

/// Records `files` and their backups, if there is a `suffix`, even an empty one, to ask for editing.
fn in_place(shell: &mut Shell<'_>, files: &[String], suffix: Option<&str>) {
    let Some(suffix) = suffix else { return };
    for file in files {
        if !file.is_empty() && !shell.is_folder(file) {
            shell.write(file, Content);
            if !suffix.is_empty() && shell.budget.afford_repeat(suffix.len()) {
                shell.write(&format!("{file}{suffix}"), Content);
            }
        }
    }
}
