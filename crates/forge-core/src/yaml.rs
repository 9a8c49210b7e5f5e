//! The one place where YAML is read and written.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::stored::{self, FormatError};

/// The most text that a YAML file may hold.
pub const MAX_BYTES: usize = 1 << 20;

/// Reads YAML that a person may have written. An enum is a map with one key.
pub fn read<T: DeserializeOwned>(text: &str) -> Result<T, FormatError> {
    if text.len() > MAX_BYTES {
        return Err(FormatError::Invalid(format!(
            "it is larger than the limit of {MAX_BYTES} bytes"
        )));
    }
    stored::refuse_conflict(text)?;
    // Text pasted from a page has no-break spaces.
    let text = text.trim_start_matches('\u{feff}').replace('\u{a0}', " ");
    if text.trim_start().starts_with("```") {
        return Err(FormatError::Invalid(
            "it starts with a Markdown fence; remove the lines of backticks".into(),
        ));
    }
    let yaml = serde_yaml::Deserializer::from_str(&text);
    serde_yaml::with::singleton_map_recursive::deserialize(yaml).map_err(|error| {
        let mut message = error.to_string();
        if message.contains("cannot start any token")
            && text.lines().any(|line| line.trim_start_matches(' ').starts_with('\t'))
        {
            message.push_str("; YAML is indented with spaces, not tabs");
        }
        FormatError::Invalid(suggest(&message).unwrap_or(message))
    })
}

/// Writes YAML.
pub fn write(value: &impl Serialize) -> String {
    serde_yaml::to_string(value).expect("Forge's own types are valid YAML")
}

/// Adds the nearest name to serde's "unknown field `a`, expected one of `b`, `c`".
fn suggest(message: &str) -> Option<String> {
    let mut names = message.split_once("unknown ")?.1.split('`').skip(1).step_by(2);
    let nearest = forge_gates::prose::nearest(names.next()?, names)?;
    Some(format!("{message}; did you mean `{nearest}`?"))
}

/// A map in the order of its file. A repeated key is an error, where serde would keep the last.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pairs<T>(pub Vec<(String, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Pairs<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collect<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Collect<T> {
            type Value = Pairs<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a map of names")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut pairs: Vec<(String, T)> = Vec::new();
                while let Some((name, value)) = map.next_entry::<String, T>()? {
                    if pairs.iter().any(|(other, _)| *other == name) {
                        return Err(de::Error::custom(format!("`{name}` is given twice")));
                    }
                    pairs.push((name, value));
                }
                Ok(Pairs(pairs))
            }
        }
        deserializer.deserialize_map(Collect(PhantomData))
    }
}

/// A map, or a string that stands for the map with only its main key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shorthand<T>(pub T);

impl<'de, T: Deserialize<'de> + From<String>> Deserialize<'de> for Shorthand<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de> + From<String>> Visitor<'de> for Either<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a map")
            }

            fn visit_str<E>(self, text: &str) -> Result<T, E> {
                Ok(text.to_owned().into())
            }

            /// `true` and `false` are commands too.
            fn visit_bool<E>(self, value: bool) -> Result<T, E> {
                Ok(value.to_string().into())
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                T::deserialize(de::value::MapAccessDeserializer::new(map))
            }
        }
        deserializer.deserialize_any(Either(PhantomData)).map(Self)
    }
}

/// A length of time, written as `90s`, `10m` or a number of seconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Span(pub std::time::Duration);

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let span = text
            .parse()
            .map(std::time::Duration::from_secs)
            .or_else(|_| humantime::parse_duration(&text));
        span.ok()
            .filter(|span| !span.is_zero())
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a length of time, such as `90s` or `10m`"))
    }
}
