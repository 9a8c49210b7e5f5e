//! Mined skills: proposing them, a person's decisions on them, and putting them where Claude Code
//! loads them.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::guard::Act;
use forge_core::memory::read_skill;
use forge_gates::prose::nearest;
use forge_memory::mining::{Motif, Pattern};
use forge_memory::short_digest;
use forge_memory::skill::{Change, Entry, Skill, Status, Text};
use forge_memory::votes::{self, Vote};

use super::{Memory, global_log};
use crate::effects::files::{self, Part};
use crate::effects::host::{self, Caller};
use crate::effects::log::Log;
use crate::{Error, Result};

const FILE: &str = "SKILL.md";
/// Where a project shows its own commands, and how much of each is read.
const MANUALS: [&str; 7] = [
    "README.md",
    "CONTRIBUTING.md",
    "CLAUDE.md",
    "AGENTS.md",
    "Makefile",
    "justfile",
    "package.json",
];
const MANUAL_BYTES: usize = 64 << 10;
/// How the `.gitignore` of a lent skill starts. The digest of the skill's text follows.
const LOAN: &str = "*\n# Forge lends this skill from its home, and takes it back when it expires. ";

/// Where a skill's new words come from.
#[derive(Debug, Clone)]
pub enum Revision {
    /// Only its description changes.
    Description(String),
    /// A file has them.
    File(Utf8PathBuf),
    /// The person's editor is opened on them.
    Editor,
}

pub(super) fn global_skills() -> Log<Entry> {
    global_log("skills")
}

/// The text of a skill that has graduated.
pub(super) fn global_file(name: &str) -> Utf8PathBuf {
    host::forge_home().join("skills").join(name).join(FILE)
}

pub(super) fn is_live(skill: &Skill) -> bool {
    skill.standing.weight > 0 && !votes::has_expired(skill.standing.used, host::now())
}

impl Memory<'_> {
    fn own_skills(self) -> Log<Entry> {
        self.log("skills")
    }

    /// Where Claude Code loads a project's skill from. No upgrade of Forge touches it.
    pub fn skill_file(self, name: &str) -> Utf8PathBuf {
        self.project.root.join(".claude/skills").join(name).join(FILE)
    }

    /// The skills that have been mined here.
    pub fn skills(self) -> Result<Vec<Skill>> {
        Ok(Skill::all(&self.own_skills().read()?))
    }

    /// One of them.
    pub fn skill(self, name: &str) -> Result<Skill> {
        let skills = self.skills()?;
        skills.iter().find(|skill| skill.name == name).cloned().ok_or_else(|| {
            let near = nearest(name, skills.iter().map(|skill| &*skill.name));
            let hint = near.map_or("`forge skills list` names them".into(), |near| {
                format!("did you mean `{near}`?")
            });
            Error::usage(format!("no skill named `{name}` has been mined here"), hint)
        })
    }

    pub(super) fn propose(self, pattern: &Pattern) -> Result<Option<String>> {
        let read = |file: &&str| {
            files::read_part(&self.project.root.join(file), Part::First(MANUAL_BYTES)).ok()?
        };
        let manual = Vec::from_iter(MANUALS.iter().filter_map(read)).join("\n");
        self.own_skills().update(|log| {
            let entry = Skill::propose(pattern, &manual, &Skill::all(&log), host::now());
            Ok((Vec::from_iter(entry.clone()), entry.map(|entry| entry.name)))
        })
    }

    /// Makes a skill load in this project.
    pub fn approve(self, name: &str, caller: Caller) -> Result<Skill> {
        caller.permit(Act::ApproveSkill)?;
        let skill = self.skill(name)?;
        self.take_back(name)?;
        self.refuse_other_text(&skill)?;
        files::write(&self.skill_file(name), skill.file())?;
        self.project.audit("skill", serde_json::json!({ "approved": name }));
        self.note(name, Change::Approved)
    }

    /// Changes a skill's words. An agent may reword a proposal, which a person has yet to read.
    pub fn edit(self, name: &str, revision: Revision, caller: Caller) -> Result<Skill> {
        let skill = self.skill(name)?;
        let (is_approved, installed) = (skill.status == Status::Approved, self.skill_file(name));
        if is_approved {
            caller.permit(Act::ApproveSkill)?;
            if !matches!(&revision, Revision::File(file) if files::resolve(file) == installed) {
                self.refuse_other_text(&skill)?;
            }
        }
        let read = |file: &Utf8Path| {
            let text = files::read(file)?.ok_or_else(|| {
                Error::usage(format!("there is no file {file}"), "check the path")
            })?;
            read_skill(&text, &skill.text).map_err(Error::format(file))
        };
        let text = match revision {
            Revision::Description(description) => Text { description, ..skill.text.clone() },
            Revision::File(file) => read(&file)?,
            Revision::Editor => {
                let draft = self.folder().join(format!("{name}.md"));
                files::write(&draft, skill.file())?;
                open_editor(&draft, caller)?;
                read(&draft).and_then(|text| files::remove(&draft).map(|()| text))?
            }
        };
        if (Skill { text: text.clone(), ..skill.clone() }).file() == skill.file() {
            return Ok(skill);
        }
        let skill = self.note(name, Change::Edited(text))?;
        if is_approved {
            files::write(&installed, skill.file())?;
        }
        Ok(skill)
    }

    /// Turns a skill down for good, and unloads it if it was approved.
    pub fn reject(self, name: &str, caller: Caller) -> Result<Skill> {
        let skill = self.skill(name)?;
        if skill.status == Status::Approved {
            caller.permit(Act::ApproveSkill)?;
            self.refuse_other_text(&skill)?;
            files::remove(&self.skill_file(name))?;
            // The folder stays if a person has put more in it.
            _ = std::fs::remove_dir(self.skill_file(name).with_file_name(""));
        }
        self.note(name, Change::Rejected)
    }

    fn refuse_other_text(self, skill: &Skill) -> Result<()> {
        let (file, name) = (self.skill_file(&skill.name), &skill.name);
        match files::read(&file)? {
            Some(text) if text.replace("\r\n", "\n") != skill.file() => Err(Error::usage(
                format!("{file} has other words, which would be lost"),
                format!(
                    "take them in with `forge skills edit {name} --from FILE`, or move the file aside"
                ),
            )),
            _ => Ok(()),
        }
    }

    fn note(self, name: &str, change: Change) -> Result<Skill> {
        self.own_skills().extend(vec![Entry { name: name.into(), change, at: host::now() }])?;
        self.skill(name)
    }

    /// Votes for each approved skill that was loaded, or whose steps were taken, in work that passed.
    pub(super) fn count_reuses(self, loaded: &[&str], motif: Option<Motif>) -> Result<()> {
        let reuses = |skills: Vec<Skill>| {
            let reused = skills.into_iter().filter(|skill| {
                let is_followed = motif.as_ref().is_some_and(|motif| motif.resembles(&skill.motif));
                skill.status == Status::Approved && (is_followed || loaded.contains(&&*skill.name))
            });
            Vec::from_iter(reused.map(|it| Entry {
                name: it.name,
                change: Change::Voted(Vote::Helped),
                at: host::now(),
            }))
        };
        let own = reuses(self.skills()?);
        if own.is_empty() {
            let mut lent = reuses(Skill::all(&global_skills().read()?));
            lent.retain(|entry| self.skill_file(&entry.name).exists());
            return global_skills().extend(lent);
        }
        self.own_skills().extend(own).map(|()| self.graduate_softly(&[]))
    }

    /// Votes on a skill by hand.
    pub fn vote_on_skill(self, name: &str, vote: Vote) -> Result<Skill> {
        self.skill(name).and_then(|_| self.note(name, Change::Voted(vote)))
    }

    /// Puts the skills that have graduated where this project loads them, in folders that git
    /// ignores, and takes back those that have expired.
    pub fn lend_skills(self) -> Result<()> {
        let graduated = Skill::all(&global_skills().read()?);
        let own = if graduated.is_empty() { Vec::new() } else { self.skills()? };
        for skill in graduated {
            let is_refused = own
                .iter()
                .any(|it| it.status == Status::Rejected && it.motif.resembles(&skill.motif));
            let text =
                files::read(&global_file(&skill.name))?.filter(|_| is_live(&skill) && !is_refused);
            let file = self.skill_file(&skill.name);
            if text == files::read(&file)? {
                continue;
            }
            self.take_back(&skill.name)?;
            if let Some(text) = text.filter(|_| file.with_file_name("").symlink_metadata().is_err())
            {
                files::write(
                    &file.with_file_name(".gitignore"),
                    format!("{LOAN}{}\n", short_digest(&text)),
                )?;
                files::write(&file, text)?;
            }
        }
        Ok(())
    }

    /// The graduated skills that lie in this project on loan.
    pub(crate) fn loans(self) -> Vec<String> {
        let names = files::list(&self.project.root.join(".claude/skills")).unwrap_or_default();
        let marker = |name: &String| {
            files::read(&self.skill_file(name).with_file_name(".gitignore")).ok()?
        };
        names
            .into_iter()
            .filter(|name| marker(name).is_some_and(|it| it.starts_with(LOAN)))
            .collect()
    }

    /// Ends a loan. A text that the project has changed or replaced is the project's, and stays.
    pub(crate) fn take_back(self, name: &str) -> Result<()> {
        let file = self.skill_file(name);
        let marker = file.with_file_name(".gitignore");
        let Some(digest) =
            files::read(&marker)?.and_then(|it| Some(it.strip_prefix(LOAN)?.trim().to_owned()))
        else {
            return Ok(());
        };
        if files::read(&file)?.is_some_and(|text| short_digest(&text) == digest) {
            files::remove(&file)?;
        }
        files::remove(&marker)?;
        _ = std::fs::remove_dir(file.with_file_name(""));
        Ok(())
    }
}

fn open_editor(file: &Utf8Path, caller: Caller) -> Result<()> {
    let editor = host::variable("VISUAL")
        .or_else(|| host::variable("EDITOR"))
        .filter(|_| caller == Caller::Person);
    let words = editor.and_then(|editor| shlex::split(&editor)).unwrap_or_default();
    let hint = "set EDITOR in your own terminal, or give `--from FILE` or `--description TEXT`";
    let (program, arguments) =
        words.split_first().ok_or_else(|| Error::usage("there is no editor to open", hint))?;
    let status = std::process::Command::new(program).args(arguments).arg(file).status();
    match status.map_err(Error::io("run", program))?.success() {
        true => Ok(()),
        false => Err(Error::usage("the editor failed, so nothing was changed", hint)),
    }
}
