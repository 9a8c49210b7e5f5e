//! Reads a map key by key, so that one mistake does not hide the next as it would with a derive.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::problem::{Problem, listed};

/// A map being read, and what has been found wrong with it.
pub(super) struct Fields<'a> {
    value: &'a Value,
    known: Vec<&'static str>,
    problems: Vec<Problem>,
}

/// A value, or all that is wrong with it.
pub(super) type Checked<T> = Result<T, Vec<Problem>>;

impl From<Problem> for Vec<Problem> {
    fn from(problem: Problem) -> Self {
        vec![problem]
    }
}

/// Reads a map with `read`, and adds what is wrong with it to `problems`, unknown keys included.
pub(super) fn map<'a, T>(
    value: &'a Value,
    problems: &mut Vec<Problem>,
    read: impl FnOnce(&mut Fields<'a>) -> T,
) -> T {
    let mut fields = Fields { value, known: Vec::new(), problems: Vec::new() };
    let made = read(&mut fields);
    if !value.is_object() && !value.is_null() {
        let message = format!("expected a map of keys, found {}", kind(value));
        problems.push(Problem::new(message).hint(format!("its keys are {}", listed(fields.known))));
        return made;
    }
    let keys = value.as_object().into_iter().flat_map(|map| map.keys());
    problems.extend(keys.filter(|key| !fields.known.contains(&key.as_str())).map(|key| {
        Problem::new(format!("unknown key `{key}`"))
            .under(&[key])
            .suggest(key, fields.known.iter().copied())
            .hint(format!("the keys here are {}", listed(&fields.known)))
    }));
    problems.append(&mut fields.problems);
    made
}

/// Like [`map`], for a map that is of no use unless all of it is right.
pub(super) fn whole<'a, T>(
    value: &'a Value,
    read: impl FnOnce(&mut Fields<'a>) -> T,
) -> Checked<T> {
    let mut problems = Vec::new();
    let made = map(value, &mut problems, read);
    if problems.is_empty() { Ok(made) } else { Err(problems) }
}

impl<'a> Fields<'a> {
    /// Whether a key has a value. One left empty has none.
    pub(super) fn has(&self, key: &str) -> bool {
        !self.value[key].is_null()
    }

    /// Reads a key's value, if it has one.
    pub(super) fn read<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&'a Value) -> Checked<T>,
    ) -> Option<T> {
        self.known.push(key);
        let read = self.has(key).then(|| read(&self.value[key]))?;
        read.map_err(|all| self.problems.extend(all.into_iter().map(|it| it.under(&[key])))).ok()
    }

    /// Reads a list of maps, keeping even those that have problems.
    pub(super) fn maps<T>(
        &mut self,
        key: &'static str,
        read: impl Fn(&mut Fields<'a>) -> T,
    ) -> Vec<T> {
        let mut made = Vec::new();
        for (at, value) in self.read(key, list).into_iter().flatten().enumerate() {
            let mut problems = Vec::new();
            made.push(map(value, &mut problems, &read));
            self.problems.extend(problems.into_iter().map(|it| it.under(&[key, &at.to_string()])));
        }
        made
    }

    /// Records a problem with the map as a whole.
    pub(super) fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}

/// Text. A number or a truth value is taken as it reads.
pub(super) fn text(value: &Value) -> Checked<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
        _ => Err(Problem::new(format!("expected text, found {}", kind(value)))
            .hint("put it in quotes if it starts with `{` or `[`")
            .into()),
    }
}

pub(super) fn list(value: &Value) -> Checked<&Vec<Value>> {
    let problem = || Problem::new(format!("expected a list, found {}", kind(value))).into();
    value.as_array().ok_or_else(problem)
}

/// A whole number within a range.
pub(super) fn number(least: u32, most: u32) -> impl Fn(&Value) -> Checked<u32> {
    move |value| {
        let number = value.as_u64().and_then(|number| u32::try_from(number).ok());
        number.filter(|number| (least..=most).contains(number)).ok_or_else(|| {
            Problem::new(format!("expected a number from {least} to {most}, found {value}")).into()
        })
    }
}

/// Anything that serde can read.
pub(super) fn typed<T: DeserializeOwned>(value: &Value) -> Checked<T> {
    T::deserialize(value).map_err(|error| Problem::new(error.to_string()).into())
}

/// A value's type, as a message names it.
pub(super) fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "nothing",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}
