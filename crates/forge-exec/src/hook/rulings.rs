//! Holds a tool call against the rules of each project that it touches, however it spells a path.

use std::collections::VecDeque;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use forge_core::guard::Objection;
use forge_core::hook::Payload;
use forge_core::layout;
use forge_core::rules::{Rules, Writing};
use forge_core::shell::{Change, Effects, Write};
use forge_gates::risk::Risk;

use super::advice::Notices;
use crate::effects::files;
use crate::project::Project;

/// How many entries are looked at under a folder that is removed, and under each path that a rule
/// spells out within it.
const FOLDER_ENTRIES: usize = 2000;
/// Stands for the files of a folder whose names are not known or not looked at.
const ANY_FILE: &str = "_";

/// What the rules make of one tool call.
#[derive(Default)]
pub(super) struct Rulings(pub Vec<Ruling>);

/// What one project's rules make of it.
pub(super) struct Ruling {
    pub project: Project,
    pub objections: Vec<Objection>,
    pub notices: Notices,
    rules: Rules,
}

impl Rulings {
    /// Judges the commands that a call runs.
    pub fn run(&mut self, project: Project, effects: &Effects) {
        let ruling = self.of(project);
        ruling.objections.extend(ruling.rules.judge_commands(effects));
    }

    /// Judges a write, given its resolved path and the project that holds that.
    pub fn write(
        &mut self,
        payload: &Payload,
        write: &Write,
        (resolved, holder): (&Utf8Path, Option<&Project>),
        writings: &[Writing<'_>],
    ) {
        let aliases = aliases(&write.path, resolved).into_iter();
        // A project that is reached through a link is met again under its own name.
        let real = |folder: &Utf8Path| {
            Project::around(folder).filter(|it| it.root == files::resolve(&it.root))
        };
        let aliases = aliases.map(|alias| (alias.parent().and_then(real), alias));
        for (holder, path) in [(holder.cloned(), resolved.to_owned())].into_iter().chain(aliases) {
            if let Some(project) = holder
                && let Ok(inside) = path.strip_prefix(&project.root)
            {
                self.of(project).change(inside, write.change, writings);
            }
        }
        if write.change == Change::Removal
            && let Some(project) = super::project(payload)
            && project.root.starts_with(resolved)
        {
            self.of(project).change("".into(), Change::Removal, &[]);
        }
    }

    fn of(&mut self, project: Project) -> &mut Ruling {
        let known = self.0.iter().position(|ruling| ruling.project.root == project.root);
        let at = known.unwrap_or_else(|| {
            let (rules, objections) = match project.abridged_rules() {
                Ok(rules) => (rules, Vec::new()),
                Err(error) => {
                    let cause =
                        format!("Forge cannot hold this to the rules: {}", error.explained());
                    (Rules::default(), vec![Objection::Unsure(cause)])
                }
            };
            self.0.push(Ruling { project, objections, notices: Notices::default(), rules });
            self.0.len() - 1
        });
        &mut self.0[at]
    }
}

impl Ruling {
    fn change(&mut self, path: &Utf8Path, change: Change, writings: &[Writing<'_>]) {
        let files = match change {
            Change::Content => vec![path.to_owned()],
            Change::Unpack => vec![path.join(ANY_FILE)],
            Change::Removal => self.removed(path),
        };
        for file in files {
            self.objections.extend(self.rules.judge_path(&file));
            for &writing in writings {
                let read = || self.project.read(&file).ok().flatten().unwrap_or_default();
                self.objections.extend(self.rules.judge_writing(&file, writing, read));
            }
            if is_generated(&file) {
                continue;
            }
            if change != Change::Removal {
                self.notices.rules.extend(self.rules.for_path(&file).map(|rule| rule.file.clone()));
            }
            if let Some(subject) = Risk::red_subject(&file).filter(|_| change != Change::Unpack) {
                self.notices.red.push((file, subject));
            }
        }
    }

    /// The files that go with a path. What tools generate is not looked into, so that a rule on
    /// `*.lock` does not stand in the way of removing `node_modules`.
    fn removed(&self, path: &Utf8Path) -> Vec<Utf8PathBuf> {
        let anchors = self.rules.anchors().filter(|anchor| anchor.starts_with(path));
        let mut found = Vec::new();
        for (start, is_named) in anchors.map(|anchor| (anchor, true)).chain([(path, false)]) {
            let mut pending = VecDeque::from([start.to_owned()]);
            for _ in 0..FOLDER_ENTRIES {
                let Some(next) = pending.pop_front() else { break };
                let whole = self.project.root.join(&next);
                let Ok(metadata) = whole.symlink_metadata() else { continue };
                let is_opaque = is_generated(&next) && !(is_named && is_generated(start));
                if !metadata.is_dir() {
                    found.push(next);
                } else if is_opaque {
                    found.push(next.join(ANY_FILE));
                } else {
                    let names = files::list(&whole).unwrap_or_default();
                    pending.extend(names.iter().map(|name| next.join(name)));
                }
            }
        }
        found
    }
}

fn is_generated(path: &Utf8Path) -> bool {
    path.starts_with(".git") || layout::is_byproduct(path)
}

/// The other names that a path has on the way to being resolved, one link after another. A rule on
/// `secrets/` holds although that folder is a link to somewhere else.
fn aliases(path: &Utf8Path, resolved: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut lexical = Utf8PathBuf::new();
    for part in path.components() {
        match part {
            Utf8Component::ParentDir => _ = lexical.pop(),
            other => lexical.push(other),
        }
    }
    if lexical == resolved {
        return Vec::new();
    }
    let through =
        |folder: &Utf8Path| Some(files::resolve(folder).join(lexical.strip_prefix(folder).ok()?));
    let mut aliases = Vec::from_iter(lexical.ancestors().skip(1).filter_map(through));
    aliases.dedup();
    aliases.retain(|alias| alias != resolved);
    aliases
}
