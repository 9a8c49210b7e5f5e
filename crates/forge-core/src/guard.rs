//! What an agent may write and run.

use camino::Utf8Path;

use crate::layout::{self, Zone};
use crate::pipeline::{Position, Stage};
use crate::shell::Change;

/// How many entries of a folder are looked at before its removal is judged by those.
const FOLDER_ENTRIES: usize = 2000;

/// Why a tool call does not simply go ahead.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Objection {
    /// The person decides.
    Ask(String),
    /// The person decides, and must be told that the guard could not.
    Unsure(String),
    /// It is refused.
    Deny(String),
}

impl Objection {
    /// Of two objections to one call, the one with the greater number stands.
    pub fn strictness(&self) -> u8 {
        match self {
            Self::Ask(_) => 0,
            Self::Unsure(_) => 1,
            Self::Deny(_) => 2,
        }
    }

    /// What the agent or the person is told.
    pub fn reason(&self) -> &str {
        let (Self::Ask(reason) | Self::Unsure(reason) | Self::Deny(reason)) = self;
        reason
    }

    /// The same objection in other words.
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        let (Self::Ask(reason) | Self::Unsure(reason) | Self::Deny(reason)) = &mut self;
        *reason = reword(reason);
        self
    }
}

/// What a change to a path comes to, and the file that makes it so. `list` gives the names in a folder.
pub fn reach(
    path: &Utf8Path,
    change: Change,
    list: &dyn Fn(&Utf8Path) -> Option<Vec<String>>,
) -> (Zone, camino::Utf8PathBuf) {
    let severity = |zone: Zone| {
        [Zone::Open, Zone::Paper, Zone::Setting, Zone::Code, Zone::Record]
            .iter()
            .position(|z| *z == zone)
    };
    match change {
        Change::Content => (layout::zone(path), path.to_owned()),
        // What is unpacked is not known, so it is code wherever code would be.
        Change::Unpack => (layout::zone(&path.join("unpacked.c")), path.join("")),
        Change::Removal => {
            let mut worst = (Zone::Open, path.to_owned());
            let mut pending = std::collections::VecDeque::from([path.to_owned()]);
            for _ in 0..FOLDER_ENTRIES {
                let Some(next) = pending.pop_front() else { break };
                match list(&next) {
                    Some(names) => pending.extend(names.iter().map(|name| next.join(name))),
                    None if severity(layout::zone(&next)) > severity(worst.0) => {
                        worst = (layout::zone(&next), next)
                    }
                    None => {}
                }
            }
            worst
        }
    }
}

/// Judges a write by its zone. `position` is asked for only when the stage decides.
pub fn judge_write(
    zone: Zone,
    path: &Utf8Path,
    position: impl FnOnce() -> Result<Option<Position>, String>,
) -> Option<Objection> {
    match zone {
        Zone::Paper | Zone::Open => None,
        Zone::Record => Some(Objection::Deny(format!(
            "{path} is Forge's own record, and only Forge writes it. Run `forge advance` to pass a stage, \
             `forge reopen N` to go back, or `forge repair` to settle a conflict."
        ))),
        Zone::Setting => Some(Objection::Ask(format!(
            "{path} decides what Forge checks and enforces, so a person approves changes to it."
        ))),
        Zone::Code => match position() {
            Ok(Some(at)) if !at.is_code_open() => Some(Objection::Deny(format!(
                "{path} is code, which waits for stage {}; this project is at stage {} ({}). Documents and spikes/ are open. \
                 Run `forge brief` to work the stage. Only a person can skip ahead, with `/forge:force-advance --to {} <reason>`.",
                Stage::BUILD,
                at.stage,
                at.stage.title(),
                Stage::BUILD,
            ))),
            Ok(_) => None,
            Err(cause) => Some(Objection::Unsure(format!(
                "Forge cannot tell whether {path} may be written: {cause}"
            ))),
        },
    }
}

/// Something that only a person may do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Act {
    /// Overriding a gate.
    ForceAdvance,
    /// Accepting a change.
    Accept,
    /// Starting a cycle.
    StartCycle,
    /// Opening a task while the pipeline keeps the code closed.
    OpenTask,
    /// Widening what headless agents may do.
    Grant,
    /// Writing a proposed change to the project.
    Apply,
    /// Starting a flow, unless the project lets agents.
    StartFlow,
    /// Approving a skill, or changing one that is approved.
    ApproveSkill,
    /// Taking an existing project over.
    Adopt,
    /// Changing the profile.
    SetProfile,
    /// Removing Forge from Claude Code.
    Uninstall,
    /// Silencing Forge, or speaking to it in a person's name.
    TurnOff,
}

impl Act {
    /// The act that a simple command would carry out.
    pub fn of_command(words: &[String]) -> Option<Self> {
        let (program, arguments) = words.split_first()?;
        let mut operands = Vec::new();
        let mut rest = arguments.iter().map(String::as_str);
        while let Some(word) = rest.next() {
            match word {
                "-h" | "--help" => return None,
                "--dry-run" if matches!(operands[..], ["adopt" | "set-profile", ..]) => {
                    return None;
                }
                "-C" | "--reason" => _ = rest.next(),
                _ if word.starts_with('-') => {}
                _ => operands.push(word),
            }
        }
        match (Utf8Path::new(program).file_stem()?, &operands[..]) {
            ("forge", ["force-advance", ..]) => Some(Self::ForceAdvance),
            ("forge", ["accept", ..]) => Some(Self::Accept),
            ("forge", ["cycle", "start", ..]) => Some(Self::StartCycle),
            ("forge", ["flow" | "docs-refresh", ..])
                if arguments.iter().any(|word| word == "--apply") =>
            {
                Some(Self::Apply)
            }
            ("forge", ["skills", "approve", ..]) => Some(Self::ApproveSkill),
            ("forge", ["adopt", ..]) => Some(Self::Adopt),
            ("forge", ["set-profile", _, ..]) => Some(Self::SetProfile),
            ("forge", ["uninstall", ..]) => Some(Self::Uninstall),
            ("forge", ["typed" | "job", ..]) | ("forge-hook", _) => Some(Self::TurnOff),
            ("claude", ["plugin" | "plugins", rest @ ..]) => {
                let removes = rest
                    .iter()
                    .any(|word| matches!(*word, "disable" | "uninstall" | "remove" | "rm"));
                let ours = rest.iter().any(|word| word.split('@').next() == Some("forge"))
                    || arguments.iter().any(|word| word == "--all");
                (removes && ours).then_some(Self::Uninstall)
            }
            _ => None,
        }
    }

    /// What an agent is told when it tries.
    pub fn refusal(self) -> &'static str {
        match self {
            Self::ForceAdvance => "only a person can override a gate",
            Self::Accept => "only a person can accept a change",
            Self::StartCycle => "only a person can start a cycle",
            Self::OpenTask => "only a person can open a task before stage 6",
            Self::Grant => "only a person can grant a permission",
            Self::Apply => "only a person can apply a proposed change",
            Self::StartFlow => {
                "only a person can start a flow while `orchestration.flows_enabled` is off"
            }
            Self::ApproveSkill => "only a person can approve a skill, or change an approved one",
            Self::Adopt => "only a person can adopt a project",
            Self::SetProfile => "only a person can change the profile",
            Self::Uninstall | Self::TurnOff => "only a person can turn Forge off",
        }
    }

    /// The command to hand to the person.
    pub fn hint(self) -> &'static str {
        match self {
            Self::ForceAdvance => {
                "say what fails, and ask them to type `/forge:force-advance <reason>` or to run `forge force-advance --reason \"…\"` in their own terminal"
            }
            Self::Accept => {
                "ask them to type `/forge:accept <ID or tests> <reason>`, or to run `forge accept <ID or tests> --reason \"…\"` in their own terminal"
            }
            Self::StartCycle => {
                "ask them to type `/forge:cycle start`, or to run `forge cycle start` in their own terminal"
            }
            Self::Apply => {
                "ask them to give the same command with `--apply` themselves, as a slash command or in their own terminal"
            }
            Self::StartFlow => {
                "ask them to type `/forge:flow <name>`, or to run `forge flow <name>` in their own terminal"
            }
            Self::ApproveSkill => {
                "ask them to type `/forge:skills approve <name>`, or to run `forge skills` in their own terminal"
            }
            Self::Adopt => {
                "ask them to type `/forge:adopt`, or to run `forge adopt` in their own terminal"
            }
            Self::SetProfile => {
                "ask them to type `/forge:set-profile <name>`, or to run `forge set-profile <name>` in their own terminal"
            }
            Self::Uninstall => "ask them to run `forge uninstall` in their own terminal",
            Self::TurnOff => "ask them to type `/forge:off`",
            Self::OpenTask => "ask them to type `/forge:forge <task>`",
            Self::Grant => "ask them to type the same options after `/forge:forge`",
        }
    }

    /// The objection to an agent's attempt.
    pub fn objection(self) -> Objection {
        Objection::Deny(format!("In this project {}: {}.", self.refusal(), self.hint()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn acts_are_known_however_forge_is_called() {
        let act =
            |line: &str| Act::of_command(&line.split(' ').map(str::to_owned).collect::<Vec<_>>());
        assert_eq!(
            act("/opt/bin/forge --json -C app force-advance --reason --help"),
            Some(Act::ForceAdvance)
        );
        assert_eq!(act("claude plugin disable forge@forge"), Some(Act::Uninstall));
        for honest in [
            "forge advance",
            "forge why accept",
            "forge accept --help",
            "forge install solmate",
            "grep forge accept",
            "claude plugin disable other",
        ] {
            assert_eq!(act(honest), None, "{honest}");
        }
    }

    #[test]
    fn removing_a_folder_is_removing_what_it_holds() {
        let list = |folder: &Utf8Path| match folder.as_str() {
            "pipeline" => Some(vec!["01-srs".to_owned()]),
            "pipeline/01-srs" => Some(vec!["gate.json".to_owned(), "srs.md".to_owned()]),
            "old" => Some(vec!["notes.md".to_owned()]),
            _ => None,
        };
        assert_eq!(
            reach("pipeline".into(), Change::Removal, &list),
            (Zone::Record, "pipeline/01-srs/gate.json".into())
        );
        assert_eq!(reach("old".into(), Change::Removal, &list).0, Zone::Open);
        assert_eq!(reach("spikes/try".into(), Change::Unpack, &list).0, Zone::Open);
        assert_eq!(reach("".into(), Change::Unpack, &list).0, Zone::Code);
    }
}
