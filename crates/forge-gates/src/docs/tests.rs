//! Whole scans of small projects.

use std::collections::BTreeMap;
use std::fmt::Write;

use proptest::prelude::*;

use super::*;

const MEMORY: &str = "/home/memory";

fn scan(files: &[(&str, &str)], log: &str) -> Scan {
    let genre = |file: &str| match file.strip_prefix(MEMORY) {
        Some("/MEMORY.md") => Some(Genre::Index),
        Some(_) => Some(Genre::Note),
        None => Genre::of(file.into()),
    };
    let page =
        |&(file, text): &(&str, &str)| Some(Page::read(file.into(), genre(file)?, text.into()));
    let pages = Vec::from_iter(files.iter().filter_map(page));
    let (mut reader, mut scripts) = (Reader::default(), Scripts::default());
    log.lines().for_each(|line| reader.line(line));
    files.iter().for_each(|&(file, text)| scripts.add(file.into(), text));
    let tree = Tree::new("/app", files.iter().map(|it| it.0), Some("git@github.com:Acme/app.git"));
    let history = reader.finish();
    let survey = Survey::new(&pages, &tree, &history, &scripts);
    let readings = Vec::from_iter(pages.iter().map(|it| (it, survey.read(it))));
    let search =
        Search::new(readings.iter().flat_map(|it| &it.1.suspects).flat_map(Suspect::words));
    let code = files.iter().filter(|it| genre(it.0).is_none());
    let words =
        code.flat_map(|it| search.iter().flat_map(|search| search.in_code(it.1.as_bytes())));
    let seen = Sightings {
        words: words.map(str::to_owned).collect(),
        paths: ["dist/app.js".into()].into(),
    };
    Scan::of(readings, &seen, BTreeMap::new())
}

fn check(files: &[(&str, &str)], log: &str) -> String {
    let mut text = String::new();
    for entry in scan(files, log).pressing() {
        _ = writeln!(text, "{:?} {}: {}", entry.action, entry.file, entry.reason);
        for Finding { line, message, fix, .. } in &entry.findings {
            let fix = fix.as_ref().map(|it| format!(" -> {:?}", it.text)).unwrap_or_default();
            _ = writeln!(text, "  {line} {message}{fix}");
        }
    }
    text
}

/// One commit's moves and deletions.
fn moves(commit: &str, files: &[&str]) -> String {
    let line = |it: &&str| {
        format!(
            ":100644 100644 a b {}\t{}\n",
            if it.contains('>') { "R90" } else { "D" },
            it.replace(" > ", "\t")
        )
    };
    format!("\u{1}{commit}\n{}", String::from_iter(files.iter().map(line)))
}

fn patch(file: &str, hunks: &[&str]) -> String {
    let hunks = String::from_iter(hunks.iter().map(|it| format!("@@ -1 +1 @@\n{it}\n")));
    format!("diff --git a/{file} b/{file}\n--- a/{file}\n+++ b/{file}\n{hunks}")
}

#[test]
fn dead_links_are_found_and_follow_a_move() {
    let readme = "[a](./docs/old.md#use) ![b](img/gone.png)\n\n[c][ref] [the d][nowhere]\n\n\
        <img src=\"logo.svg\">\n\n[e](guide%20two.md) [f](https://github.com/acme/app/blob/main/docs/old.md)\n\n\
        [g](old/)\n\n[ref]: docs/nothing.md\n";
    let files = [
        ("README.md", readme),
        ("docs/new (1).md", "# Use"),
        ("docs/guide two.md", "Two"),
        ("new/a.rs", ""),
    ];
    let log = moves("c2", &["docs/mid.md > docs/new (1).md"])
        + &moves("c1", &["docs/old.md > docs/mid.md", "img/gone.png", "old/a.rs > new/a.rs"]);
    insta::assert_snapshot!(check(&files, &log), @r#"
    Update README.md: 8 dead links
      1 links to `./docs/old.md`, which moved to `docs/new (1).md` in c1 -> "./docs/new%20%281%29.md"
      1 links to `img/gone.png`, which was removed in c1
      3 links to `[nowhere]`, which is not defined
      5 links to `logo.svg`, which does not exist
      7 links to `guide%20two.md`, which does not exist
      7 links to `docs/old.md`, which moved to `docs/new (1).md` in c1 -> "docs/new%20%281%29.md"
      9 links to `old/`, which moved to `new` in c1 -> "new/"
      11 links to `docs/nothing.md`, which does not exist
    "#);
}

#[test]
fn a_namesake_is_no_fix() {
    let readme = "[a](team/security.md) [b](docs/billing.md) [c](DOCS/kept.md) `src/ledger.rs`";
    let others = ["old/team/security.md", "old/billing.md", "docs/kept.md", "old/src2/ledger.rs"];
    let files = [&[("README.md", readme)], &others.map(|it| (it, "Text"))[..]].concat();
    let uncommitted =
        ":100644 000000 a b D\tdocs/billing.md\n:100644 000000 a b D\tsrc/ledger.rs\n";
    let found = check(&files, uncommitted);
    assert!(found.contains("3 dead links, 1 stale path"), "{found}");
    assert_eq!(
        Vec::from_iter(found.lines().filter_map(|it| Some(it.split_once(" -> ")?.1))),
        ["\"docs/kept.md\""]
    );

    let files = [("a.md", "`db/store.rs`"), ("x/one.rs", ""), ("y/two.rs", "")];
    let found =
        check(&files, &moves("c1", &["x/db/store.rs > x/one.rs", "y/db/store.rs > y/two.rs"]));
    assert!(found.contains("1 stale path") && !found.contains("->"), "{found}");
}

#[test]
fn an_import_escapes_a_space_with_a_backslash_and_nothing_else() {
    let text = "@docs/old.md\n\nSee @docs/a\\ (1).md and @docs/lost\\ one.md.\n\n@docs/a%20(1).md\n\n@docs/c.md\n";
    let files = [("CLAUDE.md", text), ("docs/a (1).md", "Text"), ("docs/c#.md", "Other")];
    let log = moves("c1", &["docs/old.md > docs/a (1).md", "docs/c.md > docs/c#.md"]);
    insta::assert_snapshot!(check(&files, &log), @r#"
    Update CLAUDE.md: 4 dead links
      1 imports `docs/old.md`, which moved to `docs/a (1).md` in c1 -> "docs/a\\ (1).md"
      3 imports `docs/lost\ one.md`, which does not exist
      5 imports `docs/a%20(1).md`, which does not exist -> "docs/a\\ (1).md"
      7 imports `docs/c.md`, which moved to `docs/c#.md` in c1
    "#);
}

#[test]
fn a_sentence_of_a_longer_paragraph_is_a_duplicate_too() {
    let advice = "Always run the whole test suite before you commit anything.";
    let both = format!("{advice}\nNever push to the main branch without asking for a review.\n");
    let (instructions, longer) = (format!("# Rules\n\n{both}"), format!("Learned today. {advice}"));
    let files = [
        ("CLAUDE.md", &*instructions),
        ("/home/memory/a.md", advice),
        ("/home/memory/b.md", &both),
        ("/home/memory/c.md", &longer),
        (
            "/home/memory/d.md",
            "Learned today. Always run the formatter before you commit anything.",
        ),
    ];
    insta::assert_snapshot!(check(&files, ""), @"
    Compress /home/memory/a.md: 1 duplicate
      1 repeats CLAUDE.md:3
    Compress /home/memory/b.md: 1 duplicate
      1 repeats CLAUDE.md:3
    Compress /home/memory/c.md: 1 duplicate
      1 repeats CLAUDE.md:3
    ");
}

#[test]
fn what_is_no_link_into_the_project_is_left_alone() {
    let readme = "[a](https://example.com/x.md) [b](mailto:a@b.c) [c](../../issues) [d](path/to/file.md) [e](url)\n\
        [f]({{site}}/x.md) [g](dist/app.js) [h](src/a.rs#L10) [i](caf%C3%A9.md?plain=1) [j](/src) grid[row][column]\n\
        `[k](no.md)` ~~[l](no.md)~~ [m](www.example.com) [n](https://github.com/acme/app/blob/v1/no.md)\n\n\
        ```md\n[o](no.md)\n```\n\n<!--\n<a href=\"no.md\">\n-->\n\n[unused]: no.md\n\n\
        <!-- docs-refresh: off -->\n\n[p](no.md)\n\n<!-- docs-refresh: on -->\n\n[q](last.md)\n";
    let dead = "[a](no.md)";
    let files = [
        ("README.md", readme),
        ("src/a.rs", ""),
        ("café.md", "Text"),
        ("CHANGELOG.md", dead),
        ("docs/adr/1.md", dead),
        ("docs/2024-01-02-notes.md", dead),
        ("tests/fixtures/a.md", dead),
        ("pipeline/01-srs/srs.md", dead),
        ("api.md", "<!-- Do not edit. -->\n\n[a](no.md)"),
    ];
    insta::assert_snapshot!(check(&files, ""), @"
    Update README.md: 1 dead link
      21 links to `last.md`, which does not exist
    ");
}

#[test]
fn anchors_follow_githubs_rules() {
    let guide = "\u{feff}---\r\ntitle: x\r\n---\r\n# What's `new_in` 2.0?\r\n## A & B\r\n## Use\r\n## Use\r\n## Café\r\n## 🚀 Go\r\n\
        <a name=\"Pinned\"></a>\r\n<h2>In <b>HTML</b></h2>\r\n\r\n## Set up {#own}\r\n## 2. Getting started\r\n## Options\r\n";
    let good =
        "whats-new_in-20 a--b use-1 caf%C3%A9 -go pinned in-html own USE top user-content-use";
    let links = good
        .split(' ')
        .chain(["a-b", "use-2", "getting-started", "flags", "pin"])
        .map(|it| format!("[x](guide.md#{it})\n"));
    let readme = String::from_iter(links) + "[y](#here)\n";
    let log = moves("c1", &[]) + &patch("guide.md", &["-## Flags\n+## Options"]);
    insta::assert_snapshot!(check(&[("README.md", &readme), ("guide.md", guide)], &log), @r#"
    Update README.md: 5 dead anchors
      12 links to `#a-b`, but guide.md has no such section -> "a--b"
      13 links to `#use-2`, but guide.md has no such section
      14 links to `#getting-started`, but guide.md has no such section -> "2-getting-started"
      15 links to `#flags`, but guide.md has no such section -> "options"
      16 links to `#pin`, but guide.md has no such section
    "#);
}

#[test]
fn a_site_has_its_own_ways_with_links() {
    let page = "[a](./two) [b](/guide/two.html#a-b) [c](../two/) [d](/logo.png) [e](/made/by/the/site) [f](../api.md#pkg.Thing)\n\
        [g](/guide/moved)\n[h](/guide/gone)\n[i](three.md)\n[j](two#missing)\n";
    let files = [
        ("mkdocs.yml", "redirects: guide/moved"),
        ("docs/guide/one.md", page),
        ("docs/guide/two.md", "## A & B"),
        ("docs/public/logo.png", ""),
        ("docs/api.md", "::: pkg"),
        ("docs/de/guide/one.md", "[a](two.md)"),
    ];
    insta::assert_snapshot!(check(&files, &moves("c1", &["docs/guide/moved.md", "docs/guide/gone.md"])), @"
    Update docs/guide/one.md: 2 dead links, 1 dead anchor
      3 links to `guide/gone`, which was removed in c1
      4 links to `three.md`, which does not exist
      5 links to `#missing`, but docs/guide/two.md has no such section
    ");
}

#[test]
fn a_path_is_stale_only_if_the_project_once_had_it() {
    let text = "See `src/store.rs:12` and `src/cache/**/*.rs`.\n\nRun `sh scripts/release.sh`.\n\n\
        `never/was.rs`, `core/live.rs` and `out/report.json` are fine.\n\n`src/engine.rs` was removed.\n\n\
        Create `src/plugin.rs`. Start in `src/main.rs`.\n\n## Migrating\n\n`src/engine.rs`\n";
    let files = [
        ("guide.md", text),
        ("CLAUDE.md", "@docs/style.md\n\nStart in src/main.rs, or /app/src/engine.rs.\n"),
        (".forge/rules/db.md", "---\nglobs: src/cache/**\n---\nBe careful.\n"),
        (
            ".forge/lessons.yaml",
            "- rule: Lock first in src/store.rs\n  failure: src/engine.rs panicked\n",
        ),
        ("docs/use.rst", "Use\n===\n\nSee ``src/engine.rs``.\n\n.. include:: nothing.rst\n"),
        ("src/db/store.rs", "write(\"out/report.json\")"),
        ("src/core/live.rs", ""),
    ];
    let gone = [
        "src/store.rs > src/db/store.rs",
        "src/cache/a.rs",
        "scripts/release.sh",
        "out/report.json",
        "src/engine.rs",
        "src/plugin.rs",
        "src/main.rs",
    ];
    insta::assert_snapshot!(check(&files, &moves("c1", &gone)), @r#"
    Update CLAUDE.md: 1 dead link, 2 stale paths
      1 imports `docs/style.md`, which does not exist
      3 `src/main.rs` was removed in c1
      3 `/app/src/engine.rs` was removed in c1
    Update .forge/rules/db.md: 1 stale path
      2 `src/cache/` was removed in c1
    Update .forge/lessons.yaml: 1 stale path
      1 `src/store.rs` moved to `src/db/store.rs` in c1 -> "src/db/store.rs"
    Update guide.md: 3 stale paths
      1 `src/store.rs` moved to `src/db/store.rs` in c1 -> "src/db/store.rs"
      1 `src/cache/` was removed in c1
      3 `scripts/release.sh` was removed in c1
    Update docs/use.rst: 1 dead link, 1 stale path
      4 `src/engine.rs` was removed in c1
      6 links to `nothing.rst`, which does not exist
    "#);
}

#[test]
fn a_symbol_is_stale_if_its_definition_went_and_no_code_has_it() {
    let text = "`Store::load_all()`\n\n`parseArgs`\n\n`MAX_DEPTH`\n\n`still_used`, `HashMap`, `test_helper`, `loadAll` and `render`\n\n\
        `make_widget` is an example:\n\n```py\ndef make_widget(): ...\n```\n\n`MAX_DEPTH` is deprecated.\n";
    let log = moves("c1", &[])
        + &patch(
            "src/a.rs",
            &[
                "-    pub fn load_all(&self) {\n+    pub fn read_all(&self) {",
                "-fn still_used() {}\n-fn render() {}",
            ],
        )
        + &patch(
            "src/b.ts",
            &["-export async function parseArgs(a) {\n+export async function readArgs(a, b) {"],
        )
        + &patch("src/c.py", &["-MAX_DEPTH = 3\n-def make_widget():"])
        + &patch("tests/d.py", &["-def test_helper():"]);
    let files = [
        ("guide.md", text),
        ("src/a.rs", "read_all(); still_used(); reload_all(); MAX_DEPTH_2; readArgs"),
    ];
    insta::assert_snapshot!(check(&files, &log), @r#"
    Update guide.md: 3 stale symbols
      1 `load_all` was renamed to `read_all` in c1 -> "read_all"
      3 `parseArgs` was removed in c1
      5 `MAX_DEPTH` was removed in c1
    "#);
}

#[test]
fn scripts_are_held_against_every_manifest() {
    let commands = "```sh\n$ npm run check:types -- --watch\nCI=1 make docs && make all # make sure\njust fmt\npnpm e2e\n\
        cargo run --bin old-cli\ncargo run -p core --example demo\nnpm run never\nnpm run build\npnpm vitest\n```\n";
    let files = [
        ("AGENTS.md", commands),
        ("guide.md", commands),
        ("web/package.json", r#"{"scripts": {"typecheck": "tsc"}}"#),
        ("Makefile", "lint all: x\n\ttrue\n"),
        ("justfile", "format *args:\n  true\n"),
        ("Cargo.toml", "name = \"core\""),
        ("examples/demo.rs", ""),
    ];
    let log = moves("c1", &["src/bin/old-cli.rs"])
        + &patch(
            "web/package.json",
            &[
                "-    \"check:types\": \"tsc\",\n+    \"typecheck\": \"tsc\",",
                "-    \"e2e\": \"x\",\n-    \"build\": \"y\",\n-    \"vitest\": \"^1\"",
            ],
        )
        + &patch("Makefile", &["-docs: all"])
        + &patch("justfile", &["-fmt *args:\n+format *args:"]);
    insta::assert_snapshot!(check(&files, &log), @r#"
    Update AGENTS.md: 7 stale scripts
      2 the npm script `check:types` was renamed to `typecheck` in c1 -> "typecheck"
      3 the make target `docs` was removed in c1
      4 the just recipe `fmt` was renamed to `format` in c1 -> "format"
      5 the npm script `e2e` was removed in c1
      6 the Cargo package or target `old-cli` was removed in c1
      8 the npm script `never` does not exist
      9 the npm script `build` was removed in c1
    Update guide.md: 5 stale scripts
      2 the npm script `check:types` was renamed to `typecheck` in c1 -> "typecheck"
      3 the make target `docs` was removed in c1
      4 the just recipe `fmt` was renamed to `format` in c1 -> "format"
      5 the npm script `e2e` was removed in c1
      6 the Cargo package or target `old-cli` was removed in c1
    "#);
}

#[test]
fn memory_is_sorted_by_what_it_needs() {
    let advice = "Always run the database migrations before the integration tests.";
    let (long, same) =
        (format!("- {advice}\n{}", "\n".repeat(200)), format!("{}\n", advice.to_uppercase()));
    let index =
        format!("- [Old](old.md)\n- [Same](same.md) {}\n- [Lost](lost.md)", "x".repeat(200));
    let files = [
        ("CLAUDE.md", &*long),
        ("AGENTS.md", advice),
        ("/home/memory/MEMORY.md", &index),
        ("/home/memory/same.md", &same),
        ("/home/memory/old.md", "src/queue.rs feeds src/worker.rs."),
        ("/home/memory/new.md", "See [it](CLAUDE.md)."),
    ];
    insta::assert_snapshot!(check(&files, &moves("c1", &["src/queue.rs", "src/worker.rs"])), @r#"
    Delete /home/memory/old.md: nearly all that it names is gone
      1 `src/queue.rs` was removed in c1
      1 `src/worker.rs` was removed in c1
    Update /home/memory/MEMORY.md: 1 dead link, 1 unlisted note, too long
      2 this entry is over 200 characters; the detail belongs in its note
      3 links to `lost.md`, which does not exist
      3 does not list `new.md`, so that note is not found -> "\n- [new](new.md)\n"
    Compress CLAUDE.md: too long
      1 has 201 lines, all given to the agent each time; aim for 200
    Compress /home/memory/same.md: 1 duplicate
      1 repeats CLAUDE.md:1
    "#);
}

#[test]
fn a_copy_goes_unless_it_is_meant_or_linked_to() {
    let text = String::from_iter(
        (0..4).map(|it| format!("{}\n\n", format!("Paragraph {it} says much. ").repeat(8))),
    );
    let copies =
        ["docs/setup-notes.md", "docs/setup-notes2.md", "b/setup-notes.md"].map(|it| (it, &*text));
    insta::assert_snapshot!(check(&copies, ""), @"
    Delete docs/setup-notes2.md: it is a copy of docs/setup-notes.md
      1 100% of its prose is also in docs/setup-notes.md
    ");
    let linked = [copies[0], copies[1], ("README.md", "[x](docs/setup-notes2.md)")];
    insta::assert_snapshot!(check(&linked, ""), @"
    Compress docs/setup-notes2.md: 1 duplicate
      1 100% of its prose is also in docs/setup-notes.md
    ");
}

#[test]
fn parts_examples_and_code_that_lives_on_elsewhere_are_left_alone() {
    let lists = "- One:\n  - It holds no business logic and no calculations of any kind\n- Two:\n  - It holds no business logic and no calculations of any kind\n";
    let files = [
        ("mkdocs-nav.yml", ""),
        ("docs/snippets/see.md", "[a](./b.md)"),
        ("docs/a/one.md", "[b](../../b/two)"),
        ("docs/b/two.md", "Two"),
        ("sep/sep-008.rst", "``ModelGen``"),
        ("site/content/cli.md", "---\nlayout: cli\n---\n[a](#made)\n# CLI"),
        ("docs/c.md", "[a](reference/api.rst) [b](d.md)"),
        ("docs/d.mdx", "D"),
        ("ext/package.json", "{}"),
        ("ext/README.md", "![a](docs/d.mdx)"),
        ("faq/one.md", "See [it](#another-question)."),
        ("CLAUDE.md", lists),
        (
            ".kiro/steering/a.md",
            "[b](faq/one.md)\n\n- Example: [c](.kiro/c.md)\n- Example naming: `cart.test.js`\n\n`task_2.txt`",
        ),
        ("guide.md", "This is the design as of the 2024-01 release. `ModelGen` does it."),
        ("onnx.md", "`ModelGen` has `from_embedded()`.\n\n```rust\nuse app_onnx::ModelGen;\n```\n"),
    ];
    let log = moves("c1", &["src/cart.test.js", "tasks/task_2.txt"])
        + &patch("a.rs", &["-struct ModelGen;\n-fn from_embedded()"]);
    assert_eq!(check(&files, &log), "");
}

#[test]
fn a_name_that_a_base_class_or_another_project_took_over_is_not_stale() {
    let removal = moves("c1", &[])
        + &patch(
            "a.py",
            &["-class Loader:\n+class Loader(lib.Loader):", "-    def add_value(self):"],
        )
        + &patch("b.py", &["-def extract_first():\n-def extract_all():"]);
    let later = moves("c2", &[])
        + &patch(
            "guide.md",
            &["-Use `extract_all()`.\n+Use `extract_all()` or `extract_first()`."],
        );
    let files = [("guide.md", "`add_value`, `extract_first` and `extract_all`")];
    let found = check(&files, &format!("{later}{removal}"));
    assert_eq!(found, "Update guide.md: 1 stale symbol\n  1 `extract_all` was removed in c1\n");
}

#[test]
fn a_heading_that_replaces_another_amid_a_rewrite_is_no_fix() {
    let hunks = [
        "-## Workflow\n-Old words.\n+## Reviews\n+New words.",
        "-## Viewing traces\n-Old words.\n+## View traces",
    ];
    let files = [("a.md", "[a](#workflow) [b](#viewing-traces)\n## Reviews\n## View traces")];
    let found = check(&files, &(moves("c1", &[]) + &patch("a.md", &hunks)));
    assert!(
        found.contains("2 dead anchors")
            && found.contains("-> \"view-traces\"")
            && !found.contains("reviews"),
        "{found}"
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_is_scanned_and_its_fixes_leave_nothing_to_fix(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "[a](old.md)", "[b](#tops-é)", "`src/old.rs`", "`old_name()`", "`", "``", "\n", "\r\n", "\n\n", "# ", "é", " ", "- ", "```\n",
            "[c]: old.md\n", "[x][c]", "](", "[", "%", "<a href=\"", "\"", ">", "---\n", "~~", "|", "@x.md", "\t", "make x", "\u{feff}", ". ",
        ]), 0..30),
        file in prop::sample::select(vec!["CLAUDE.md", "a.rst", ".forge/lessons.yaml", ".forge/rules/a.md"]),
    ) {
        let log = moves("c1", &["old.md > new.md", "src/old.rs > src/new.rs"]) + &patch("a.rs", &["-fn old_name()\n+fn new_name()"]);
        let fixed = |text: &str| {
            let scan = scan(&[(file, text), ("new.md", "Text"), ("src/new.rs", "new_name")], &log);
            mend(text, scan.files.iter().filter(|it| it.file == file).flat_map(|it| &it.findings))
        };
        let once = fixed(&pieces.concat());
        prop_assert_eq!(fixed(&once), once);
    }
}
