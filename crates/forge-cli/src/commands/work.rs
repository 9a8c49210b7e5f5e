//! `forge do`

use forge_core::crew::grant::Leave;
use forge_core::markup::word;
use forge_core::task::board::Options;
use forge_core::task::report::{self, Outcome, Report};
use forge_exec::Result;
use forge_exec::effects::host;
use forge_exec::project::Project;
use forge_exec::runs::crew;
use forge_exec::runs::task::{self, Call, Company, Which};
use serde_json::json;

use crate::cli::{Audience, Context};
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What to do [default: go on with the task that was worked last]
    task: Vec<String>,
    /// Treat it as large: research, a reviewed plan, waves, three reviewers and an audit
    #[arg(long)]
    full: bool,
    /// Have it planned and the plan reviewed, whatever its size
    #[arg(long)]
    plan: bool,
    /// Stop at the reviewed plan; `forge do` builds it later
    #[arg(long, conflicts_with = "existing")]
    plan_only: bool,
    /// Clear up a vague task with questions first
    #[arg(long)]
    discuss: bool,
    /// Take the uncommitted change as it is through review and commit
    #[arg(long)]
    existing: bool,
    /// Leave the proven change uncommitted
    #[arg(long)]
    no_commit: bool,
    #[command(flatten)]
    permissions: Permissions,
}

/// What headless agents may do. Both options are saved for the repository.
#[derive(Debug, clap::Args)]
pub struct Permissions {
    /// Save what headless agents may do: any of edits, checks, run, packages and sandbox (a person only)
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    grant: Vec<Leave>,
    /// Save one more of Claude Code's allow rules, such as 'Bash(make *)' (a person only)
    #[arg(long, value_name = "RULE")]
    allow: Vec<String>,
}

impl Permissions {
    pub fn save(&self, context: &Context, project: &Project) -> Result<()> {
        crew::allow(project, context.caller, &self.grant, &self.allow)
    }
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let Args { full, plan, plan_only, discuss, existing, no_commit, .. } = args;
    let project = Project::nearest(&context.folder);
    args.permissions.save(context, &project)?;
    let mut text = args.task.join(" ");
    if existing && text.trim().is_empty() {
        text = task::unproven(&project)?.unwrap_or_else(|| "Commit the present change".into());
    }
    let which = match text.trim() {
        "" => Which::Open(None),
        text => Which::Text(text),
    };
    let options = Options { full, plan, discuss, existing, no_commit };
    work_on(context, Call { options, plan_only, ..call(context, which) })
}

/// A plain call for a task, by whoever runs this command.
pub fn call<'a>(context: &Context, which: Which<'a>) -> Call<'a> {
    let company = match context.audience {
        Audience::Conversation => {
            Company::Conversation(host::variable("CLAUDE_CODE_SESSION_ID").unwrap_or_default())
        }
        Audience::Terminal if host::is_attended() => Company::Terminal,
        Audience::Terminal => Company::Nobody,
    };
    Call {
        which,
        options: Options::default(),
        plan_only: false,
        answers: None,
        company,
        caller: context.caller,
    }
}

pub fn work_on(context: &Context, call: Call<'_>) -> Result<Output> {
    let report = task::work_on(&Project::nearest(&context.folder), &call)?;
    let (confidence, raise) = report.confidence();
    let mut data = json!(report);
    let verdict = report.bundle.as_ref().map(|bundle| bundle.verdict);
    for (name, value) in
        [("verdict", json!(verdict)), ("confidence", json!(confidence)), ("raise", json!(raise))]
    {
        data[name] = value;
    }
    // A proven change that could not be committed is not what was asked for.
    let passed = report.outcome != Outcome::Failed && report.reason.is_none();
    Ok(Output::new(context.format, &data, || text(&report, context.audience)).passing_if(passed))
}

fn text(report: &Report, audience: Audience) -> String {
    let paper = |name| report::paper(&report.id, name);
    let proven = format!(
        "Confidence is {}. The Evidence Bundle is in {}.",
        word(&report.confidence().0),
        report::record_file(&report.id)
    );
    let next = match report.outcome {
        Outcome::Planned => format!("The plan is in {}. `forge do` builds it.", paper("plan.md")),
        Outcome::Failed => format!(
            "The task is parked, with its papers in {} and its changes in the working tree.\n\
             `forge do` tries again, `forge do --existing` takes the change once you have mended it, and `forge task abandon` gives it up.",
            paper("")
        ),
        Outcome::Committed => proven,
        Outcome::Uncommitted => format!(
            "{proven}\nCommit it yourself, or `forge do --existing \"<subject>\"` commits all that is uncommitted."
        ),
    };
    let bundle = if audience == Audience::Terminal && report.bundle.is_some() {
        report.markdown() + "\n"
    } else {
        String::new()
    };
    format!(
        "{bundle}{}. It cost {}.\n{next}\n{}",
        report.headline().trim_end_matches('.'),
        report.cost,
        report.stale_docs()
    )
}
