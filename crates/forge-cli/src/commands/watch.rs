//! `forge watch`

use forge_exec::Result;
use forge_exec::runs::observer::{self, Asking, Observer, Standing, Start};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;
use crate::render::count;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Look once now and print the notes, with nothing left running
    #[arg(long)]
    once: bool,
    /// Never ask a model whether changed code still fits its requirements
    #[arg(long, global = true)]
    no_model: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Turn the Observer off
    Stop,
    /// Print the notes that stand
    List,
    #[command(hide = true)]
    Serve,
    #[command(hide = true)]
    Look,
}

impl Args {
    pub fn is_long(&self) -> bool {
        self.once && !self.no_model
    }
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let project = context.project()?;
    let observer = Observer::of(&project);
    let asking = |otherwise| if args.no_model { Asking::Never } else { otherwise };
    let text = match args.command {
        Some(Command::Serve) => observer.serve().map(|()| String::new())?,
        Some(Command::Look) => {
            observer::look(&project, asking(Asking::Sparingly)).map(|()| String::new())?
        }
        Some(Command::Stop) if observer.stop()? => "The Observer is off.\n".into(),
        Some(Command::Stop) => "The Observer was not on.\n".into(),
        Some(Command::List) => line(&observer.standing()?) + &notes(observer),
        None if args.once => {
            observer::look(&project, asking(Asking::Now)).map(|()| notes(observer))?
        }
        None => match observer.start(asking(Asking::Sparingly))? {
            Start::Started => {
                "The Observer is watching. Each conversation starts with its new notes.\n\
                               `forge watch stop` turns it off.\n"
                    .into()
            }
            Start::Running => "The Observer is watching already.\n".into(),
            Start::Excused(excuse) => format!(
                "Nothing was started: {excuse}.\n`forge watch --once` looks at the change now.\n"
            ),
        },
    };
    // The project may be gone, and reading its store would make that again.
    if !project.root.exists() {
        return Ok(Output::new(context.format, &(), || text));
    }
    let mut data = json!(observer.standing()?);
    (data["notes"], data["trouble"]) =
        (json!(observer.notebook().notes()), json!(observer.trouble()));
    Ok(Output::new(context.format, &data, || text))
}

/// How it stands, in a line.
pub fn line(standing: &Standing) -> String {
    let state = match (standing.wanted, standing.running) {
        (false, _) => "off",
        (true, true) => "running",
        (true, false) => "not running; the next conversation or `forge watch` starts it",
    };
    let notes = (standing.waiting > 0)
        .then(|| format!(" ({} not yet shown)", count(standing.waiting, "note")));
    format!("Observer: {state}{}\n", notes.unwrap_or_default())
}

fn notes(observer: Observer<'_>) -> String {
    let lines =
        String::from_iter(observer.notebook().notes().iter().map(|note| format!("{note}\n")));
    let trouble = observer.trouble().map(|trouble| format!("Its latest look failed: {trouble}\n"));
    trouble.unwrap_or_default() + if lines.is_empty() { "Nothing to note.\n" } else { &lines }
}
