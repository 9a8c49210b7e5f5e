//! `forge lessons`

use std::fmt::Write;

use camino::Utf8PathBuf;
use forge_core::layout;
use forge_core::memory::enforce::Patterns;
use forge_core::pipeline::Stage;
use forge_exec::effects::host;
use forge_exec::memory::{Draft, Imported, Memory, Recalled, Typed, budget, merge_lessons};
use forge_exec::{Error, Result, runs};
use forge_memory::learning::Fate;
use forge_memory::recall::{Cue, Match, Situation};
use forge_memory::votes::{Rated, State, Tier, Vote};
use serde_json::{Value, json};

use crate::cli::Context;
use crate::output::Output;
use crate::render::count;

const REDACTED: &str = "What looked like a credential is now `<redacted>`, and is stored nowhere.\n\
    If it is none, write it into the file by hand.\n";

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Add a lesson, or upvote the one that says the same
    Add(Add),
    /// List this project's lessons and those that have graduated (the default)
    List {
        /// Only those with this tag
        #[arg(long)]
        tag: Option<String>,
        /// Retired and expired ones too
        #[arg(long)]
        all: bool,
    },
    /// Raise or lower a lesson's weight by one; at 0 it retires
    Vote {
        /// The lesson's ID
        id: String,
        /// Which way
        direction: Direction,
    },
    /// Show which lessons a task, a prompt or an error would recall, and why
    Recall {
        /// The situation
        #[arg(required_unless_present = "path")]
        text: Vec<String>,
        /// A file that would be changed, from the project's root; may be repeated
        #[arg(long)]
        path: Vec<String>,
    },
    /// Add the lessons in a Markdown list, such as knowledge.md
    Import {
        /// The file
        file: Utf8PathBuf,
    },
    /// Make a rule that refuses what a lesson speaks against
    Enforce {
        /// The lesson's ID
        id: String,
        /// Refuse changes that add this [default: what the lesson forbids in backticks]
        #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
        forbid: Vec<String>,
        /// Refuse commands with these words
        #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
        forbid_command: Vec<String>,
    },
    /// Merge two versions of a file of lessons into the first; git calls this
    #[command(hide = true)]
    Merge { base: Utf8PathBuf, ours: Utf8PathBuf, theirs: Utf8PathBuf },
}

#[derive(Debug, clap::Args)]
struct Add {
    /// What to do
    #[arg(required = true)]
    rule: Vec<String>,
    /// When it applies [default: in every conversation, unless --path or --failure is given]
    #[arg(long, value_name = "TEXT")]
    when: Option<String>,
    /// What happens otherwise
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,
    /// A subject of it; may be repeated
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
    /// The files whose first edit recalls it; may be repeated
    #[arg(long, value_name = "GLOB")]
    path: Vec<String>,
    /// The line of the error whose return recalls it
    #[arg(long, value_name = "TEXT")]
    failure: Option<String>,
    /// A stage in which it holds; may be repeated
    #[arg(long, value_delimiter = ',')]
    stage: Vec<Stage>,
    /// A type of project in which it holds; may be repeated
    #[arg(long, value_name = "TYPE", value_delimiter = ',')]
    project_type: Vec<String>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Direction {
    Up,
    Down,
}

impl From<Direction> for Vote {
    fn from(direction: Direction) -> Self {
        match direction {
            Direction::Up => Self::Up,
            Direction::Down => Self::Down,
        }
    }
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    if let Some(Command::Merge { base, ours, theirs }) = &args.command {
        let files = [base, ours, theirs].map(|file| context.folder.join(file));
        return match merge_lessons(files.each_ref().map(|file| file.as_path()))? {
            true => Ok(Output::new(context.format, &json!({ "merged": true }), String::new)),
            false => Err(Error::Usage {
                problem: format!("both sides changed the same part of {}", layout::LESSONS),
                hint: "choose between the marked lines".into(),
            }),
        };
    }
    let project = context.project()?;
    let memory = project.memory();
    match args.command.unwrap_or(Command::List { tag: None, all: false }) {
        Command::Merge { .. } => unreachable!("a merge needs no project, and is done above"),
        Command::Add(args) => add(context, memory, args),
        Command::List { tag, all } => list(context, memory, tag, all),
        Command::Vote { id, direction } => {
            let rated = memory.vote(&id, direction.into())?;
            Ok(Output::new(context.format, &data(&rated), || line(&rated)))
        }
        Command::Recall { text, path } => recall(context, memory, &text.join(" "), &path),
        Command::Import { file } => {
            let Imported { fates, redacted } = memory.import(&context.folder.join(file))?;
            let added = fates.iter().filter(|fate| matches!(fate, Fate::Added(_))).count();
            let known = fates.len() - added;
            let data = json!({ "added": added, "known": known, "redacted": redacted });
            Ok(Output::new(context.format, &data, || {
                let caveat = if redacted > 0 { REDACTED } else { "" };
                format!(
                    "Added {} to {}; {known} there already.\n{caveat}",
                    count(added, "lesson"),
                    layout::LESSONS
                )
            }))
        }
        Command::Enforce { id, forbid, forbid_command } => {
            let rule = runs::rules::enforce(
                &project,
                &id,
                Patterns { content: forbid, commands: forbid_command },
            )?;
            let content = Vec::from_iter(rule.forbid.iter().map(|it| it.as_str()));
            let commands = Vec::from_iter(rule.forbid_command.iter().map(|it| it.as_str()));
            let data = json!({ "file": rule.file, "globs": rule.globs, "forbid": content, "forbid_command": commands });
            Ok(Output::new(context.format, &data, || {
                let place = if rule.globs.is_empty() {
                    String::new()
                } else {
                    format!(" to {}", rule.globs)
                };
                let lock = (content.is_empty() && commands.is_empty())
                    .then(|| format!("  any change{place}\n"));
                let content =
                    content.iter().map(|it| format!("  changes that add `{it}`{place}\n"));
                let refused = content
                    .chain(commands.iter().map(|it| format!("  commands with `{it}`\n")))
                    .chain(lock);
                format!("Added {}, which refuses:\n{}", rule.file, String::from_iter(refused))
            }))
        }
    }
}

fn add(context: &Context, memory: Memory<'_>, args: Add) -> Result<Output> {
    let draft = Draft {
        when: args.when.unwrap_or_default(),
        rule: args.rule.join(" "),
        why: args.why.unwrap_or_default(),
        tags: args.tag,
        paths: args.path,
        failure: args.failure.unwrap_or_default(),
    };
    let Typed { fate, rated, gained, kept, is_redacted } =
        memory.add(&draft, &args.stage, args.project_type)?;
    let (result, opening) = match fate {
        Fate::Added(_) => ("added", format!("Added to {}:", layout::LESSONS)),
        _ => ("upvoted", "Upvoted the lesson that says the same:".into()),
    };
    let mut data = data(&rated);
    (data["result"], data["gained"], data["kept"], data["redacted"]) =
        (json!(result), json!(gained), json!(kept), json!(is_redacted));
    Ok(Output::new(context.format, &data, || {
        let mut text = format!("{opening}\n{}", line(&rated));
        for (key, value) in rated.lesson.details() {
            if gained.contains(&key) {
                _ = writeln!(text, "It now has {key}: {value}");
            } else if kept.contains(&key) {
                _ = writeln!(
                    text,
                    "It keeps its own {key}: {value}\nTo change that, edit {}.",
                    layout::LESSONS
                );
            }
        }
        text + if is_redacted { REDACTED } else { "" }
    }))
}

fn list(context: &Context, memory: Memory<'_>, tag: Option<String>, all: bool) -> Result<Output> {
    let mut lessons = memory.lessons()?;
    lessons.retain(|it| {
        tag.as_ref()
            .is_none_or(|tag| it.lesson.tags.iter().any(|own| own.eq_ignore_ascii_case(tag)))
    });
    let total = lessons.len();
    lessons.retain(|it| all || it.state(host::now()) == State::Active);
    let proposals = memory.proposals()?;
    let data =
        json!({ "lessons": Vec::from_iter(lessons.iter().map(data)), "proposals": proposals });
    Ok(Output::new(context.format, &data, || {
        let mut text = String::from_iter(lessons.iter().map(line));
        if total == 0 {
            text.push_str(
                "No lessons. Add one with `forge lessons add \"what to do\" --when \"when\"`.\n",
            );
        } else if total > lessons.len() {
            _ = writeln!(
                text,
                "{} retired or expired; `--all` lists those too.",
                total - lessons.len()
            );
        }
        if !proposals.is_empty() {
            _ = writeln!(text, "\nProposed for CLAUDE.md:\n{}", proposals.join("\n"));
        }
        text
    }))
}

fn recall(context: &Context, memory: Memory<'_>, text: &str, paths: &[String]) -> Result<Output> {
    let paths = Vec::from_iter(paths.iter().map(String::as_str));
    let Recalled { matches, problem } =
        memory.recall(Situation { text, paths: &paths, ..Situation::default() }, None);
    if let Some(problem) = problem {
        return Err(Error::Usage {
            problem,
            hint: "Forge leaves the file as it is until then".into(),
        });
    }
    let (chosen, told) = budget().fit(matches);
    let precedent = memory.precedent_for(text, &paths, &told);
    let why = |it: &Match| match &it.cue {
        Cue::Error => "its error has returned".into(),
        Cue::Path(path) => format!("it is about {path}"),
        Cue::Words(terms) => format!("it shares {}", terms.join(", ")),
        Cue::Standing => "it is for every conversation".into(),
    };
    let lessons = chosen.iter().map(|it| {
        let mut data = data(&it.rated);
        (data["relevance"], data["score"], data["because"]) =
            (json!(it.relevance), json!(it.score), json!(why(it)));
        data
    });
    let precedents = Vec::from_iter(precedent.lines().filter_map(|line| line.strip_prefix("- ")));
    let data = json!({ "lessons": Vec::from_iter(lessons), "precedent": precedents });
    Ok(Output::new(context.format, &data, || {
        let told = chosen.iter().map(|it| {
            let (score, relevance, standing) = (it.score, it.relevance, &it.rated.standing);
            let (strength, decay) = (standing.strength(), standing.decay(host::now()));
            format!("{}  {score:.2} = relevance {relevance:.2} × weight {strength:.2} × decay {decay:.2}; {}\n", line(&it.rated), why(it))
        });
        let mut text = if chosen.is_empty() {
            "No lesson bears on that.\n".into()
        } else {
            String::from_iter(told)
        };
        if !precedents.is_empty() {
            _ = writeln!(
                text,
                "\nA run would also be given this precedent:\n- {}",
                precedents.join("\n- ")
            );
        }
        text
    }))
}

pub fn line(rated: &Rated) -> String {
    let Rated { lesson, standing, tier } = rated;
    let state = match rated.state(host::now()) {
        State::Active => "",
        State::Retired => ", retired",
        State::Expired => ", expired",
    };
    let tier = if *tier == Tier::Global { ", graduated" } else { "" };
    format!("{} (weight {}{tier}{state}) {}\n", lesson.id, standing.weight, lesson.advice())
}

pub fn data(rated: &Rated) -> Value {
    let (mut data, standing) = (json!(rated.lesson), &rated.standing);
    let more = [
        ("weight", json!(standing.weight)),
        ("helped", json!(standing.helped)),
        ("harmed", json!(standing.harmed)),
        ("last_used", json!(standing.used)),
        ("tier", json!(rated.tier)),
        ("state", json!(rated.state(host::now()))),
    ];
    more.into_iter().for_each(|(key, value)| data[key] = value);
    data
}
