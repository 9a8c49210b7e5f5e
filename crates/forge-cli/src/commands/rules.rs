//! `forge rules`

use std::fmt::Write;

use forge_core::hook::context::clip;
use forge_core::layout;
use forge_core::pipeline::Stage;
use forge_core::rules::{CommandPattern, Draft, Pattern, Rule, Rules, Scope};
use forge_exec::{Result, runs};
use serde_json::{Value, json};

use crate::cli::Context;
use crate::output::Output;
use crate::render::count;

const FIRST_RULE: &str = "Add one with `forge rules add NAME \"what to do, and why\"`.\n";

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Make .forge/rules, with a guide to the format
    Init,
    /// Add a rule, and replace none
    Add(Add),
    /// List the rules, Cursor's included (the default)
    List,
    /// Report every problem in the rules' files
    Validate,
    /// Print a rule as an agent is given it
    Show {
        /// The rule's name
        name: String,
    },
}

#[derive(Debug, clap::Args)]
struct Add {
    /// Its name, such as no-force-push
    name: String,
    /// What to do, and why
    #[arg(required = true)]
    text: Vec<String>,
    /// The files that it is about; may be repeated
    #[arg(long, value_name = "GLOB")]
    glob: Vec<String>,
    /// A stage in which it holds; may be repeated
    #[arg(long, value_delimiter = ',')]
    stage: Vec<Stage>,
    /// Refuse every change to its files, or with --forbid only those
    #[arg(long)]
    enforce: bool,
    /// Refuse changes that add this text or regular expression; may be repeated
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    forbid: Vec<String>,
    /// Refuse commands with these words or this regular expression; may be repeated
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    forbid_command: Vec<String>,
    /// always, stage, glob or manual [default: by --glob and --stage]
    #[arg(long)]
    scope: Option<Scope>,
    /// What it is about, in a line
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// A higher one comes first
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    priority: i32,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let project = context.project()?;
    Ok(match args.command.unwrap_or(Command::List) {
        Command::Init => {
            let created = runs::rules::init(&project)?;
            Output::new(context.format, &json!({ "created": created }), || {
                format!("{}/README.md describes a rule. {FIRST_RULE}", layout::RULES)
            })
        }
        Command::Add(add) => {
            let rule = runs::rules::add(&project, &add.into())?;
            Output::new(context.format, &data(&rule), || {
                let refusal = rule.blocked().map(|blocked| format!("Forge refuses {blocked}.\n"));
                format!(
                    "Added {}. The agent is told of it {}.\n{}",
                    rule.file,
                    moment(&rule),
                    refusal.unwrap_or_default()
                )
            })
        }
        Command::List => {
            let rules = project.rules()?;
            let listed = Vec::from_iter(rules.iter().map(data));
            Output::new(context.format, &json!({ "rules": listed }), || list(&rules))
        }
        Command::Validate => validate(context, &project.rules()?),
        Command::Show { name } => {
            let found = runs::rules::show(&project, &name)?;
            let shown = Vec::from_iter(found.iter().map(data));
            Output::new(context.format, &json!({ "rules": shown }), || {
                String::from_iter(found.iter().map(Rule::text)).trim_start().to_owned()
            })
        }
    })
}

impl From<Add> for Draft {
    fn from(add: Add) -> Self {
        Self {
            name: add.name,
            text: add.text.join(" "),
            scope: add.scope,
            description: add.description,
            globs: add.glob,
            stages: add.stage,
            priority: add.priority,
            enforce: add.enforce,
            forbid: add.forbid,
            forbid_command: add.forbid_command,
        }
    }
}

fn list(rules: &Rules) -> String {
    let Some(width) = rules.iter().map(|rule| rule.name().chars().count()).max() else {
        return format!("This project has no rules. {FIRST_RULE}");
    };
    let mut text = String::new();
    for rule in rules.iter() {
        _ = writeln!(text, "{:width$}  {}", rule.name(), clip(rule.summary(), 100));
        let origin = if rule.is_cursors() { "Cursor's; " } else { "" };
        _ = writeln!(text, "{:width$}    {origin}told {}", "", moment(rule));
        if let Some(blocked) = rule.blocked() {
            _ = writeln!(text, "{:width$}    refuses {blocked}", "");
        }
        if !rule.problems.is_empty() {
            _ = writeln!(text, "{:width$}    broken: `forge rules validate` says why", "");
        }
    }
    text
}

fn validate(context: &Context, rules: &Rules) -> Output {
    let problems = Vec::from_iter(rules.iter().flat_map(|rule| {
        let problems = rule.problems.iter();
        problems.map(|it| json!({ "file": rule.file, "line": it.line, "message": it.message }))
    }));
    let (total, passed) = (rules.iter().count(), problems.is_empty());
    let data = json!({ "passed": passed, "checked": total, "problems": problems });
    let output = Output::new(context.format, &data, || {
        let lines = String::from_iter(rules.problems().map(|problem| problem + "\n"));
        format!("{lines}{}, {}.\n", count(total, "rule"), count(problems.len(), "problem"))
    });
    output.passing_if(passed)
}

/// When a rule's text reaches the agent.
pub fn moment(rule: &Rule) -> String {
    let stages = Vec::from_iter(rule.stages.iter().map(Stage::to_string)).join(" or ");
    let when = match rule.scope {
        Scope::Always | Scope::Stage => "when a conversation starts".to_owned(),
        Scope::Glob => format!("on a first write to {}", rule.globs),
        Scope::Manual => format!("when a prompt names @{}", rule.name()),
    };
    if stages.is_empty() { when } else { format!("{when}, at stage {stages}") }
}

pub fn data(rule: &Rule) -> Value {
    json!({
        "name": rule.name(),
        "file": rule.file,
        "scope": rule.scope,
        "description": rule.description,
        "stages": rule.stages,
        "globs": rule.globs,
        "priority": rule.priority,
        "severity": rule.severity,
        "enforce": rule.enforce,
        "forbid": Vec::from_iter(rule.forbid.iter().map(Pattern::as_str)),
        "forbid_command": Vec::from_iter(rule.forbid_command.iter().map(CommandPattern::as_str)),
        "body": rule.body,
        "problems": rule.problems,
    })
}
