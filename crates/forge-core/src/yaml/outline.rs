//! A first walk over a document, before any value is built: it holds the limits, refuses repeated
//! keys, and notes where things are. Aliases are walked as serde_yaml would expand them.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

/// The most keys and values that a document may hold, once its aliases are expanded.
pub const MAX_VALUES: usize = 200_000;
/// The most text that they may hold in all.
pub const MAX_EXPANDED_BYTES: usize = 4 << 20;
/// How deep its lists and maps may nest.
pub const MAX_DEPTH: usize = 64;

/// The parser's time grows with the square of the depth of brackets, and it parses the whole
/// document before the walk begins. This count takes in brackets within strings, so it is loose.
const MAX_OPEN_BRACKETS: usize = 500;

const MAX_HONEST_DIGITS: usize = 100;

pub(super) const MERGE: &str = "<<";

/// Where a document's keys and values are.
#[derive(Debug)]
pub struct Outline {
    root: Entry,
    text: String,
    has_merges: bool,
}

#[derive(Debug, Default)]
struct Entry {
    /// In a map, its key.
    key: Option<String>,
    /// Where its key or its first text begins. The parser tells only by lending a piece of the input.
    offset: Option<usize>,
    children: Vec<Entry>,
}

#[derive(Default)]
struct Walk<'a> {
    text: &'a str,
    /// What each number counts for. The parser does not say how long one was, so assume the worst.
    number_bytes: usize,
    values: usize,
    bytes: usize,
    depth: usize,
    has_merges: bool,
    /// Said without serde_yaml's path of keys, which is as long as the nesting is deep.
    excess: Option<String>,
}

/// Visits one value. If it is a key, these are the keys before it.
struct Visit<'w, 'a>(&'w mut Walk<'a>, Option<&'w mut HashSet<String>>);

impl Outline {
    pub(super) fn of(text: &str) -> Result<Self, String> {
        let open = text.bytes().try_fold(0_usize, |open, byte| match byte {
            b'[' | b'{' => (open < MAX_OPEN_BRACKETS).then_some(open + 1),
            b']' | b'}' => Some(open.saturating_sub(1)),
            _ => Some(open),
        });
        open.ok_or_else(|| format!("it has over {MAX_OPEN_BRACKETS} brackets open at once"))?;
        let digits = text.split(|char: char| !char.is_ascii_digit()).map(str::len).max();
        let number_bytes = digits.filter(|digits| *digits > MAX_HONEST_DIGITS).unwrap_or(0);
        let mut walk = Walk { text, number_bytes, ..Walk::default() };
        let root = Visit(&mut walk, None).deserialize(serde_yaml::Deserializer::from_str(text));
        let root = root.map_err(|error| walk.excess.take().unwrap_or_else(|| error.to_string()))?;
        Ok(Self { root, text: text.into(), has_merges: walk.has_merges })
    }

    pub(super) fn has_merges(&self) -> bool {
        self.has_merges
    }

    /// The line, from 1, of the value at a path of keys and list positions, or of the nearest one
    /// above it. With an excerpt, the line within that value on which the excerpt is written.
    pub fn line(&self, path: &[String], excerpt: Option<&str>) -> usize {
        let (mut entry, mut start) = (&self.root, self.root.offset.unwrap_or(0));
        for step in path {
            let Some(child) = entry.child(step) else { break };
            (entry, start) = (child, child.offset.unwrap_or(start));
        }
        let end = self.root.first_offset_after(entry.last_offset().unwrap_or(start).max(start));
        let within = &self.text[start..end.unwrap_or(self.text.len())];
        // A reference may also be a plain word of the prompt around it.
        let found = excerpt.and_then(|excerpt| {
            let places = || within.match_indices(excerpt).map(|(at, _)| at);
            places().find(|&at| within[..at].trim_end().ends_with("{{")).or_else(|| places().next())
        });
        self.text[..start + found.unwrap_or(0)].matches('\n').count() + 1
    }
}

impl Entry {
    fn child(&self, step: &str) -> Option<&Self> {
        let keyed = |key: &str| self.children.iter().find(|it| it.key.as_deref() == Some(key));
        let listed =
            || self.children.get(step.parse::<usize>().ok()?).filter(|it| it.key.is_none());
        keyed(step).or_else(listed).or_else(|| {
            let merged = keyed(MERGE)?;
            let listed = merged.children.iter().filter(|it| it.key.is_none());
            listed.chain([merged]).find_map(|source| source.child(step))
        })
    }

    fn last_offset(&self) -> Option<usize> {
        self.children.iter().map(Self::last_offset).fold(self.offset, Option::max)
    }

    fn first_offset_after(&self, offset: usize) -> Option<usize> {
        let below = self.children.iter().filter_map(|child| child.first_offset_after(offset));
        below.chain(self.offset.filter(|own| *own > offset)).min()
    }
}

impl Walk<'_> {
    fn count<E: de::Error>(&mut self, bytes: usize) -> Result<(), E> {
        self.values += 1;
        self.bytes += bytes;
        let excess = if self.values > MAX_VALUES {
            format!("it has over {MAX_VALUES} values")
        } else if self.bytes > MAX_EXPANDED_BYTES {
            format!("it has over {MAX_EXPANDED_BYTES} bytes of text")
        } else if self.depth > MAX_DEPTH {
            format!("it is nested over {MAX_DEPTH} deep")
        } else {
            return Ok(());
        };
        Err(E::custom(self.excess.insert(format!("{excess}, counting what any aliases repeat"))))
    }

    fn collect<E: de::Error>(
        &mut self,
        mut next: impl FnMut(&mut Self) -> Result<Option<Entry>, E>,
    ) -> Result<Entry, E> {
        self.depth += 1;
        self.count(0)?;
        let children = std::iter::from_fn(|| next(self).transpose());
        let children: Vec<_> = children.collect::<Result<_, _>>()?;
        self.depth -= 1;
        Ok(Entry { key: None, offset: children.iter().find_map(|it| it.offset), children })
    }
}

impl Visit<'_, '_> {
    fn scalar<E: de::Error>(self, text: &str) -> Result<Entry, E> {
        let Self(walk, keys) = self;
        walk.count(text.len())?;
        let key = keys.is_some().then(|| text.to_owned());
        if keys.is_some_and(|keys| !keys.insert(text.into())) {
            return Err(E::custom(format!("`{text}` is given twice")));
        }
        let offset = text.as_ptr().addr().checked_sub(walk.text.as_ptr().addr());
        let offset = offset.filter(|&at| at < walk.text.len());
        Ok(Entry { key, offset, children: Vec::new() })
    }
}

impl<'de> DeserializeSeed<'de> for Visit<'_, '_> {
    type Value = Entry;

    fn deserialize<D: de::Deserializer<'de>>(self, yaml: D) -> Result<Entry, D::Error> {
        // A key is asked for as text, which refuses a list or a map and gives `1` as it is written.
        if self.1.is_some() { yaml.deserialize_str(self) } else { yaml.deserialize_any(self) }
    }
}

macro_rules! visit_plain {
    ($($method:ident($($kind:ty)?)),*) => {$(
        fn $method<E: de::Error>(self $(, _: $kind)?) -> Result<Entry, E> {
            self.0.count(self.0.number_bytes).map(|()| Entry::default())
        }
    )*};
}

impl<'de> Visitor<'de> for Visit<'_, '_> {
    type Value = Entry;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name as a key; text that starts with `{{` needs quotes")
    }

    visit_plain! {
        visit_unit(), visit_none(), visit_bool(bool), visit_f64(f64),
        visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Entry, E> {
        self.scalar(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Entry, A::Error> {
        self.0.collect(|walk| list.next_element_seed(Visit(walk, None)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Entry, A::Error> {
        let mut keys = HashSet::new();
        self.0.collect(|walk| {
            let Some(key) = map.next_key_seed(Visit(walk, Some(&mut keys)))? else {
                return Ok(None);
            };
            walk.has_merges |= key.key.as_deref() == Some(MERGE);
            Ok(Some(Entry { children: map.next_value_seed(Visit(walk, None))?.children, ..key }))
        })
    }

    /// A value with a `!tag`.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Entry, A::Error> {
        let (tag, value) = tagged.variant::<String>()?;
        self.0.count(tag.len())?;
        value.newtype_variant_seed(self)
    }
}
