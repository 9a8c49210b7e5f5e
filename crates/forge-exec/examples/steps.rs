//! Carries out a list of steps as one durable run, in the project around the working directory, and
//! prints their values. The end-to-end tests drive the engine through it.
//!
//! ```text
//! cargo run -p forge-exec --example steps -- demo '[{"ask": {"prompt": "Say hello."}}]'
//! ```
//!
//! In place of the steps, `list`, `stop`, `payer` or `supply=TEXT` acts on the run from outside.

use std::process::ExitCode;
use std::time::Duration;

use forge_core::dispatch::{Answer, Effort, Grant, Request, Schema, Tools};
use forge_core::spend::Money;
use forge_exec::effects::{executor, host, process};
use forge_exec::engine::{Registry, Run};
use forge_exec::project::Project;
use forge_exec::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    /// A dispatch.
    Ask(Box<Ask>),
    /// A shell command that changes the tree, and is not run again if it had done so.
    Change(String),
    /// A wait for a person.
    Wait(String),
    /// Steps that run at once.
    Together(Vec<Step>),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Ask {
    prompt: String,
    system: String,
    tools: Kit,
    grant: Grant,
    schema: Option<Schema>,
    via: Option<String>,
    effort: Option<Effort>,
    max_turns: Option<u32>,
    ceiling: Option<Money>,
    timeout_secs: Option<u64>,
    /// For how long limits are waited out.
    patience_secs: Option<u64>,
    /// The step whose conversation it goes on from.
    after: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kit {
    #[default]
    None,
    Read,
    Inspect,
    Edit,
}

fn main() -> ExitCode {
    let [_, key, order] = &std::env::args().collect::<Vec<_>>()[..] else {
        eprintln!("usage: steps KEY STEPS");
        return ExitCode::from(2);
    };
    match carry_out(key, order) {
        Ok(value) => {
            println!("{value:#}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{}", error.explained());
            ExitCode::from(match error {
                Error::Paused(_) => 3,
                Error::Interrupted => 130,
                _ => 2,
            })
        }
    }
}

fn carry_out(key: &str, order: &str) -> Result<Value> {
    let project = Project::nearest(&host::cwd()?);
    let registry = Registry::of(&project);
    let open = || Run::open(&project, "steps", key, project.config()?.cost_cap);
    if let Some(text) = order.strip_prefix("supply=") {
        let run = open()?;
        run.awaited().iter().try_for_each(|step| run.supply(&step.key, &text))?;
        return Ok(Value::Null);
    }
    match order {
        "list" => Ok(json!(registry.list()?)),
        "payer" => Ok(executor::payer(&project.root)?.to_string().into()),
        "stop" => {
            let heads = registry.list()?.into_iter().filter(|head| head.key == key);
            heads.map(|head| registry.stop(&head.id)).collect()
        }
        steps => {
            let steps: Vec<Step> = serde_json::from_str(steps).map_err(|error| Error::Usage {
                problem: format!("the steps are unreadable: {error}"),
                hint: "give them as a JSON list".into(),
            })?;
            let run = open()?;
            let mut values = Vec::new();
            for (number, step) in steps.iter().enumerate() {
                values.push(step.take(&run, &project, &number.to_string(), &values)?);
            }
            let summary = format!("{} steps for {}", values.len(), run.spent()?);
            run.finish(summary).map(|()| values.into())
        }
    }
}

impl Step {
    fn take(&self, run: &Run, project: &Project, key: &str, earlier: &[Value]) -> Result<Value> {
        Ok(match self {
            Self::Ask(ask) => json!(run.dispatch(key, &ask.request(project, earlier))?),
            Self::Wait(what) => run.waiting(key, what)?,
            Self::Change(line) => json!(run.changing(key, &project.root, |cut_short| {
                if cut_short.is_none_or(|change| change.is_empty()) {
                    let mut shell = std::process::Command::new("sh");
                    shell.args(["-c", line]);
                    process::run(shell, Duration::from_secs(600), (), |(), _| {})?;
                }
                Ok(())
            })?),
            Self::Together(steps) => std::thread::scope(|scope| {
                let start = |(number, step)| {
                    scope.spawn(move || {
                        Self::take(step, run, project, &format!("{key}.{number}"), earlier)
                    })
                };
                let threads: Vec<_> = steps.iter().enumerate().map(start).collect();
                threads
                    .into_iter()
                    .map(|it| it.join().expect("no step panics"))
                    .collect::<Result<_>>()
            })?,
        })
    }
}

impl Ask {
    fn request(&self, project: &Project, earlier: &[Value]) -> Request {
        let (role, tools) = match self.tools {
            Kit::None => ("adviser", Tools::None),
            Kit::Read => ("reviewer", Tools::Read),
            Kit::Inspect => ("tester", Tools::Inspect(self.grant.clone())),
            Kit::Edit => ("builder", Tools::Edit(self.grant.clone())),
        };
        let mut usual = Request::new(role, tools, &project.root, &self.prompt);
        if let Some(command) = &self.via {
            usual = usual.via(command);
        }
        let answer = self.after.and_then(|number| Answer::deserialize(earlier.get(number)?).ok());
        Request {
            system: self.system.clone(),
            schema: self.schema.clone(),
            effort: self.effort,
            max_turns: self.max_turns.unwrap_or(usual.max_turns),
            ceiling: self.ceiling.unwrap_or(usual.ceiling),
            timeout: self.timeout_secs.map_or(usual.timeout, Duration::from_secs),
            deadline: self.patience_secs.map(|seconds| host::now() + Duration::from_secs(seconds)),
            session: answer.and_then(|answer| answer.account.session),
            ..usual
        }
    }
}
