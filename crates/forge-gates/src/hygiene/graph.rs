//! Which of the product's files import which, and the cycles among them.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use petgraph::graph::{DiGraph, NodeIndex};

use super::codebase::{JAVASCRIPT, PYTHON, RUST, has_ending};
use super::resolver::{Resolver, rust_module};
use super::{Analyser, Category, Codebase, Finding, Priority};
use crate::cycles::cycles;
use crate::location::Location;
use crate::source::is_test_file;

type Pair<'a> = (&'a Utf8Path, &'a Utf8Path);

pub(super) struct Graph<'a> {
    /// The files whose imports are understood, without tests.
    pub files: BTreeSet<&'a Utf8Path>,
    /// Each import, with its line.
    pub imports: BTreeMap<Pair<'a>, u32>,
    /// The imports that lie on a cycle.
    pub cyclic: BTreeSet<Pair<'a>>,
    /// One for each knot of files that reach one another.
    pub findings: Vec<Finding>,
}

impl<'a> Graph<'a> {
    /// `known` replaces what the built-in reader makes of a file.
    pub fn of(
        codebase: &'a Codebase,
        known: &'a BTreeMap<Utf8PathBuf, Vec<(Utf8PathBuf, u32)>>,
    ) -> Self {
        let is_node = |path: &&Utf8Path| {
            [RUST, PYTHON, JAVASCRIPT].iter().any(|it| has_ending(path, it))
                && !is_test_file(path)
                && !path.as_str().ends_with(".d.ts")
        };
        let files: BTreeSet<_> =
            codebase.sources.keys().map(AsRef::as_ref).filter(is_node).collect();
        let (resolver, mut imports) = (Resolver::new(codebase), BTreeMap::new());
        for &from in &files {
            let written = &codebase.sources[from].imports;
            let targets: Vec<_> = match known.get(from) {
                // What is not among those that are written is for types, or inside a function.
                Some(known) => (known.iter().map(|(to, line)| (to.as_path(), *line)))
                    .filter(|(_, line)| written.iter().any(|it| it.line == *line))
                    .collect(),
                None => (written.iter())
                    .filter_map(|it| Some((resolver.resolve(from, &it.target)?, it.line)))
                    .collect(),
            };
            for (to, line) in
                targets.into_iter().filter(|(to, _)| *to != from && files.contains(to))
            {
                imports.entry((from, to)).or_insert(line);
            }
        }
        let mut graph = Self { files, imports, cyclic: BTreeSet::new(), findings: Vec::new() };
        graph.find_cycles(codebase);
        graph
    }

    fn find_cycles(&mut self, codebase: &Codebase) {
        // A cycle is told from its first file, which should be one that is judged.
        let mut files = Vec::from_iter(self.files.iter().copied());
        files.sort_by_key(|file| !codebase.is_judged(file));
        let mut graph = DiGraph::new();
        let nodes: BTreeMap<_, _> = files.into_iter().map(|it| (it, graph.add_node(it))).collect();
        let counted = Vec::from_iter(self.imports.keys().copied().filter(|it| !is_family(*it)));
        counted.iter().for_each(|(from, to)| _ = graph.add_edge(nodes[from], nodes[to], ()));

        let knots = petgraph::algo::kosaraju_scc(&graph);
        let members =
            knots.iter().enumerate().flat_map(|(at, it)| it.iter().map(move |it| (*it, at)));
        let knot_of: BTreeMap<NodeIndex, usize> = members.collect();
        let is_cyclic = |(from, to): &Pair| knot_of[&nodes[from]] == knot_of[&nodes[to]];
        self.cyclic = counted.into_iter().filter(is_cyclic).collect();
        for cycle in cycles(&graph) {
            let (from, to) = (graph[cycle[0]], graph[cycle[1]]);
            let mut names: Vec<_> = cycle.iter().map(|&it| format!("`{}`", graph[it])).collect();
            if names.len() > 6 {
                names.splice(3..names.len() - 2, [format!("{} more", names.len() - 5)]);
            }
            let mut message = names.join(" → ");
            let size = knots[knot_of[&cycle[0]]].len();
            if size >= cycle.len() {
                message += &format!(", in a knot of {size} files");
            }
            // Rust builds a crate as a whole, so a cycle there cannot break the loading.
            let priority = if has_ending(from, RUST) { Priority::P2 } else { Priority::P1 };
            let location = Location { file: from.to_owned(), line: self.imports[&(from, to)] };
            let kind = (priority, Category::Cycles);
            self.findings.push(Finding::new(
                Analyser::BuiltIn,
                kind,
                location,
                "import-cycle",
                &message,
            ));
        }
    }
}

/// A Rust module and its submodules use one another as a matter of course.
fn is_family((from, to): Pair<'_>) -> bool {
    let (one, other) = (rust_module(from), rust_module(to));
    has_ending(from, RUST) && (one.starts_with(&other) || other.starts_with(&one))
}
