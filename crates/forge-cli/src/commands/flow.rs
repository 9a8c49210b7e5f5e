//! `forge flow`

use std::fmt::Write;

use forge_core::layout;
use forge_exec::Result;
use forge_exec::project::Project;
use forge_exec::runs::flow::{self, Approval, Entry, Freshness, Plan, Request};

use crate::cli::Context;
use crate::output::Output;
use crate::render::count;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The flow to run [default: list the flows]
    name: Option<String>,
    /// The value of each of its inputs
    #[arg(value_name = "INPUT=VALUE", value_parser = input)]
    inputs: Vec<(String, String)>,
    /// Show the waves, the estimate and what the limits would drop, and run nothing
    #[arg(long, requires = "name", conflicts_with_all = ["fresh", "apply"])]
    plan: bool,
    /// Run every node, even those that have not changed
    #[arg(long, requires = "name")]
    fresh: bool,
    /// Write the proposed change to the project's files (a person only)
    #[arg(long, requires = "name")]
    apply: bool,
}

impl Args {
    /// Whether a flow is to be run, and not just listed or planned.
    pub fn runs(&self) -> bool {
        self.name.is_some() && !self.plan
    }
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let project = Project::nearest(&context.folder);
    let Some(name) = &args.name else {
        let flows = flow::list(&project);
        let data = serde_json::json!({ "flows": flows });
        return Ok(Output::new(context.format, &data, || list(&flows)));
    };
    if args.plan {
        let planned = flow::plan(&project, name, &args.inputs)?;
        return Ok(Output::new(context.format, &planned, || plan(&planned)));
    }
    let request = Request {
        name,
        inputs: &args.inputs,
        freshness: if args.fresh { Freshness::Fresh } else { Freshness::Reuse },
        approval: if args.apply { Approval::Apply } else { Approval::Propose },
        caller: context.caller,
    };
    let ran = flow::run(&project, request)?;
    let output = Output::new(context.format, &ran, || ran.value.markdown());
    Ok(output.passing_if(ran.value.passed()).unless_paused(ran.pause))
}

fn input(word: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = word.split_once('=').ok_or("write an input as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

fn list(flows: &[Entry]) -> String {
    if flows.is_empty() {
        return format!("There are no flows. Write one as {}/NAME.yaml.\n", layout::WORKFLOWS);
    }
    let mut text = String::new();
    for Entry { name, file, description, inputs, problem } in flows {
        let inputs = inputs.iter().map(|input| match &input.default {
            Some(default) => format!(" [{}={default}]", input.name),
            None => format!(" {}=…", input.name),
        });
        _ = writeln!(text, "{name}{}  ({file})", String::from_iter(inputs));
        for line in description.iter().chain(problem).flat_map(|words| words.lines()) {
            _ = writeln!(text, "    {line}");
        }
    }
    text
}

fn plan(Plan { waves, admitted, estimate, expanding, dropped }: &Plan) -> String {
    let mut text = String::new();
    for (wave, number) in waves.iter().zip(1..) {
        _ = writeln!(text, "Wave {number}: {}", wave.join(", "));
    }
    _ = writeln!(text, "Estimate: {estimate} for {}.", count(admitted.len(), "node"));
    if !expanding.is_empty() {
        _ = writeln!(text, "The items and children of {} will add to that.", expanding.join(", "));
    }
    for omission in dropped {
        _ = writeln!(text, "Would drop {}: {}", omission.id, omission.reason);
    }
    text
}
