//! What a project once had and has lost, read from git's diffs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::scripts::Runner;
use super::tree::{self, Tree};
use super::{Genre, anchor, names};
use crate::source;

/// The files whose lines are worth reading, as git's pathspecs.
pub const SOURCES: [&str; 25] = [
    "*.rs",
    "*.py",
    "*.ts",
    "*.tsx",
    "*.js",
    "*.jsx",
    "*.mjs",
    "*.go",
    "*.java",
    "*.kt",
    "*.rb",
    "*.php",
    "*.cs",
    "*.swift",
    "*.sh",
    "*.md",
    "*.mdx",
    "*.rst",
    "*package.json",
    "*akefile",
    "*.mk",
    "*ustfile",
    "*Cargo.toml",
    ":!*.min.js",
    ":!*node_modules/*",
];
/// How many renames in a row are followed.
const HOPS: usize = 16;
/// A longer line was not written by hand.
const LONGEST_LINE: usize = 400;

/// The last loss of each thing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    paths: BTreeMap<String, Loss>,
    symbols: BTreeMap<String, Loss>,
    /// By runner and name.
    scripts: BTreeMap<String, Loss>,
    /// By file and letters. A successor is an anchor.
    headings: BTreeMap<String, Loss>,
    /// The names that a doc for people took up. One that was lost before then has become another project's.
    taken_up: BTreeSet<String>,
}

/// How something went.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loss {
    /// The commit that took it, unless that change is not committed.
    pub commit: Option<String>,
    /// What it became.
    pub successor: Option<String>,
}

/// Reads `git log --format=%x01%h` or `git diff`, with `--raw`, `--patch -U0` or both, a line at a time.
#[derive(Debug, Default)]
pub struct Reader {
    history: History,
    commit: Option<String>,
    file: String,
    /// What the lines of that file may define.
    subject: Option<Subject>,
    in_hunk: bool,
    /// How many lines the hunk has.
    lines: usize,
    /// Each name that the hunk removes and adds, with the rest of its line.
    sides: [Vec<(String, String)>; 2],
    /// The names that the commit removes from docs, and adds to them.
    cited: [BTreeSet<String>; 2],
    /// The classes whose first lines the file has lost.
    classes: Vec<String>,
    /// Whether one of those has been given a base, which may now hold its methods.
    inherits: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Subject {
    Symbols,
    Scripts(Runner),
    Headings(Genre),
}

impl Loss {
    /// As the end of a sentence.
    pub(super) fn fate(&self, became: &str) -> String {
        let what =
            self.successor.as_ref().map_or("was removed".into(), |it| format!("{became} `{it}`"));
        self.commit.as_ref().map_or(what.clone(), |commit| format!("{what} in {commit}"))
    }
}

impl History {
    /// Adds what was lost since.
    pub fn extend(&mut self, later: Self) {
        later.taken_up.iter().for_each(|name| _ = self.symbols.remove(name));
        self.paths.extend(later.paths);
        self.symbols.extend(later.symbols);
        self.scripts.extend(later.scripts);
        self.headings.extend(later.headings);
    }

    /// The files that were deleted or moved.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.keys().map(String::as_str)
    }

    /// The loss of a file or folder. Its successor is one that is there now.
    pub(super) fn path(&self, path: &str, tree: &Tree<'_>) -> Option<Loss> {
        if let Some(loss) = follow(&self.paths, path, str::to_owned, |it| tree.has(it)) {
            return Some(loss);
        }
        let folder = format!("{path}/");
        let held = Vec::from_iter(
            self.paths.range(folder.clone()..).take_while(|it| it.0.starts_with(&folder)),
        );
        let mut votes = BTreeMap::<String, (usize, Option<String>)>::new();
        for (file, _) in &held {
            let Loss { commit, successor } = self.path(file, tree)?;
            if let Some(now) =
                successor.as_ref().and_then(|it| it.strip_suffix(&file[path.len()..]))
            {
                votes.entry(now.to_owned()).or_insert((0, commit)).0 += 1;
            }
        }
        Some(match votes.into_iter().find(|(_, (count, _))| count * 2 > held.len()) {
            Some((now, (_, commit))) => Loss { commit, successor: Some(now) },
            None => Loss { commit: held.first()?.1.commit.clone(), successor: None },
        })
    }

    /// The lost files whose paths end in these parts.
    pub(super) fn paths_ending(&self, tail: String) -> impl Iterator<Item = &str> {
        self.paths().filter(move |it| tree::ends_with(it, &tail))
    }

    /// The loss of a definition. Its successor is the last name that it had.
    pub(super) fn symbol(&self, name: &str) -> Option<Loss> {
        let first = self.symbols.get(name)?;
        let renames = std::iter::successors(first.successor.as_ref(), |it| {
            self.symbols.get(*it)?.successor.as_ref()
        });
        Some(Loss { commit: first.commit.clone(), successor: renames.take(HOPS).last().cloned() })
    }

    pub(super) fn script(
        &self,
        runner: Runner,
        name: &str,
        exists: impl Fn(&str) -> bool,
    ) -> Option<Loss> {
        follow(&self.scripts, name, |it| runner.key(it), exists)
    }

    pub(super) fn heading(
        &self,
        file: &str,
        letters: &str,
        exists: impl Fn(&str) -> bool,
    ) -> Option<Loss> {
        follow(&self.headings, letters, |it| heading_key(file, it), exists)
    }
}

/// A loss, with the first of its successors that exists.
fn follow(
    losses: &BTreeMap<String, Loss>,
    name: &str,
    key: impl Fn(&str) -> String,
    exists: impl Fn(&str) -> bool,
) -> Option<Loss> {
    let first = losses.get(&key(name))?;
    let renames = std::iter::successors(first.successor.as_ref(), |it| {
        losses.get(&key(it))?.successor.as_ref()
    });
    Some(Loss {
        commit: first.commit.clone(),
        successor: renames.take(HOPS).find(|it| exists(it)).cloned(),
    })
}

/// Whether two names share four letters in a row.
fn resembles(old: &str, new: &str) -> bool {
    let (old, new) = (anchor::letters(old), anchor::letters(new));
    old.as_bytes().windows(4).any(|part| new.as_bytes().windows(4).any(|it| it == part))
}

fn heading_key(file: &str, heading: &str) -> String {
    format!("{file}#{}", anchor::letters(heading))
}

/// Whether a file's names are made up, or another project's.
pub(super) fn is_sample(file: &str) -> bool {
    let is_apart = |part| {
        matches!(
            part,
            "examples"
                | "example"
                | "docs"
                | "vendor"
                | "third_party"
                | "fixtures"
                | "templates"
                | "benchmarks"
        )
    };
    tree::parent(file).split('/').any(is_apart)
}

impl Reader {
    /// Takes the next line. Newer commits come first.
    pub fn line(&mut self, line: &str) {
        match line.as_bytes().first() {
            Some(sign @ (b'-' | b'+')) if self.in_hunk => {
                self.change(usize::from(*sign == b'+'), &line[1..])
            }
            Some(b'-' | b'+') => {
                // The new name comes last, and a deleted file has only the old.
                if let Some(file) = line.strip_prefix("--- a/").or(line.strip_prefix("+++ b/")) {
                    self.file = file.trim_end_matches('\t').to_owned();
                    self.subject = Subject::of(&self.file);
                }
            }
            Some(b'\\') => {}
            first => {
                self.end_hunk();
                self.in_hunk = first == Some(&b'@');
                match first {
                    Some(1) => {
                        self.end_commit();
                        self.commit = Some(line[1..].to_owned());
                    }
                    Some(b':') => self.raw(line),
                    Some(b'd') => {
                        (self.subject, self.classes, self.inherits) = (None, Vec::new(), false)
                    }
                    _ => {}
                }
            }
        }
    }

    /// What it has read.
    pub fn finish(mut self) -> History {
        self.end_hunk();
        self.end_commit();
        self.history
    }

    fn end_commit(&mut self) {
        let [removed, added] = std::mem::take(&mut self.cited);
        if self.commit.is_some() {
            self.history.taken_up.extend(added.difference(&removed).cloned());
        }
    }

    fn raw(&mut self, line: &str) {
        let mut fields = line.split('\t');
        let status = fields.next().and_then(|it| it.rsplit(' ').next()).unwrap_or_default();
        if let Some(old) = fields.next().filter(|_| status.starts_with(['D', 'R'])) {
            let loss =
                Loss { commit: self.commit.clone(), successor: fields.next().map(str::to_owned) };
            self.history.paths.entry(old.to_owned()).or_insert(loss);
        }
    }

    fn change(&mut self, side: usize, line: &str) {
        self.lines += 1;
        match self.subject {
            Some(Subject::Headings(genre)) if side == 0 || genre == Genre::Guide => {
                let code = line.split('`').skip(1).step_by(if line.contains("``") { 1 } else { 2 });
                let names = code.flat_map(|it| names::symbols(it.split('(').next().unwrap_or(it)));
                self.cited[side].extend(names.map(str::to_owned));
            }
            Some(Subject::Symbols) if line.trim_start_matches("export ").starts_with("class ") => {
                let name = definition(line).unwrap_or_default().to_owned();
                let has_base = line.contains(" extends ") || line.ends_with("):");
                self.inherits |= side == 1 && has_base && self.classes.contains(&name);
                self.classes.extend((side == 0).then_some(name));
            }
            _ => {}
        }
        if line.len() > LONGEST_LINE || (side == 1 && self.sides[0].is_empty()) {
            return;
        }
        let name = match self.subject {
            Some(Subject::Symbols) => definition(line).filter(|it| names::is_telling(it)),
            Some(Subject::Scripts(runner)) => runner.defined_by(line),
            Some(Subject::Headings(_)) => line
                .trim_start_matches('#')
                .strip_prefix(' ')
                .filter(|_| line.starts_with('#'))
                .map(str::trim),
            None => None,
        };
        self.sides[side].extend(name.map(|name| (name.to_owned(), line.replacen(name, "", 1))));
    }

    fn end_hunk(&mut self) {
        let [removed, added] = std::mem::take(&mut self.sides);
        let is_one_line = std::mem::take(&mut self.lines) == 2;
        let only_in = |own: &[(String, String)], other: &[(String, String)]| {
            let others = BTreeSet::from_iter(other.iter().map(|it| &it.0));
            Vec::from_iter(own.iter().filter(|it| !others.contains(&it.0)).cloned())
        };
        let (gone, new) = (only_in(&removed, &added), only_in(&added, &removed));
        for (name, rest) in &gone {
            // A rename changes one name, and leaves the rest of its line.
            let mut alike = new.iter().filter(|it| gone.len() == new.len() && it.1 == *rest);
            let only = alike.next().filter(|_| alike.next().is_none()).map(|it| it.0.clone());
            // Amid a rewrite, a name with nothing in common is another thing's.
            let mut successor = only.filter(|it| is_one_line || resembles(name, it));
            let (losses, key) = match self.subject {
                Some(Subject::Scripts(runner)) => (&mut self.history.scripts, runner.key(name)),
                Some(Subject::Headings(_)) => {
                    successor = successor.as_deref().map(anchor::slug);
                    (&mut self.history.headings, heading_key(&self.file, name))
                }
                _ if self.history.taken_up.contains(name)
                    || (self.inherits && rest.starts_with([' ', '\t'])) =>
                {
                    continue;
                }
                _ => (&mut self.history.symbols, name.clone()),
            };
            losses.entry(key).or_insert(Loss { commit: self.commit.clone(), successor });
        }
    }
}

impl Subject {
    fn of(file: &str) -> Option<Self> {
        match Runner::of(file) {
            _ if let Some(genre) = Genre::of(file.into()) => Some(Self::Headings(genre)),
            _ if is_sample(file) => None,
            Some(runner) => Some(Self::Scripts(runner)),
            None => (source::is_program(file.into()) && !source::is_test_file(file.into()))
                .then_some(Self::Symbols),
        }
    }
}

/// The function, type or constant that a line of code defines.
pub(super) fn definition(line: &str) -> Option<&str> {
    const MODIFIERS: [&str; 17] = [
        "pub",
        "pub(crate)",
        "pub(super)",
        "export",
        "default",
        "declare",
        "async",
        "unsafe",
        "abstract",
        "public",
        "private",
        "protected",
        "static",
        "final",
        "override",
        "readonly",
        "data",
    ];
    let name = |text| {
        let text = str::trim_start(text);
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        Some(text.split_at(end)).filter(|_| end > 0)
    };
    let mut rest = line.trim();
    while let Some((_, after)) = rest.split_once(' ').filter(|it| MODIFIERS.contains(&it.0)) {
        rest = after;
    }
    let is_outer = !line.starts_with([' ', '\t']);
    let (first, after) = name(rest)?;
    let is_constant = |name: &str| !name.contains(char::is_lowercase);
    match first {
        "func" if after.starts_with(" (") => Some(name(after.split_once(')')?.1)?.0),
        "const" if after.starts_with(" fn ") => Some(name(&after[4..])?.0),
        "macro_rules" => Some(name(after.strip_prefix('!')?)?.0),
        "fn" | "def" | "func" | "fun" | "function" | "class" | "struct" | "enum" | "trait"
        | "interface" | "mod" => Some(name(after)?.0),
        "type" => {
            name(after).filter(|it| !it.1.starts_with(',') && !it.1.is_empty()).map(|it| it.0)
        }
        "const" | "let" | "var" => {
            name(after).map(|it| it.0).filter(|it| is_outer || is_constant(it))
        }
        _ if is_outer
            && is_constant(first)
            && after.starts_with([' ', ':'])
            && after.contains('=') =>
        {
            Some(first)
        }
        // A method, in a language that has no keyword for one.
        _ if after.starts_with('(')
            && after.ends_with('{')
            && after.contains(')')
            && !after.contains("=>")
            && !after.contains("function") =>
        {
            Some(first)
        }
        _ => None,
    }
}
