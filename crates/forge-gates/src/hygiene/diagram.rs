//! Draws the modules in Mermaid. A large project's files are gathered into folders.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use camino::{Utf8Path, Utf8PathBuf};

use super::Codebase;
use super::graph::Graph;

const MOST_NODES: usize = 30;
const RED: &str = "stroke:#d1242f,stroke-width:3px";

/// Files under the name of their node.
type Groups<'a> = BTreeMap<Utf8PathBuf, Vec<&'a Utf8Path>>;

/// The diagram, unless there is nothing to draw. It has the judged files, and those of their cycles.
pub(super) fn mermaid(codebase: &Codebase, graph: &Graph<'_>) -> Option<String> {
    let tangled =
        graph.cyclic.iter().filter(|it| codebase.is_judged(it.0) || codebase.is_judged(it.1));
    let tangled: BTreeSet<_> = tangled.flat_map(|it| [it.0, it.1]).collect();
    let shown = graph.files.iter().filter(|it| codebase.is_judged(it) || tangled.contains(*it));
    let groups = gather(shown.copied().collect(), &tangled);
    (!groups.is_empty()).then_some(())?;

    let mut text = "flowchart TD\n".to_owned();
    let mut node_of = BTreeMap::new();
    for (node, (name, files)) in groups.iter().enumerate() {
        node_of.extend(files.iter().map(|&file| (file, node)));
        let label = match files[..] {
            [file] => escape(file.as_str()),
            _ if name == "" => format!("{} other files", files.len()),
            _ => format!("{}/ ({} files)", escape(name.as_str()), files.len()),
        };
        let class = if files.iter().any(|it| tangled.contains(it)) { ":::cycle" } else { "" };
        _ = writeln!(text, "  m{node}[\"{label}\"]{class}");
    }
    let mut edges: BTreeMap<_, bool> = BTreeMap::new();
    for pair in graph.imports.keys() {
        let Some((from, to)) = node_of.get(pair.0).zip(node_of.get(pair.1)) else { continue };
        let is_cyclic = graph.cyclic.contains(pair);
        if from != to || is_cyclic {
            *edges.entry((from, to)).or_default() |= is_cyclic;
        }
    }
    let (red, plain): (Vec<_>, Vec<_>) = edges.into_iter().partition(|(_, is_cyclic)| *is_cyclic);
    red.iter().for_each(|((from, to), _)| _ = writeln!(text, "  m{from} ==>|cycle| m{to}"));
    for fan in plain.chunk_by(|a, b| a.0.0 == b.0.0).flat_map(|fan| fan.chunks(10)) {
        let targets: Vec<_> = fan.iter().map(|((_, to), _)| format!("m{to}")).collect();
        _ = writeln!(text, "  m{} --> {}", fan[0].0.0, targets.join(" & "));
    }
    if !red.is_empty() {
        let links: Vec<_> = (0..red.len()).map(|at| at.to_string()).collect();
        _ = writeln!(text, "  classDef cycle {RED}\n  linkStyle {} {RED}", links.join(","));
    }
    Some(text)
}

/// Opens folders, those with a cycle and then the largest first, while the nodes fit.
fn gather<'a>(files: Vec<&'a Utf8Path>, tangled: &BTreeSet<&Utf8Path>) -> Groups<'a> {
    let rank =
        |files: &[&Utf8Path]| Reverse((files.iter().any(|it| tangled.contains(it)), files.len()));
    let mut groups = open("".into(), &files);
    if groups.len() > MOST_NODES {
        let mut ranked = Vec::from_iter(groups);
        ranked.sort_by_cached_key(|(_, files)| rank(files));
        let rest = ranked.split_off(MOST_NODES - 1).into_iter().flat_map(|(_, files)| files);
        return ranked.into_iter().chain([("".into(), rest.collect())]).collect();
    }
    loop {
        let folders = groups.iter().filter(|(_, files)| files.len() > 1);
        let opened = folders.map(|(name, files)| (rank(files), name.clone(), open(name, files)));
        let fitting = opened.filter(|(.., parts)| groups.len() + parts.len() <= MOST_NODES + 1);
        let Some((_, name, parts)) = fitting.min_by_key(|it| it.0) else { return groups };
        groups.remove(&name);
        groups.extend(parts);
    }
}

/// What a folder holds, passing through folders that hold one thing.
fn open<'a>(folder: &Utf8Path, files: &[&'a Utf8Path]) -> Groups<'a> {
    let (depth, mut parts) = (folder.iter().count() + 1, Groups::new());
    for &file in files {
        parts.entry(file.iter().take(depth).collect()).or_default().push(file);
    }
    match parts.first_key_value() {
        Some((only, _)) if parts.len() == 1 && files.len() > 1 => open(only, files),
        _ => parts,
    }
}

/// A name in which Mermaid, HTML and Markdown find nothing to act on.
fn escape(name: &str) -> String {
    let letter = |c: char| match c {
        _ if c.is_alphanumeric() || "/.- ".contains(c) => c.to_string(),
        '_' if !name.contains("__") => c.to_string(),
        _ => format!("#{};", u32::from(c)),
    };
    name.chars().map(letter).collect()
}
