//! References such as `split.sections[0].id`, and the values that they reach.

use std::collections::BTreeMap;

use serde_json::Value;

use super::fields::kind;
use super::problem::Problem;

/// The name under which a flow's inputs are found.
pub(super) const INPUTS: &str = "inputs";
/// The name under which the present item of a `for_each` is found.
pub(super) const ITEM: &str = "item";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Path {
    /// As it was written.
    pub text: String,
    /// A node's ID, [`INPUTS`] or [`ITEM`].
    pub root: String,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Step {
    Field(String),
    Index(usize),
}

/// What one node's references can reach, by root. A skipped dependency is absent.
#[derive(Clone)]
pub(super) struct Scope<'a>(pub BTreeMap<&'a str, &'a Value>);

pub(super) fn is_name_char(char: char) -> bool {
    char.is_alphanumeric() || char == '_' || char == '-'
}

/// Whether a text can be the ID of a node or an input, and so a part of a path, a key or a branch's name.
pub(super) fn is_name(text: &str) -> bool {
    (1..=80).contains(&text.len()) && !text.starts_with('-') && text.chars().all(is_name_char)
}

impl Path {
    /// Reads a path, which may be in `{{ }}`.
    pub(super) fn parse(text: &str) -> Result<Self, Problem> {
        let text = text.trim();
        let bare = text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
        let text = bare.map_or(text, str::trim);
        Self::read(text).ok_or_else(|| {
            Problem::new(format!("`{text}` is not a reference"))
                .quoting(text)
                .hint("a reference looks like `node.field[0]`")
        })
    }

    fn read(text: &str) -> Option<Self> {
        fn name(text: &str) -> Option<(String, &str)> {
            let end = text.find(|char| !is_name_char(char)).unwrap_or(text.len());
            (end > 0).then(|| (text[..end].into(), &text[end..]))
        }
        let (root, mut rest) = name(text)?;
        let mut steps = Vec::new();
        while !rest.is_empty() {
            let (step, after) = if let Some(rest) = rest.strip_prefix('.') {
                name(rest).map(|(field, after)| (Step::Field(field), after))?
            } else {
                let (index, after) = rest.strip_prefix('[')?.split_once(']')?;
                (Step::Index(index.parse().ok()?), after)
            };
            steps.push(step);
            rest = after;
        }
        Some(Self { text: text.into(), root, steps })
    }
}

impl<'a> Scope<'a> {
    pub(super) fn with_item(mut self, item: &'a Value) -> Self {
        self.0.insert(ITEM, item);
        self
    }

    /// The value at a path. Every path into a skipped dependency is null.
    pub(super) fn get(&self, path: &Path) -> Result<&'a Value, String> {
        let Some(&root) = self.0.get(path.root.as_str()) else { return Ok(&Value::Null) };
        path.steps.iter().try_fold(root, |value, step| {
            let lacks = |why: String| Problem::new(format!("`{}` has no value: {why}", path.text));
            let found = match (step, value) {
                (Step::Field(name), Value::Object(map)) => map.get(name).ok_or_else(|| {
                    lacks(format!("there is no field `{name}`"))
                        .suggest(name, map.keys().map(String::as_str))
                }),
                (Step::Index(at), Value::Array(list)) => list
                    .get(*at)
                    .ok_or_else(|| lacks(format!("the list's length is {}", list.len()))),
                (Step::Field(_), _) => Err(lacks(format!("{} has no fields", kind(value)))),
                (Step::Index(_), _) => Err(lacks(format!("{} is not a list", kind(value)))),
            };
            found.map_err(Problem::in_full)
        })
    }
}
