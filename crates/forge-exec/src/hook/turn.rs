//! Follows a conversation's turns: looks at the tree when a prompt arrives, notes what its tools may
//! have written, and keeps the Stop gate.

use camino::Utf8PathBuf;
use forge_core::evidence::conversation::{Activity, Deed};
use forge_core::evidence::stop::{self, Ruling, Situation};
use forge_core::evidence::trespass;
use forge_core::hook::{Payload, Reply};

use crate::effects::worktree::Worktree;
use crate::effects::{files, host};
use crate::project::{Conversation, DISPATCHES, Moment, Project};
use crate::{Error, Result};

/// Notes a call that is going ahead in these projects, with the paths that it visibly writes.
pub(super) fn call<'a>(
    projects: impl Iterator<Item = &'a Project>,
    payload: &Payload,
    writes: Vec<Utf8PathBuf>,
) {
    let is_opaque =
        payload.tool_input.file_path.is_none() || payload.tool_name.starts_with("mcp__");
    let opaque = is_opaque.then(|| payload.tool_use_id.clone());
    note(projects, payload, &Activity::Call { at: host::nanos(), opaque, writes });
}

/// Notes that a call has returned.
pub(super) fn result(payload: &Payload) {
    // Nobody is asked for permission in a dispatch, so all the time since the call counts.
    let millis = if super::is_dispatched() {
        Some(u64::from(u32::MAX))
    } else {
        payload.duration_ms.filter(|_| !payload.goes_on())
    };
    let activity =
        Activity::Return { at: host::nanos(), call: payload.tool_use_id.clone(), millis };
    note(super::project(payload).iter(), payload, &activity);
}

fn note<'a>(projects: impl Iterator<Item = &'a Project>, payload: &Payload, activity: &Activity) {
    if super::is_dispatched() {
        // Forge was asked to work here, whether or not the folder has been set up.
        return Project::nearest(&super::home_folder(payload)).log_activity(DISPATCHES, activity);
    }
    projects.for_each(|project| project.log_activity(&payload.session_id, activity));
}

/// Takes the snapshot that the turn's changes are told by.
pub(super) fn prompt(project: &Project, payload: &Payload) -> Result<()> {
    let Some(worktree) = worktree(project)? else { return Ok(()) };
    let mut conversation = project.conversation(&payload.session_id);
    conversation.look(&worktree, &worktree.status()?, Moment::Prompt)?;
    project.log_activity(&payload.session_id, &Activity::Prompt { at: host::nanos() });
    if conversation.proof(&worktree).is_some_and(|proof| proof.settles()) {
        conversation.ledger.settle();
    }
    conversation.save()
}

/// The Stop gate.
pub(super) fn stop(project: &Project, payload: &Payload) -> Result<Reply> {
    let Some(worktree) = worktree(project)? else { return Ok(Reply::default()) };
    let mut conversation = project.conversation(&payload.session_id);
    let moment = if payload.transcript_path.is_file() { Moment::Turn } else { Moment::UnheardTurn };
    let status = worktree.status()?;
    let since = conversation.ledger.at;
    let deeds = conversation.look(&worktree, &status, moment)?;
    let (trespasses, proof) = (
        trespasses(project, &worktree, &conversation, &deeds, since)?,
        conversation.proof(&worktree),
    );
    // With no commit or no usable config, `verify` could only refuse.
    let affordable = || {
        status.state.head.as_ref()?;
        project.pace().affordable(&project.checks(&project.config().ok()?).ok()?)
    };
    let situation = Situation {
        message: &payload.last_assistant_message,
        is_second_try: payload.stop_hook_active,
        trespasses: &trespasses,
        proof: proof.as_ref(),
        affordable: &affordable,
    };
    let Ruling { refusal, notice } = stop::judge(&mut conversation.ledger, situation);
    if proof.is_some_and(|proof| proof.settles()) {
        conversation.ledger.settle();
    }
    conversation.save()?;
    let say = |lines: &[String]| host::spell(&format!("[Forge] {}", lines.join("\n")));
    let mut reply = Reply::default();
    if !refusal.is_empty() {
        project.audit(
            "stop",
            serde_json::json!({ "conversation": payload.session_id, "reason": refusal }),
        );
        reply = Reply::block(say(&refusal));
    }
    Ok(if notice.is_empty() { reply } else { reply.telling(say(&notice)) })
}

/// Outside a repository there is no cheap way to tell what changed, and nothing to verify against.
fn worktree(project: &Project) -> Result<Option<Worktree>> {
    match project.worktree() {
        Err(Error::NoRepository(_)) => Ok(None),
        other => other.map(Some),
    }
}

fn trespasses(
    project: &Project,
    worktree: &Worktree,
    conversation: &Conversation<'_>,
    deeds: &[Deed],
    since: i64,
) -> Result<Vec<String>> {
    if deeds.is_empty() {
        return Ok(Vec::new());
    }
    // A state that cannot be read is reported at every write, and may be the very thing that changed.
    let position = project.state().ok().flatten().and_then(|state| project.position(&state).ok());
    let position = position.filter(|_| !project.has_task_since(since));
    let (ledger, rules) = (&conversation.ledger, project.abridged_rules()?);
    let breach = |deed: &Deed| {
        let former = ledger.pending.get(&deed.path).filter(|_| rules.guards(&deed.path))?;
        let now = files::read(&project.root.join(&deed.path)).ok()?.unwrap_or_default();
        rules.breach(&deed.path, &conversation.former_text(worktree, &deed.path, former), &now)
    };
    let judge = |deed: &Deed| {
        trespass::judge(deed, ledger, position, || project.is_vouched(&deed.path))
            .or_else(|| breach(deed))
    };
    Ok(deeds.iter().filter_map(judge).collect())
}
