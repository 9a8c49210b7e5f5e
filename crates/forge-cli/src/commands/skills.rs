//! `forge skills`

use camino::Utf8PathBuf;
use forge_exec::Result;
use forge_exec::memory::Revision;
use forge_memory::skill::{Skill, Status};
use serde_json::{Value, json};

use super::lessons::Direction;
use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List the skills that have been mined here (the default)
    List,
    /// Print a skill as Claude Code would load it
    Show {
        /// The skill's name
        name: String,
    },
    /// Make a skill load in this project (a person only)
    Approve {
        /// The skill's name
        name: String,
    },
    /// Change a skill's words, by default in your editor
    Edit {
        /// The skill's name
        name: String,
        /// Take them from this file
        #[arg(long, value_name = "FILE")]
        from: Option<Utf8PathBuf>,
        /// Change only the line that says when to use it
        #[arg(long, value_name = "TEXT", conflicts_with = "from")]
        description: Option<String>,
    },
    /// Turn a skill down, so that it is not proposed again
    Reject {
        /// The skill's name
        name: String,
    },
    /// Raise or lower a skill's weight by one; at 0 it cannot graduate
    Vote {
        /// The skill's name
        name: String,
        /// Which way
        direction: Direction,
    },
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let project = context.project()?;
    let (memory, caller) = (project.memory(), context.caller);
    let skill = match args.command.unwrap_or(Command::List) {
        Command::List => return Ok(list(context, &memory.skills()?)),
        Command::Show { name } => {
            let skill = memory.skill(&name)?;
            return Ok(Output::new(context.format, &data(&skill), || skill.file()));
        }
        Command::Approve { name } => {
            let skill = memory.approve(&name, caller)?;
            return Ok(Output::new(context.format, &data(&skill), || {
                format!(
                    "Approved. Claude Code loads it from {}; commit that to share it.\n",
                    memory.skill_file(&name)
                )
            }));
        }
        Command::Edit { name, from, description } => {
            let from = from.map(|file| Revision::File(context.folder.join(file)));
            let revision = from.or(description.map(Revision::Description));
            memory.edit(&name, revision.unwrap_or(Revision::Editor), caller)?
        }
        Command::Reject { name } => memory.reject(&name, caller)?,
        Command::Vote { name, direction } => memory.vote_on_skill(&name, direction.into())?,
    };
    Ok(Output::new(context.format, &data(&skill), || line(&skill)))
}

fn list(context: &Context, skills: &[Skill]) -> Output {
    Output::new(
        context.format,
        &json!({ "skills": Vec::from_iter(skills.iter().map(data)) }),
        || {
            let next = match skills.iter().find(|skill| skill.status == Status::Proposed) {
                Some(Skill { name, .. }) => format!(
                    "Next: read `forge skills show {name}`, then approve, edit or reject it.\n"
                ),
                None if skills.is_empty() => {
                    "No skills yet. One is proposed once the same steps have passed three times.\n"
                        .into()
                }
                None => String::new(),
            };
            String::from_iter(skills.iter().map(line)) + &next
        },
    )
}

fn line(skill: &Skill) -> String {
    let Skill { name, status, standing, text, .. } = skill;
    let status = format!("{status:?}").to_lowercase();
    let reuses = crate::render::count(standing.helped as usize, "reuse");
    format!("{name} ({status}, weight {}, {reuses}) {}\n", standing.weight, text.description)
}

fn data(skill: &Skill) -> Value {
    let Skill { name, status, standing, text, .. } = skill;
    json!({
        "name": name, "status": status, "weight": standing.weight, "reuses": standing.helped,
        "description": text.description, "body": text.body,
    })
}
