//! The files that `docs-refresh --setup` starts a project with.

/// Each file, from the project's root, with its text.
pub const FILES: [(&str, &str); 6] = [
    ("docs/README.md", include_str!("templates/index.md")),
    ("docs/architecture.md", include_str!("templates/architecture.md")),
    ("docs/gotchas.md", include_str!("templates/gotchas.md")),
    ("docs/decisions/README.md", include_str!("templates/decisions.md")),
    ("docs/runbooks/README.md", include_str!("templates/runbooks.md")),
    (".semgrep/rules.yml", include_str!("templates/semgrep.yml")),
];
