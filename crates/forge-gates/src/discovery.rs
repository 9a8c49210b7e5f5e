//! Tells from their paths which of a project's files are specs and task lists, and whose.

use camino::{Utf8Path, Utf8PathBuf};

use crate::prose;

/// A file that may define requirements or tasks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    /// From the project's root.
    pub path: Utf8PathBuf,
    /// What it holds.
    pub role: Role,
    /// A pattern for it and for the files that later features will add beside it.
    pub pattern: String,
}

/// What a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Requirements.
    Spec,
    /// Tasks.
    Tasks,
}

/// Where tools keep their specs, which a project may well have git ignore.
pub const FOLDERS: [&str; 4] = [".kiro/specs", ".planning", "openspec", "specs"];

/// Why a folder's files are not the product's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Foreign {
    /// They are someone else's.
    Vendored,
    /// A build wrote them.
    Built,
    /// They are tests, their data, examples or templates.
    Sample,
    /// Its documents are a tool's or of the past. Code in a folder so named is the product's.
    Paperwork,
}

/// The folders that are not the product's own, in any letter case.
pub const FOREIGN: [(Foreign, &[&str]); 4] = [
    (Foreign::Vendored, &["node_modules", "pods", "third_party", "vendor"]),
    (Foreign::Built, &["build", "dist"]),
    (
        Foreign::Sample,
        &[
            "__fixtures__",
            "__tests__",
            "example",
            "examples",
            "fixtures",
            "samples",
            "spikes",
            "templates",
            "test",
            "testdata",
            "tests",
        ],
    ),
    (
        Foreign::Paperwork,
        &[
            ".claude",
            ".github",
            "_archive",
            "archive",
            "archived",
            "checklists",
            "commands",
            "prompts",
            "skills",
            "template",
        ],
    ),
];

/// Folders that hold documents of any kind, and so name no feature.
const GENERAL: [&str; 15] = [
    "design",
    "dev",
    "development",
    "internal",
    "plan",
    "planning",
    "plans",
    "prd",
    "product",
    "project",
    "requirements",
    "spec",
    "specs",
    "srs",
    "tasks",
];
const SPEC_WORDS: [&str; 9] = [
    "srs",
    "srd",
    "prd",
    "frd",
    "requirement",
    "requirements",
    "spec",
    "specification",
    "要件定義書",
];
const TASK_WORDS: [&str; 5] = ["backlog", "todo", "todos", "tasks", "roadmap"];
/// With one of these in its name, a file is about a spec and is not one.
const ABOUT: [&str; 10] = [
    "analysis",
    "checklist",
    "example",
    "matrix",
    "report",
    "review",
    "summary",
    "template",
    "traceability",
    "old",
];

/// The specs and task lists among a project's files. A standing spec comes before proposals to change it.
pub fn discover<'a>(paths: impl IntoIterator<Item = &'a Utf8PathBuf>) -> Vec<Found> {
    let mut found: Vec<_> = paths.into_iter().filter_map(|path| classify(path)).collect();
    found.sort_by_key(|found| is_proposal(&found.path));
    found
}

/// The feature whose IDs a document defines and cites: that of its folder.
pub fn feature(path: &Utf8Path) -> Option<&str> {
    let folders: Vec<_> = path.parent().filter(|_| path.is_relative())?.iter().collect();
    if let [.., parent, name] = folders[..]
        && ["specs", "changes", "features"].iter().any(|usual| parent.eq_ignore_ascii_case(usual))
    {
        return Some(name);
    }
    let is_general = |name: &str| {
        let name = name.to_lowercase();
        let is_docs = name == "doc" || name.ends_with("docs") || name.starts_with("documentation");
        is_docs || name.starts_with('.') || GENERAL.contains(&name.as_str())
    };
    folders.into_iter().rfind(|name| !is_general(name)).filter(|_| !path.starts_with("pipeline"))
}

/// For each folder above a file that is not the product's own, the reason.
pub fn foreign(path: &Utf8Path) -> impl Iterator<Item = Foreign> {
    let folders = path.parent().into_iter().flat_map(Utf8Path::iter);
    let parents = std::iter::once("").chain(folders.clone());
    let is_package =
        |&(parent, name): &(&str, &str)| name == "example" && ["com", "org"].contains(&parent);
    parents.zip(folders).filter(move |pair| !is_package(pair)).filter_map(|(_, name)| {
        let is_named = |names: &[&str]| names.iter().any(|it| it.eq_ignore_ascii_case(name));
        FOREIGN.iter().find(|(_, names)| is_named(names)).map(|&(reason, _)| reason)
    })
}

/// Whether a file is the product's own, and not its tests' data, its examples or others' code.
pub fn is_own(path: &Utf8Path) -> bool {
    foreign(path).all(|reason| reason == Foreign::Paperwork)
}

/// Whether a file belongs to a proposed change to OpenSpec's standing specs.
pub fn is_proposal(path: &Utf8Path) -> bool {
    change(path).is_some()
}

/// The folder of that change.
pub(crate) fn change(path: &Utf8Path) -> Option<&str> {
    let (_, inside) = path.as_str().split_once("openspec/changes/")?;
    Some(&path.as_str()[..path.as_str().len() - inside.len() + inside.find('/')?])
}

/// Whether a spec and a task list are of one change, or else of one feature.
pub fn go_together(one: &Utf8Path, other: &Utf8Path) -> bool {
    match (change(one), change(other)) {
        (Some(one), Some(other)) => one == other,
        _ => feature(one) == feature(other),
    }
}

fn classify(path: &Utf8Path) -> Option<Found> {
    let name = path.as_str().rsplit('/').next()?;
    let (stem, _) = name.rsplit_once('.').filter(|(_, ending)| {
        ["md", "markdown", "mdx"].iter().any(|usual| ending.eq_ignore_ascii_case(usual))
    })?;
    let (stem, lower) = (stem.to_lowercase(), path.parent()?.as_str().to_lowercase());
    let folders: Vec<_> = lower.split('/').collect();
    // A feature, a capability or a change may have any name, "templates" too.
    let is_chosen = |at: usize| match folders[..at] {
        [.., "specs"] => at + 1 == folders.len(),
        [.., "openspec", "changes"] => folders[at] != "archive",
        _ => false,
    };
    let usual = path.iter().enumerate().filter(|&(at, _)| at >= folders.len() || !is_chosen(at));
    if foreign(&usual.map(|(_, part)| part).collect::<Utf8PathBuf>()).next().is_some()
        || folders[0] == "pipeline"
    {
        return None;
    }
    let found = |role, open: &[usize]| {
        let parts = path.iter().enumerate().map(|(at, part)| {
            if open.contains(&(folders.len() - at)) { "*".to_owned() } else { escape(part) }
        });
        Some(Found { path: path.to_owned(), role, pattern: parts.collect::<Vec<_>>().join("/") })
    };
    match (&folders[..], stem.as_str()) {
        ([.., "openspec", "changes", _, "specs", _], "spec") => found(Role::Spec, &[1, 3]),
        ([.., "specs", _], "spec" | "requirements") => found(Role::Spec, &[1]),
        ([.., "specs", _] | [.., "openspec", "changes", _], "tasks") => found(Role::Tasks, &[1]),
        ([.., ".planning"], "requirements") => found(Role::Spec, &[]),
        ([.., ".planning"], "roadmap") => found(Role::Tasks, &[]),
        _ if folders.iter().any(|folder| [".planning", ".kiro"].contains(folder)) => None,
        _ => {
            let has = |words: &[&str]| prose::words(&stem).any(|word| words.contains(&word));
            let is_filed = matches!(folders.last(), Some(&"requirements" | &"srs" | &"specs"));
            match (has(&ABOUT), has(&TASK_WORDS), has(&SPEC_WORDS) || is_filed) {
                (false, true, _) => found(Role::Tasks, &[]),
                (false, false, true) => found(Role::Spec, &[]),
                _ => None,
            }
        }
    }
}

/// A name as a pattern that matches only itself.
fn escape(name: &str) -> String {
    name.chars()
        .flat_map(|c| "*?[]{}!\\".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn documents_and_code_are_set_aside_by_one_list() {
        let judge = |folder: &str| {
            let path = Utf8PathBuf::from(folder).join("tasks.md");
            (is_own(&path), !discover([&path]).is_empty())
        };
        for folder in ["ios/Pods/a", "dist", "Tests", "samples/a", "src/__fixtures__"] {
            assert_eq!(judge(folder), (false, false), "{folder}");
        }
        assert_eq!(["src/commands", "openspec/changes/archive/a"].map(judge), [(true, false); 2]);
        assert_eq!(judge("src/com/example"), (true, true));
        assert!(judge("specs/build").1 && judge("openspec/changes/templates").1);
    }

    #[test]
    fn a_change_goes_with_its_own_tasks() {
        let with = |tasks: &str| {
            go_together("openspec/changes/fan/specs/kiln/spec.md".into(), tasks.into())
        };
        assert!(with("openspec/changes/fan/tasks.md") && !with("openspec/changes/kiln/tasks.md"));
    }

    #[test]
    fn each_tools_files_are_found_with_their_features() {
        let paths: Vec<_> = "openspec/changes/add-fan/specs/kiln/spec.md openspec/changes/add-fan/tasks.md \
            openspec/changes/archive/2020-old/tasks.md openspec/specs/kiln/spec.md specs/001-fire/spec.md \
            specs/001-fire/tasks.md specs/001-fire/plan.md specs/001-fire/checklists/requirements.md \
            .specify/templates/spec-template.md .kiro/specs/焼成/requirements.md .planning/REQUIREMENTS.md \
            .planning/ROADMAP.md .planning/milestones/v1-REQUIREMENTS.md Docs/Kiln_SRS.MD apps/[web]/docs/prd.md \
            BACKLOG.md todo.md README.md requirements.txt node_modules/a/TODO.md docs/requirements-matrix.md"
            .split(' ')
            .map(Utf8PathBuf::from)
            .collect();
        let show = |found: Found| {
            format!("{:?} {} {:?}\n", found.role, found.pattern, feature(&found.path))
        };
        insta::assert_snapshot!(discover(&paths).into_iter().map(show).collect::<String>(), @r#"
        Spec openspec/specs/*/spec.md Some("kiln")
        Spec specs/*/spec.md Some("001-fire")
        Tasks specs/*/tasks.md Some("001-fire")
        Spec .kiro/specs/*/requirements.md Some("焼成")
        Spec .planning/REQUIREMENTS.md None
        Tasks .planning/ROADMAP.md None
        Spec Docs/Kiln_SRS.MD None
        Spec apps/\[web\]/docs/prd.md Some("[web]")
        Tasks BACKLOG.md None
        Tasks todo.md None
        Spec openspec/changes/*/specs/*/spec.md Some("kiln")
        Tasks openspec/changes/*/tasks.md Some("add-fan")
        "#);
    }
}
