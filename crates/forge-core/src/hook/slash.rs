//! The slash commands, and how the text typed after one becomes a command line's arguments.

use crate::guard::Act;
use crate::pipeline::Stage;

/// One `/forge:` command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slash {
    /// What follows `/forge:`.
    pub name: &'static str,
    /// What it does, for the menu.
    pub description: &'static str,
    /// What may follow it, for the menu.
    pub arguments: &'static str,
    /// What Forge does when it is typed.
    pub action: Action,
}

/// What Forge does when a slash command is typed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Gives the model this stage's brief.
    Work(Stage),
    /// Gives the model the status and the brief of the stage being worked.
    Resume,
    /// Runs the command of the same name and shows the person its output, with no call to the model.
    Show,
    /// Runs the command of the same name, and gives its output to the person and the model.
    Run,
    /// The same, if a person typed it.
    RunForPerson(Act),
    /// Has the model run the command of the same name, since the hook runs none of a project's commands.
    Delegate,
    /// Silences Forge in this conversation, if a person typed it.
    Off,
    /// Undoes that.
    On,
}

const fn slash(
    name: &'static str,
    arguments: &'static str,
    description: &'static str,
    action: Action,
) -> Slash {
    Slash { name, description, arguments, action }
}

const UTILITIES: &[Slash] = &[
    slash(
        "forge",
        "[options] <task>",
        "Take one task from a sentence to a proven commit",
        Action::Delegate,
    ),
    slash(
        "verify",
        "[--base REV] [--quick]",
        "Compare the change with its baseline, test by test",
        Action::Delegate,
    ),
    slash("review", "[--base REV | FILE]", "Have four reviewers read the change", Action::Delegate),
    slash(
        "flow",
        "[name] [input=value] [--plan] [--fresh] [--apply]",
        "List, plan or run this project's flows",
        Action::Delegate,
    ),
    slash("init", "[--local]", "Set this project up for Forge", Action::Run),
    slash(
        "adopt",
        "[--dry-run]",
        "Take over an existing project where it stands",
        Action::Delegate,
    ),
    slash(
        "set-profile",
        "[name]",
        "Say what kind of product this is",
        Action::RunForPerson(Act::SetProfile),
    ),
    slash(
        "autopilot",
        "[to stage N] [--unattended] [--goal TEXT] [--dry-run]",
        "Work stage after stage, through their gates",
        Action::Delegate,
    ),
    slash("autopilot-stop", "", "Halt autopilot at its next step", Action::Show),
    slash("sprint", "[plan, review or list]", "Slice the plan into sprints", Action::Run),
    slash("status", "", "Show the stage, task, blockers and next step", Action::Show),
    slash("resume", "", "Carry on where the pipeline stands", Action::Resume),
    slash(
        "why",
        "[topic] [--deep]",
        "Explain a criterion, stage, requirement, rule, lesson tag or blocker",
        Action::Run,
    ),
    slash(
        "rules",
        "[list, show, add, validate or init]",
        "Work with this project's rules",
        Action::Run,
    ),
    slash("doctor", "", "Diagnose the installation and this project", Action::Run),
    slash(
        "accept",
        "<ID or tests> <reason>",
        "Accept a changed requirement, or the tests that were removed",
        Action::RunForPerson(Act::Accept),
    ),
    slash(
        "force-advance",
        "[--to N] <reason>",
        "Override the gate, on the record",
        Action::RunForPerson(Act::ForceAdvance),
    ),
    slash(
        "cycle",
        "start",
        "Start the next cycle after a release",
        Action::RunForPerson(Act::StartCycle),
    ),
    slash("off", "", "Silence Forge in this conversation", Action::Off),
    slash("on", "", "Turn Forge on again in this conversation", Action::On),
];

const MEMORY: [Slash; 5] = [
    slash(
        "lessons",
        "[list, add, vote, recall, import or enforce]",
        "Work with what has been learned",
        Action::Run,
    ),
    slash(
        "skills",
        "[list, show, approve, edit or reject]",
        "Decide on the skills that Forge has mined",
        Action::RunForPerson(Act::ApproveSkill),
    ),
    slash(
        "graduate",
        "[--dry-run or list]",
        "Share what has proved itself with your other projects",
        Action::Run,
    ),
    slash(
        "dreamer-run",
        "[--deep]",
        "Look the lessons over for decay, duplicates and contradictions",
        Action::Run,
    ),
    slash("retro", "[--force]", "Write the cycle's retrospective from the record", Action::Run),
];

const UPKEEP: [Slash; 5] = [
    slash(
        "watch",
        "[list] [--no-model]",
        "Have the Observer note what the work puts at risk",
        Action::Run,
    ),
    slash("watch-stop", "", "Turn the Observer off", Action::Run),
    slash("health-check", "", "Test the hook and the stores", Action::Run),
    slash(
        "code-hygiene",
        "[--module DIR] [--deep] [--read] [--park] [--all]",
        "Analyse the code and score it",
        Action::Delegate,
    ),
    slash(
        "docs-refresh",
        "[--scan-only] [--memory-only] [--apply] [--setup]",
        "Find what is stale in the docs and memory",
        Action::Delegate,
    ),
];

impl Slash {
    /// Every slash command.
    pub fn all() -> impl Iterator<Item = Self> {
        Stage::all()
            .map(|stage| slash(stage.command(), "[notes]", stage.title(), Action::Work(stage)))
            .chain(UTILITIES.iter().copied())
            .chain(MEMORY)
            .chain(UPKEEP)
    }

    /// The command with this full name, such as `forge:status`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("forge:")?;
        Self::all().find(|slash| slash.name == name)
    }

    /// The `forge` arguments for the text typed after it. No shell sees that text: a reason is the
    /// rest of the line as it stands, with or without `--reason` and quotes.
    pub fn arguments(self, typed: &str) -> Vec<String> {
        match (self.name, typed.trim()) {
            ("forge", typed) => return task_arguments(typed),
            ("autopilot", typed) => return autopilot_arguments(typed),
            ("autopilot-stop", _) => return vec!["stop".into()],
            ("watch-stop", _) => return vec!["watch".into(), "stop".into()],
            ("sprint", "") => return vec!["sprint".into(), "list".into()],
            _ => {}
        }
        let mut arguments = vec![self.name.to_owned()];
        let mut rest = typed.trim();
        match self.action {
            Action::RunForPerson(Act::ForceAdvance) => {
                // The option may stand before the reason or after it.
                let leading =
                    rest.strip_prefix("--to").map(|after| word(after.trim_start_matches('=')));
                let trailing = rest
                    .rsplit_once(" --to")
                    .map(|(before, to)| (to.trim_start_matches(['=', ' ']), before));
                if let Some((to, reason)) =
                    leading.or(trailing.filter(|(to, _)| to.parse::<Stage>().is_ok()))
                {
                    arguments.push(format!("--to={to}"));
                    rest = reason;
                }
            }
            Action::RunForPerson(Act::Accept) => {
                let is_id = |text: &str| {
                    text.starts_with(char::is_alphabetic)
                        && text.contains(|c: char| c.is_ascii_digit())
                };
                while let (what, after) = word(rest)
                    && !what.is_empty()
                    && (is_id(what) || (arguments.len() == 1 && !what.starts_with('-')))
                {
                    arguments.push(what.trim_end_matches([',', ':']).to_owned());
                    rest = after;
                }
            }
            Action::RunForPerson(Act::StartCycle) if rest.is_empty() => {
                return vec![self.name.into(), "start".into()];
            }
            // Patterns, inputs and paths hold spaces, so they are quoted as they would be in a shell.
            _ if matches!(
                self.name,
                "rules" | "flow" | "review" | "lessons" | "skills" | "code-hygiene"
            ) && let Some(words) = shlex::split(rest) =>
            {
                return arguments.into_iter().chain(words).collect();
            }
            _ => {
                return arguments
                    .into_iter()
                    .chain(rest.split_whitespace().map(str::to_owned))
                    .collect();
            }
        }
        let reason = rest.trim().trim_start_matches("--reason").trim_start_matches('=').trim();
        let unquoted =
            ['"', '\''].iter().find_map(|quote| reason.strip_prefix(*quote)?.strip_suffix(*quote));
        arguments.push(format!("--reason={}", unquoted.unwrap_or(reason)));
        arguments
    }
}

/// Options may stand before a task and after it. The rest is the task as it was typed.
fn task_arguments(typed: &str) -> Vec<String> {
    const VERBS: [&str; 7] = ["list", "park", "resume", "switch", "spawn", "complete", "abandon"];
    const OPTIONS: [&str; 7] = [
        "--full",
        "--plan",
        "--plan-only",
        "--discuss",
        "--existing",
        "--no-commit",
        "--blocks-parent",
    ];
    let (first, after) = word(typed);
    let (mut arguments, mut rest) = match first.strip_prefix("--") {
        Some(verb) if VERBS.contains(&verb) => {
            (vec!["task".to_owned(), verb.to_owned()], after.trim())
        }
        // A rule holds spaces, so it is quoted as it would be in a shell.
        Some("allow" | "grant") => {
            return [vec!["do".into()], shlex::split(typed).unwrap_or_else(|| vec![first.into()])]
                .concat();
        }
        _ => (vec!["do".to_owned()], typed),
    };
    loop {
        let (leading, trailing) = (
            word(rest),
            rest.rsplit_once(char::is_whitespace).map(|(before, last)| (last, before)),
        );
        let Some((option, left)) = [Some(leading), trailing]
            .into_iter()
            .flatten()
            .find(|(word, _)| OPTIONS.contains(word))
        else {
            break;
        };
        arguments.push(option.to_owned());
        rest = left.trim();
    }
    let unquoted = rest
        .strip_prefix('"')
        .and_then(|inner| inner.strip_suffix('"'))
        .filter(|inner| !inner.contains('"'));
    arguments.extend(
        ["--", unquoted.unwrap_or(rest)].map(String::from).into_iter().filter(|_| !rest.is_empty()),
    );
    arguments
}

/// `to stage 7` and `to 7` are `--to 7`.
fn autopilot_arguments(typed: &str) -> Vec<String> {
    let mut words =
        shlex::split(typed).unwrap_or_else(|| typed.split_whitespace().map(String::from).collect());
    if let Some(at) = words.iter().position(|word| word == "to") {
        let end = at + usize::from(words.get(at + 1).is_some_and(|word| word == "stage"));
        words.splice(at..=end, ["--to".to_owned()]);
    }
    [vec!["autopilot".into()], words].concat()
}

fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_once(char::is_whitespace).unwrap_or((text, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(line: &str) -> String {
        let (name, typed) = word(line);
        Slash::named(name).unwrap().arguments(typed).join("|")
    }

    #[test]
    fn typed_text_stays_text() {
        let lines = [
            "forge:force-advance don't wait; $(rm -rf x) --json",
            "forge:force-advance --to 6 --reason \"a throwaway prototype\"",
            "forge:force-advance --reason 'a prototype' --to=6",
            "forge:accept REQ-001, REQ-002 the client agreed on 3 May",
            "forge:accept REQ-001",
            "forge:cycle",
            "forge:why stage 3",
        ];
        insta::assert_snapshot!(lines.map(check).join("\n"), @"
        force-advance|--reason=don't wait; $(rm -rf x) --json
        force-advance|--to=6|--reason=a throwaway prototype
        force-advance|--to=6|--reason=a prototype
        accept|REQ-001|REQ-002|--reason=the client agreed on 3 May
        accept|REQ-001|--reason=
        cycle|start
        why|stage|3
        ");
    }
}
