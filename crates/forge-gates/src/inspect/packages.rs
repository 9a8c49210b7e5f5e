//! The graph of a repository's packages.

use std::collections::BTreeMap;

use petgraph::graph::DiGraph;

use super::manifest::{Ecosystem, Manifest};
use super::{Findings, Site, locate, own_files, unknown};
use crate::cycles::cycles;
use crate::gate::Finding;
use crate::location::Location;

pub(super) fn acyclic(site: Site<'_>) -> Findings {
    let (mut graph, mut nodes, mut findings) = (DiGraph::new(), BTreeMap::new(), Vec::new());
    for path in own_files(site.now) {
        match Manifest::read(site.now, path) {
            Some(Ok(manifest)) => {
                if let Some(name) = manifest.name.clone() {
                    nodes
                        .entry((manifest.ecosystem, name))
                        .or_insert_with(|| graph.add_node(manifest));
                }
            }
            Some(Err(cause)) => {
                findings.push(
                    Finding::at(
                        Location::top(path),
                        format!("it cannot be read: {cause}"),
                        "correct the file",
                    )
                    .about(path),
                );
            }
            None => {}
        }
    }
    if nodes.is_empty() && findings.is_empty() {
        return Err(unknown(
            "no Cargo, npm, Go or Python package is declared",
            "add the packages' manifests",
        ));
    }
    for (&(ecosystem, _), &node) in &nodes {
        let Manifest { dependencies, tools, .. } = &graph[node];
        // Cargo builds a crate's tests after the crates that they use. Task runners for npm do not.
        let needed =
            dependencies.iter().chain(tools.iter().filter(|_| ecosystem == Ecosystem::Npm));
        let needed: Vec<_> =
            needed.filter_map(|name| nodes.get(&(ecosystem, name.clone())).copied()).collect();
        // A package that names itself means its own last release.
        needed
            .into_iter()
            .filter(|&on| on != node)
            .for_each(|on| _ = graph.update_edge(node, on, ()));
    }
    for cycle in cycles(&graph) {
        let names: Vec<_> = cycle.iter().filter_map(|&node| graph[node].name.as_deref()).collect();
        let message = format!("these packages depend on each other: {}", names.join(" → "));
        let fix = "move what they share into a package of its own";
        findings.push(
            Finding::at(locate(site.now, &graph[cycle[0]].path, names[1]), message, fix)
                .about(names[0]),
        );
    }
    Ok(findings)
}
