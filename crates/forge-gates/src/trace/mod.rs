//! Follows each requirement to its tasks, its code and its tests, and gives it a status.

mod evidence;
mod problem;
mod proof;

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use serde::{Serialize, Serializer};

pub use self::evidence::Evidence;
pub use self::problem::{Problem, ProblemKind};
pub use self::proof::{TestLink, TestStatus};
use crate::catalog::Catalog;
use crate::digest::Digest;
use crate::drift::{History, Witness};
use crate::id::Id;
use crate::links::{self, Commit, FileLinks};
use crate::location::Location;
use crate::markdown::Document;
use crate::plan::{Plan, Task};
use crate::report::TestResult;
use crate::spec::{Class, Spec};
use crate::standing::Standing;

/// All that a trace is made from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    /// The requirements.
    pub spec: &'a Spec,
    /// The tasks.
    pub plan: &'a Plan,
    /// The documents that cite requirements, the plan among them.
    pub documents: &'a [&'a Document],
    /// Every file of the project, which tells tests of one name apart.
    pub paths: &'a [Utf8PathBuf],
    /// The source files that cite requirements.
    pub files: &'a [FileLinks],
    /// The commits that may.
    pub commits: &'a [Commit],
    /// The results of running the tests on these very files, if they were run.
    pub results: Option<&'a [TestResult]>,
    /// The requirements' past.
    pub history: &'a History,
}

/// Every requirement with what answers it.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Trace {
    /// In the spec's order.
    pub requirements: Vec<Traced>,
    /// In the plan's order.
    pub tasks: Vec<TracedTask>,
    /// Gaps and contradictions.
    pub problems: Vec<Problem>,
    /// Whether there are test results for these files.
    pub tests_run: bool,
    /// The specs and task lists that it was read from.
    pub files: Vec<Utf8PathBuf>,
}

/// One requirement with what answers it.
#[derive(Debug, Clone, Serialize)]
pub struct Traced {
    /// Its ID.
    #[serde(flatten, serialize_with = "id_and_feature")]
    pub id: Id,
    /// Its title.
    pub title: String,
    /// Where it is defined.
    #[serde(flatten)]
    pub location: Location,
    /// What must be shown of it.
    pub class: Class,
    /// How far it has come.
    pub status: Status,
    /// The tasks that serve it.
    pub tasks: Vec<Id>,
    /// Those of them that are marked as unfinished.
    pub open_tasks: Vec<Id>,
    /// The tags on its code.
    pub code: Vec<Location>,
    /// The commits that changed code and cite it or one of its tasks.
    pub commits: Vec<CommitLink>,
    /// The tests that cite it.
    pub tests: Vec<TestLink>,
}

/// A commit that serves a requirement.
#[derive(Debug, Clone, Serialize)]
pub struct CommitLink {
    /// Its abbreviated hash.
    pub hash: String,
    /// The source files that it changed.
    pub files: Vec<Utf8PathBuf>,
}

/// One task, for reports.
#[derive(Debug, Clone, Serialize)]
pub struct TracedTask {
    /// Its ID.
    #[serde(flatten, serialize_with = "id_and_feature")]
    pub id: Id,
    /// Its title.
    pub title: String,
    /// Whether it is marked as finished.
    pub done: bool,
    /// Where it is defined.
    #[serde(flatten)]
    pub location: Location,
    /// The requirements that it serves.
    pub requirements: Vec<Id>,
    /// What shows that it was done, if it is marked so.
    pub evidence: Option<Evidence>,
}

/// How far a requirement has come, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// A test that cites it failed.
    Failing,
    /// It was proven under other words.
    Changed,
    /// Nothing cites it.
    Unplanned,
    /// A task cites it.
    Planned,
    /// Code or a test cites it.
    Implemented,
    /// A test that cites it ran, passed and asserts something, and none of its tasks is open.
    Proven,
    /// It is put off.
    Deferred,
}

impl Status {
    /// What it means, and what would move a requirement on.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Failing => "It is failing: a test that cites it failed.",
            Self::Changed => {
                "It changed after it was proven: one of its tests must change and pass, or a person accept it."
            }
            Self::Unplanned => "It is unplanned: no task, code or test cites it.",
            Self::Planned => "It is planned: a task cites it, and no code or test does.",
            Self::Implemented => {
                "It is not proven until a test that cites it and asserts something has passed on these files, with none of its tasks open."
            }
            Self::Proven => "It is proven: a test that cites it passed on these very files.",
            Self::Deferred => "It is deferred, so no gate asks for it.",
        }
    }

    /// Its name in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Failing => "failing",
            Self::Changed => "changed",
            Self::Unplanned => "unplanned",
            Self::Planned => "planned",
            Self::Implemented => "implemented",
            Self::Proven => "proven",
            Self::Deferred => "deferred",
        }
    }
}

impl Trace {
    /// Joins the sources.
    pub fn new(sources: Sources<'_>) -> Self {
        let Sources { spec, plan, .. } = sources;
        let mut requirements: Vec<_> = (spec.requirements.iter().zip(proof::test_links(sources)))
            .map(|(requirement, tests)| Traced {
                id: requirement.id.clone(),
                title: requirement.title.clone(),
                location: requirement.location.clone(),
                class: requirement.class,
                status: Status::Unplanned,
                tasks: Vec::new(),
                open_tasks: Vec::new(),
                code: Vec::new(),
                commits: Vec::new(),
                tests,
            })
            .collect();
        for task in plan.live() {
            for &position in &task.requirements {
                requirements[position].tasks.push(task.id.clone());
                if task.standing == Some(Standing::Open) {
                    requirements[position].open_tasks.push(task.id.clone());
                }
            }
        }
        for links in sources.files {
            for &(position, line) in &links.code {
                requirements[position].code.push(Location { file: links.file.clone(), line });
            }
        }
        let committed = link_commits(sources, &mut requirements);
        let done = plan.tasks.iter().filter(|task| task.is_done()).map(|task| &task.id).collect();
        for (traced, requirement) in requirements.iter_mut().zip(&spec.requirements) {
            traced.status = traced
                .own_status(sources.history.has_changed(requirement, &traced.passing()), &done);
        }
        settle_groups(spec, &mut requirements);
        let witness = evidence::Finder::new(sources.paths, &requirements, committed);
        let tasks: Vec<_> = (plan.tasks.iter())
            .map(|task| TracedTask {
                evidence: task.is_done().then(|| witness.of(task)).flatten(),
                id: task.id.clone(),
                title: task.title.clone(),
                done: task.is_done(),
                location: task.location.clone(),
                requirements: task
                    .requirements
                    .iter()
                    .map(|&at| spec.requirements[at].id.clone())
                    .collect(),
            })
            .collect();
        let problems = problem::find(sources, &requirements, &tasks);
        let places = requirements.iter().map(|traced| &traced.location);
        let places = places.chain(tasks.iter().map(|task| &task.location));
        let mut files: Vec<_> = places.map(|place| place.file.as_str()).collect();
        files.dedup();
        let files = files.into_iter().map(Utf8PathBuf::from).collect();
        Self { requirements, tasks, problems, tests_run: sources.results.is_some(), files }
    }

    /// Each requirement as it stands, with the tests that cite it.
    pub fn witnesses<'a>(&'a self, spec: &'a Spec) -> impl Iterator<Item = (Id, Witness)> {
        self.requirements.iter().zip(&spec.requirements).map(|(traced, requirement)| {
            let tests = traced.tests.iter().map(|test| test.digest).collect();
            (requirement.id.clone(), Witness::of(requirement, tests))
        })
    }

    /// The same for those that are proven, to be remembered.
    pub fn proofs<'a>(&'a self, spec: &'a Spec) -> impl Iterator<Item = (Id, Witness)> {
        let pairs = self.requirements.iter().zip(self.witnesses(spec));
        pairs
            .filter(|(traced, _)| traced.status == Status::Proven && !traced.tests.is_empty())
            .map(|(_, proof)| proof)
    }
}

impl Traced {
    /// The digests of the tests that prove it.
    pub fn passing(&self) -> BTreeSet<Digest> {
        self.tests.iter().filter(|test| test.status.proves()).map(|test| test.digest).collect()
    }

    fn own_status(&self, changed: bool, done: &BTreeSet<&Id>) -> Status {
        // A quality seldom lives at one place in the code, so its finished tasks speak for it.
        let built = self.class == Class::NonFunctional
            && !self.tasks.is_empty()
            && self.tasks.iter().all(|task| done.contains(task));
        if self.class == Class::Deferred {
            Status::Deferred
        } else if self.tests.iter().any(|test| test.status == TestStatus::Failed) {
            Status::Failing
        } else if changed {
            Status::Changed
        } else if self.open_tasks.is_empty() && self.tests.iter().any(|test| test.status.proves()) {
            Status::Proven
        } else if built
            || !(self.tests.is_empty() && self.code.is_empty() && self.commits.is_empty())
        {
            Status::Implemented
        } else if self.tasks.is_empty() {
            Status::Unplanned
        } else {
            Status::Planned
        }
    }
}

/// Reports give an ID as its document writes it, and its feature beside it.
fn id_and_feature<S: Serializer>(id: &Id, serializer: S) -> Result<S::Ok, S::Error> {
    let feature = id.feature().map(|feature| ("feature", feature));
    serializer.collect_map([("id", id.local())].into_iter().chain(feature))
}

/// Links commits to the requirements that they serve, and gives the tasks that they name.
fn link_commits<'a>(sources: Sources<'a>, requirements: &mut [Traced]) -> BTreeSet<&'a Id> {
    let mut committed = BTreeSet::new();
    if sources.commits.is_empty() {
        return committed;
    }
    let named: Vec<_> = sources.plan.tasks.iter().filter(|task| task.has_id()).collect();
    let tasks = Catalog::new(named.iter().map(|task| &task.id), &[]);
    let scoped: Vec<_> =
        sources.plan.tasks.iter().filter_map(|task| Some((task.scope()?, task))).collect();
    for commit in sources.commits {
        let is_code =
            |file: &&Utf8PathBuf| !links::is_document(file) && !crate::source::is_test_file(file);
        let files: Vec<_> = commit.files.iter().filter(is_code).cloned().collect();
        let changed: Vec<_> = commit.files.iter().map(Utf8PathBuf::as_path).collect();
        let positions = |catalog: &Catalog| {
            let (_, mentions) = catalog.search_at(&changed, &commit.message);
            mentions.into_iter().flatten().filter_map(|m| m.position)
        };
        let tasks: Vec<_> = positions(&tasks).map(|task| named[task]).collect();
        // A commit that only ticks the box shows nothing.
        let worked = |task: &&&Task| changed.iter().any(|&file| file != task.location.file);
        committed.extend(tasks.iter().filter(worked).map(|task| &task.id));
        // A plan does only some of its phase's requirements, so its commits show none of them.
        let plans =
            scoped.iter().filter(|(scope, _)| !files.is_empty() && commit.message.contains(scope));
        committed.extend(plans.map(|(_, task)| &task.id));
        let through_tasks = tasks.iter().flat_map(|task| task.requirements.iter().copied());
        let cited: BTreeSet<_> = positions(&sources.spec.catalog).chain(through_tasks).collect();
        for position in cited.into_iter().filter(|_| !files.is_empty()) {
            requirements[position]
                .commits
                .push(CommitLink { hash: commit.hash.clone(), files: files.clone() });
        }
    }
    committed
}

/// A group is as far along as the least of its children.
fn settle_groups(spec: &Spec, requirements: &mut [Traced]) {
    let mut least: BTreeMap<Id, Status> = BTreeMap::new();
    for (_, child) in
        requirements.iter().enumerate().filter(|(at, _)| !spec.requirements[*at].is_group)
    {
        for ancestor in std::iter::successors(child.id.parent(), Id::parent) {
            let status = least.entry(ancestor).or_insert(child.status);
            *status = child.status.min(*status);
        }
    }
    for group in requirements.iter_mut().filter(|group| group.status != Status::Failing) {
        group.status = least.get(&group.id).copied().unwrap_or(group.status);
    }
}

#[cfg(test)]
mod tests;
