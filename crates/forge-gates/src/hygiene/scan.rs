//! Puts what the analysers and the built-in readers found into one result.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::finding::LONGEST_MESSAGE;
use super::graph::Graph;
use super::output::UNRESOLVED;
use super::{
    Analyser, Category, Codebase, Finding, Mark, Mutants, Priority, Quality, Standing, Yield,
    diagram, quality, score,
};

/// What came of one analyser that fits: its findings, or why there are none.
pub type Outcome = (Analyser, Result<Yield, Standing>);

/// The state of a codebase.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scan {
    /// The folder that was judged, if not all were.
    pub module: Option<Utf8PathBuf>,
    /// How many programs were judged.
    pub files: usize,
    /// How many of their lines are not blank.
    pub lines: usize,
    /// From 0 to 100, over the categories that are scored, if any is.
    pub score: Option<u32>,
    /// The categories that apply.
    pub categories: Vec<Mark>,
    /// The analysers that fit.
    pub analysers: Vec<Status>,
    /// The examples and their likes that the score leaves out.
    pub left_out: Vec<Omission>,
    /// The most urgent first.
    pub findings: Vec<Finding>,
    /// What the tests are worth.
    pub tests: Quality,
    /// What mutation testing counted, if any ran.
    pub mutants: Option<Mutants>,
    /// The modules, in Mermaid.
    pub diagram: Option<String>,
}

/// An analyser, and what became of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// Which.
    pub name: Analyser,
    /// What became of it.
    #[serde(flatten)]
    pub standing: Standing,
}

/// A folder that some analysers could not judge.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Omission {
    /// Which.
    pub folder: Utf8PathBuf,
    /// Those analysers.
    pub analysers: Vec<Analyser>,
    /// Why not.
    #[serde(flatten)]
    pub standing: Standing,
}

impl Scan {
    /// Judges a codebase, given what came of its analysers.
    pub fn of(codebase: &Codebase, outcomes: Vec<Outcome>) -> Self {
        let mut all = Yield::default();
        let mut analysers = vec![Status { name: Analyser::BuiltIn, standing: Standing::Ran }];
        let mut left_out = Vec::<Omission>::new();
        for (name, outcome) in outcomes {
            let standing = outcome.map_or_else(std::convert::identity, |found| {
                let standing = if found.is_stopped { Standing::Stopped } else { Standing::Ran };
                all.absorb(found);
                standing
            });
            analysers.push(Status { name, standing });
            for (folder, standing) in all.left_out.drain(..) {
                match left_out.iter_mut().find(|it| it.folder == folder && it.standing == standing)
                {
                    Some(known) if known.analysers.contains(&name) => {}
                    Some(known) => known.analysers.push(name),
                    None => left_out.push(Omission { folder, analysers: vec![name], standing }),
                }
            }
        }
        let graph = Graph::of(codebase, &all.imports);
        let (tests, faults) = quality::judge(codebase);
        let findings = all.findings.into_iter().chain(faults).chain(graph.findings.iter().cloned());
        let mut scan = Self {
            module: codebase.module.clone(),
            files: codebase.programs().count(),
            lines: codebase.lines(),
            score: None,
            categories: Vec::new(),
            analysers,
            left_out,
            findings: distinct(findings.filter(|it| codebase.is_judged(&it.location.file))),
            tests,
            mutants: Some(all.mutants).filter(|it| *it != Mutants::default()),
            diagram: diagram::mermaid(codebase, &graph),
        };
        scan.categories = Category::WEIGHTS.into_iter().filter_map(|it| scan.mark(it)).collect();
        scan.score = score::overall(&scan.categories);
        scan
    }

    /// Whether nothing is broken now.
    pub fn passes(&self) -> bool {
        self.findings.iter().all(|it| it.priority != Priority::P0)
    }

    /// The folders that a category's score leaves out.
    pub(super) fn omitted(&self, category: Category) -> BTreeSet<&Utf8PathBuf> {
        let judges =
            |it: &&Omission| it.analysers.iter().any(|it| it.categories().contains(&category));
        self.left_out.iter().filter(judges).map(|it| &it.folder).collect()
    }

    /// A category's mark, unless no analyser that fits the project judges it.
    fn mark(&self, (category, weight): (Category, u32)) -> Option<Mark> {
        let judges = self.analysers.iter().filter(|it| {
            // Its imports replace the built-in reader's, so the two give different results.
            let lends = (it.name, category) == (Analyser::DependencyCruiser, Category::Cycles);
            it.name.categories().contains(&category) || lends && it.standing == Standing::Ran
        });
        let judges = Some(Vec::from_iter(judges)).filter(|it| !it.is_empty())?;
        let lack = judges.iter().find_map(|Status { name, standing }| match standing {
            Standing::Ran => None,
            Standing::Stopped if category == Category::Correctness => None,
            Standing::Stopped => Some(format!("{name} stopped")),
            Standing::Missing { .. } => Some(format!("no {name}")),
            Standing::Unready { .. } => Some(format!("{name} not set up")),
            Standing::Failed { .. } => Some(format!("{name} failed")),
        });
        let unscored = lack.or(match category {
            Category::Tests if self.tests.total == 0 => Some("no tests read".into()),
            Category::Cycles if self.diagram.is_none() => Some("no imports read".into()),
            _ => None,
        });
        let counts = score::counts(&self.findings, category);
        let score = match category {
            _ if unscored.is_some() => None,
            Category::Mutation => self.mutants.and_then(score::of_mutants),
            _ => Some(score::of_findings(counts, self.lines)),
        };
        let analysers = judges.iter().map(|it| it.name).collect();
        Some(Mark { category, weight, score, counts, analysers, unscored })
    }
}

/// In order, and each once: cargo checks a file for each target, and three analysers may see the
/// same lost import. What one rule says of one line is one finding.
fn distinct(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut lost = BTreeSet::new();
    let mut findings = Vec::from_iter(findings.collect::<BTreeSet<_>>());
    findings.retain(|it| {
        !matches!(&*it.rule, UNRESOLVED | "TS2307") || lost.insert(it.location.clone())
    });
    findings.dedup_by(|later, first| {
        // Each mutant, test and name that knip lists, is mended apart.
        let is_same = (&later.location, later.analyser, &later.rule)
            == (&first.location, first.analyser, &first.rule)
            && !matches!(later.category, Category::Mutation | Category::Tests)
            && later.analyser != Analyser::Knip;
        if is_same && first.message.len() + later.message.len() < LONGEST_MESSAGE {
            first.message += &format!("; {}", later.message);
        }
        is_same
    });
    findings
}
