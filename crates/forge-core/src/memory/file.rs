//! `lessons.yaml`, which people edit and git merges. Forge only ever adds to it, and keeps every
//! comment and key that is there.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use forge_gates::prose::nearest;
use forge_memory::lesson::{Id, Lesson, Source, one_line};
use jiff::Timestamp;
use serde::de::{self, DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::json;

use super::listing::{self, Listing, Parts};
use crate::glob::Globs;
use crate::pipeline::Stage;
use crate::stored::{self, FormatError, Version};
use crate::yaml;

const HEAD: &str = "schema_version: 1\nlessons:\n";
/// A longer list is read a part at a time, to stay within the bounds on any one YAML text.
const PART: usize = 1000;
/// What the original writes where it knows no trigger.
const NO_TRIGGER: &str = "When this pattern occurs";

/// Each key that people write, with the other names that it is read under, and those that it might
/// be given by mistake.
const KEYS: [(&str, &[&str], &[&str]); 11] = [
    ("id", &[], &[]),
    ("when", &["trigger"], &["if", "condition"]),
    ("rule", &[], &[]),
    ("why", &[], &["because"]),
    ("failure", &[], &["error"]),
    ("tags", &["tag"], &["labels"]),
    ("stages", &["stage", "stage_tags"], &[]),
    ("project_types", &["project_type"], &[]),
    ("paths", &["path"], &["files", "file", "globs", "glob"]),
    ("status", &[], &[]),
    ("confidence", &[], &[]),
];

/// The records, as a bare list or under `lessons`.
struct Records(Vec<Record>);

/// Keys that are nothing like these are a person's or another tool's, and are left alone.
#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Record {
    id: Option<String>,
    when: Option<String>,
    trigger: Option<String>,
    rule: String,
    why: Option<String>,
    failure: Option<String>,
    #[serde(alias = "tag")]
    tags: Option<List>,
    #[serde(alias = "stage", alias = "stage_tags")]
    stages: Option<List>,
    #[serde(alias = "project_type")]
    project_types: Option<List>,
    #[serde(alias = "path")]
    paths: Option<Globs>,
    added: Option<Added>,
    #[serde(alias = "created_at")]
    date: Option<String>,
    last_used: Option<String>,
    status: Option<String>,
    confidence: Option<String>,
}

#[derive(Deserialize)]
struct Added {
    #[serde(default)]
    by: Source,
    at: Option<String>,
}

/// A list, or its items with commas between.
#[derive(Default)]
struct List(Vec<String>);

/// The lessons in a file's text.
pub fn read(text: &str) -> Result<Vec<Lesson>, FormatError> {
    stored::refuse_conflict(text)?;
    let version = text
        .lines()
        .find_map(|line| line.strip_prefix("schema_version:")?.split_whitespace().next());
    version.and_then(|number| number.parse().ok()).map(Version::check).transpose()?;
    let list = Listing::of(text);
    let mut records = Vec::new();
    match list.filter(|list| list.items.len() > PART) {
        None => records = yaml::read::<Records>(text)?.0,
        Some(list) => {
            yaml::read::<Records>(&[&text[..list.items[0]], &text[list.end..]].concat())?;
            let starts = Vec::from_iter(list.items.iter().copied().step_by(PART).chain([list.end]));
            for span in starts.windows(2) {
                // The blank lines keep an error's line true.
                let before = "\n".repeat(text[..span[0]].matches('\n').count());
                records.extend(yaml::read::<Records>(&(before + &text[span[0]..span[1]]))?.0);
            }
        }
    }
    let (mut wordings, mut lessons) = (BTreeMap::new(), Vec::new());
    for (record, number) in records.into_iter().zip(1..) {
        let invalid = |cause| FormatError::Invalid(format!("lesson {number}: {cause}"));
        let mut lesson = record.lesson().map_err(invalid)?;
        // A merge may leave a lesson twice, or a person may copy one to start the next.
        if wordings.get(&lesson.id).is_some_and(|known| *known != lesson.wording()) {
            lesson.id = Id(format!("{}-{}", lesson.id, &lesson.wording()[..4]));
        }
        lessons.extend(
            wordings.insert(lesson.id.clone(), lesson.wording()).is_none().then_some(lesson),
        );
    }
    Ok(lessons)
}

/// A file's text with these lessons added.
pub fn extended(text: &str, lessons: &[Lesson]) -> Result<String, FormatError> {
    let before = read(text)?.len();
    let (mut text, line_end) = (listing::opened(text), listing::line_end(text));
    if text.lines().all(|line| line.trim().is_empty() || line.starts_with(['#', '-']))
        && before == 0
    {
        text.push_str(&HEAD.replace('\n', line_end));
    }
    if let Some(list) = Listing::of(&text) {
        let entries = String::from_iter(lessons.iter().map(entry));
        let indent = " ".repeat(list.indent);
        text.insert_str(
            list.end,
            &String::from_iter(entries.lines().flat_map(|it| [&indent, it, line_end])),
        );
    }
    match read(&text) {
        Ok(after) if after.len() == before + lessons.len() => Ok(text),
        _ => Err(FormatError::Invalid(
            "Forge adds only to a list that has each lesson on lines of its own, after `- `".into(),
        )),
    }
}

/// A file's text in which these lessons, which it has already, have the details given here.
pub fn amended(text: &str, lessons: &[Lesson]) -> Result<String, FormatError> {
    let mut expected = read(text)?;
    let mut amend = || {
        let mut parts = Parts::of(text)?;
        for lesson in lessons {
            let known = expected.iter_mut().find(|it| it.id == lesson.id)?;
            let entry = parts
                .entries
                .iter_mut()
                .find(|it| Lesson { id: known.id.clone(), ..it.lesson.clone() } == *known)?;
            let (mut fields, end) = (entry.fields()?, listing::line_end(text));
            for ((key, value), (_, old)) in lesson.details().iter().zip(known.details()) {
                if *value != old {
                    fields.set(key, value, end);
                }
            }
            // An ID that follows from its words would change with them.
            if fields.entry()?.lesson.id != entry.lesson.id {
                fields.set("id", &json!(lesson.id), end);
            }
            (*entry, *known) = (fields.entry()?, lesson.clone());
        }
        Some(parts.text())
    };
    let says = |lessons: &[Lesson]| {
        Vec::from_iter(lessons.iter().map(|it| (it.id.clone(), it.rule.clone(), it.details())))
    };
    amend().filter(|text| read(text).is_ok_and(|now| says(&now) == says(&expected))).ok_or_else(|| {
        FormatError::Invalid("it has that lesson already, laid out in a way that Forge cannot add to; change it by hand".into())
    })
}

/// The name under which Forge writes a key.
pub(super) fn usual_key(key: &str) -> &str {
    KEYS.iter().find(|(_, others, _)| others.contains(&key)).map_or(key, |(usual, ..)| usual)
}

/// A key that looks like a slip for one that its record lacks, with that one.
fn slip(keys: &[String]) -> Option<(&str, &'static str)> {
    let lacking = KEYS.iter().filter(|(usual, ..)| keys.iter().all(|key| usual_key(key) != *usual));
    let lacking = Vec::from_iter(lacking);
    let unknown = keys.iter().filter(|key| KEYS.iter().all(|(usual, ..)| usual_key(key) != *usual));
    // Forge writes `added`, and the original `date` and `title`.
    unknown
        .filter(|key| !key.starts_with("x-") && !matches!(key.as_str(), "added" | "date" | "title"))
        .find_map(|key| {
            let meant = lacking.iter().find(|(usual, others, mistaken)| {
                mistaken.contains(&key.as_str())
                    || nearest(key, others.iter().copied().chain([*usual])).is_some()
            })?;
            Some((key.as_str(), meant.0))
        })
}

/// Git's union merge interleaves two new entries where they start or end alike, or share more than
/// three lines in a row. So `id`, `rule` and the moment in `added` stand first, between and last.
fn entry(lesson: &Lesson) -> String {
    let mut text = format!("- id: {}\n", lesson.id);
    let mut fields = lesson.details().to_vec();
    fields.insert(3, ("rule", json!(lesson.rule)));
    for (key, value) in
        fields.iter().filter(|(_, value)| *value != json!("") && *value != json!([]))
    {
        _ = writeln!(text, "  {key}: {value}");
    }
    let (by, at) = (json!(lesson.source), lesson.date.unwrap_or_default());
    _ = writeln!(text, "  added: {{ by: {}, at: \"{at:.3}\" }}", by.as_str().unwrap_or_default());
    text
}

impl Record {
    fn lesson(self) -> Result<Lesson, String> {
        let text = |text: Option<String>| one_line(&text.unwrap_or_default());
        let source = match (&self.added, &self.trigger) {
            (Some(added), _) => added.by,
            (None, Some(_)) => Source::Import,
            (None, None) => Source::Hand,
        };
        let when = text(self.when.or(self.trigger).filter(|when| when != NO_TRIGGER));
        let rule = one_line(&self.rule);
        if matches!(rule.as_str(), "" | "null" | "~") {
            return Err("its `rule` is empty; say what to do".into());
        }
        let stage = |name: &String| {
            name.parse().map(Stage::number).map_err(|_| format!("`{name}` is not a stage"))
        };
        // Stage 0 is how other tools say that nothing has begun.
        let stages = self.stages.unwrap_or_default().0;
        let dates = [self.added.and_then(|added| added.at), self.date, self.last_used];
        Ok(Lesson {
            id: Some(text(self.id))
                .filter(|id| !id.is_empty())
                .map_or_else(|| Id::of(&when, &rule), Id),
            when,
            rule,
            why: text(self.why),
            tags: self.tags.unwrap_or_default().0,
            stages: stages
                .iter()
                .filter(|name| *name != "0")
                .map(stage)
                .collect::<Result<_, _>>()?,
            project_types: self.project_types.unwrap_or_default().0,
            paths: self.paths.unwrap_or_default().patterns().to_vec(),
            failure: text(self.failure),
            source,
            date: dates.iter().flatten().filter_map(|date| moment(date)).max(),
            dormant: self.status.is_some_and(|status| status.eq_ignore_ascii_case("dormant"))
                || self.confidence.and_then(|it| it.parse().ok()).is_some_and(|it: f32| it < 0.3),
        })
    }
}

/// A time with no offset is in UTC, and a date is its midnight.
fn moment(text: &str) -> Option<Timestamp> {
    ["", "Z", "T00:00:00Z"].iter().find_map(|rest| [text, rest].concat().parse().ok())
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// A map that looks its keys over when it ends.
        struct Watched<A>(A, Vec<String>);
        impl<'de, A: MapAccess<'de>> MapAccess<'de> for Watched<A> {
            type Error = A::Error;

            fn next_key_seed<K: DeserializeSeed<'de>>(
                &mut self,
                seed: K,
            ) -> Result<Option<K::Value>, A::Error> {
                if let Some(key) = self.0.next_key::<String>()? {
                    self.1.push(key.clone());
                    return seed.deserialize(key.into_deserializer()).map(Some);
                }
                slip(&self.1).map_or(Ok(None), |(key, meant)| {
                    Err(de::Error::custom(format!(
                        "`{key}` is not a key (write `{meant}`, or `x-{key}` if it is your own), in the lesson"
                    )))
                })
            }

            fn next_value_seed<V: DeserializeSeed<'de>>(
                &mut self,
                seed: V,
            ) -> Result<V::Value, A::Error> {
                self.0.next_value_seed(seed)
            }
        }
        struct Shape;
        impl<'de> Visitor<'de> for Shape {
            type Value = Record;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a lesson, as in `- rule: what to do`")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Record, A::Error> {
                Record::deserialize(de::value::MapAccessDeserializer::new(Watched(map, Vec::new())))
            }
        }
        deserializer.deserialize_map(Shape)
    }
}

impl<'de> Deserialize<'de> for Records {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct File {
            schema_version: Option<String>,
            #[serde(deserialize_with = "Option::deserialize")]
            lessons: Option<Vec<Record>>,
        }
        struct Shapes;
        impl<'de> Visitor<'de> for Shapes {
            type Value = Vec<Record>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("`lessons:` and a list")
            }

            fn visit_unit<E>(self) -> Result<Self::Value, E> {
                Ok(Vec::new())
            }

            fn visit_none<E>(self) -> Result<Self::Value, E> {
                Ok(Vec::new())
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                let file = File::deserialize(de::value::MapAccessDeserializer::new(map))?;
                let version = file.schema_version.and_then(|number| number.parse().ok());
                version.map(Version::check).transpose().map_err(de::Error::custom)?;
                Ok(file.lessons.unwrap_or_default())
            }
        }
        deserializer.deserialize_any(Shapes).map(Self)
    }
}

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Shapes;
        impl<'de> Visitor<'de> for Shapes {
            type Value = Vec<String>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list")
            }

            fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
                Ok(vec![number.to_string()])
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(text.split(',').map(one_line).filter(|item| !item.is_empty()).collect())
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list))
            }
        }
        deserializer.deserialize_any(Shapes).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use forge_memory::lesson::Draft;
    use insta::assert_snapshot;

    use super::*;

    fn lesson(rule: &str) -> Lesson {
        let draft = Draft { rule: rule.into(), tags: vec!["db".into()], ..Draft::default() };
        draft.lesson(Source::Learner, Timestamp::UNIX_EPOCH).unwrap()
    }

    fn check(text: &str) -> String {
        let show = |it: &Lesson| {
            format!("{}|{}|{:?}|{:?}|{}\n", it.id, it.advice(), it.stages, it.date, it.dormant)
        };
        read(text).map_or_else(|error| error.to_string(), |all| all.iter().map(show).collect())
    }

    #[test]
    fn the_originals_three_shapes_are_read() {
        let synced = "schema_version: 1\nlessons:\n- {id: L-slow, date: '2026-01-02', title: Slow, trigger: Writing logs, rule: Buffer them, stage: [6], frequency: 0, last_used: null}\n\
            - {trigger: forced, rule: a prototype, stage: [0], source: force-advance, blockers: [G1], confidence: 0.2}\n";
        let bare = "- trigger: When this pattern occurs\n  rule: Close it\n  stage_tags: []\n  created_at: 2026-01-02T10:00:00\n";
        assert_snapshot!(check(synced) + &check(bare), @"
        L-slow|When Writing logs: Buffer them|[6]|Some(2026-01-02T00:00:00Z)|false
        L-861b14a9|When forced: a prototype|[]|None|true
        L-95f4b53a|Close it|[]|Some(2026-01-02T10:00:00Z)|false
        ");
    }

    #[test]
    fn damage_is_named() {
        let texts = [
            "lesson:\n- rule: a",
            "lessons:\n- when: a",
            "lessons:\n- rule:\n",
            "- {rule: a, stages: 13}",
            "schema_version: 2\nx: 1",
            "<<<<<<< ours\n",
        ];
        assert_snapshot!(texts.map(check).join("\n"), @"
        missing field `lessons`
        lessons[0]: missing field `rule` at line 2 column 3
        lesson 1: its `rule` is empty; say what to do
        lesson 1: `13` is not a stage
        its format is version 2, and this Forge reads version 1
        line 1 starts an unresolved merge conflict
        ");
    }

    #[test]
    fn a_slip_in_a_key_is_named_and_other_keys_are_left_alone() {
        assert_snapshot!(check("- rule: a\n  wen: b"), @".[0]: `wen` is not a key (write `when`, or `x-wen` if it is your own), in the lesson at line 1 column 3");
        for (key, meant) in [
            ("When", "when"),
            ("pahts", "paths"),
            ("files", "paths"),
            ("project-types", "project_types"),
            ("triger", "when"),
            ("rul", "rule"),
        ] {
            assert!(check(&format!("- {key}: a")).contains(&format!("write `{meant}`")), "{key}");
        }
        assert!(
            read(
                "- {rule: a, why: b, who: me, x-stage: c, owner: us, 1: d, projects: [], trust: e}"
            )
            .is_ok()
        );
    }

    #[test]
    fn a_known_lesson_gains_details_in_any_layout() {
        let amend = |text: &str| {
            let more = Lesson { when: "b".into(), paths: vec!["db/".into()], ..lesson("a") };
            amended(text, &[read(text).unwrap()[0].joined(&more)]).unwrap()
        };
        assert_snapshot!(amend("lessons:\n  # First\n  - tag:  # ours\n    - 'c #1'\n    rule: a\n    owner: us\n  - rule: z\n"), @r#"
        lessons:
          # First
          - tags: ["c #1","db"]  # ours
            rule: a
            owner: us
            when: "b"
            paths: ["db/"]
            id: "L-b817507c"
          - rule: z
        "#);
        for text in [
            "- {rule: a, id: x}  # kept",
            "-\r\n  rule: a  # kept\r\n  tags: c, d\r\n",
            "- rule: >\n    a\n  when:\n# kept\n",
        ] {
            assert!(amend(text).contains("# kept"), "{text}");
        }
    }

    #[test]
    fn adding_keeps_what_a_person_wrote() {
        let old = "# Ours\nlessons:\n  - rule: >\n      Be brief  # really\n\nowner: us";
        assert_snapshot!(extended(old, &[lesson("Close: it")]).unwrap(), @r#"
        # Ours
        lessons:
          - rule: >
              Be brief  # really
          - id: L-58f83bc8
            tags: ["db"]
            rule: "Close: it"
            added: { by: learner, at: "1970-01-01T00:00:00.000Z" }

        owner: us
        "#);
        for old in ["", "# None yet\n", "schema_version: 1\r\nlessons: []\r\n", "- rule: a"] {
            assert_eq!(
                read(&extended(old, &[lesson("b")]).unwrap()).unwrap().last(),
                Some(&lesson("b")),
                "{old}"
            );
        }
        assert!(extended("lessons: [{rule: a}]", &[lesson("b")]).is_err());
    }

    #[test]
    fn a_long_file_is_read_in_parts_with_true_lines() {
        let text =
            format!("{HEAD}{}", String::from_iter((0..=PART).map(|n| format!("- rule: r{n}\n"))));
        assert_eq!(read(&text).unwrap().len(), PART + 1);
        assert!(check(&(text + "- when: x\n")).contains(&format!("line {}", PART + 4)));
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_rule_is_read_back_as_it_was_added(rule in "a(?s:.){0,40}") {
            let added = [lesson(&rule)];
            assert_eq!(read(&extended("", &added).unwrap()).unwrap(), added);
        }
    }
}
