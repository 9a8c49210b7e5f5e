//! `forge typed`: carries out a slash command for the hook, and answers in the hook's protocol.

use clap::Parser;
use forge_core::guard::Act;
use forge_core::hook::slash::{Action, Slash};
use forge_core::hook::{Event, Payload, Reply};
use forge_core::pipeline::Stage;
use forge_exec::effects::host::{self, Caller};
use forge_exec::engine::{Job, Order};
use forge_exec::project::Project;
use forge_exec::{Error, Result, hook, runs};

use crate::cli::Cli;
use crate::output::{Exit, Format, Output};

pub fn run() -> Result<Output> {
    let payload = hook::read_payload(std::io::stdin().lock()).unwrap_or_default();
    let reply = Slash::named(&payload.command_name)
        .map_or(Ok(Reply::default()), |slash| answer(slash, &payload));
    let reply =
        reply.unwrap_or_else(|error| Reply::block(Output::error(&error, Format::Text).stderr));
    Ok(Output { stdout: reply.write(), stderr: String::new(), exit: Exit::Done })
}

fn answer(slash: Slash, payload: &Payload) -> Result<Reply> {
    let caller = Caller::of_slash_command();
    let project =
        || hook::project(payload).ok_or_else(|| Error::NoProject(hook::home_folder(payload)));
    let instruct = |text: String| Reply::context(Event::UserPromptExpansion, &host::spell(&text));
    let arguments = slash.arguments(&payload.command_args);
    let mut words = [vec!["forge".into()], arguments.clone()].concat();
    let parsed = Cli::try_parse_from(&words);
    let is_long = parsed.as_ref().is_ok_and(Cli::is_long);
    let action = match slash.action {
        // The hook has no time to wait for a model.
        Action::Show | Action::Run if is_long => Action::Delegate,
        action => action,
    };
    Ok(match action {
        Action::Work(stage) => instruct(work(&project()?, Some(stage))?),
        Action::Resume => instruct(work(&project()?, None)?),
        Action::Show => Reply::block(command(slash, payload, caller)),
        Action::Run | Action::RunForPerson(_) => {
            let text = command(slash, payload, caller);
            Reply::context(
                Event::UserPromptExpansion,
                &format!("[Forge] Output of /forge:{}:\n{text}", slash.name),
            )
            .telling(text)
        }
        Action::Delegate => {
            match parsed {
                Err(error) => return Ok(Reply::block(Output::usage(&error, Format::Text).stderr)),
                Ok(_) if is_long => {
                    let folder = hook::project(payload)
                        .map_or_else(|| hook::home_folder(payload), |project| project.root);
                    let order = Order { arguments, by_person: caller != Caller::Agent, folder };
                    let job = Job::file(&Project::nearest(&order.folder), &order)?;
                    words.splice(1.., ["continue".into(), job.token().into()]);
                }
                // A list or a plan runs nothing, and needs no model.
                Ok(_) if !matches!(slash.name, "verify" | "docs-refresh") => {
                    return Ok(Reply::block(command(slash, payload, caller)));
                }
                Ok(_) => {}
            }
            instruct(forge_core::hook::context::delegation(&words))
        }
        Action::Off => {
            caller.permit(Act::TurnOff)?;
            hook::turn_off(&project()?, payload)?;
            let text = "Forge is off in this conversation: it guards nothing here. `/forge:on` turns it back on.";
            instruct(format!("[Forge] {text}")).telling(text.into())
        }
        Action::On => {
            hook::turn_on(&project()?, payload)?;
            instruct(format!("[Forge] Forge is on again.\n{}", hook::briefing(&project()?)?))
                .telling("Forge is on again.".into())
        }
    })
}

/// What the command of the same name prints.
fn command(slash: Slash, payload: &Payload, caller: Caller) -> String {
    let folder =
        hook::project(payload).map_or_else(|| hook::home_folder(payload), |project| project.root);
    let words = ["forge".into(), "-C".into(), folder.into_string()]
        .into_iter()
        .chain(slash.arguments(&payload.command_args));
    let output = Cli::try_parse_from(words)
        .map_or_else(|error| Output::usage(&error, Format::Text), |cli| cli.run(caller));
    (output.stdout + &output.stderr).trim_end().to_owned()
}

/// What the model is to do for a stage's command.
fn work(project: &Project, stage: Option<Stage>) -> Result<String> {
    let position = project.position(&project.state()?.ok_or(Error::NoPipeline)?)?;
    let (stage, brief) = runs::status::brief(Some(project), stage)?;
    let current = position.stage;
    if stage <= current {
        return Ok(format!("{}\n{brief}", hook::briefing(project)?));
    }
    if current.next() == Some(stage) {
        return Ok(format!(
            "[Forge] Stage {current} ({}) has not passed. Run `forge advance`. If it fails, tell the person what is missing and stop. \
             If it passes, run `forge brief` and follow that.",
            current.title()
        ));
    }
    Err(Error::Usage {
        problem: format!(
            "this project is at stage {current} ({}), and stage {stage} comes later",
            current.title()
        ),
        hint: format!(
            "type `/forge:{}`, or skip ahead with `/forge:force-advance --to {stage} <reason>`",
            current.command()
        ),
    })
}
