//! Where Forge's files lie in a project, and what sort of file any path is.

use camino::Utf8Path;
use forge_gates::links::is_document;

use crate::pipeline::Stage;

/// The stage being worked, and the history.
pub const STATE: &str = "pipeline/state.md";
/// Where each finished cycle's papers are kept, under its number.
pub const CYCLES: &str = "pipeline/cycles";
/// A receipt's name in its stage's folder.
pub const RECEIPT: &str = "gate.json";
/// The project's settings.
pub const CONFIG: &str = ".forge/config.yaml";
/// What people have accepted.
pub const ACCEPTED: &str = ".forge/accepted.jsonl";
/// The backlog loop's tasks, and its log.
pub const TASKS: &str = ".forge/tasks.jsonl";
/// See [`TASKS`].
pub const LOG: &str = ".forge/log.md";
/// Each task's plans, handoffs and reports, which git ignores.
pub const WORK: &str = ".forge/work";
/// The audit log, which git ignores.
pub const EVENTS: &str = ".forge/events.jsonl";
/// The project's rules.
pub const RULES: &str = ".forge/rules";
/// The project's flows.
pub const WORKFLOWS: &str = ".forge/workflows";
/// The lessons that its team shares.
pub const LESSONS: &str = ".forge/lessons.yaml";
/// The rules that it keeps for Cursor.
pub const CURSOR_RULES: &str = ".cursor/rules";
/// Either of these makes a folder a project's root.
pub const MARKERS: [&str; 2] = [CONFIG, STATE];

/// What tools make and remake, as `.gitignore` patterns. Unless git tracks them, they are no part of
/// the tree, also in a project that has yet to ignore them.
pub const GENERATED: [&str; 13] = [
    "/target/",
    "node_modules/",
    "__pycache__/",
    ".venv/",
    "/venv/",
    ".pytest_cache/",
    ".mypy_cache/",
    ".ruff_cache/",
    ".tox/",
    "*.egg-info/",
    ".coverage",
    "*.tsbuildinfo",
    ".DS_Store",
];

/// What a path is to Forge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    /// Forge's alone to write: state, receipts, acceptances and the store.
    Record,
    /// A person's to decide: config, rules, flows and hook settings.
    Setting,
    /// A stage's artifact or a journal, in Markdown.
    Paper,
    /// Other prose, pictures, notes and data; spikes; and what tools generate.
    Open,
    /// The product: source, tests and build files.
    Code,
}

/// The zone of a path, given from the project's root.
pub fn zone(path: &Utf8Path) -> Zone {
    // Some file systems do not tell `State.md` from `state.md`.
    let folded = path.as_str().to_lowercase().replace('\\', "/");
    let parts: Vec<_> = folded.split('/').collect();
    let is_stage = |folder: &str| Stage::all().any(|stage| stage.name() == folder);
    match parts[..] {
        ["pipeline", "state.md"]
        | [".forge", "accepted.jsonl" | "events.jsonl"]
        | [".git", "forge", ..] => Zone::Record,
        ["pipeline", folder, RECEIPT] if is_stage(folder) => Zone::Record,
        ["pipeline", "cycles", cycle, ..] if cycle.parse::<u32>().is_ok() => Zone::Record,
        [".forge", "config.yaml"] | [".forge", "rules" | "workflows", ..] => Zone::Setting,
        [.., ".claude", "settings.json" | "settings.local.json"] => Zone::Setting,
        ["pipeline", "decisions.md" | "reflections.md" | ".gitattributes"] => Zone::Paper,
        ["pipeline", folder, .., name] if is_stage(folder) && name.ends_with(".md") => Zone::Paper,
        ["spikes" | ".forge" | ".claude" | ".git", ..] => Zone::Open,
        _ if is_document(path) || is_generated(&parts) => Zone::Open,
        ["pipeline", folder, ..] if is_stage(folder) && is_design(path) => Zone::Open,
        ["docs" | "doc", ..] if is_design(path) => Zone::Open,
        _ if is_loose_note(&parts) => Zone::Open,
        _ => Zone::Code,
    }
}

/// Whether a file's bytes bear on what the project's checks report.
pub fn is_in_tree(path: &Utf8Path) -> bool {
    let own = path.as_str().starts_with("pipeline/") || path.as_str().starts_with(".forge/");
    !own || !(path.starts_with(".forge") || matches!(zone(path), Zone::Record | Zone::Paper))
}

/// Whether tools make and remake a file.
pub fn is_byproduct(path: &Utf8Path) -> bool {
    !path.as_str().is_empty() && is_generated(&path.iter().collect::<Vec<_>>())
}

/// Whether a file is the product's code, tests or build settings, which someone wrote. Merely
/// running the tests may write a lockfile.
pub fn is_source(path: &Utf8Path) -> bool {
    zone(path) == Zone::Code && !is_lockfile(path)
}

/// Whether a file is one in which a package manager pins versions.
pub fn is_lockfile(path: &Utf8Path) -> bool {
    path.extension() == Some("lock")
        || matches!(path.file_name(), Some("package-lock.json" | "pnpm-lock.yaml" | "go.sum"))
}

/// Whether a file is written in a programming language.
pub fn is_program(path: &Utf8Path) -> bool {
    const ENDINGS: &str = "c cc cjs clj cpp cs dart erl ex go h hs ipynb java jl js jsx kt lua m mjs ml php pl py r rb rs \
                           scala sh sol svelte swift ts tsx vue zig";
    path.extension()
        .is_some_and(|ending| ENDINGS.split(' ').any(|known| ending.eq_ignore_ascii_case(known)))
}

fn is_generated(parts: &[&str]) -> bool {
    GENERATED.iter().any(|pattern| {
        let name = pattern.trim_matches('/');
        let candidates = if pattern.starts_with('/') { &parts[..1] } else { parts };
        candidates.iter().any(|part| match name.strip_prefix('*') {
            Some(ending) => part.ends_with(ending),
            None => part.eq_ignore_ascii_case(name),
        })
    })
}

const DATA: [&str; 10] =
    ["csv", "json", "jsonl", "log", "out", "tmp", "toml", "tsv", "yaml", "yml"];

/// Wireframes, schemas and contracts are designs while they lie among the documents.
fn is_design(path: &Utf8Path) -> bool {
    let formats = [
        "avsc", "css", "dbml", "graphql", "html", "prisma", "proto", "pyi", "sql", "thrift", "xml",
        "xsd",
    ];
    path.as_str().ends_with(".d.ts")
        || path
            .extension()
            .is_none_or(|extension| DATA.contains(&extension) || formats.contains(&extension))
}

/// Notes, logs, data and dotfiles, unless a build would read them.
fn is_loose_note(parts: &[&str]) -> bool {
    const SOURCE_FOLDERS: [&str; 13] = [
        "__tests__",
        "app",
        "apps",
        "bin",
        "cmd",
        "crates",
        "lib",
        "packages",
        "pkg",
        "src",
        "test",
        "tests",
        ".github",
    ];
    const MANIFESTS: [&str; 9] = [
        "cargo.toml",
        "composer.json",
        "compose.yaml",
        "deno.json",
        "docker-compose.yml",
        "package.json",
        "pubspec.yaml",
        "pyproject.toml",
        "tsconfig.json",
    ];
    const PROSE: [&str; 9] = [
        "authors",
        "changelog",
        "codeowners",
        "copying",
        "licence",
        "license",
        "notes",
        "readme",
        "todo",
    ];
    let Some((name, folders)) = parts.split_last() else { return false };
    match name.rsplit_once('.') {
        None => PROSE.contains(name),
        Some(("", _)) => true,
        Some((stem, extension)) => {
            (DATA.contains(&extension) || stem == ".env")
                && !MANIFESTS.contains(name)
                && !folders.iter().any(|folder| SOURCE_FOLDERS.contains(folder))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(expected: Zone, paths: &str) {
        for path in paths.split_whitespace() {
            assert_eq!(zone(path.into()), expected, "{path}");
        }
    }

    #[test]
    fn every_path_has_its_zone() {
        check(
            Zone::Record,
            "pipeline/state.md Pipeline/STATE.md pipeline/06-implementation/gate.json pipeline/cycles/1/x.md .forge/accepted.jsonl .git/forge/x",
        );
        check(Zone::Setting, ".forge/config.yaml .forge/rules/a.md .claude/settings.local.json");
        check(
            Zone::Paper,
            "pipeline/01-srs/srs.md pipeline/03-architecture/adr/a.md pipeline/decisions.md",
        );
        check(
            Zone::Open,
            "README.md LICENSE src/notes.md spikes/try.py .gitignore out.log docs/api.yaml target/x.o a/__pycache__/a.pyc pipeline/04-spec/types.d.ts pipeline/02-product-ux/wireframes/a.html",
        );
        check(
            Zone::Code,
            "main.zig src/lib.rs Makefile Cargo.toml requirements.txt tests/cases.json index.html bin/tool docs/app.py pipeline/01-srs/a.py pipeline/train.py src/target/mod.rs",
        );
    }

    #[test]
    fn a_project_may_keep_its_own_code_in_the_pipeline_folder() {
        assert!(
            is_in_tree("pipeline/train.py".into())
                && is_in_tree("pipeline/03-architecture/api.yaml".into())
        );
        assert!(!is_in_tree(STATE.into()) && !is_in_tree("pipeline/01-srs/srs.md".into()));
    }
}
