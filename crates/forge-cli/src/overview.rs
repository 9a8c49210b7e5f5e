//! The top-level help, which lists the commands by area. Clap would give one list of fifty.

use std::fmt::Write;

use clap::{Command, CommandFactory};

use crate::cli::Cli;

const AREAS: [(&str, &str); 7] = [
    ("Set-up", "install init adopt set-profile rules doctor repair completions schema uninstall"),
    ("Evidence", "verify trace review report"),
    ("Tasks", "do task continue statusline"),
    (
        "Pipeline",
        "status brief gate advance check why sprint note accept force-advance reopen retro cycle",
    ),
    ("Hands-off", "flow autopilot run land stop log cost"),
    ("Memory", "lessons skills graduate dream"),
    ("Upkeep", "hygiene docs-refresh watch health"),
];

/// The grammar with that help. It takes a while to make, so a command that parses does without.
pub fn command() -> Command {
    let command = Cli::command();
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (area, names) in AREAS {
        _ = writeln!(template, "\n{area}:");
        for it in names.split(' ').filter_map(|name| command.find_subcommand(name)) {
            _ = writeln!(
                template,
                "  {:14} {}",
                it.get_name(),
                it.get_about().cloned().unwrap_or_default()
            );
        }
    }
    command.help_template(template + "\nOptions:\n{options}{after-help}")
}

#[test]
fn each_command_is_listed_once() {
    let command = command();
    let shown = command.get_subcommands().filter(|it| !it.is_hide_set()).map(Command::get_name);
    let mut lists =
        [Vec::from_iter(shown), AREAS.iter().flat_map(|(_, names)| names.split(' ')).collect()];
    lists.iter_mut().for_each(|names| names.sort());
    assert_eq!(lists[0], lists[1]);
}
