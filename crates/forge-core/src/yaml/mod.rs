//! The one place where YAML is read and written.

mod outline;

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_yaml::Value;

use crate::stored::{self, FormatError};

pub use self::outline::{MAX_DEPTH, MAX_EXPANDED_BYTES, MAX_VALUES, Outline};

/// The most text that a YAML file may hold.
pub const MAX_BYTES: usize = 1 << 20;

/// Reads YAML that a person may have written. An enum is a map with one key.
pub fn read<T: DeserializeOwned>(text: &str) -> Result<T, FormatError> {
    read_outlined(text).map(|(value, _)| value)
}

/// Like [`read`], and also gives the means to find a value's line.
pub fn read_outlined<T: DeserializeOwned>(text: &str) -> Result<(T, Outline), FormatError> {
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
    let explain = |mut message: String| {
        if message.contains("cannot start any token")
            && text.lines().any(|line| line.trim_start_matches(' ').starts_with('\t'))
        {
            message.push_str("; YAML is indented with spaces, not tabs");
        }
        if message.starts_with("repetition limit") {
            message = "its aliases repeat each other too many times".into();
        }
        FormatError::Invalid(suggest(&message).unwrap_or(message))
    };
    let outline = Outline::of(&text).map_err(explain)?;
    let value = if outline.has_merges() { typed_with_merges(&text) } else { typed(&text) };
    Ok((value.map_err(explain)?, outline))
}

fn typed<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let yaml = serde_yaml::Deserializer::from_str(text);
    serde_yaml::with::singleton_map_recursive::deserialize(yaml).map_err(|error| error.to_string())
}

/// Only text lets `90` be read as a string, so the merged value is written out and read again.
/// An error then keeps its path of keys and loses its line, which would be the copy's.
fn typed_with_merges<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let mut value = serde_yaml::from_str(text).map_err(|error| error.to_string())?;
    merge(&mut value)?;
    let merged = serde_yaml::to_string(&value).map_err(|error| error.to_string())?;
    typed(&merged)
        .map_err(|error| error.rsplit_once(" at line ").map_or(&*error, |it| it.0).to_owned())
}

/// Applies `<<` keys from the inside out. Serde_yaml's own way misses a merge within a merge.
fn merge(value: &mut Value) -> Result<(), String> {
    let map = match value {
        Value::Sequence(list) => return list.iter_mut().try_for_each(merge),
        Value::Mapping(map) => map,
        _ => return Ok(()),
    };
    map.values_mut().try_for_each(merge)?;
    let sources = match map.shift_remove(outline::MERGE) {
        Some(Value::Sequence(sources)) => sources,
        source => source.into_iter().collect(),
    };
    for source in sources {
        let Value::Mapping(source) = source else {
            return Err("`<<` takes a map, or a list of maps".into());
        };
        source.into_iter().for_each(|(key, value)| _ = map.entry(key).or_insert(value));
    }
    Ok(())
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

/// A map in the order of its file.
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
                let pairs = std::iter::from_fn(|| map.next_entry().transpose());
                pairs.collect::<Result<_, _>>().map(Pairs)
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

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;

    fn check(text: &str) -> String {
        read::<serde_json::Value>(text).map_or_else(|error| error.to_string(), |it| it.to_string())
    }

    #[test]
    fn a_repeated_key_is_an_error_at_any_depth() {
        assert_snapshot!(check("a:\n  - schema:\n      type: x\n      'type': y\n"), @"a[0].schema: `type` is given twice at line 4 column 7");
        assert_snapshot!(check("{1: a, '1': b}"), @"`1` is given twice at line 1 column 8");
        assert_snapshot!(check("a: &key b\nb: 1\n*key : 2"), @"`b` is given twice at line 1 column 4");
    }

    #[test]
    fn a_bom_is_not_part_of_the_first_key() {
        assert_snapshot!(check("\u{feff}a: 1\r\nb: 2\r\n"), @r#"{"a":1,"b":2}"#);
    }

    #[test]
    fn anchors_and_merges_within_merges_work() {
        let text =
            "a: &a {x: 1, y: 1}\nb: &b {<<: *a, y: 2}\nc: &c {<<: {z: 3}}\nd: {<<: [*b, *c], x: 4}";
        assert_eq!(
            read::<serde_json::Value>(text).unwrap()["d"].to_string(),
            r#"{"x":4,"y":2,"z":3}"#
        );
        assert_snapshot!(check("<<: 1"), @"`<<` takes a map, or a list of maps");
        let spans = read::<Pairs<Span>>("<<: {a: 90}").unwrap();
        assert_eq!(spans.0[0].1.0.as_secs(), 90);
    }

    #[test]
    fn a_file_past_a_limit_is_refused() {
        let flat = format!("a: &a [{}]\nb: [{}]", "x,".repeat(3_000), "*a,".repeat(3_000));
        let wide = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(3_000));
        let nested = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
        let nested = format!("a0: &a0 x\n{}", nested.collect::<String>());
        let texts = [
            flat,
            wide.clone(),
            wide.replace("&a ", "&a 0.").replace('x', "1"),
            nested,
            "&a [*a]".into(),
            "- ".repeat(MAX_DEPTH + 1),
            "[".repeat(MAX_BYTES),
            " ".repeat(MAX_BYTES + 1),
        ];
        assert_snapshot!(texts.map(|text| check(&text)).join("\n"), @"
        it has over 200000 values, counting what any aliases repeat
        it has over 4194304 bytes of text, counting what any aliases repeat
        it has over 4194304 bytes of text, counting what any aliases repeat
        its aliases repeat each other too many times
        it is nested over 64 deep, counting what any aliases repeat
        it is nested over 64 deep, counting what any aliases repeat
        it has over 500 brackets open at once
        it is larger than the limit of 1048576 bytes
        ");
        assert!(read::<Value>(&"- ".repeat(MAX_DEPTH)).is_ok());
    }
}
