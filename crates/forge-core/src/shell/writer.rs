//! The table of programs that write files: the grammar of each one's options, and what it changes.

use super::Change::{Content, Removal, Unpack};
use super::call::Call;
use super::disk::{file_name, join};
use super::walk::{Shell, Stream};
use super::{Landing, interpreter, mark, transfer, vcs};

/// A grammar for [`Call::parse`], and the function that records what such a call changes.
pub type Writer = (&'static str, fn(&mut Shell<'_>, &Call));

/// The writer called `program`.
pub fn lookup(program: &str) -> Option<Writer> {
    Some(match program {
        "tee" | "sponge" => ("", tee),
        "truncate" => ("-s --size -r --reference", overwrite),
        "touch" => ("-d --date -r --reference -t -A", |shell, call| {
            if !call.has("-c --no-create") {
                overwrite(shell, call);
            }
        }),
        "rm" => ("", |shell, call| {
            if call.has("-r -R --recursive -d --dir") {
                remove(shell, call)
            } else {
                shell.write_files(&call.operands, Removal)
            }
        }),
        "rmdir" | "unlink" | "rimraf" => ("", remove),
        "shred" => ("-n --iterations -s --size --random-source", |shell, call| {
            shell.write_files(
                &call.operands,
                if call.has("-u --remove") { Removal } else { Content },
            );
        }),
        "dd" => ("", |shell, call| {
            let outputs = call.operands.iter().filter_map(|operand| operand.strip_prefix("of="));
            outputs.for_each(|path| shell.write(path, Content));
        }),
        "sort" => ("-o --output -k -t -S -T", |shell, call| outputs(shell, call, "-o --output")),
        "cp" => ("-t --target-directory -S --suffix", transfer::cp),
        "mv" => ("-t --target-directory -S --suffix", transfer::mv),
        "ln" => ("-t --target-directory -S --suffix", transfer::ln),
        "install" => {
            ("-t --target-directory -S --suffix -m --mode -o --owner -g --group", transfer::install)
        }
        "rsync" => (
            "-e --rsh -f --filter -T -B --exclude --include --exclude-from --include-from --files-from \
             --chmod --chown --link-dest --backup-dir --log-file --bwlimit --timeout --port",
            transfer::rsync,
        ),
        "sed" | "gsed" => ("-i? -I? -e --expression -f --file -l", interpreter::sed),
        "awk" | "gawk" | "mawk" => {
            ("+ -F -v --assign -f --file -i --include -e --source", interpreter::awk)
        }
        "perl" => ("+ -e -E -i? -I -M? -m? -F? -C? -x? -d? -D? -V?", interpreter::perl),
        "ruby" => ("+ -e -i? -I -r -F? -W? -x?", interpreter::ruby),
        "node" | "nodejs" | "bun" | "tsx" => {
            ("+ -e --eval -r --require --import --input-type", interpreter::node)
        }
        "sd" => ("-f --flags -n --max-replacements", |shell, call| {
            if !call.has("-p --preview") {
                shell.write_files(call.operands_from(2), Content);
            }
        }),
        "yq" => ("-o --output-format -p --input-format -I --indent", |shell, call| {
            if call.has("-i --inplace --in-place") {
                let subcommand = usize::from(matches!(call.operand(0), Some("e" | "eval")));
                shell.write_files(call.operands_from(subcommand + 1), Content);
            }
        }),
        "ed" => ("-p", interpreter::editor),
        "ex" | "vi" | "vim" | "nvim" => ("-c --cmd -u -U -i -S -T", interpreter::editor),
        "patch" => {
            ("-p --strip -i --input -d --directory -o --output -r -B -D -F -V -Y -z", vcs::patch)
        }
        "curl" => (
            "-o --output --output-dir -D --dump-header -c --cookie-jar -A -b -C -d -e -E -F -H -K -m -r -T \
             -u -U -w -x -X -y -Y -z --header --data --data-raw --data-binary --json --request --user",
            curl,
        ),
        "wget" => (
            "-O --output-document -o --output-file -P --directory-prefix -a -e -i -t -T -U -w",
            wget,
        ),
        "tar" | "gtar" | "bsdtar" => ("-f --file -C --directory -T -X -I -b --exclude", tar),
        "unzip" => ("-d -P", |shell, call| {
            if !call.operands.is_empty() && !call.has("-l -t -p -c -v -z -Z -h") {
                shell.write(call.value("-d").unwrap_or("."), Unpack);
            }
        }),
        "cargo" => ("--name --vcs --edition --registry --color --config -Z", |shell, call| {
            let start =
                usize::from(call.operand(0).is_some_and(|toolchain| toolchain.starts_with('+')));
            if matches!(call.operand(start), Some("new" | "init")) {
                scaffold(shell, call, start + 1);
            }
        }),
        "npm" | "pnpm" | "yarn" => {
            ("-w --workspace -t --template --scope --prefix", |shell, call| {
                if matches!(call.operand(0), Some("init" | "create")) {
                    scaffold(shell, call, 2);
                }
            })
        }
        "uv" | "poetry" => ("--name -p --python --description --vcs", |shell, call| {
            if matches!(call.operand(0), Some("init" | "new")) {
                scaffold(shell, call, 1);
            }
        }),
        "go" => ("", |shell, call| {
            if (call.operand(0), call.operand(1)) == (Some("mod"), Some("init")) {
                shell.write(".", Unpack);
            }
        }),
        "prettier" => (
            "--config --ignore-path --parser --plugin --log-level --print-width --tab-width --trailing-comma",
            format_if_asked,
        ),
        "gofmt" | "goimports" | "gofumpt" => ("-r", format_if_asked),
        "clang-format" | "autopep8" | "yapf" => ("--style --max-line-length", format_if_asked),
        "black" | "isort" => {
            ("-l --line-length -t --target-version -c --code --config --exclude --profile", format)
        }
        "rustfmt" => (
            "--edition --style-edition --config --config-path --emit --color --print-config",
            |shell, call| {
                if call.value("--emit").is_none_or(|target| target == "files") {
                    format(shell, call);
                }
            },
        ),
        "ruff" => (
            "--config --line-length --select --ignore --exclude --target-version",
            |shell, call| {
                if (call.operand(0) == Some("format") || call.has("--fix")) && !call.has("--diff") {
                    shell.write_files(call.operands_from(1), Content);
                }
            },
        ),
        _ if program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python" => {
            ("+ -c -W -X", interpreter::python)
        }
        _ if program.starts_with("create-") => ("-t --template --import-alias", |shell, call| {
            call.operand(0).into_iter().for_each(|folder| shell.write(folder, Unpack));
        }),
        _ => return None,
    })
}

impl Shell<'_> {
    /// Records what `writer` changes when `program` is given `arguments`, and returns what it prints.
    pub fn run_writer(
        &mut self,
        program: &str,
        writer: Writer,
        arguments: &[String],
        input: Stream,
    ) -> Stream {
        let (grammar, record) = writer;
        let mut arguments = self.glob(arguments);
        modernize(program, &mut arguments);
        let mut call = Call::parse(&arguments, grammar);
        call.input = if let Stream::Text(text) = input { text } else { mark::unknown() };
        if !call.has("--help --version --dry-run --check") {
            self.subshell(|shell| record(shell, &call));
        }
        if program == "tee" { Stream::Text(call.input) } else { Stream::Unknown }
    }
}

/// Rewrites the two old spellings that no grammar covers: `tar xf a` and BSD's `sed -i ''`.
fn modernize(program: &str, arguments: &mut Vec<String>) {
    match (program, arguments.first_mut()) {
        ("tar" | "gtar" | "bsdtar", Some(letters)) if !letters.starts_with('-') => {
            *letters = format!(
                "-{}{}",
                letters.replace('f', ""),
                if letters.contains('f') { "f" } else { "" }
            );
        }
        ("sed", _) => {
            let is_suffix =
                |word: &str| word.is_empty() || (word.starts_with('.') && !word.contains('/'));
            let is_in_place = |word: &str| matches!(word, "-i" | "-I" | "-Ei" | "-ni" | "-ri");
            if let Some(at) = arguments
                .windows(3)
                .position(|words| is_in_place(&words[0]) && is_suffix(&words[1]))
            {
                let suffix = arguments.remove(at + 1);
                arguments[at].push_str(&suffix);
            }
        }
        _ => {}
    }
}

fn overwrite(shell: &mut Shell<'_>, call: &Call) {
    shell.write_files(&call.operands, Content);
}

fn tee(shell: &mut Shell<'_>, call: &Call) {
    overwrite(shell, call);
    let landing = if call.has("-a --append") { Landing::Append } else { Landing::Replace };
    for operand in &call.operands {
        if let Some(path) = shell.written(operand) {
            shell.fill(path, &call.input, landing);
        }
    }
}

fn remove(shell: &mut Shell<'_>, call: &Call) {
    call.operands.iter().for_each(|path| shell.write(path, Removal));
}

fn outputs(shell: &mut Shell<'_>, call: &Call, options: &str) {
    call.values(options).for_each(|path| shell.write(path, Content));
}

fn scaffold(shell: &mut Shell<'_>, call: &Call, target: usize) {
    if !call.has("-h") {
        let named = call.operand(target).filter(|folder| !folder.starts_with('-'));
        shell.write(named.unwrap_or("."), Unpack);
    }
}

/// Formatting a whole folder is upkeep like `cargo fmt`, so only named files count.
fn format(shell: &mut Shell<'_>, call: &Call) {
    if !call.has("--diff --check-only") {
        let is_glob = |operand: &String| operand.contains('*');
        let operands = call
            .operands
            .iter()
            .map(|operand| if is_glob(operand) { mark::pattern(operand) } else { operand.clone() });
        let files = shell.glob(&operands.collect::<Vec<_>>());
        shell.write_files(&files, Content);
    }
}

fn format_if_asked(shell: &mut Shell<'_>, call: &Call) {
    if call.has("-w --write -i --in-place") {
        format(shell, call);
    }
}

/// Saves each URL among the operands in `folder`, under the last part of its path.
fn download(shell: &mut Shell<'_>, call: &Call, folder: &str) {
    for url in &call.operands {
        let address = url.split(['?', '#']).next().and_then(|url| url.split_once("://"));
        if let Some((_, path)) = address.and_then(|(_, rest)| rest.split_once('/'))
            && !path.is_empty()
        {
            shell.write(&join(folder, file_name(path)), Content);
        }
    }
}

fn curl(shell: &mut Shell<'_>, call: &Call) {
    let folder = call.value("--output-dir").unwrap_or_default();
    call.values("-o --output").for_each(|path| shell.write(&join(folder, path), Content));
    if call.has("-O --remote-name --remote-name-all") {
        download(shell, call, folder);
    }
    outputs(shell, call, "-D --dump-header -c --cookie-jar");
}

fn wget(shell: &mut Shell<'_>, call: &Call) {
    outputs(shell, call, "-O --output-document -o --output-file");
    if !call.has("-O --output-document --spider") {
        download(shell, call, call.value("-P --directory-prefix").unwrap_or_default());
    }
}

fn tar(shell: &mut Shell<'_>, call: &Call) {
    if call.has("-x --extract --get") && !call.has("-O --to-stdout") {
        shell.write(call.value("-C --directory").unwrap_or("."), Unpack);
    } else if call.has("-c --create -r --append -u --update") {
        outputs(shell, call, "-f --file");
    }
}
