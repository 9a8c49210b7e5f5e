//! The Observer's notebook: what it has noted of the work in hand, and which notes a conversation
//! has been shown.

mod notes;
pub mod reading;

use std::collections::{BTreeSet, VecDeque};
use std::fmt;

use forge_gates::compare::Edit;
use forge_gates::digest::Digest;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub use self::notes::{Sight, notes};
use crate::evidence::state::ObjectId;
use crate::hook::context::clip;

/// How many notes one conversation starts with, and how long each may be.
const TOLD: usize = 8;
const LINE: usize = 240;
const KNOWN: usize = 500;
/// For how long commits that raised no note still count as part of the work in hand.
const QUIET_WORK: SignedDuration = SignedDuration::from_hours(24);
/// The least time between two readings by a model.
const BETWEEN_READINGS: SignedDuration = SignedDuration::from_mins(30);

/// Something about the work in hand that a person would want to know.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// Which sort.
    pub kind: Kind,
    /// The file or the requirement. With the kind, it tells the note from others.
    pub subject: String,
    /// What was seen.
    pub message: String,
    /// The digest of the files that it is about, as they stood.
    pub state: Digest,
}

/// The sorts of note, the gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A red file changed.
    Risk,
    /// The spec and the code or its tests have parted.
    Drift,
    /// A model thinks that they have.
    Doubt,
    /// Code changed with no test.
    Untested,
}

/// A commit, and when it was HEAD.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// The commit, unless there was none yet.
    pub head: Option<ObjectId>,
    /// When.
    pub at: Timestamp,
}

/// What the Observer keeps between looks.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notebook {
    /// Where the work in hand began, and where the latest look found it.
    span: Option<[Mark; 2]>,
    /// The notes that still stand.
    notes: Vec<Note>,
    shown: BTreeSet<(Kind, String)>,
    /// The latest notes that were shown, whole. One that comes back as it was, as after a switch of
    /// branch, is not new.
    known: VecDeque<Digest>,
    /// The latest question to a model, and when it was put.
    asked: Option<(Digest, Timestamp)>,
    /// When a question that had to wait may be put.
    pub due: Option<Timestamp>,
}

impl Notebook {
    /// An empty one, for work that begins at this commit.
    pub fn starting(head: Option<ObjectId>, at: Timestamp) -> Self {
        let mark = Mark { head, at };
        Self { span: Some([mark.clone(), mark]), ..Self::default() }
    }

    /// Where the work that the next look judges began. Commits are left behind once their notes
    /// have been shown, so that a test which comes a commit later still answers its code.
    pub fn start(&self, now: &Mark) -> Mark {
        let Some([began, latest]) = &self.span else { return now.clone() };
        let is_settled = if self.notes.is_empty() {
            now.at.duration_since(began.at) > QUIET_WORK
        } else {
            self.waiting().next().is_none()
        };
        if is_settled { latest } else { began }.clone()
    }

    /// Takes in a look. A note that no longer stands is withdrawn.
    /// A model's doubts last while their requirements are among those `in_question`.
    pub fn enter(&mut self, span: [Mark; 2], mut notes: Vec<Note>, in_question: &[String]) {
        let lasts = |note: &Note| note.kind == Kind::Doubt && in_question.contains(&note.subject);
        notes.extend(self.notes.drain(..).filter(lasts));
        self.span = Some(span);
        self.due = self.due.filter(|_| !in_question.is_empty());
        self.replace(notes);
    }

    /// Whether to put a question to a model now. One that is too soon becomes due later.
    pub fn may_ask(&mut self, question: Digest, now: Timestamp) -> bool {
        let earliest = self.asked.map(|(_, at)| at + BETWEEN_READINGS);
        let is_new = !self.has_asked(question);
        self.due = earliest.filter(|earliest| is_new && now < *earliest);
        is_new && self.due.is_none()
    }

    /// Whether this was the latest question.
    pub fn has_asked(&self, question: Digest) -> bool {
        self.asked.is_some_and(|(latest, _)| latest == question)
    }

    /// Records that a question was put, with the doubts that came of it if it was answered.
    pub fn hear(&mut self, question: Digest, now: Timestamp, doubts: Option<Vec<Note>>) {
        (self.asked, self.due) = (Some((question, now)), None);
        if let Some(mut notes) = doubts {
            notes.extend(self.notes.drain(..).filter(|note| note.kind != Kind::Doubt));
            self.replace(notes);
        }
    }

    /// The notes that stand, the gravest first.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Those that no conversation has been shown.
    pub fn waiting(&self) -> impl Iterator<Item = &Note> {
        self.notes.iter().filter(|note| !self.shown.contains(&note.key()))
    }

    /// What a conversation that starts now is told. The notes in it are not told again.
    pub fn tell(&mut self) -> Option<String> {
        let waiting = Vec::from_iter(self.waiting());
        let (told, rest) = waiting.split_at(waiting.len().min(TOLD));
        let lines = told.iter().map(|note| format!("- {}\n", clip(&note.to_string(), LINE)));
        let more =
            (!rest.is_empty()).then(|| format!("- and {} more: `forge watch list`\n", rest.len()));
        let text = format!("[Forge] The Observer noted:\n{}", String::from_iter(lines.chain(more)));
        let keys = Vec::from_iter(told.iter().map(|note| note.key()));
        let text = (!keys.is_empty()).then_some(text);
        self.shown.extend(keys);
        self.remember();
        text
    }

    fn replace(&mut self, mut notes: Vec<Note>) {
        notes.sort_by_key(Note::key);
        notes.dedup_by_key(|note| note.key());
        let standing = BTreeSet::from_iter(notes.iter().map(Note::key));
        self.shown.retain(|key| standing.contains(key));
        let returned = notes.iter().filter(|note| self.known.contains(&note.digest()));
        self.shown.extend(returned.map(Note::key));
        self.notes = notes;
        self.remember();
    }

    fn remember(&mut self) {
        let shown = self.notes.iter().filter(|note| self.shown.contains(&note.key()));
        let news = Vec::from_iter(shown.map(Note::digest).filter(|it| !self.known.contains(it)));
        self.known.extend(news);
        self.known.drain(..self.known.len().saturating_sub(KNOWN));
    }
}

impl Note {
    fn new(kind: Kind, subject: impl ToString, message: String, about: &[&Edit]) -> Self {
        let state = Digest::of_parts(about.iter().map(|edit| edit.text_after()));
        Self { kind, subject: subject.to_string(), message, state }
    }

    fn digest(&self) -> Digest {
        Digest::of_parts([self.to_string(), self.state.to_string()])
    }

    fn key(&self) -> (Kind, String) {
        (self.kind, self.subject.clone())
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.kind {
            Kind::Risk => "risky",
            Kind::Drift => "drift",
            Kind::Doubt => "drift, in a model's opinion",
            Kind::Untested => "no test",
        };
        write!(f, "{label}: {}", Vec::from_iter(self.message.split_whitespace()).join(" "))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn mark(head: &str, hours: i64) -> Mark {
        let at = Timestamp::UNIX_EPOCH + SignedDuration::from_hours(hours);
        Mark { head: Some(ObjectId::new(head)), at }
    }

    fn note(kind: Kind, subject: impl ToString) -> Note {
        let subject = subject.to_string();
        Note::new(kind, &subject, format!("<{subject}>"), &[])
    }

    #[test]
    fn commits_are_left_behind_once_their_notes_are_shown_or_they_are_old() {
        let mut book = Notebook::default();
        let span = [mark("a", 0), mark("b", 1)];
        book.enter(span.clone(), Vec::new(), &[]);
        assert_eq!([book.start(&mark("c", 2)), book.start(&mark("c", 30))], span);
        book.enter(span.clone(), vec![note(Kind::Risk, "x")], &[]);
        assert_eq!(book.start(&mark("c", 30)), span[0]);
        book.tell();
        assert_eq!(book.start(&mark("c", 2)), span[1]);
    }

    #[test]
    fn a_model_is_asked_once_a_question_and_not_too_often() {
        let (mut book, now) = (Notebook::default(), mark("a", 0).at);
        let [first, second] = ["1", "2"].map(Digest::of);
        assert!(book.may_ask(first, now));
        book.hear(first, now, Some(vec![note(Kind::Doubt, "REQ-1")]));
        assert!(!book.may_ask(first, now + BETWEEN_READINGS) && book.due.is_none());
        assert!(!book.may_ask(second, now) && book.due == Some(now + BETWEEN_READINGS));
        assert!(book.may_ask(second, now + BETWEEN_READINGS));
        book.enter([mark("a", 0), mark("a", 1)], Vec::new(), &["REQ-1".into()]);
        assert_eq!(book.notes().len(), 1);
        book.enter([mark("a", 0), mark("a", 1)], Vec::new(), &[]);
        assert_eq!(book.notes(), []);
    }

    #[test]
    fn a_note_that_comes_back_is_new_only_if_its_file_differs() {
        let mut book = Notebook::default();
        let told = [Some("a"), Some("b"), None, Some("b"), None, Some("c")].map(|text| {
            let about =
                |text| Note::new(Kind::Risk, "x", "x".into(), &[&Edit::new("x", None, Some(text))]);
            book.enter([mark("a", 0), mark("a", 1)], Vec::from_iter(text.map(about)), &[]);
            book.tell().is_some()
        });
        assert_eq!(told, [true, false, false, false, false, true]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_note_that_stands_is_told_exactly_once(count in 0usize..30, looks in prop::collection::vec(any::<bool>(), 4)) {
            let (mut book, mut told) = (Notebook::default(), String::new());
            let look = |book: &mut Notebook| {
                let notes = (0..count).map(|number| note(Kind::Untested, number)).collect();
                book.enter([mark("a", 0), mark("a", 1)], notes, &[]);
            };
            look(&mut book);
            for looks_again in looks {
                told.extend(book.tell());
                if looks_again {
                    look(&mut book);
                }
            }
            prop_assert_eq!(book.tell(), None);
            for number in 0..count {
                prop_assert_eq!(told.matches(&format!("<{number}>")).count(), 1);
            }
        }
    }
}
