//! Reads tasks, their marks and their dependencies from a plan's Markdown structure.

mod phases;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use camino::Utf8PathBuf;

use self::phases::Phases;
use crate::catalog::{self, Catalog};
use crate::digest::Digest;
use crate::discovery;
use crate::entry::{self, Entry, Form};
use crate::id::{self, Id};
use crate::location::Location;
use crate::markdown::{Document, Kind};
use crate::prose::{self, Folded};
use crate::spec::Spec;
use crate::standing::{self, Standing};

/// The tasks that a document lists.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// In the document's order.
    pub tasks: Vec<Task>,
    /// Definitions of an ID after its first.
    pub duplicates: Vec<(Id, Location)>,
    /// Every stated dependency, those on undefined tasks too.
    pub dependencies: Vec<Dependency>,
    /// Open tasks whose phase is ticked, by position, each with the place of that tick.
    pub contradictions: Vec<(usize, Location)>,
}

/// One task.
#[derive(Debug, Clone)]
pub struct Task {
    /// Its ID; for a task that has none, one made from its title.
    pub id: Id,
    /// The rest of the line that defines it.
    pub title: String,
    /// Where it is defined.
    pub location: Location,
    /// Its mark, or `None` where nothing keeps track of it.
    pub standing: Option<Standing>,
    /// The requirements that it cites, by position in the spec.
    pub requirements: BTreeSet<usize>,
    /// The files and folders that it names.
    pub files: Vec<Utf8PathBuf>,
    pub(crate) blocks: Range<usize>,
}

/// One task waits for another.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dependency {
    /// The task that waits.
    pub task: Id,
    /// The task that comes first.
    pub on: Id,
    /// Where that is said.
    pub location: Location,
}

const DEPENDS: [&str; 8] = [
    "depends on",
    "dependencies",
    "depends",
    "deps",
    "blocked by",
    "prerequisites",
    "requires",
    "after",
];
/// Prefixes of what plans number besides tasks.
const OTHER_IDS: [&str; 11] =
    ["M", "MS", "US", "UC", "ADR", "R", "RISK", "AC", "FEAT", "EPIC", "PHASE"];

impl Plan {
    /// Reads a document. A task is a checkbox of any style, a heading, a line or a table row with an
    /// ID, or a row with a status.
    pub fn read(document: &Document, spec: &Spec) -> Self {
        let phases = Phases::new(document);
        let definitions = entry::definitions(document, candidates(document, spec, &phases));
        let mut tasks = Vec::with_capacity(definitions.first.len());
        for (position, entry) in definitions.first.iter().enumerate() {
            let next =
                definitions.first.get(position + 1).map_or(usize::MAX, |next| next.blocks.start);
            let blocks = entry.blocks.start..entry.blocks.end.min(next);
            tasks.push(Task {
                id: entry.id.clone(),
                title: entry.title.clone(),
                location: document.locate(blocks.start, 0),
                standing: Standing::of_entry(document, blocks.clone()),
                requirements: cited(document, blocks.clone(), spec),
                files: document.texts(blocks.clone()).flat_map(paths).collect(),
                blocks,
            });
        }
        let catalog =
            Catalog::new(tasks.iter().filter(|task| task.has_id()).map(|task| &task.id), &[]);
        let positions: BTreeMap<_, _> =
            tasks.iter().enumerate().map(|(at, task)| (task.id.clone(), at)).collect();
        let mut dependencies = chains(document, &catalog);
        let owners = tasks.iter().map(|task| (&task.id, task.blocks.clone()));
        for (id, blocks) in
            owners.chain(definitions.remarks.iter().map(|e| (&e.id, e.blocks.clone())))
        {
            dependencies.extend(stated(document, id, blocks, &catalog));
        }
        for remark in &definitions.remarks {
            let task = &mut tasks[positions[&remark.id]];
            task.standing = task.standing.or(Standing::of_entry(document, remark.blocks.clone()));
            task.requirements.extend(cited(document, remark.blocks.clone(), spec));
        }
        inherit(document, spec, &phases, &mut tasks);
        gather(document, &mut tasks);
        let place = |entry: Entry| (entry.id, document.locate(entry.blocks.start, 0));
        let open =
            tasks.iter().enumerate().filter(|(_, task)| task.standing == Some(Standing::Open));
        let ticked = open.filter_map(|(at, task)| Some((at, phases.tick_over(task.blocks.start)?)));
        Self {
            contradictions: ticked.collect(),
            tasks,
            duplicates: definitions.repeated.into_iter().map(place).collect(),
            dependencies,
        }
    }

    /// Takes each task's mark from a separate progress log, whose last word on a task stands.
    /// A task that neither document marks is then open.
    pub fn track(&mut self, progress: &Document) {
        let mark = |entry: Entry| Some((entry.id, Standing::of_entry(progress, entry.blocks)?));
        let marks: BTreeMap<_, _> =
            entry::entries(progress, &["task"]).into_iter().filter_map(mark).collect();
        for task in &mut self.tasks {
            task.standing = marks.get(&task.id).copied().or(task.standing).or(Some(Standing::Open));
        }
    }

    /// The tasks that still count: all but the dropped ones.
    pub fn live(&self) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(|task| task.standing != Some(Standing::Dropped))
    }
}

impl Task {
    /// Whether its ID is one that other text can cite, as a bare number is not.
    pub fn has_id(&self) -> bool {
        id::token(self.id.local()).is_some()
    }

    /// How a commit names it, if it is a phase or one of its plans: `(02-` or `(02-01)`, as in
    /// `feat(02-01): …`.
    pub fn scope(&self) -> Option<String> {
        let local = self.id.local();
        if let Some(number) = local.strip_prefix(phases::PREFIX) {
            let padding = if number.split('.').next()?.len() == 1 { "0" } else { "" };
            return Some(format!("({padding}{number}-"));
        }
        (local.starts_with(|c: char| c.is_ascii_digit()) && local.contains('-') && !self.has_id())
            .then(|| format!("({local})"))
    }

    /// Whether it is marked as finished.
    pub fn is_done(&self) -> bool {
        self.standing == Some(Standing::Done)
    }
}

/// Every block that reads as a task, in order.
fn candidates(document: &Document, spec: &Spec, phases: &Phases<'_>) -> Vec<Entry> {
    let families: BTreeSet<_> =
        spec.requirements.iter().map(|r| r.id.family()).filter(|f| !f.is_empty()).collect();
    let is_task = |entry: &Entry| {
        let at = entry.blocks.start;
        let aside = document.headings_above(at).any(|heading| {
            Folded::new(&document.blocks[heading].text).is(&[
                "risks",
                "risk register",
                "open questions",
            ])
        });
        let trailing = entry.form == Form::Heading
            && document.blocks[at].text.trim_end().ends_with(&format!("({})", entry.id.local()));
        let family = entry.id.family();
        !(aside
            || entry.id.is_named()
            || OTHER_IDS.contains(&family)
            || families.contains(family)
            || entry.id.is_well_known()
            || (trailing && !entry.id.is_of(&["T", "TASK"])))
    };
    let mut named: BTreeMap<_, _> = entry::entries(document, &["task"])
        .into_iter()
        .filter(is_task)
        .map(|e| (e.blocks.start, e))
        .collect();
    let mut tasks: Vec<Entry> = Vec::new();
    let mut taken = BTreeSet::new();
    // Checkboxes under a task that is a heading are its steps.
    let mut steps_until = 0;
    for (at, block) in document.blocks.iter().enumerate() {
        let tracked =
            matches!(block.kind, Kind::Row(_)) && standing::status(document, at..at + 1).is_some();
        if let Some(mut entry) = named.remove(&at) {
            // A row with a status is no less a definition than a later remark in bold.
            entry.form = if tracked { Form::Stressed } else { entry.form };
            if block.is_heading() || block.checkbox().is_none() {
                steps_until = steps_until.max(entry.blocks.end);
            }
            tasks.push(entry);
            continue;
        }
        let names_other = || block.cells().next().is_some_and(|cell| id::token(cell).is_some());
        if at >= steps_until && (block.checkbox().is_some() || (tracked && !names_other())) {
            if phases.is_no_task(at) {
                continue;
            }
            let mut entry = unnamed(document, at, phases);
            // A table of progress goes over a checklist once more.
            let sums_up = |task: &Entry| {
                let listed = &document.blocks[task.blocks.start];
                listed.file == block.file
                    && listed.checkbox().is_some()
                    && task.title.contains(&entry.title)
            };
            if tracked && tasks.iter().any(sums_up) {
                continue;
            }
            while !taken.insert(entry.id.clone()) {
                entry.id = Id::within(document.feature(at), &made_up(entry.id.local()));
            }
            tasks.push(entry);
        }
    }
    tasks
}

/// A task that has at most a number: `17.1 Update the types`.
fn unnamed(document: &Document, at: usize, phases: &Phases<'_>) -> Entry {
    let block = &document.blocks[at];
    let cell = || block.cells().find(|cell| cell.contains(char::is_alphabetic));
    let text = document.cell(at, &["task", "title", "item"]).or_else(cell).unwrap_or_default();
    // Kiro marks an optional task as `- [ ]*`.
    let text = text.trim().trim_start_matches("* ").replace('\n', " ");
    let numbered = text.split_once(' ').filter(|(number, _)| {
        number.contains('.')
            && number.starts_with(|c: char| c.is_ascii_digit())
            && number.chars().all(|c| c.is_ascii_digit() || c == '.')
    });
    let (id, title) = match numbered {
        Some((number, title)) => (number.trim_end_matches('.').to_owned(), title.to_owned()),
        None => phases.name(at).unwrap_or_else(|| (made_up(&text), text)),
    };
    let id = Id::within(document.feature(at), &id);
    Entry { id, title, blocks: document.extent(at), form: Form::Stressed }
}

fn made_up(title: &str) -> String {
    format!("#{}", &Digest::of_prose(title).to_string()[..8])
}

fn cited(document: &Document, blocks: Range<usize>, spec: &Spec) -> BTreeSet<usize> {
    let lists = |at: usize| catalog::lists(&document.blocks[at].text, &spec.mentions(document, at));
    blocks.flat_map(lists).flatten().collect()
}

/// A task that cites nothing serves what its phase's or section's `Requirements:` line cites, and what
/// its change proposes. The other tasks of a phase or a change serve those of them that no task cites.
fn inherit(document: &Document, spec: &Spec, phases: &Phases<'_>, tasks: &mut [Task]) {
    let starts: BTreeSet<_> = tasks.iter().map(|task| task.blocks.start).collect();
    let mut sections = BTreeMap::new();
    let mut citing = Vec::new();
    for (position, task) in tasks.iter_mut().enumerate() {
        let first = &document.blocks[task.blocks.start];
        let details = phases.details(task.blocks.start);
        let change = discovery::change(&task.location.file);
        if !task.requirements.is_empty() && details.is_none() && change.is_none() {
            continue;
        }
        let section = details.or(first.section);
        let shared = sections.entry((first.file, section)).or_insert_with(|| {
            let intro = section.map_or(0..0, |heading| heading + 1..document.blocks.len());
            let mut found = BTreeSet::new();
            let intro =
                intro.take_while(|&at| !document.blocks[at].is_heading() && !starts.contains(&at));
            for at in intro.filter(|&at| document.blocks[at].kind == Kind::Paragraph) {
                let field = prose::field(&document.blocks[at].text, &["requirements", "covers"]);
                let line = field.and_then(|value| value.lines().next()).unwrap_or_default();
                let mentions = spec.catalog.mentions_in(spec.catalog.home(task.id.feature()), line);
                found.extend(catalog::lists(line, &mentions).into_iter().flatten());
            }
            found.extend(change.and_then(|change| spec.proposed.get(change)).into_iter().flatten());
            found
        });
        if task.requirements.is_empty() {
            task.requirements.clone_from(shared);
        } else {
            citing.push((position, (first.file, section)));
        }
    }
    let served: BTreeSet<_> = tasks.iter().flat_map(|task| &task.requirements).copied().collect();
    for (position, section) in citing {
        tasks[position].requirements.extend(sections[&section].difference(&served));
    }
}

/// A ticked task that cites nothing claims what the tasks under it cite.
fn gather(document: &Document, tasks: &mut [Task]) {
    for at in (0..tasks.len()).rev() {
        let (task, later) = tasks[at..].split_first_mut().expect("the index is in range");
        if task.is_done() && task.requirements.is_empty() {
            let end = document.extent(task.blocks.start).end;
            // Kiro writes `3.1` after `3`, and does not always indent it.
            let is_part = |part: &&Task| {
                part.blocks.start < end || part.id.parent().as_ref() == Some(&task.id)
            };
            let parts = later.iter().take_while(is_part);
            task.requirements.extend(parts.flat_map(|part| &part.requirements));
        }
    }
}

/// The words of a text that are paths: `src/kiln.py`, `tests/unit/`.
fn paths(text: &str) -> impl Iterator<Item = Utf8PathBuf> {
    let words = text.split(|c: char| c.is_whitespace() || "()[],;\"'`".contains(c));
    let words =
        words.filter(|word| word.contains('/')).map(|word| word.trim_end_matches(['.', ':']));
    words.map(|word| word.trim_start_matches("./")).filter_map(|word| {
        let (folder, name) = word.rsplit_once('/')?;
        let is_file = name.rsplit_once('.').is_some_and(|(_, ending)| {
            ending.starts_with(|c: char| c.is_ascii_lowercase()) && ending.len() < 8
        });
        let is_plain = word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        // "Node.js/Vue.js" and "example.com/a.html" have a dot inside their first part.
        let top = folder.split('/').next()?.trim_start_matches('.');
        (is_plain && (is_file || name.is_empty()) && !top.is_empty() && !top.contains('.'))
            .then(|| word.into())
    })
}

fn ids_in(text: &str, feature: Option<&str>, catalog: &Catalog) -> Vec<Id> {
    let mentions = catalog.mentions_in(catalog.home(feature), text).into_iter();
    mentions.map(|mention| Id::within(feature, &text[mention.span])).collect()
}

/// The dependencies in a task's own "Depends on" field or column.
fn stated(
    document: &Document,
    task: &Id,
    blocks: Range<usize>,
    catalog: &Catalog,
) -> Vec<Dependency> {
    // A one-line task says it in passing: "Search (depends on T-1)".
    let in_passing = || {
        let text = &document.blocks[blocks.start].text;
        let (_, rest) = ["depends on ", "Depends on ", "blocked by "]
            .iter()
            .find_map(|words| text.split_once(words))?;
        rest.split([')', '\n', ';']).next().map(Into::into)
    };
    let Some(value) = entry::labelled(document, blocks.clone(), &DEPENDS).or_else(in_passing)
    else {
        return Vec::new();
    };
    // The field ends where the next one, such as "Blocks:", begins.
    let outside: String = value
        .split('(')
        .enumerate()
        .map(
            |(at, part)| {
                if at == 0 { part } else { part.split_once(')').map_or("", |(_, rest)| rest) }
            },
        )
        .collect();
    let list = outside.split([':', '：']).next().unwrap_or_default();
    let list = list.split(". ").next().unwrap_or_default();
    let location = document.locate(blocks.start, 0);
    let on = ids_in(list, task.feature(), catalog).into_iter();
    on.map(|on| Dependency { task: task.clone(), on, location: location.clone() }).collect()
}

/// The dependencies drawn as `A → B → C`, or said as "B depends on A", anywhere in the document.
fn chains(document: &Document, catalog: &Catalog) -> Vec<Dependency> {
    let mut found = Vec::new();
    for (at, block) in document.blocks.iter().enumerate() {
        let mut offset = 0;
        for line in block.text.split_inclusive('\n') {
            let sentence = id::token(line).and_then(|end| {
                let rest = line[end..].trim_start().strip_prefix("depends on")?;
                Some([rest.split([';', '.']).next()?, &line[..end]])
            });
            let links: Vec<&str> = match sentence {
                Some(pair) => pair.to_vec(),
                None if line.contains(['→', '▶', '►']) || line.contains("->") => {
                    line.split(['→', '▶', '►', '>']).collect()
                }
                None => line.rsplit('←').collect(),
            };
            for pair in links.windows(2) {
                // Only the IDs next to the arrow are its ends: `A → B, then C → D` has no B → D.
                let before = pair[0].rsplit([';', ':']).next().unwrap_or_default();
                let after = pair[1].split(';').next().unwrap_or_default();
                if block.kind != Kind::Code && prose::weight([before, after]) > 4 {
                    continue;
                }
                for on in ids_in(before, document.feature(at), catalog) {
                    let location = document.locate(at, offset);
                    let waiting = ids_in(after, document.feature(at), catalog).into_iter();
                    found.extend(waiting.map(|task| Dependency {
                        task,
                        on: on.clone(),
                        location: location.clone(),
                    }));
                }
            }
            offset += line.len();
        }
    }
    found
}

#[cfg(test)]
mod tests;
