//! Works out which paths `find` selects, for `-delete`, `-exec` and whatever reads its output.

use super::disk::{Entry, file_name};
use super::walk::{Shell, Stream};
use super::{Change, mark, pattern};

/// The most tests in an expression that is followed, since each is applied to every entry.
const MAX_TESTS: usize = 64;

/// A `find` command, up to one of its actions.
#[derive(Clone)]
pub struct Search {
    roots: Vec<String>,
    tests: Vec<Test>,
    min_depth: usize,
    max_depth: usize,
}

#[derive(Clone)]
enum Test {
    Name(String),
    CaselessName(String),
    Path(String),
    IsFolder(bool),
    Prune,
    Not,
    Or,
    Open,
    Close,
    /// A test of age, size or the like. It selects nothing, negated or not, so that nothing is guessed.
    Unknown,
}

/// How far the evaluation of one pair of parentheses has come.
#[derive(Clone, Copy, Default)]
struct Clause {
    is_settled: bool,
    has_failed: bool,
    negates: bool,
}

impl Search {
    /// Whether evaluation reaches the action for `entry`, and whether it is pruned on the way.
    fn evaluate(&self, entry: &Entry<'_>) -> (bool, bool) {
        let (mut clause, mut outer, mut is_pruned) = (Clause::default(), Vec::new(), false);
        let is_live = |clause: &Clause| !clause.is_settled && !clause.has_failed;
        for test in &self.tests {
            let holds = match test {
                Test::Name(glob) => pattern::matches(glob, file_name(entry.path)),
                Test::CaselessName(glob) => {
                    pattern::matches(glob, &file_name(entry.path).to_lowercase())
                }
                Test::Path(glob) => pattern::matches(glob, entry.path),
                Test::IsFolder(wanted) => entry.is_folder == *wanted,
                Test::Unknown => clause.negates,
                Test::Prune => {
                    is_pruned |= is_live(&clause) && outer.iter().all(is_live);
                    true
                }
                Test::Close => {
                    let inner = std::mem::replace(&mut clause, outer.pop().unwrap_or_default());
                    inner.is_settled || !inner.has_failed
                }
                Test::Not => {
                    clause.negates ^= true;
                    continue;
                }
                Test::Or => {
                    clause = Clause {
                        is_settled: clause.is_settled || !clause.has_failed,
                        ..Clause::default()
                    };
                    continue;
                }
                Test::Open => {
                    outer.push(std::mem::take(&mut clause));
                    continue;
                }
            };
            clause.has_failed |= holds == std::mem::take(&mut clause.negates);
        }
        (is_live(&clause) && outer.iter().all(is_live), is_pruned)
    }
}

impl Shell<'_> {
    /// Follows the actions of `find`, and returns what it prints.
    pub fn find(&mut self, arguments: &[String]) -> Stream {
        let mut rest = arguments
            .iter()
            .skip_while(|word| matches!(word.as_str(), "-H" | "-L" | "-P" | "-E"))
            .peekable();
        let is_root = |word: &&String| !word.starts_with(['-', '(', '!']);
        let mut roots: Vec<_> = std::iter::from_fn(|| rest.next_if(is_root)).cloned().collect();
        if roots.is_empty() {
            roots.push(".".to_owned());
        }
        let mut search = Search { roots, tests: Vec::new(), min_depth: 0, max_depth: usize::MAX };
        let mut output = None;
        for _ in 0..MAX_TESTS {
            let Some(word) = rest.next() else { break };
            let mut value = || rest.next().map_or("", String::as_str);
            match word.as_str() {
                "-name" => search.tests.push(Test::Name(mark::pattern(value()))),
                "-iname" => {
                    search.tests.push(Test::CaselessName(mark::pattern(&value().to_lowercase())))
                }
                "-path" | "-wholename" => search.tests.push(Test::Path(mark::pattern(value()))),
                "-type" => search.tests.push(match value() {
                    kind @ ("d" | "f") => Test::IsFolder(kind == "d"),
                    _ => Test::Unknown,
                }),
                "-prune" => search.tests.push(Test::Prune),
                "!" | "-not" => search.tests.push(Test::Not),
                "-o" | "-or" => search.tests.push(Test::Or),
                "(" => search.tests.push(Test::Open),
                ")" => search.tests.push(Test::Close),
                "-mindepth" => search.min_depth = value().parse().unwrap_or(usize::MAX),
                "-maxdepth" => search.max_depth = value().parse().unwrap_or(0),
                "-a" | "-and" | "-depth" | "-xdev" => {}
                "-print" | "-print0" => output = Some(Stream::Found(search.clone())),
                "-delete" => {
                    // A folder goes only once it is empty, and its files are reported themselves.
                    let paths = self.found(&search);
                    self.write_files(&paths, Change::Removal);
                }
                "-exec" | "-execdir" | "-ok" => {
                    let words =
                        rest.by_ref().take_while(|word| !matches!(word.as_str(), ";" | "+"));
                    let template: Vec<_> = words.cloned().collect();
                    self.run_on(&template, Some("{}"), |shell| shell.found(&search));
                    output.get_or_insert(Stream::Unknown);
                    // `-exec grep -q` selects by content; other commands are taken to succeed.
                    if template
                        .first()
                        .is_some_and(|name| matches!(name.as_str(), "grep" | "rg" | "test"))
                    {
                        search.tests.push(Test::Unknown);
                    }
                }
                _ => search.tests.push(Test::Unknown),
            }
        }
        output.unwrap_or_else(|| {
            search.tests.insert(0, Test::Open);
            search.tests.push(Test::Close);
            Stream::Found(search)
        })
    }

    /// The paths that `search` selects, as `find` would print them.
    pub fn found(&mut self, search: &Search) -> Vec<String> {
        let mut paths = Vec::new();
        for root in self.glob(&search.roots) {
            if !self.budget.afford_repeat(1) || !self.exists(&root) {
                continue;
            }
            self.descend(&root, |entry| {
                let is_tested = entry.depth >= search.min_depth;
                let (is_selected, is_pruned) =
                    if is_tested { search.evaluate(&entry) } else { (false, false) };
                if is_selected {
                    paths.push(entry.path.to_owned());
                }
                !is_pruned && entry.depth < search.max_depth
            });
        }
        paths
    }
}
