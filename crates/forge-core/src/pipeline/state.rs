//! `pipeline/state.md`: YAML front matter, then a history that people can read.

use serde::Deserialize;
use serde_yaml::Mapping;

use super::{Stage, Stamp};
use crate::profile::Profile;
use crate::stored::{self, FormatError, Version};
use crate::yaml;

/// What `state.md` says. Keys and text that Forge does not know are kept.
#[derive(Debug, Clone, PartialEq)]
pub struct State {
    /// From 1.
    pub cycle: u32,
    /// The stage being worked.
    pub stage: Stage,
    /// The task being worked.
    pub task: Option<String>,
    /// What people have written down as being in the way.
    pub blockers: Vec<String>,
    front: String,
    body: String,
}

#[derive(Deserialize)]
struct Front {
    cycle: Option<u32>,
    current_stage: u8,
    current_task: Option<String>,
    blockers: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Versioned {
    schema_version: Option<u32>,
}

const HISTORY: &str = "## Stage History";
const COLUMNS: &str = "| Stage | Started | Completed | Gate | Notes |\n|---|---|---|---|---|\n";

impl State {
    /// The state of a new project.
    pub fn new(stamp: &Stamp) -> Self {
        let front = "schema_version: 1\nproject_type: unknown\ncycle: 1\ncurrent_stage: 1\ncurrent_task: null\n\
                     current_milestone: null\ntotal_tasks: null\nlast_updated: null\nblockers: []\n";
        let body = format!("\n# Pipeline State\n\n{HISTORY}\n\n{COLUMNS}");
        let mut state = Self {
            cycle: 1,
            stage: Stage::FIRST,
            task: None,
            blockers: Vec::new(),
            front: front.into(),
            body,
        };
        state.touch(stamp);
        state
    }

    /// Reads the file's text.
    pub fn read(text: &str) -> Result<Self, FormatError> {
        stored::refuse_conflict(text)?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let fenced =
            text.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
        let (front, body) = fenced.ok_or_else(|| {
            FormatError::Invalid("it does not start with front matter between `---` lines".into())
        })?;
        if !front.contains("\nschema_version: 1\n") {
            Version::check(yaml::read::<Versioned>(front)?.schema_version.unwrap_or(1))?;
        }
        let known: Front = yaml::read(front)?;
        // Stage 0 is how other tools say that nothing has begun.
        let stage = Stage::new(known.current_stage.max(1)).ok_or_else(|| {
            FormatError::Invalid(format!(
                "current_stage is {}, and there are 12 stages",
                known.current_stage
            ))
        })?;
        Ok(Self {
            cycle: known.cycle.unwrap_or(1),
            stage,
            task: known.current_task,
            blockers: known.blockers.unwrap_or_default(),
            front: front.to_owned(),
            body: body.split_once('\n').map_or("", |(_, body)| body).to_owned(),
        })
    }

    /// The file's text.
    pub fn write(&self) -> String {
        let mut state = self.clone();
        state.set("cycle", self.cycle);
        state.set("current_stage", self.stage.number());
        state.set("current_task", self.task.clone());
        state.set("blockers", self.blockers.clone());
        format!("---\n{}---\n{}", state.front, state.body)
    }

    /// The project's profile. A type that only another tool knows is none.
    pub fn profile(&self) -> Option<Profile> {
        self.mapping().get("project_type")?.as_str()?.parse().ok()
    }

    /// Records the project's profile.
    pub fn set_profile(&mut self, profile: Option<Profile>) {
        self.set("project_type", profile.map_or("unknown", Profile::name));
    }

    /// Records how many tasks the plan has.
    pub fn set_total_tasks(&mut self, count: usize) {
        self.set("total_tasks", Some(count).filter(|&count| count > 0));
    }

    /// The history's rows, oldest first, each as stage, start, end, result and notes.
    pub fn history(&self) -> Vec<[String; 5]> {
        let cells = |row: &str| {
            let row = row.trim().replace("\\|", "\0");
            let mut cells = row.split('|').skip(1).map(|cell| cell.trim().replace('\0', "|"));
            std::array::from_fn(|_| cells.next().unwrap_or_default())
        };
        self.rows().map(cells).collect()
    }

    /// Adds a row to the history.
    pub(super) fn record(&mut self, stage: Stage, result: &str, notes: &str, stamp: &Stamp) {
        let last_updated = self
            .mapping()
            .get("last_updated")
            .and_then(|value| Some(value.as_str()?.get(..10)?.to_owned()));
        let notes = notes.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
        self.add_row(&format!(
            "| {stage} | {} | {} | {result} | {notes} |",
            last_updated.unwrap_or_default(),
            stamp.date()
        ));
        self.touch(stamp);
    }

    /// Takes in what another copy of the state has and this one lacks.
    pub(super) fn absorb(&mut self, other: &Self) {
        for row in other.rows() {
            if !self.rows().any(|own| own == row) {
                self.add_row(row);
            }
        }
        let own = self.body.clone();
        let unseen = other.body.lines().filter(|line| !own.lines().any(|own| own == *line));
        self.body.extend(unseen.flat_map(|line| [line, "\n"]));
        let unseen: Vec<_> = other
            .blockers
            .iter()
            .filter(|blocker| !self.blockers.contains(blocker))
            .cloned()
            .collect();
        self.blockers.extend(unseen);
        let mut mapping = self.mapping();
        for (key, value) in other.mapping() {
            mapping.entry(key).or_insert(value);
        }
        self.front = yaml::write(&mapping);
    }

    /// Keeps the readable part of a file whose front matter is broken.
    pub(super) fn salvage(&mut self, text: &str) {
        let body = text.find("\n#").map_or("", |at| &text[at + 1..]);
        self.absorb(&Self { body: body.to_owned(), ..self.clone() });
    }

    fn rows(&self) -> impl Iterator<Item = &str> {
        let section = self.body.split_once(HISTORY).map_or("", |(_, rest)| rest);
        let lines = section.lines().take_while(|line| !line.starts_with("## "));
        lines.filter(|line| {
            line.strip_prefix('|')
                .is_some_and(|row| row.trim_start().starts_with(|c: char| c.is_ascii_digit()))
        })
    }

    fn add_row(&mut self, row: &str) {
        if !self.body.contains(HISTORY) {
            self.body.push_str(&format!("\n{HISTORY}\n"));
        }
        let start = self.body.find(HISTORY).unwrap_or_default();
        let end = self.body[start..].find("\n## ").map_or(self.body.len(), |end| start + end);
        let section = self.body[start..end].trim_end();
        let (at, addition) = match section.rfind("\n|") {
            Some(last) => (
                start + section[last + 1..].find('\n').map_or(section.len(), |end| last + 1 + end),
                format!("\n{row}"),
            ),
            None => (start + section.len(), format!("\n\n{COLUMNS}{row}")),
        };
        self.body.insert_str(at, &addition);
    }

    fn touch(&mut self, stamp: &Stamp) {
        self.set("last_updated", stamp.at.strftime("%Y-%m-%dT%H:%M:%SZ").to_string());
    }

    fn mapping(&self) -> Mapping {
        serde_yaml::from_str(&self.front).unwrap_or_default()
    }

    fn set(&mut self, key: &str, value: impl serde::Serialize) {
        let mut mapping = self.mapping();
        mapping
            .insert(key.into(), serde_yaml::to_value(value).expect("plain values are valid YAML"));
        self.front = yaml::write(&mapping);
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::stamp;
    use super::*;

    #[test]
    fn unknown_keys_and_text_survive_a_rewrite() {
        let text = "\u{feff}---\r\nowner: ops\r\ncurrent_stage: 0\r\nlast_updated: 2026-05-05T14:32:00Z\r\n---\r\n\r\n## Stage History\r\n\r\n## Notes\r\nKeep me.\r\n";
        let mut state = State::read(text).unwrap();
        state.record(Stage::FIRST, "overridden", "a | b\nc", &stamp());
        state.record(Stage::BUILD, "passed", "", &stamp());
        insta::assert_snapshot!(state.write(), @r"
        ---
        owner: ops
        current_stage: 1
        last_updated: 2027-03-04T05:06:07Z
        cycle: 1
        current_task: null
        blockers: []
        ---

        ## Stage History

        | Stage | Started | Completed | Gate | Notes |
        |---|---|---|---|---|
        | 1 | 2026-05-05 | 2027-03-04 | overridden | a \| b c |
        | 6 | 2027-03-04 | 2027-03-04 | passed |  |

        ## Notes
        Keep me.
        ");
        assert_eq!(State::read(&state.write()).unwrap().history()[0][4], "a | b c");
    }

    #[test]
    fn what_is_wrong_is_named() {
        let texts = [
            "# State",
            "---\ncurrent_stage: 13\n---\n",
            "---\ncurrent_stage: [\n---\n",
            "---\nschema_version: 2\n---\n",
            "---\n<<<<<<< HEAD\n",
        ];
        insta::assert_snapshot!(texts.map(|text| State::read(text).unwrap_err().to_string()).join("\n"), @"
        it does not start with front matter between `---` lines
        current_stage is 13, and there are 12 stages
        did not find expected node content at line 3 column 1, while parsing a flow node
        its format is version 2, and this Forge reads version 1
        line 2 starts an unresolved merge conflict
        ");
    }
}
