//! The trace as a Mermaid flowchart: tasks lead to requirements, and those to code and tests.

use std::collections::BTreeMap;
use std::fmt::Write;

use forge_core::report::discretion::Discretion;
use forge_gates::prose::excerpt;
use forge_gates::trace::{Status, Trace, Traced};

use super::count;

/// By default Mermaid draws no chart of more than 500 edges or 50,000 characters.
const EDGES: usize = 490;
const BYTES: usize = 48_000;
/// How many tasks, source files and test files one requirement shows.
const LINKS: usize = 12;

pub const OPENING: &str = "flowchart LR\n  %% Written by forge trace.\n";
const CLASSES: &str = "  classDef proven fill:#dcf3e4,stroke:#17703c,color:#1c1e21
  classDef failing fill:#fbdfdd,stroke:#b92525,color:#1c1e21
  classDef doubtful fill:#fbeed0,stroke:#8a5500,color:#1c1e21
";

#[derive(Clone)]
struct Chart<'a> {
    discretion: &'a Discretion,
    text: String,
    /// The number of each node, by its sort and name.
    nodes: BTreeMap<(char, String), usize>,
    edges: usize,
}

/// Where not all fit, the least advanced requirements are drawn.
pub fn chart(trace: &Trace, discretion: &Discretion) -> String {
    let titles: BTreeMap<_, _> = trace.tasks.iter().map(|task| (&task.id, &*task.title)).collect();
    let draw = |requirements: &[&Traced]| {
        let text = format!("{OPENING}{CLASSES}");
        let mut chart = Chart { discretion, text, nodes: BTreeMap::new(), edges: 0 };
        for (drawn, traced) in requirements.iter().enumerate() {
            let length = chart.text.len();
            chart.add(traced, |id| titles.get(id).copied().unwrap_or_default());
            if chart.edges > EDGES || chart.text.len() > BYTES {
                chart.text.truncate(length);
                return (chart.text, requirements.len() - drawn);
            }
        }
        (chart.text, 0)
    };
    let mut requirements = Vec::from_iter(&trace.requirements);
    if let (text, 0) = draw(&requirements) {
        return text;
    }
    requirements.sort_by_key(|traced| traced.status);
    let (text, left) = draw(&requirements);
    format!("{text}  more[\"Not drawn: {}\"]\n", count(left, "requirement"))
}

impl Chart<'_> {
    fn add<'t>(&mut self, traced: &Traced, title: impl Fn(&forge_gates::id::Id) -> &'t str) {
        let words =
            format!("{} {} ({})", traced.id, self.short(&traced.title), traced.status.as_str());
        let requirement = self.node('r', traced.id.as_str(), &words, ["[", "]"]);
        let class = match traced.status {
            Status::Proven => Some("proven"),
            Status::Failing => Some("failing"),
            Status::Changed | Status::Unplanned => Some("doubtful"),
            _ => None,
        };
        class.iter().for_each(|class| _ = writeln!(self.text, "  class {requirement} {class}"));
        for id in traced.tasks.iter().take(LINKS) {
            let words = format!("{id} {}", self.short(title(id)));
            let task = self.node('t', id.as_str(), &words, ["([", "])"]);
            self.edge(format!("{task} --> {requirement}"));
        }
        // A commit holds more than the code for one requirement, so tags come first.
        let committed = traced
            .commits
            .iter()
            .filter(|_| traced.code.is_empty())
            .flat_map(|commit| &commit.files);
        let mut code = Vec::from_iter(traced.code.iter().map(|place| &place.file).chain(committed));
        code.sort();
        code.dedup();
        for file in code.into_iter().take(LINKS) {
            let file = self.node('f', file.as_str(), file.as_str(), ["[/", "/]"]);
            self.edge(format!("{requirement} -->|code| {file}"));
        }
        let mut tests = BTreeMap::<_, [usize; 2]>::new();
        for test in &traced.tests {
            let file = test.location.as_ref().map_or(test.name.as_str(), |it| it.file.as_str());
            let [proving, all] = tests.entry(file).or_default();
            (*proving, *all) = (*proving + usize::from(test.status.proves()), *all + 1);
        }
        for (file, [proving, all]) in tests.into_iter().take(LINKS) {
            let file = self.node('f', file, file, ["[/", "/]"]);
            self.edge(format!(
                "{requirement} -.->|{proving} of {} passed| {file}",
                count(all, "test")
            ));
        }
    }

    /// A secret is known only while it is whole.
    fn short(&self, title: &str) -> String {
        excerpt(&self.discretion.text(title))
    }

    /// The ID of a node, which is defined the first time. No text of the project's is in an ID.
    fn node(&mut self, sort: char, name: &str, words: &str, [open, close]: [&str; 2]) -> String {
        let next = self.nodes.len();
        let number = *self.nodes.entry((sort, name.to_owned())).or_insert(next);
        if number == next {
            let label = label(&self.discretion.text(words));
            _ = writeln!(self.text, "  {sort}{number}{open}\"{label}\"{close}");
        }
        format!("{sort}{number}")
    }

    fn edge(&mut self, line: String) {
        self.edges += 1;
        _ = writeln!(self.text, "  {line}");
    }
}

/// Mermaid reads a label as Markdown and HTML, and finds directives in it, so all but plain text
/// is written as an entity.
fn label(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut written = String::new();
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_plain = match c {
            ' ' => !before.ends_with("direction"),
            '.' | '-' | '_' => {
                before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric)
                    && !before.to_ascii_lowercase().ends_with("www")
            }
            ')' => before.contains('('),
            c => c.is_alphanumeric() || "(,/".contains(c),
        };
        _ = if is_plain { write!(written, "{c}") } else { write!(written, "#{};", u32::from(c)) };
    }
    written
}
