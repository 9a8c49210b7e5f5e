//! `forge completions`

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::cli::{Cli, Context};
use crate::output::Output;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "For bash, put `source <(forge completions bash)` in ~/.bashrc; for zsh, the same in \
    ~/.zshrc.\nFor fish, run `forge completions fish > ~/.config/fish/completions/forge.fish`."
)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(context: &Context, args: Args) -> Output {
    let script = script(args.shell);
    Output::new(context.format, &json!({ "script": script }), || script.clone())
}

pub fn script(shell: Shell) -> String {
    let mut bytes = Vec::new();
    clap_complete::generate(shell, &mut without_hidden(Cli::command()), "forge", &mut bytes);
    String::from_utf8(bytes).expect("the help is text")
}

/// The generator would offer the commands that only Forge itself gives.
fn without_hidden(command: clap::Command) -> clap::Command {
    let shown =
        command.get_subcommands().filter(|it| !it.is_hide_set()).cloned().map(without_hidden);
    clap::Command::new(command.get_name().to_owned())
        .about(command.get_about().cloned().unwrap_or_default())
        .args(command.get_arguments().cloned())
        .subcommands(shown)
        .disable_help_subcommand(true)
}
