//! The git subcommands that change named files, and the two programs that apply a diff.

use super::Change::{Content, Removal, Unpack};
use super::call::Call;
use super::disk::{file_name, join};
use super::walk::{Shell, Stream};
use super::writer::Writer;
use super::{mark, pattern, transfer};

impl Shell<'_> {
    /// Follows `git`, and returns what it prints. `-C` changes the folder, so call it in a subshell.
    pub fn git(&mut self, arguments: &[String], input: Stream) -> Stream {
        let call = Call::parse(arguments, "+ -C -c --git-dir --work-tree --namespace");
        call.values("-C --work-tree").for_each(|folder| self.change_folder(folder));
        let arguments = call.operands_from(1);
        let writer: Writer = match call.operand(0).unwrap_or_default() {
            "rm" => ("", remove),
            "mv" => ("", |shell, call| {
                if !call.has("-n") {
                    transfer::mv(shell, call);
                }
            }),
            "checkout" => ("-b -B --orphan", checkout),
            "restore" => ("-s --source", |shell, call| {
                if !call.has("-S --staged") || call.has("-W --worktree") {
                    restore(shell, &call.operands);
                }
            }),
            "apply" => ("-p -C --directory --exclude --include --whitespace", apply),
            "rev-parse" if arguments == ["--show-toplevel"] => {
                return self.top_level().map_or(Stream::Unknown, Stream::Text);
            }
            _ => return Stream::Unknown,
        };
        self.run_writer("git", writer, arguments, input)
    }

    fn top_level(&mut self) -> Option<String> {
        let cwd = self.scope.cwd.clone()?;
        let mut folders = cwd.ancestors().take(super::MAX_DEPTH);
        folders.find(|folder| self.exists(folder.join(".git").as_str())).map(ToString::to_string)
    }
}

/// The paths that pathspecs name. Those with magic, such as `:!docs`, are left out.
fn pathspecs(shell: &mut Shell<'_>, operands: &[String]) -> Vec<String> {
    let mut paths = Vec::new();
    for operand in operands.iter().filter(|operand| !operand.starts_with(':')) {
        let Some((start, _)) = operand.split_once('*') else {
            paths.push(operand.clone());
            continue;
        };
        // Unlike the shell's, git's star reaches into folders.
        let glob = mark::pattern(operand.trim_start_matches("./"));
        shell.descend(start.rsplit_once('/').map_or(".", |(folder, _)| folder), |entry| {
            if !entry.is_folder && pattern::matches(&glob, entry.path.trim_start_matches("./")) {
                paths.push(entry.path.to_owned());
            }
            file_name(entry.path) != ".git"
        });
    }
    paths
}

fn remove(shell: &mut Shell<'_>, call: &Call) {
    if !call.has("--cached -n") {
        pathspecs(shell, &call.operands).iter().for_each(|path| shell.write(path, Removal));
    }
}

fn checkout(shell: &mut Shell<'_>, call: &Call) {
    let start = match (call.separator, call.operand(0)) {
        (Some(start), _) => start,
        _ if call.has("-b -B --orphan -t --track --detach") => return,
        // A lone name that is also a folder, such as `docs`, is far more often a branch.
        (None, Some(first)) if first == "." || first.ends_with('/') => 0,
        (None, Some(first)) if shell.exists(first) && !shell.is_folder(first) => 0,
        _ => 1,
    };
    restore(shell, call.operands_from(start));
}

fn restore(shell: &mut Shell<'_>, operands: &[String]) {
    for path in pathspecs(shell, operands) {
        let change = if shell.is_folder(&path) { Unpack } else { Content };
        shell.write(&path, change);
    }
}

fn apply(shell: &mut Shell<'_>, call: &Call) {
    if call.has("--apply") || !call.has("--cached --stat --numstat --summary") {
        let is_inline = call.operands.iter().all(|file| file == "-");
        diff(
            shell,
            call,
            if is_inline { &call.input } else { "" },
            Some(call.value("-p").unwrap_or("1")),
        );
    }
}

/// Records what `patch` writes.
pub fn patch(shell: &mut Shell<'_>, call: &Call) {
    if call.has("-C -v") {
        return;
    }
    match call.value("-o --output").or(call.operand(0)) {
        Some(file) => {
            shell.write(&join(call.value("-d --directory").unwrap_or_default(), file), Content)
        }
        None => {
            let is_inline = call.value("-i --input").is_none_or(|file| file == "-");
            diff(shell, call, if is_inline { &call.input } else { "" }, call.value("-p --strip"));
        }
    }
}

/// Records the files that a unified diff names, less `strip` leading parts or else all their folders.
fn diff(shell: &mut Shell<'_>, call: &Call, text: &str, strip: Option<&str>) {
    let folder = call.value("-d --directory").unwrap_or(".");
    let strip = strip.and_then(|count| count.parse::<usize>().ok());
    let is_reversed = call.has("-R --reverse");
    let header = |line: &str, prefix| {
        let name = line.strip_prefix(prefix)?.split('\t').next()?.trim_end().trim_matches('"');
        Some(match strip {
            _ if name == "/dev/null" => name.to_owned(),
            Some(count) => join(folder, name.splitn(count.saturating_add(1), '/').last()?),
            None => join(folder, file_name(name)),
        })
    };
    let renamed = |line: &str, prefix| line.strip_prefix(prefix).map(|name| join(folder, name));
    let lines: Vec<_> = text.lines().chain([""]).collect();
    let mut names_files = false;
    for window in lines.windows(3) {
        let rename = renamed(window[0], "rename from ").zip(renamed(window[1], "rename to "));
        // Without the hunk after them, the two lines could be a removed `-- a` and an added `++ b`.
        let edit = header(window[0], "--- ")
            .zip(header(window[1], "+++ "))
            .filter(|_| window[2].starts_with("@@"));
        let is_rename = rename.is_some();
        let Some((old, new)) = rename.or(edit) else { continue };
        let (old, new) = if is_reversed { (new, old) } else { (old, new) };
        shell.write(&new, Content);
        if is_rename || new == "/dev/null" {
            shell.write(&old, Removal);
        }
        names_files = true;
    }
    if !names_files {
        shell.write(folder, Unpack);
    }
}
