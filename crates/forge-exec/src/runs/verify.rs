//! `verify`: chooses the baseline, compares the working tree with it, and keeps the result.

use forge_core::evidence::bundle::{Baseline, Bundle, Origin};
use forge_core::evidence::state::ObjectId;
use forge_core::layout;
use forge_gates::digest::Digest;

use crate::effects::worktree::{Commits, Status, Worktree};
use crate::effects::{git, host};
use crate::project::{Conversation, Ground, Manner, Moment, Project, Rerun};
use crate::{Error, Result};

/// For how long a conversation's commits are still looked back past, in nanoseconds.
const RECENT: i64 = 24 * 3600 * 1_000_000_000;

/// What to verify.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The revision to compare with.
    pub base: Option<&'a str>,
    /// The conversation that asks.
    pub conversation: Option<&'a str>,
    /// How to compare.
    pub manner: Manner,
}

/// Where a baseline comes from. Making one of a conversation takes time, and is left until it is needed.
enum Source<'a> {
    Commit(Origin, ObjectId),
    Task(Ground),
    Conversation(Conversation<'a>),
}

/// Compares the working tree with its baseline.
pub fn verify(project: &Project, request: Request<'_>) -> Result<Bundle> {
    let worktree = project.worktree()?;
    let mut tries = 0;
    loop {
        tries += 1;
        let (status, fork) = std::thread::scope(|scope| {
            let fork = scope.spawn(|| fork(project, request.base));
            (worktree.status(), fork.join().expect("asking git does not panic"))
        });
        let status = status?;
        let head = status.state.head.clone().ok_or(Error::NoCommit)?;
        let source =
            source(project, &worktree, &status, request.base, request.conversation, fork?)?;
        let key = key(project, &status, &source, request)?;
        let known = project.last_bundle();
        if let Some((_, bundle)) = known.filter(|(old, bundle)| {
            *old == Some(key) && bundle.lasts() && request.manner.rerun != Rerun::Everything
        }) {
            host::narrate(
                "nothing has changed since this was verified; `--fresh` runs the checks again",
            );
            project.memory().verified(request.conversation, &bundle);
            return Ok(bundle);
        }
        let after = worktree.capture(&status)?;
        let baseline = source.baseline(&worktree, &after, &head)?;
        let mut bundle = project.compare(baseline, &after, request.manner)?;
        let later = worktree.status()?;
        let changes = worktree.changes(&status.state, &later.state, Commits::Any)?;
        match changes
            .keys()
            .find(|path| layout::zone(path) == layout::Zone::Code && !is_report(project, path))
        {
            // A first run often writes a lockfile. What has run since then is not run again.
            Some(_) if tries == 1 && bundle.comparison.unknowns.is_empty() => continue,
            Some(path) if bundle.comparison.unknowns.is_empty() => {
                bundle.doubt(format!("{path} changed while the checks ran; edit nothing meanwhile, and run `forge verify` again"));
                project.shelve(&after, &bundle)?;
            }
            _ => {}
        }
        project.keep_bundle(Some(key), status.state, &bundle)?;
        project.memory().verified(request.conversation, &bundle);
        return Ok(bundle);
    }
}

/// The change that [`verify`] would judge: its baseline, and the tree that holds the working files.
pub fn change(
    project: &Project,
    base: Option<&str>,
    conversation: Option<&str>,
) -> Result<(Baseline, ObjectId)> {
    let worktree = project.worktree()?;
    let status = worktree.status()?;
    let head = status.state.head.as_ref().ok_or(Error::NoCommit)?;
    let source = source(project, &worktree, &status, base, conversation, fork(project, base)?)?;
    let after = worktree.capture(&status)?;
    Ok((source.baseline(&worktree, &after, head)?, after))
}

impl Source<'_> {
    fn baseline(self, worktree: &Worktree, after: &ObjectId, head: &ObjectId) -> Result<Baseline> {
        match self {
            Self::Commit(origin, commit) => Ok(Baseline { origin, tree: commit.clone(), commit }),
            Self::Task(ground) => ground.baseline(worktree),
            Self::Conversation(conversation) => conversation.baseline(worktree, after, head),
        }
    }
}

fn is_report(project: &Project, path: &camino::Utf8Path) -> bool {
    project.config().is_ok_and(|config| {
        config.checks.iter().flat_map(|check| &check.report).any(|report| path.starts_with(report))
    })
}

/// The named revision, or else where the branch left the default one.
fn fork(project: &Project, base: Option<&str>) -> Result<Option<(String, ObjectId)>> {
    base.map_or_else(
        || git::default_branch(&project.root),
        |base| Ok(Some((base.into(), git::commit(&project.root, base)?))),
    )
}

fn source<'a>(
    project: &'a Project,
    worktree: &Worktree,
    status: &Status,
    base: Option<&str>,
    conversation: Option<&str>,
    fork: Option<(String, ObjectId)>,
) -> Result<Source<'a>> {
    let (origin, mut commit) = match (fork, &status.state.head) {
        (Some((name, commit)), _) if base.is_some() => {
            return Ok(Source::Commit(Origin::Named(name), commit));
        }
        (Some((branch, commit)), _) => (Origin::MergeBase(branch), commit),
        (None, head) => (Origin::Head, head.clone().ok_or(Error::NoCommit)?),
    };
    let carried = project.board()?.active().and_then(|task| project.carried(&task.id)?.ground);
    // A task that the branch has moved on from was forgotten.
    if let Some(ground) = carried.filter(|ground| status.state.head.as_ref() == Some(&ground.head))
    {
        return Ok(Source::Task(ground));
    }
    if let Some(mut conversation) = conversation.map(|id| project.conversation(id)) {
        conversation.look(worktree, status, Moment::Turn)?;
        if !conversation.ledger.sources.is_empty() {
            return Ok(Source::Conversation(conversation));
        }
    }
    // An agent that commits on the default branch moves the merge-base along with it.
    let unproven = project
        .conversations(host::nanos() - RECENT)
        .into_iter()
        .filter(|other| !other.ledger.sources.is_empty());
    let usual = commit.clone();
    for began in unproven.filter_map(|other| other.ledger.began) {
        if began != commit
            && git::run(
                &project.root,
                &["merge-base", "--is-ancestor", began.as_str(), commit.as_str()],
            )
            .is_ok()
        {
            commit = began;
        }
    }
    Ok(Source::Commit(if commit == usual { origin } else { Origin::Conversation }, commit))
}

/// What a bundle follows from.
fn key(
    project: &Project,
    status: &Status,
    source: &Source<'_>,
    request: Request<'_>,
) -> Result<Digest> {
    let baseline = match source {
        Source::Commit(origin, commit) => format!("{origin:?} {commit}"),
        Source::Task(ground) => format!("task {}", ground.base),
        Source::Conversation(conversation) => format!("{:?}", conversation.ledger.pending),
    };
    let [config, accepted] = [layout::CONFIG, layout::ACCEPTED].map(|file| project.read(file));
    let how = format!(
        "{} {:?} {}",
        status.state.digest(),
        request.manner.depth,
        env!("CARGO_PKG_VERSION")
    );
    Ok(Digest::of_parts([
        how,
        baseline,
        config?.unwrap_or_default(),
        accepted?.unwrap_or_default(),
    ]))
}
