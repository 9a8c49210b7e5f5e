//! The files that are made from the program: its reference, man pages, completions, schemas and the
//! repository's own marketplace. `UPDATE_DOCS=1 cargo test -p forge-cli` rewrites them.

use camino::{Utf8Path, Utf8PathBuf};
use clap::Command;
use clap_complete::Shell;
use forge_exec::effects::files;

use crate::commands::{completions, schema};

/// The folders that hold nothing else.
const FOLDERS: [&str; 4] =
    ["share/completions", "share/man", "share/plugin/skills", "share/schemas"];
const GLOBAL: [&str; 3] = ["folder", "json", "help"];

/// A command and all under it that a person may give.
fn commands(command: &Command) -> Vec<Command> {
    let shown = command.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help");
    std::iter::once(command.clone()).chain(shown.flat_map(commands)).collect()
}

fn all() -> Vec<Command> {
    let mut root = crate::overview::command().term_width(80);
    root.build();
    commands(&root)
}

fn section(command: &Command) -> String {
    let name = command.get_bin_name().unwrap_or("forge");
    let is_repeated = |id: &str| name != "forge" && GLOBAL.contains(&id);
    let mut own = command
        .clone()
        .mut_args(|it| if is_repeated(it.get_id().as_str()) { it.hide(true) } else { it });
    let help = own.render_help().to_string();
    let lines = Vec::from_iter(help.trim_end().lines().map(str::trim_end));
    format!("\n## {name}\n\n```text\n{}\n```\n", lines.join("\n"))
}

fn page(command: &Command) -> (Utf8PathBuf, String) {
    let (man, mut bytes) = (clap_mangen::Man::new(command.clone()).source("Forge"), Vec::new());
    man.render(&mut bytes).unwrap();
    (format!("share/man/{}", man.get_filename()).into(), String::from_utf8(bytes).unwrap())
}

fn generated() -> Vec<(Utf8PathBuf, String)> {
    let reference = format!(
        "# Commands\n\nGenerated from the program's help. Every command takes `-C DIR` and `--json`.\n{}",
        String::from_iter(all().iter().map(section))
    );
    let scripts =
        [(Shell::Bash, "forge.bash"), (Shell::Zsh, "_forge"), (Shell::Fish, "forge.fish")].map(
            |(shell, name)| {
                (format!("share/completions/{name}").into(), completions::script(shell))
            },
        );
    let mut files =
        crate::plugin::marketplace("share/plugin", "sh", &["${CLAUDE_PLUGIN_ROOT}/hook.sh"]);
    files.push(("docs/commands.md".into(), reference));
    for (name, file) in [("config", schema::File::Config), ("flow", schema::File::Flow)] {
        files.push((format!("share/schemas/{name}.schema.json").into(), schema::of(file).stdout));
    }
    files.extend(all().iter().map(page).chain(scripts));
    files
}

#[test]
fn no_generated_file_is_stale() {
    let root = files::resolve(&Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    let wanted =
        Vec::from_iter(generated().into_iter().map(|(path, text)| (root.join(path), text)));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        FOLDERS.iter().for_each(|folder| files::remove(&root.join(folder)).unwrap());
        wanted.iter().for_each(|(path, text)| files::write_cache(path, text).unwrap());
    }
    let present = FOLDERS.iter().flat_map(|folder| files::under(&root.join(folder)));
    let mut stale =
        Vec::from_iter(present.filter(|file| wanted.iter().all(|(path, _)| path != file)));
    let differing =
        wanted.into_iter().filter(|(path, text)| files::read(path).unwrap().as_ref() != Some(text));
    stale.extend(differing.map(|(path, _)| path));
    assert!(stale.is_empty(), "run `UPDATE_DOCS=1 cargo test -p forge-cli` for {stale:#?}");
}

#[test]
fn every_command_and_argument_has_help() {
    let silent = |command: Command| {
        let name = command.get_bin_name().unwrap_or_default().to_owned();
        let arguments =
            command.get_arguments().filter(|it| it.get_help().is_none() && !it.is_hide_set());
        let arguments = Vec::from_iter(arguments.map(|it| format!("{name} {}", it.get_id())));
        arguments.into_iter().chain(command.get_about().is_none().then_some(name))
    };
    assert_eq!(Vec::from_iter(all().into_iter().flat_map(silent)), [""; 0]);
}
