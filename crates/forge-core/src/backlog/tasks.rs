//! `.forge/tasks.jsonl`: the loop's tasks, and their import from a Markdown backlog.

use std::collections::BTreeSet;

use forge_gates::markdown::Document;
use forge_gates::plan::{self, Plan};
use forge_gates::spec::Spec;
use forge_gates::standing::Standing;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evidence::state::ObjectId;
use crate::hook::context::clip;
use crate::stored::{self, FormatError, Version};
use crate::task::board::slug;

/// How much of what stands under an item is kept with it.
const DETAIL_BYTES: usize = 4000;

/// The tasks, in the order in which they are to be done.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Backlog(pub Vec<Item>);

/// One task, and one line of the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub(super) version: Version,
    /// Its ID in the backlog, or one made from its title.
    pub id: String,
    /// What is to be done.
    pub title: String,
    /// Where it stands.
    pub status: Status,
    /// What stood under it in the backlog.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// The tasks that must be done first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    /// The task that it is a part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// The backlog that it was imported from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Its closing note, or why it was set aside.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// The subject for its commit, if its builder proposed one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// Its commits on the loop's branch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<ObjectId>,
    /// When it last changed. Of two lines for one task, as a merge leaves, the later stands.
    pub updated: Timestamp,
}

/// Where a task stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It is to be done.
    Open,
    /// It is done, on the loop's branch.
    Done,
    /// It is on the person's branch.
    Landed,
    /// It waits for a person.
    SetAside,
    /// Other tasks have taken its place, or the backlog has closed it.
    Closed,
}

/// The planner's reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    /// The ID of the task to take.
    pub task: String,
    /// How to go about it.
    pub approach: String,
    /// Only if it is too large: the tasks that replace it.
    #[serde(default)]
    #[schemars(length(max = 5))]
    pub split: Vec<String>,
    /// Only if it should not be built: why.
    pub set_aside: Option<String>,
}

/// What an import did.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Imported {
    /// How many tasks are new.
    pub added: usize,
    /// How many were there already.
    pub known: usize,
    /// How many the backlog marks as done or dropped.
    pub closed: usize,
    /// The others that will not be worked, each with the reason.
    pub skipped: Vec<String>,
}

impl Item {
    fn new(id: String, title: &str, now: Timestamp) -> Self {
        let (detail, note) = (String::new(), String::new());
        Self {
            version: Version,
            id,
            title: title.into(),
            status: Status::Open,
            detail,
            after: Vec::new(),
            parent: None,
            file: None,
            note,
            subject: None,
            commits: Vec::new(),
            updated: now,
        }
    }

    /// What an agent is told of it.
    pub fn text(&self) -> String {
        format!("{}\n{}", self.title, self.detail).trim_end().to_owned()
    }
}

impl Backlog {
    /// Reads the file's text.
    pub fn read(text: &str) -> Result<Self, FormatError> {
        let (mut items, mut places) = (Vec::<Item>::new(), std::collections::BTreeMap::new());
        for item in stored::from_json_lines::<Item>(text)? {
            match *places.entry(item.id.clone()).or_insert(items.len()) {
                at if at == items.len() => items.push(item),
                at if items[at].updated <= item.updated => items[at] = item,
                _ => {}
            }
        }
        Ok(Self(items))
    }

    /// The file's text.
    pub fn write(&self) -> String {
        self.0
            .iter()
            .map(|item| serde_json::to_string(item).expect("a task is valid JSON") + "\n")
            .collect()
    }

    /// The task of an ID.
    pub fn get(&self, id: &str) -> Option<&Item> {
        self.0.iter().find(|item| item.id.eq_ignore_ascii_case(id))
    }

    /// Changes the task of an ID.
    pub fn change(&mut self, id: &str, now: Timestamp, change: impl FnOnce(&mut Item)) {
        if let Some(item) = self.0.iter_mut().find(|item| item.id == id) {
            item.updated = now;
            change(item);
        }
    }

    /// The open tasks that wait for no other.
    pub fn ready(&self) -> impl Iterator<Item = &Item> {
        let is_unmet = |id: &String| {
            let is_meant = |item: &&Item| item.id == *id || item.parent.as_ref() == Some(id);
            self.0
                .iter()
                .filter(is_meant)
                .any(|item| matches!(item.status, Status::Open | Status::SetAside))
        };
        self.0
            .iter()
            .filter(move |item| item.status == Status::Open && !item.after.iter().any(is_unmet))
    }

    /// Puts tasks in one's place, each after the one before.
    pub fn split(&mut self, id: &str, titles: &[String], now: Timestamp) {
        let Some(at) = self.0.iter().position(|item| item.id == id && item.status == Status::Open)
        else {
            return;
        };
        let part = |(title, number): (&String, usize)| Item {
            detail: format!("It is part {number} of: {}", self.0[at].text()),
            after: Vec::from_iter((number > 1).then(|| format!("{id}.{}", number - 1))),
            parent: Some(id.to_owned()),
            ..Item::new(format!("{id}.{number}"), title, now)
        };
        let parts: Vec<_> = titles.iter().zip(1..).map(part).collect();
        self.0.splice(at + 1..at + 1, parts);
        self.change(id, now, |item| {
            (item.status, item.note) =
                (Status::Closed, format!("split into {} tasks", titles.len()))
        });
    }

    /// Takes in the items of a Markdown backlog. One that is there already is brought up to date while
    /// it is open, and goes if the backlog has dropped or blocked it.
    pub fn import(&mut self, file: &str, text: &str, now: Timestamp) -> Imported {
        let plan = Plan::read(&Document::new(file, text), &Spec::read(&Document::default()));
        let id_of = |task: &plan::Task| {
            if task.has_id() {
                task.id.to_string()
            } else {
                slug(
                    &task.title.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" "),
                    "",
                )
            }
        };
        let lines: Vec<_> = text.lines().collect();
        let mut imported = Imported {
            skipped: plan
                .duplicates
                .iter()
                .map(|(id, at)| format!("{at}: `{id}` is there twice"))
                .collect(),
            ..Imported::default()
        };
        let earlier: BTreeSet<_> = self.0.iter().map(|item| item.id.clone()).collect();
        let (mut listed, mut blocked) = (BTreeSet::new(), BTreeSet::new());
        for (at, task) in plan.tasks.iter().enumerate() {
            let (id, start) = (id_of(task), (task.location.line as usize).min(lines.len()));
            let end = plan.tasks.get(at + 1).map_or(lines.len(), |next| {
                (next.location.line as usize - 1).clamp(start, lines.len())
            });
            let under: Vec<_> = lines[start..end]
                .iter()
                .copied()
                .take_while(|line| !line.starts_with('#'))
                .collect();
            let needs = plan.dependencies.iter().filter(|dependency| dependency.task == task.id);
            let mut item = Item {
                detail: clip(under.join("\n").trim(), DETAIL_BYTES),
                after: needs.map(|it| it.on.to_string()).collect(),
                file: Some(file.into()),
                ..Item::new(id.clone(), &task.title, now)
            };
            let is_closed = matches!(task.standing, Some(Standing::Done | Standing::Dropped));
            let line = lines
                .get(start.wrapping_sub(1))
                // Words in quotes are the task's subject, and not its state.
                .map(|line| {
                    line.split(['"', '`', '“', '”']).step_by(2).collect::<String>().to_lowercase()
                })
                .unwrap_or_default();
            if is_closed {
                (item.status, item.note) = (Status::Closed, format!("{file} marks it as closed"));
            } else if ["(blocked", "[blocked", "blocked:", "| blocked"]
                .iter()
                .any(|mark| line.contains(mark))
                && item.after.is_empty()
            {
                imported.skipped.push(format!("{}: it says that it is blocked", task.location));
                blocked.insert(id);
                continue;
            }
            listed.insert(id.clone());
            match self.0.iter_mut().find(|known| known.id == id) {
                Some(known)
                    if known.status == Status::Open
                        && (Item { updated: known.updated, ..item.clone() }) != *known =>
                {
                    *known = item
                }
                Some(_) => {}
                None if is_closed => {}
                None => {
                    self.0.push(item);
                    imported.added += 1;
                    continue;
                }
            }
            *if is_closed { &mut imported.closed } else { &mut imported.known } += 1;
        }
        let is_withdrawn =
            |item: &Item| item.file.as_deref() == Some(file) && !listed.contains(&item.id);
        self.0.retain(|item| item.status != Status::Open || !is_withdrawn(item));
        let waiting = |tasks: &Self, blocked: &BTreeSet<String>| {
            tasks.0.iter().position(|item| {
                item.status == Status::Open
                    && listed.contains(&item.id)
                    && item.after.iter().any(|id| blocked.contains(id))
            })
        };
        while let Some(at) = waiting(self, &blocked) {
            let item = self.0.remove(at);
            let count =
                if earlier.contains(&item.id) { &mut imported.known } else { &mut imported.added };
            *count = count.saturating_sub(1);
            imported.skipped.push(format!("`{}`: it waits for a task that is blocked", item.id));
            blocked.insert(item.id);
        }
        imported
    }
}

impl std::fmt::Display for Imported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} new; skipped {} known already and {} marked as closed",
            self.added, self.known, self.closed
        )?;
        self.skipped.iter().try_for_each(|line| write!(f, "\n  skipped {line}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "# Backlog\n\n- [x] Tabs\n- [ ] Split panes\n  - keep the sizes\n- [ ] Types (blocked: upstream)\n\n## Later\n\n- [ ] T-1 Store\n- [ ] T-2 Search, depends on T-1\n";

    fn ready(backlog: &Backlog) -> Vec<&str> {
        backlog.ready().map(|item| item.id.as_str()).collect()
    }

    #[test]
    fn importing_again_adds_nothing_and_says_so() {
        let (mut backlog, now) = (Backlog::default(), Timestamp::UNIX_EPOCH);
        let first = backlog.import("BACKLOG.md", TEXT, now).to_string();
        let written = backlog.write();
        let again = backlog.import("BACKLOG.md", &TEXT.replace('\n', "\r\n"), Timestamp::MAX);
        assert_eq!(backlog.write(), written);
        insta::assert_snapshot!(format!("{first}\n{again}\n{written}"), @r#"
        3 new; skipped 0 known already and 1 marked as closed
          skipped BACKLOG.md:6: it says that it is blocked
        0 new; skipped 3 known already and 1 marked as closed
          skipped BACKLOG.md:6: it says that it is blocked
        {"version":1,"id":"split-panes-1ad3","title":"Split panes","status":"open","detail":"- keep the sizes","file":"BACKLOG.md","updated":"1970-01-01T00:00:00Z"}
        {"version":1,"id":"T-1","title":"Store","status":"open","file":"BACKLOG.md","updated":"1970-01-01T00:00:00Z"}
        {"version":1,"id":"T-2","title":"Search, depends on T-1","status":"open","after":["T-1"],"file":"BACKLOG.md","updated":"1970-01-01T00:00:00Z"}
        "#);
        backlog.import("BACKLOG.md", &TEXT.replace("[ ] Split", "[x] Split"), now);
        assert_eq!(ready(&backlog), ["T-1"]);
    }

    #[test]
    fn what_the_backlog_drops_or_blocks_is_not_worked_and_nor_is_what_waits_for_it() {
        let (mut backlog, now) = (Backlog::default(), Timestamp::UNIX_EPOCH);
        backlog.import("BACKLOG.md", TEXT, now);
        let edited = TEXT
            .replace("Split panes", "T-9 Show `blocked: why`")
            .replace("Store", "Store (blocked on a key)");
        backlog.import("BACKLOG.md", &edited, now);
        assert_eq!(ready(&backlog), ["T-9"]);
        backlog.import("BACKLOG.md", TEXT, now);
        assert_eq!(ready(&backlog), ["split-panes-1ad3", "T-1"]);
    }

    #[test]
    fn what_waited_for_a_task_waits_for_its_parts_and_a_merge_keeps_the_later_line() {
        let (mut backlog, now) = (Backlog::default(), Timestamp::UNIX_EPOCH);
        backlog.import("BACKLOG.md", "- [ ] T-1 Store\n- [ ] T-2 Search, depends on T-1\n", now);
        backlog.split("T-1", &["Write".into(), "Read".into()], now);
        let theirs = backlog.write();
        assert_eq!(ready(&backlog), ["T-1.1"]);
        ["T-1.1", "T-1.2"]
            .iter()
            .for_each(|id| backlog.change(id, Timestamp::MAX, |item| item.status = Status::Done));
        assert_eq!(ready(&Backlog::read(&(backlog.write() + &theirs)).unwrap()), ["T-2"]);
    }
}
