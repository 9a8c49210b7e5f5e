//! `forge adopt`

use std::fmt::Write;

use forge_core::adoption::{Holdings, legacy};
use forge_core::guard::Act;
use forge_core::pipeline::Stage;
use forge_exec::Result;
use forge_exec::runs::adopt::{self, Adopted, Inference, Proposal, Touch};
use forge_exec::runs::init::Sharing;
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;
use crate::render::{self, count};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Show what would happen, change nothing and ask no model
    #[arg(long)]
    pub dry_run: bool,
    /// Ask no model for drafts, even if there is no spec
    #[arg(long)]
    no_infer: bool,
    /// Have git ignore all of Forge's files
    #[arg(long)]
    local: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    (!args.dry_run).then(|| context.caller.permit(Act::Adopt)).transpose()?;
    let inference = if args.no_infer { Inference::Declined } else { Inference::Allowed };
    let sharing = if args.local { Sharing::Local } else { Sharing::Shared };
    let proposal = adopt::propose(&context.folder, context.caller, inference, sharing)?;
    let done = (!args.dry_run).then(|| adopt::adopt(&proposal, context.caller)).transpose()?;
    let Holdings { requirements, tasks, sources, .. } = proposal.holdings;
    let areas: Vec<_> = proposal.areas.iter().map(|area| &area.name).collect();
    let data = json!({
        "dry_run": args.dry_run, "root": proposal.project.root, "stage": proposal.holdings.stage().0,
        "profile": proposal.profile.as_ref().map(|found| found.profile),
        "found": { "requirements": requirements, "tasks": tasks, "sources": sources },
        "specs": proposal.specs, "tasks": proposal.tasks, "areas": areas, "drafts": proposal.drafts,
        "moves": proposal.moves, "config_changes": proposal.mendings, "kept": proposal.kept, "warnings": proposal.warnings,
        "created": touched(&proposal, Touch::Create), "changed": touched(&proposal, Touch::Change), "removed": touched(&proposal, Touch::Remove),
    });
    Ok(Output::new(context.format, &data, || {
        proposed(&proposal) + &done.as_ref().map_or_else(|| pending(&proposal), outcome)
    }))
}

fn touched(proposal: &Proposal, wanted: Touch) -> Vec<String> {
    let files = proposal.files.iter().filter(|(_, touch)| **touch == wanted);
    files.map(|(path, _)| path.to_string()).collect()
}

fn proposed(proposal: &Proposal) -> String {
    let Holdings { requirements, tasks, sources, .. } = proposal.holdings;
    let mut text = format!(
        "Found {}, {} and {}.\n",
        count(requirements, "requirement"),
        count(tasks, "task"),
        count(sources, "source file")
    );
    let mut list = |label: &str, items: Vec<String>| {
        items.iter().for_each(|item| _ = writeln!(text, "  {label:<8} {item}"))
    };
    list("specs", proposal.specs.clone());
    list("tasks", proposal.tasks.clone());
    list(
        "read",
        proposal
            .areas
            .iter()
            .map(|area| format!("{} ({}), by a model", area.name, count(area.files.len(), "file")))
            .collect(),
    );
    let kept = proposal.kept.iter().filter(|path| !proposal.files.contains_key(*path));
    list("keep", kept.map(ToString::to_string).collect());
    let with_note = |path: String| match proposal.drafts.iter().any(|draft| *draft == path) {
        true => format!("{path}, a draft"),
        false => path,
    };
    for (label, touch) in
        [("create", Touch::Create), ("change", Touch::Change), ("remove", Touch::Remove)]
    {
        list(label, touched(proposal, touch).into_iter().map(with_note).collect());
    }
    list("move", proposal.moves.iter().map(|(from, to)| format!("{from} to {to}")).collect());
    let copy =
        proposal.mendings.first().map(|_| format!("the old text stays in {}", legacy::OLD_CONFIG));
    list("config", proposal.mendings.iter().cloned().chain(copy).collect());
    list("warning", proposal.warnings.clone());
    text.extend(proposal.profile.as_ref().map(render::profile));
    let (stage, reason) = proposal.holdings.stage();
    if let Some(last) = stage.previous() {
        _ = writeln!(text, "Each stage up to {last} counts as adopted, since {reason}.");
    }
    if sources > 0 && stage < Stage::BUILD {
        text.push_str("Code is shut until stage 6. To open it now, run `forge force-advance --to 6 --reason \"…\"` afterwards.\n");
    }
    text
}

fn pending(proposal: &Proposal) -> String {
    let stage = proposal.holdings.stage().0;
    format!(
        "It would stand at stage {stage} ({}).\nNothing was changed. Next: a person runs `forge adopt`.\n",
        stage.title()
    )
}

fn outcome(done: &Adopted) -> String {
    let mut text = String::new();
    if let Some((requirements, unfounded)) = done.inferred {
        let (kept, dropped) = (count(requirements, "requirement"), count(unfounded, "claim"));
        _ = writeln!(
            text,
            "Inferred {kept}, and left out {dropped} that named no real file. Read the drafts before you rely on them."
        );
    }
    text + &render::position(done.position)
}
