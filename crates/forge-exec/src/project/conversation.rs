//! Follows what a conversation does to the working tree, from one look at it to the next.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::evidence::bundle::{Baseline, Origin};
use forge_core::evidence::conversation::{Activity, Alibi, Blame, Changed, Deed, Ledger, Nanos};
use forge_core::evidence::reflog;
use forge_core::evidence::state::{Former, ObjectId};
use forge_core::evidence::stop::Proof;
use forge_gates::digest::Digest;

use super::Project;
use crate::Result;
use crate::effects::files::{self, Part};
use crate::effects::objects::{Content, MAX_FILE_BYTES};
use crate::effects::worktree::{Commits, Status, Worktree};
use crate::effects::{git, host, platform, store};

/// Stands for a conversation's ID in the log that a checkout's headless agents share.
pub const DISPATCHES: &str = "dispatches";

const LEDGER: &str = "ledger.json";
const LOG: &str = "activity.jsonl";
/// How much of a log is read, and how many uncommitted bytes are copied at one look.
const LOG_BYTES: usize = 1 << 20;
const COPY_BYTES: u64 = 64 << 20;
const CONVERSATIONS_KEPT: usize = 40;

/// A conversation in one checkout.
#[derive(Debug)]
pub struct Conversation<'a> {
    project: &'a Project,
    folder: Utf8PathBuf,
    /// What is known of it.
    pub ledger: Ledger,
}

/// When Forge looks at the tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// Between turns, when nothing of the agent's is running.
    Prompt,
    /// During a turn or at its end.
    Turn,
    /// The same, in a client that may not have told Forge of its tool calls.
    UnheardTurn,
}

impl Project {
    fn turns(&self) -> Utf8PathBuf {
        self.store().own.join("turns")
    }

    /// A conversation, by the client's ID for it.
    pub fn conversation(&self, id: &str) -> Conversation<'_> {
        Conversation::at(self, self.turns().join(Digest::of(id).to_string()))
    }

    /// The conversations that have been active here since a time.
    pub(crate) fn conversations(&self, since: Nanos) -> Vec<Conversation<'_>> {
        self.active(since).map(|folder| Conversation::at(self, folder)).collect()
    }

    fn active(&self, since: Nanos) -> impl Iterator<Item = Utf8PathBuf> {
        let is_recent = move |file: Utf8PathBuf| {
            file.metadata().is_ok_and(|found| platform::change_marks(&found).0 >= since)
        };
        let folders = files::list(&self.turns())
            .unwrap_or_default()
            .into_iter()
            .map(|name| self.turns().join(name));
        folders.filter(move |folder| is_recent(folder.join(LOG)) || is_recent(folder.join(LEDGER)))
    }

    /// Adds a line to a conversation's log. Without it, a change is only not blamed on the agent.
    pub fn log_activity(&self, id: &str, activity: &Activity) {
        let file = self.turns().join(Digest::of(id).to_string()).join(LOG);
        _ = files::append(
            &file,
            &serde_json::to_string(activity).expect("an activity is valid JSON"),
        );
    }
}

impl<'a> Conversation<'a> {
    fn at(project: &'a Project, folder: Utf8PathBuf) -> Self {
        Self { project, ledger: store::load(&folder.join(LEDGER)).unwrap_or_default(), folder }
    }

    /// Takes in the tree as it is, and gives what the conversation has done to it since the last look.
    pub fn look(
        &mut self,
        worktree: &Worktree,
        status: &Status,
        moment: Moment,
    ) -> Result<Vec<Deed>> {
        let (since, now) = (self.ledger.at, host::nanos());
        // If Forge was set up in the middle of a turn, the tool calls since then still tell.
        if since == 0 {
            self.ledger.seen.head.clone_from(&status.state.head);
        }
        // A commit that has been pruned away leaves nothing to tell the changes by.
        let changes = (since > 0 || moment != Moment::Prompt).then(|| {
            worktree.changes(&self.ledger.seen, &status.state, Commits::MadeSince(since)).ok()
        });
        let changes = changes.flatten().unwrap_or_default();
        let mut deeds = Vec::new();
        if !changes.is_empty() {
            let blame = self.blamer(since, if since > 0 { moment } else { Moment::Turn })?;
            deeds.extend(changes.into_iter().filter_map(|(path, former)| {
                let blame = blame(&path)?;
                Some(Deed { is_untracked: status.untracked.contains(&path), path, former, blame })
            }));
        }
        let left =
            self.ledger.seen.head.clone().filter(|old| status.state.head.as_ref() != Some(old));
        self.ledger.advance(status.state.clone(), now, &deeds);
        if let Some(old) = left.filter(|_| !self.ledger.pending.is_empty()) {
            // With no reflog, or a pruned commit, the files are compared with what they held before.
            for step in reflog::arrivals(&worktree.moves_since(&old, since).unwrap_or_default()) {
                _ = self.take_in(worktree, status, step);
            }
        }
        Ok(deeds)
    }

    /// Adds what a pull brought to the former text of the pending files, so that it is on both sides.
    fn take_in(
        &mut self,
        worktree: &Worktree,
        status: &Status,
        [from, to]: [&ObjectId; 2],
    ) -> Result<()> {
        for path in worktree.changed(from, to)? {
            let Some(former) = self.ledger.pending.get(&path) else { continue };
            let with = |content| worktree.compose(from, vec![(path.clone(), content)]);
            let (theirs, onto) =
                (with(Content::AsIn(to.clone()))?, with(self.content(former, from))?);
            let Ok(merged) = worktree.transplant([from, &theirs], &onto)? else { continue };
            if !worktree.changed(&merged, &worktree.capture(status)?)?.contains(&path) {
                self.ledger.sources.retain(|source| *source != path);
                self.ledger.pending.remove(&path);
            } else if merged == theirs {
                self.ledger.pending.insert(path, Former::Committed(to.clone()));
            } else {
                let kept = worktree.keep("pulled", &merged, None, "A baseline, after a pull")?;
                self.ledger.pending.insert(path, Former::Committed(kept));
            }
        }
        Ok(())
    }

    /// Tells whether a file that has changed since a time was changed by this conversation.
    pub fn blamer(
        &self,
        since: Nanos,
        moment: Moment,
    ) -> Result<impl Fn(&Utf8Path) -> Option<Blame> + use<>> {
        let (now, root) = (host::nanos(), self.project.root.clone());
        let own =
            Alibi::new(&read_log(&self.folder)?, since, (moment != Moment::Prompt).then_some(now));
        let own = if moment == Moment::UnheardTurn { own.or_else(since, now) } else { own };
        let others = self.project.active(since).filter(|folder| *folder != self.folder);
        let others = others
            .map(|folder| Ok(Alibi::new(&read_log(&folder)?, since, Some(now))))
            .collect::<Result<Vec<_>>>()?;
        Ok(move |path: &Utf8Path| {
            let file = root.join(path);
            own.blame(&file, changed(&file)?, &others)
        })
    }

    /// What Forge has seen of its source changes as they stand.
    pub fn proof(&self, worktree: &Worktree) -> Option<Proof> {
        (!self.ledger.sources.is_empty())
            .then(|| self.project.proof(worktree, &self.ledger.seen, &self.ledger.sources))?
    }

    /// Keeps the ledger, and a copy of each uncommitted file, since the agent may change it next.
    pub fn save(&self) -> Result<()> {
        let is_new = !self.folder.join(LEDGER).exists();
        let copies = self.folder.join("copies");
        let kept = files::list(&copies).unwrap_or_default();
        let mut room = COPY_BYTES;
        for (path, digest) in self
            .ledger
            .seen
            .dirty
            .iter()
            .filter_map(|(path, digest)| Some((path, digest.as_ref()?.to_string())))
        {
            let file = self.project.root.join(path);
            let size = || {
                file.symlink_metadata()
                    .ok()
                    .filter(|found| found.is_file())
                    .map(|found| found.len())
            };
            if kept.binary_search(&digest).is_err()
                && let Some(size) = size().filter(|&size| size <= MAX_FILE_BYTES.min(room))
            {
                room = room.saturating_sub(size.max(16 << 10));
                // It may have been removed meanwhile.
                _ = files::copy(&file, &copies.join(digest));
            }
        }
        store::save(&self.folder.join(LEDGER), &self.ledger)?;
        let wanted: std::collections::BTreeSet<_> =
            self.ledger.loose().map(|digest| digest.to_string()).collect();
        kept.iter()
            .filter(|name| !wanted.contains(*name))
            .try_for_each(|name| files::remove(&copies.join(name)))?;
        if is_new { store::prune(&self.project.turns(), CONVERSATIONS_KEPT) } else { Ok(()) }
    }

    /// The text that a file formerly held, which is empty if there was none.
    pub fn former_text(&self, worktree: &Worktree, path: &Utf8Path, former: &Former) -> String {
        let text = match former {
            Former::Absent => None,
            Former::Committed(commit) => git::run(
                &worktree.top,
                &["cat-file", "blob", &format!("{commit}:{}", worktree.outer(path))],
            )
            .ok(),
            Former::Loose(digest) => files::read(&self.copy(*digest)).ok().flatten(),
        };
        text.unwrap_or_default()
    }

    fn copy(&self, digest: Digest) -> Utf8PathBuf {
        self.folder.join("copies").join(digest.to_string())
    }

    /// What a file formerly held, for a new tree. One that was too large to copy stays as in the commit.
    fn content(&self, former: &Former, head: &ObjectId) -> Content {
        match former {
            Former::Absent => Content::Absent,
            Former::Committed(commit) => Content::AsIn(commit.clone()),
            Former::Loose(digest) => {
                let copy = self.copy(*digest);
                let is_program = copy.metadata().is_ok_and(|found| platform::is_executable(&found));
                std::fs::read(copy)
                    .map_or(Content::AsIn(head.clone()), |bytes| Content::Bytes(bytes, is_program))
            }
        }
    }

    /// The working tree, which `after` holds, without the conversation's unverified work.
    pub fn baseline(
        &self,
        worktree: &Worktree,
        after: &ObjectId,
        head: &ObjectId,
    ) -> Result<Baseline> {
        let undone = self
            .ledger
            .pending
            .iter()
            .map(|(path, former)| (path.clone(), self.content(former, head)));
        let tree = worktree.compose(after, undone.collect())?;
        worktree.baseline(Origin::Conversation, self.ledger.began.as_ref().unwrap_or(head), &tree)
    }
}

fn read_log(folder: &Utf8Path) -> Result<Vec<Activity>> {
    let text = files::read_part(&folder.join(LOG), Part::Last(LOG_BYTES))?.unwrap_or_default();
    Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
}

fn changed(file: &Utf8Path) -> Option<Changed> {
    let time = |path: &Utf8Path| Some(platform::change_marks(&path.symlink_metadata().ok()?).0);
    time(file).map(Changed::At).or_else(|| file.ancestors().find_map(time).map(Changed::By))
}
