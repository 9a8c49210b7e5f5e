//! Tests of the reader as a whole, on a small project that exists only as a list of paths.

mod limits;
mod programs;
mod syntax;

use camino::Utf8Path;

use super::{Change, Context, Effects, read};

const FILES: [&str; 11] = [
    "/app/.env",
    "/app/.git/HEAD",
    "/app/README.md",
    "/app/docs/guide.md",
    "/app/notes.txt",
    "/app/pipeline/state.md",
    "/app/src/a.rs",
    "/app/src/b.rs",
    "/app/src/net/c.rs",
    "/home/.profile",
    "/out/x.rs",
];

fn list(folder: &Utf8Path) -> Option<Vec<String>> {
    let folder = folder.as_str().replace("/app/..", "");
    let below = FILES.iter().filter_map(|file| Utf8Path::new(file).strip_prefix(&folder).ok());
    let mut names: Vec<_> = below.filter_map(|path| path.iter().next()).map(String::from).collect();
    names.dedup();
    (!names.is_empty()).then_some(names)
}

fn effects(command: &str) -> Effects {
    let variable = |name: &str| (name == "HOME").then(|| "/home".to_owned());
    read(command, Context { cwd: "/app".into(), variable: &variable, list: &list })
}

/// Shows `+` before new content, `-` before a removal and `*` before an unpacking.
fn writes(effects: &Effects) -> String {
    let shown = effects.writes.iter().map(|write| {
        let sign = match write.change {
            Change::Content => '+',
            Change::Removal => '-',
            Change::Unpack => '*',
        };
        format!("{sign}{}", write.path.strip_prefix("/app").unwrap_or(&write.path))
    });
    if effects.writes.is_empty() { "nothing".to_owned() } else { Vec::from_iter(shown).join(" ") }
}

/// The commands in `table`, each of which starts on a line that begins with `$ `.
fn rows(table: &str) -> impl Iterator<Item = &str> {
    table.trim_end().split("\n$ ").skip(1)
}

/// Compares each command of `table`, and what `show` makes of its effects, with the snapshot `name`.
fn check(name: &str, show: fn(&Effects) -> String, table: &str) {
    let results = rows(table).map(|row| format!("$ {row}\n  => {}\n", show(&effects(row))));
    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(name, results.collect::<String>());
    });
}
