//! Cuts the text of `lessons.yaml` into its entries, and an entry into its keys, with every comment
//! left where it was.

use forge_memory::lesson::Lesson;
use serde_json::Value;

use super::file;

/// Where a block list of lessons lies in a text.
pub(super) struct Listing {
    /// The offset of each item's first line.
    pub items: Vec<usize>,
    pub indent: usize,
    pub end: usize,
}

impl Listing {
    pub fn of(text: &str) -> Option<Self> {
        let (mut found, mut offset) = (None::<Self>, 0);
        for line in text.split_inclusive('\n') {
            let (start, content) = (offset, line.trim());
            let indent = line.len() - line.trim_start_matches(' ').len();
            let is_item = content == "-" || content.starts_with("- ");
            offset += line.len();
            match &mut found {
                _ if content.is_empty() || content.starts_with('#') => {}
                None if is_item && indent == 0 && !text.contains("lessons:") => {
                    found = Some(Self { items: vec![start], indent, end: offset });
                }
                None if line.replace(['"', '\''], "").starts_with("lessons:") => {
                    found = Some(Self { items: Vec::new(), indent, end: offset });
                }
                None => {}
                Some(_) if indent == 0 && !is_item => break,
                Some(list) => {
                    if is_item && (list.items.is_empty() || indent == list.indent) {
                        list.items.push(start);
                        list.indent = indent;
                    }
                    list.end = offset;
                }
            }
        }
        found
    }
}

/// A file as what comes before its entries, each of them, and what comes after.
pub(super) struct Parts {
    pub head: String,
    pub entries: Vec<Entry>,
    pub tail: String,
}

/// One lesson's lines, with the comments above them.
#[derive(Clone)]
pub(super) struct Entry {
    pub lesson: Lesson,
    pub text: String,
}

/// An entry as the lines of each key, all indented alike.
pub(super) struct Fields {
    /// The comments above it.
    pub lead: String,
    /// Where its dash goes.
    dash: usize,
    indent: usize,
    pub keyed: Vec<(String, String)>,
}

/// The same text, where `lessons: []` is ready for entries and the last line has ended.
pub(super) fn opened(text: &str) -> String {
    let is_empty_list = |line: &str| {
        line.split('#').next().unwrap_or_default().replace(' ', "").trim() == "lessons:[]"
    };
    let mut opened =
        String::from_iter(text.split_inclusive('\n').map(|line| match is_empty_list(line) {
            true => line.replacen(['[', ']'], "", 2).replace(": \n", ":\n"),
            false => line.to_owned(),
        }));
    if !text.is_empty() && !text.ends_with('\n') {
        opened.push_str(line_end(text));
    }
    opened
}

pub(super) fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn is_remark(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

impl Parts {
    /// Of a file in which each entry can be read alone.
    pub fn of(text: &str) -> Option<Self> {
        let (text, known) = (opened(text), file::read(text).ok()?);
        let Some(list) = Listing::of(&text) else {
            return known.is_empty().then(|| Self {
                head: text,
                entries: Vec::new(),
                tail: String::new(),
            });
        };
        let start = |&item: &usize| {
            let above = text[..item].split_inclusive('\n').rev().take_while(|line| is_remark(line));
            // What is at the very top is about the file.
            Some(item - above.map(str::len).sum::<usize>()).filter(|&at| at > 0).unwrap_or(item)
        };
        let starts = Vec::from_iter(list.items.iter().map(start).chain([list.end]));
        let entries = starts.windows(2).map(|span| Entry::of(text[span[0]..span[1]].into()));
        let entries: Vec<_> = entries.collect::<Option<_>>()?;
        let (head, tail) = (text[..starts[0]].into(), text[list.end..].into());
        (entries.len() >= known.len()).then_some(Self { head, entries, tail })
    }

    pub fn text(&self) -> String {
        let entries = self.entries.iter().map(|entry| entry.text.as_str());
        [&*self.head].into_iter().chain(entries).chain([&*self.tail]).collect()
    }
}

impl Entry {
    fn of(text: String) -> Option<Self> {
        Some(Self { lesson: file::read(&text).ok()?.pop()?, text })
    }

    /// Its keys. One in braces is laid out afresh, a key to a line.
    pub fn fields(&self) -> Option<Fields> {
        let lines = self.text.split_inclusive('\n');
        let lead = String::from_iter(lines.take_while(|line| is_remark(line)));
        let dash = self.text[lead.len()..].find('-')?;
        let body = self.text[lead.len()..].replacen('-', " ", 1);
        let depth = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let indent = body.lines().find(|line| !is_remark(line)).map(depth)?;
        let mut fields = Fields { lead, dash, indent, keyed: Vec::new() };
        if body.trim_start().starts_with('{') {
            let end = line_end(&body);
            fields.lead.extend(
                remarks(&body)
                    .iter()
                    .flat_map(|it| [&" ".repeat(dash), *it, end].map(str::to_owned)),
            );
            for (key, value) in serde_yaml::from_str::<serde_yaml::Mapping>(&body).ok()? {
                fields.set(key.as_str()?, &serde_json::to_value(value).ok()?, end);
            }
            return Some(fields);
        }
        for line in body.split_inclusive('\n').skip_while(|line| line.trim().is_empty()) {
            let is_key = depth(line) == indent
                && !is_remark(line)
                && !line[indent..].starts_with(['-', ']', '}']);
            match line.split_once(':').filter(|_| is_key) {
                Some((key, _)) => fields.keyed.push((
                    file::usual_key(key.trim_matches([' ', '"', '\''])).into(),
                    line.into(),
                )),
                None => {
                    fields.keyed.last_mut().map_or(&mut fields.lead, |it| &mut it.1).push_str(line)
                }
            }
        }
        Some(fields)
    }
}

impl Fields {
    /// Gives a key a value, and keeps the comments that it had.
    pub fn set(&mut self, key: &str, value: &Value, end: &str) {
        let (at, indent) =
            (self.keyed.iter().position(|(own, _)| own == key), " ".repeat(self.indent));
        let kept = at.map(|at| remarks(&self.keyed[at].1)).unwrap_or_default();
        let kept = String::from_iter(kept.iter().flat_map(|remark| ["  ", remark]));
        let field = (key.to_owned(), format!("{indent}{key}: {value}{kept}{end}"));
        match at {
            Some(at) => self.keyed[at] = field,
            // Forge's own entries end with `added`, which keeps git from interleaving them.
            None => {
                let last = self.keyed.iter().position(|(own, _)| own == "added");
                self.keyed.insert(last.unwrap_or(self.keyed.len()), field);
            }
        }
    }

    /// The entry that they make, if that is a lesson.
    pub fn entry(&self) -> Option<Entry> {
        let mut body = String::from_iter(self.keyed.iter().map(|(_, text)| text.as_str()));
        body.get(self.dash..=self.dash)?;
        body.replace_range(self.dash..=self.dash, "-");
        Entry::of(self.lead.clone() + &body)
    }
}

/// The comments in some YAML: what follows a `#`, wherever it means the same without that.
fn remarks(yaml: &str) -> Vec<&str> {
    let meaning = |text: &str| serde_yaml::from_str::<serde_yaml::Value>(text).ok();
    let (whole, mut found, mut passed) = (meaning(yaml), Vec::new(), 0);
    for (at, _) in yaml.match_indices('#') {
        let end = yaml[at..].find(['\r', '\n']).map_or(yaml.len(), |length| at + length);
        if at >= passed && meaning(&[&yaml[..at], &yaml[end..]].concat()) == whole {
            found.push(&yaml[at..end]);
            passed = end;
        }
    }
    found
}
