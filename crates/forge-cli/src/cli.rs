//! The command line's grammar.

use camino::{Utf8Path, Utf8PathBuf};
use clap::{Parser, Subcommand};
use forge_exec::effects::files;
use forge_exec::effects::host::{self, Caller};
use forge_exec::engine::{Job, Order};
use forge_exec::project::Project;
use forge_exec::{Error, Result};

use crate::commands::*;
use crate::output::{Format, Output};

/// Makes Claude Code prove its work.
#[derive(Debug, Parser)]
#[command(name = "forge", version, max_term_width = 80, after_help = AFTER_HELP)]
pub struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, display_order = 100)]
    folder: Option<Utf8PathBuf>,
    /// Print JSON, errors included
    #[arg(long, global = true, display_order = 101)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "Try `forge verify` in any repository. `forge COMMAND --help` says more.\n\
    Exit status: 0 done or passed, 1 a verdict against, 2 bad usage or input,\n3 waiting or paused.";

#[derive(Debug, Subcommand)]
enum Command {
    /// Add the plugin to Claude Code, or bring it up to date
    Install(install::Install),
    /// Remove the plugin, or with --purge all that Forge stored
    Uninstall(uninstall::Args),
    /// Set this folder up as a Forge project
    Init(init::Args),
    /// Take over an existing project where it stands (a person only)
    Adopt(adopt::Args),
    /// List the kinds of product, or choose one (a person only)
    SetProfile(set_profile::Args),
    /// Show the stage, task, blockers and next command
    Status,
    /// Print what to do at a stage
    Brief(brief::Args),
    /// Judge a stage's gate, and move nothing
    Gate(gate::Args),
    /// Pass the stage if its gate and all earlier ones hold
    Advance(advance::Args),
    /// Go on although a gate fails, on the record (a person only)
    ForceAdvance(force_advance::Args),
    /// Judge every passed gate again from the files, as CI should
    Check(check::Args),
    /// Follow each requirement to its tasks, code and tests
    Trace(trace::Args),
    /// Compare the change with its baseline, test by test
    Verify(verify::Args),
    /// Have four reviewers read a change, and merge what they find
    Review(review::Args),
    /// List, plan or run a graph of prompts and commands
    Flow(flow::Args),
    /// Work stage after stage, and move on only through the gates
    Autopilot(autopilot::Args),
    /// Slice the plan's tasks into sprints
    #[command(subcommand)]
    Sprint(sprint::Command),
    /// Agree to a changed requirement or lost tests (a person only)
    Accept(accept::Args),
    /// Record a decision or a reflection
    Note(note::Args),
    /// Go back to a stage that has passed
    Reopen(reopen::Args),
    /// Start the next cycle after a release
    #[command(subcommand)]
    Cycle(cycle::Command),
    /// Explain a criterion, stage, requirement, rule, tag or blocker
    Why(why::Args),
    /// Add and list the rules that an agent is held to
    Rules(rules::Args),
    /// Add, list, vote on and recall what has been learned
    Lessons(lessons::Args),
    /// Approve or reject the skills mined from work that passed
    Skills(skills::Args),
    /// Share what has proved itself with your other projects
    Graduate(graduate::Args),
    /// Look the lessons over for decay, repeats and contradictions
    #[command(alias = "dreamer-run")]
    Dream(dream::Args),
    /// Write the cycle's retrospective from the record
    Retro(retro::Args),
    /// Run the analysers that fit, and score the code from 0 to 100
    #[command(alias = "code-hygiene")]
    Hygiene(hygiene::Args),
    /// Find what is dead, stale or bloated in docs and memory files
    DocsRefresh(docs_refresh::Args),
    /// Have the Observer note risky or untested changes, and drift
    Watch(watch::Args),
    /// Test the hook and the stores: healthy, degraded or failing
    #[command(alias = "health-check")]
    Health,
    /// Write one HTML page of the pipeline, trace, evidence and runs
    Report(report::Args),
    /// Show what headless agents have spent, against the caps
    Cost,
    /// Examine the installation and the project, and name each fix
    Doctor,
    /// Settle conflicted state and receipts by judging again
    Repair,
    /// Take one task from a sentence to a proven commit
    Do(work::Args),
    /// List, park, resume, spawn, complete or abandon tasks
    #[command(subcommand)]
    Task(task::Command),
    /// Work through BACKLOG.md, and keep only what the checks accept
    Run(backlog::Args),
    /// Bring the loop's finished tasks onto your branch
    Land(land::Args),
    /// Show the latest loop's iterations
    Log(log::Args),
    /// Ask whatever is running here to stop before its next step
    Stop,
    /// Print one line for Claude Code's status line
    Statusline,
    /// Go on with a command that is waiting or still at work
    Continue(proceed::Args),
    /// Print a script that completes Forge's commands in a shell
    Completions(completions::Args),
    /// Print the JSON Schema of the config or of flows
    Schema(schema::Args),
    /// Run a long command apart from the agent's shell
    #[command(hide = true)]
    Job(job::Args),
    /// Carry out a slash command for the hook
    #[command(hide = true)]
    Typed,
}

/// What every command is given.
#[derive(Debug)]
pub struct Context {
    /// Where it runs: absolute and resolved.
    pub folder: Utf8PathBuf,
    pub caller: Caller,
    pub audience: Audience,
    pub format: Format,
}

/// Who reads what a command prints.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// A person or a script.
    Terminal,
    /// The model in a person's conversation, which attends a job.
    Conversation,
}

impl Cli {
    /// Runs the command. A long one from an agent's shell becomes a job.
    pub fn run(self, caller: Caller) -> Output {
        let format = self.format();
        let run = || {
            let cwd = host::cwd()?;
            if caller != Caller::Agent || !self.command.is_long() {
                return self.run_from(&cwd, caller, Audience::Terminal);
            }
            let project = Project::nearest(&self.folder(&cwd)?);
            let mut order = Order {
                arguments: std::env::args().skip(1).collect(),
                folder: cwd,
                by_person: false,
            };
            if matches!(&self.command, Command::Review(args) if args.reads_stdin()) {
                order.carry(&project, &host::input()?)?;
            }
            let earlier = matches!(self.command, Command::Continue(_))
                .then(|| proceed::unreported(&project))
                .flatten();
            job::attend(&earlier.map_or_else(|| Job::file(&project, &order), Ok)?)
        };
        run().unwrap_or_else(|error| Output::error(&error, format))
    }

    /// Runs the command of a job.
    pub fn run_apart(self, cwd: &Utf8Path, caller: Caller) -> Output {
        let format = self.format();
        self.run_from(cwd, caller, Audience::Conversation)
            .unwrap_or_else(|error| Output::error(&error, format))
    }

    /// Whether it may take longer than a hook or an agent's shell waits.
    pub fn is_long(&self) -> bool {
        self.command.is_long()
    }

    fn run_from(self, cwd: &Utf8Path, caller: Caller, audience: Audience) -> Result<Output> {
        let context =
            Context { folder: self.folder(cwd)?, caller, audience, format: self.format() };
        self.command.run(&context)
    }

    fn format(&self) -> Format {
        if self.json { Format::Json } else { Format::Text }
    }

    fn folder(&self, cwd: &Utf8Path) -> Result<Utf8PathBuf> {
        let folder = files::resolve(&cwd.join(self.folder.as_deref().unwrap_or("".into())));
        if folder.is_dir() {
            return Ok(folder);
        }
        Err(Error::Usage {
            problem: format!("{folder} is not a folder"),
            hint: "check the path after -C".into(),
        })
    }
}

impl Command {
    fn is_long(&self) -> bool {
        match self {
            Self::Flow(args) => args.runs(),
            Self::Adopt(args) => !args.dry_run,
            Self::Autopilot(args) => !args.dry_run,
            Self::Continue(args) => args.token.is_none(),
            Self::Hygiene(args) => args.is_long(),
            Self::DocsRefresh(args) => args.is_long(),
            Self::Watch(args) => args.is_long(),
            Self::Why(args) => args.deep,
            Self::Dream(args) => args.deep,
            Self::Run(_) | Self::Land(_) => true,
            Self::Review(_) | Self::Do(_) | Self::Task(task::Command::Resume { .. }) => true,
            _ => false,
        }
    }

    fn run(self, context: &Context) -> Result<Output> {
        match self {
            Self::Install(args) => install::run(context, args),
            Self::Uninstall(args) => uninstall::run(context, args),
            Self::Init(args) => init::run(context, args),
            Self::Adopt(args) => adopt::run(context, args),
            Self::SetProfile(args) => set_profile::run(context, args),
            Self::Status => status::run(context),
            Self::Brief(args) => brief::run(context, args),
            Self::Gate(args) => gate::run(context, args),
            Self::Advance(args) => advance::run(context, args),
            Self::ForceAdvance(args) => force_advance::run(context, args),
            Self::Check(args) => check::run(context, args),
            Self::Trace(args) => trace::run(context, args),
            Self::Verify(args) => verify::run(context, args),
            Self::Review(args) => review::run(context, args),
            Self::Flow(args) => flow::run(context, args),
            Self::Autopilot(args) => autopilot::run(context, args),
            Self::Sprint(command) => sprint::run(context, command),
            Self::Accept(args) => accept::run(context, args),
            Self::Note(args) => note::run(context, args),
            Self::Reopen(args) => reopen::run(context, args),
            Self::Cycle(command) => cycle::run(context, command),
            Self::Why(args) => why::run(context, args),
            Self::Rules(args) => rules::run(context, args),
            Self::Lessons(args) => lessons::run(context, args),
            Self::Skills(args) => skills::run(context, args),
            Self::Graduate(args) => graduate::run(context, args),
            Self::Dream(args) => dream::run(context, args),
            Self::Retro(args) => retro::run(context, args),
            Self::Hygiene(args) => hygiene::run(context, args),
            Self::DocsRefresh(args) => docs_refresh::run(context, args),
            Self::Report(args) => report::run(context, args),
            Self::Watch(args) => watch::run(context, args),
            Self::Health => health::run(context),
            Self::Cost => cost::run(context),
            Self::Doctor => doctor::run(context),
            Self::Repair => repair::run(context),
            Self::Do(args) => work::run(context, args),
            Self::Task(command) => task::run(context, command),
            Self::Run(args) => backlog::run(context, args),
            Self::Land(args) => land::run(context, args),
            Self::Log(args) => log::run(context, args),
            Self::Stop => stop::run(context),
            Self::Statusline => statusline::run(context),
            Self::Continue(args) => proceed::run(context, args),
            Self::Completions(args) => Ok(completions::run(context, args)),
            Self::Schema(args) => Ok(schema::run(args)),
            Self::Job(args) => job::run(args),
            Self::Typed => typed::run(),
        }
    }
}

impl Context {
    /// The project that the command runs in.
    pub fn project(&self) -> Result<Project> {
        Project::find(&self.folder)
    }
}
