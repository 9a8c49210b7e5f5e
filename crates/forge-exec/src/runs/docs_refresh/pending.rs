//! Keeps the proposed change until a person approves it, and then writes it.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::docs_refresh::{Outcome, Private};
use forge_core::evidence::trespass;
use forge_core::flow::Proposal;
use forge_core::guard::Act;
use forge_core::layout;
use forge_gates::compare::Edit;
use serde::{Deserialize, Serialize};

use super::KIND;
use crate::effects::host::Caller;
use crate::effects::objects::Content;
use crate::effects::{files, git, platform, store};
use crate::project::Project;
use crate::runs::flow::{Offer, Scrutiny};
use crate::{Error, Result};

/// What is to become of one doc.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Change {
    pub file: Utf8PathBuf,
    pub before: String,
    /// `None` deletes it.
    pub after: Option<String>,
    /// Whether git does not keep it.
    pub is_private: bool,
}

/// The change that was last shown.
#[derive(Serialize, Deserialize)]
struct Pending {
    offer: Option<(Offer, Proposal)>,
    private: Vec<Change>,
}

/// Makes these changes the pending ones, and shows them in the outcome.
pub(super) fn propose(
    project: &Project,
    mut changes: Vec<Change>,
    outcome: &mut Outcome,
) -> Result<()> {
    files::remove(&pending_file(project))?;
    if changes.is_empty() {
        return store::save(&pending_file(project), &Pending { offer: None, private: Vec::new() });
    }
    let rules = project.rules()?;
    changes.retain(|change| {
        let Change { file, before, after, .. } = change;
        let edit = Edit::new(file.as_str(), Some(before), after.as_deref());
        // A rule is a person's to change, and so is all that is proposed here.
        let is_guarded = file.is_relative() && !file.starts_with(layout::RULES);
        let objection = match change.holds(project, Some(before)) {
            true => trespass::objections(is_guarded.then_some(&edit), &rules, None).pop(),
            false => Some("it has just changed, or is not UTF-8".into()),
        };
        outcome.notes.extend(
            objection
                .iter()
                .map(|it| format!("{file} is left as it is: {}", it.trim_end_matches('.'))),
        );
        objection.is_none()
    });
    let has_commit = git::commit(&project.root, "HEAD").is_ok();
    let (private, shared): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|it| it.is_private || !has_commit);
    let offer = (!shared.is_empty()).then(|| offer(project, shared)).transpose()?;
    outcome.proposal = offer.as_ref().map(|(_, proposal)| proposal.clone());
    outcome.private = shown(&private)?;
    store::save(&pending_file(project), &Pending { offer, private })
}

fn offer(project: &Project, changes: Vec<Change>) -> Result<(Offer, Proposal)> {
    let worktree = project.worktree()?;
    let content = |Change { file, after, .. }| {
        let is_program =
            project.root.join(&file).metadata().is_ok_and(|it| platform::is_executable(&it));
        (file, after.map_or(Content::Absent, |it| Content::Bytes(it.into_bytes(), is_program)))
    };
    let from = worktree.snapshot()?.tree;
    let to = worktree.compose(&from, changes.into_iter().map(content).collect())?;
    let offer = Offer {
        flow: KIND.into(),
        nodes: vec!["mend the docs".into()],
        from,
        to,
        scrutiny: Scrutiny::None,
    };
    offer.judge(project, Vec::new()).map(|proposal| (offer, proposal))
}

/// Writes the change that was last shown: all of it, or nothing.
pub fn apply(project: &Project, caller: Caller) -> Result<Outcome> {
    caller.permit(Act::Apply)?;
    let Pending { offer, private } = store::load(&pending_file(project)).ok_or_else(|| {
        Error::usage(
            "no change to the docs has been proposed",
            "run `forge docs-refresh`, and read what it proposes",
        )
    })?;
    if offer.is_none() && private.is_empty() {
        return Err(Error::usage(
            "the last `forge docs-refresh` had nothing to propose, so there is nothing to apply",
            "mend what it found by hand; if it was given `--no-model`, leave that out to ask a model",
        ));
    }
    let has_changed = |it: &&Change| {
        !it.holds(project, Some(&it.before)) && !it.holds(project, it.after.as_ref())
    };
    if let Some(Change { file, .. }) = private.iter().find(has_changed) {
        let hint = "`forge docs-refresh` proposes a change for the files as they are";
        return Err(Error::usage(
            format!("{file} has changed since the proposal, so nothing was changed"),
            hint,
        ));
    }
    let mut outcome = Outcome { private: shown(&private)?, ..Outcome::default() };
    if let Some((offer, proposal)) = offer {
        offer.apply(project, outcome.proposal.insert(proposal))?;
    }
    if !outcome.objections().is_empty() {
        return Ok(outcome);
    }
    let backup = project
        .store()
        .shared
        .join(format!("docs-backups/{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f")));
    for Change { file, before, after, .. } in &private {
        let within = file.components().filter(|it| matches!(it, camino::Utf8Component::Normal(_)));
        files::write(&backup.join(Utf8PathBuf::from_iter(within)), before)?;
        let path = project.root.join(file);
        after.as_ref().map_or_else(|| files::remove(&path), |it| files::write(&path, it))?;
    }
    outcome.private.iter_mut().for_each(|it| it.backup = Some(backup.clone()));
    files::remove(&pending_file(project))?;
    // A repository that does not use Forge gets no folder of Forge's.
    if Project::around(&project.root).is_some() {
        let kept = outcome.proposal.as_ref().map(|it| &it.reference);
        project.audit(
            "docs_apply",
            serde_json::json!({ "ref": kept, "by": project.stamp(caller).by }),
        );
    }
    Ok(outcome)
}

impl Change {
    /// Whether its file has exactly this text, or with none is absent.
    fn holds(&self, project: &Project, text: Option<&String>) -> bool {
        std::fs::read(project.root.join(&self.file)).ok().as_deref() == text.map(String::as_bytes)
    }

    fn diff(&self) -> Result<String> {
        let folder = tempfile::tempdir().map_err(Error::io("write", "a temporary folder"))?;
        let folder = Utf8Path::from_path(folder.path()).unwrap_or(".".into());
        files::write_cache(&folder.join("a"), &self.before)?;
        files::write_cache(&folder.join("b"), self.after.as_deref().unwrap_or_default())?;
        let mut command = git::command(folder);
        command.args(["diff", "--no-index", "--no-color", "--no-ext-diff", "--text", "a", "b"]);
        let printed =
            command.output().map_err(|cause| Error::Start { program: "git".into(), cause })?.stdout;
        let (file, printed) = (self.file.as_str(), files::decode(&printed));
        let hunks = printed.find("\n@@").map_or("\n", |at| &printed[at..]);
        Ok(format!(
            "--- {file}\n+++ {}{hunks}",
            if self.after.is_some() { file } else { "/dev/null" }
        ))
    }
}

fn shown(changes: &[Change]) -> Result<Option<Private>> {
    let diff = changes.iter().map(Change::diff).collect::<Result<_>>()?;
    let files = Vec::from_iter(changes.iter().map(|it| it.file.clone()));
    Ok((!files.is_empty()).then_some(Private { files, diff, backup: None }))
}

fn pending_file(project: &Project) -> Utf8PathBuf {
    project.store().own.join("docs/pending.json")
}
