use insta::assert_snapshot;
use proptest::prelude::*;

use super::super::graph::Graph;
use super::*;

fn check(files: &[(&str, &str)]) -> String {
    let (codebase, known) = (codebase(files), Default::default());
    let graph = Graph::of(&codebase, &known);
    let imports = graph.imports.iter().map(|((from, to), line)| format!("{from}:{line} {to}\n"));
    imports.collect::<String>() + &render(&graph.findings)
}

#[test]
fn rust_imports() {
    assert_snapshot!(check(&[
        ("Cargo.toml", "[package]\nname = \"my-shop\""),
        ("src/lib.rs", "mod cart;\npub use cart::Cart;"),
        ("src/cart/mod.rs", "use crate::{Error, tax::{self, Rate}};\npub use self::line::Line;"),
        ("src/cart/line.rs", "use super::Cart;\nuse std::fmt;\n#[cfg(test)]\nmod tests { use crate::tax; }"),
        ("src/tax.rs", "// use crate::gone;\nmod inner { use super::Rate; }\nfn f() { crate::cart::total() }"),
        ("src/bin/tool.rs", "use my_shop::tax::Rate;\nuse crate::cart;"),
    ]), @"
    src/bin/tool.rs:1 src/tax.rs
    src/cart/line.rs:1 src/cart/mod.rs
    src/cart/mod.rs:2 src/cart/line.rs
    src/cart/mod.rs:1 src/lib.rs
    src/cart/mod.rs:1 src/tax.rs
    src/lib.rs:2 src/cart/mod.rs
    src/tax.rs:3 src/cart/mod.rs
    P2 cycles src/cart/mod.rs:1 import-cycle: `src/cart/mod.rs` → `src/tax.rs` → `src/cart/mod.rs`
    ");
}

#[test]
fn python_imports() {
    assert_snapshot!(check(&[
        ("src/shop/__init__.py", "from .cart import Cart"),
        ("src/shop/cart.py", "import json, shop.tax as t\nfrom . import (\n  json as own,\n)"),
        ("src/shop/tax.py", "try:\n    from shop.cart import Cart\nexcept ImportError:\n    pass"),
        ("src/shop/json.py", "if t.TYPE_CHECKING:\n    from .cart import Cart\ndef f():\n    from . import tax\nif __name__ == '__main__':\n    import shop"),
        ("src/shop/deep/er.py", "from ..tax import rate\nfrom .. import Cart"),
        ("run.py", "import shop"),
        ("tests/test_cart.py", "import shop.cart"),
    ]), @"
    run.py:1 src/shop/__init__.py
    src/shop/__init__.py:1 src/shop/cart.py
    src/shop/cart.py:2 src/shop/json.py
    src/shop/cart.py:1 src/shop/tax.py
    src/shop/deep/er.py:2 src/shop/__init__.py
    src/shop/deep/er.py:1 src/shop/tax.py
    src/shop/tax.py:2 src/shop/cart.py
    P1 cycles src/shop/cart.py:1 import-cycle: `src/shop/cart.py` → `src/shop/tax.py` → `src/shop/cart.py`
    ");
}

#[test]
fn javascript_imports() {
    assert_snapshot!(check(&[
        ("a.ts", "import b, {\n  c } from './b.js'\nexport * as all from './lib'\nimport 'left-pad'"),
        ("b.ts", "import type { A } from './a'\nimport { type B } from './a'\nconst f = () => import('./a')\nfunction g() { require('./a') }"),
        ("lib/index.js", "const { x } = require('./x.min')\nmodule.exports = { a: require('../a') }"),
        ("c.tsx", "import './b'\nconst s = \"import a from './a'\""),
    ]), @"
    a.ts:2 b.ts
    a.ts:3 lib/index.js
    c.tsx:1 b.ts
    lib/index.js:2 a.ts
    P1 cycles a.ts:3 import-cycle: `a.ts` → `lib/index.js` → `a.ts`
    ");
}

#[test]
fn the_diagram_marks_cycles_and_keeps_names_as_text() {
    let files = [
        ("a.py", "import b"),
        ("b.py", "import a, c"),
        ("c.py", ""),
        ("x\"]<b>`\n.py", "import a"),
    ];
    assert_snapshot!(Scan::of(&codebase(&files), vec![]).diagram.unwrap(), @r#"
    flowchart TD
      m0["a.py"]:::cycle
      m1["b.py"]:::cycle
      m2["c.py"]
      m3["x#34;#93;#60;b#62;#96;#10;.py"]
      m0 ==>|cycle| m1
      m1 ==>|cycle| m0
      m1 --> m2
      m3 --> m0
      classDef cycle stroke:#d1242f,stroke-width:3px
      linkStyle 0,1 stroke:#d1242f,stroke-width:3px
    "#);
}

#[test]
fn a_module_is_told_of_a_cycle_that_leaves_it() {
    let files = [("a/x.js", "import '../b/y'"), ("b/y.js", "import '../a/x'"), ("c/z.js", "")];
    let scan = Scan::of(&codebase_in(Some("b"), &files), vec![]);
    assert_snapshot!(render(&scan.findings) + &scan.diagram.unwrap(), @r#"
    P1 cycles b/y.js:1 import-cycle: `b/y.js` → `a/x.js` → `b/y.js`
    flowchart TD
      m0["a/x.js"]:::cycle
      m1["b/y.js"]:::cycle
      m0 ==>|cycle| m1
      m1 ==>|cycle| m0
      classDef cycle stroke:#d1242f,stroke-width:3px
      linkStyle 0,1 stroke:#d1242f,stroke-width:3px
    "#);
}

#[test]
fn a_long_cycle_is_told_by_its_ends() {
    let files =
        Vec::from_iter((0..9).map(|at| (format!("m{at}.py"), format!("import m{}", (at + 1) % 9))));
    let told = check(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))));
    assert!(told.ends_with("`m0.py` → `m1.py` → `m2.py` → 5 more → `m8.py` → `m0.py`\n"), "{told}");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_project_fits_thirty_nodes_and_shows_a_cycle_if_it_has_one(
        files in prop::collection::btree_map("([a-c]/){0,3}[a-z]{2}", 0..200usize, 1..80),
    ) {
        let names: Vec<_> = files.keys().collect();
        let texts = files.iter().map(|(name, to)| {
            let up = "../".repeat(name.matches('/').count());
            let import = names.get(*to).map(|to| format!("import './{up}{to}'"));
            (format!("{name}.js"), import.unwrap_or_default())
        });
        let texts: Vec<_> = texts.collect();
        let texts: Vec<_> = texts.iter().map(|(name, text)| (&**name, &**text)).collect();
        let scan = Scan::of(&codebase(&texts), vec![]);
        let diagram = scan.diagram.unwrap();
        prop_assert!(diagram.matches("[\"").count() <= 30);
        prop_assert_eq!(diagram.contains("|cycle|"), !scan.findings.is_empty());
    }

    #[test]
    fn no_text_makes_a_reader_panic(
        words in prop::collection::vec(prop::sample::select(Vec::from_iter(
            "import from use crate super :: . , ; { } ( ) [ ] : \n # @ = => def fn mod test_a( test( \
             skip pytestmark Mock() jest.fn() require 'é' #[test] #[cfg(test)] assert t".split(' '),
        )), 0..40),
    ) {
        let text = words.join(" ");
        let files = ["test_a.py", "a.py", "src/lib.rs", "a.test.js", "a.js"].map(|it| (it, &*text));
        prop_assert_eq!(Scan::of(&codebase(&files), vec![]).files, 5);
        for (path, text) in files {
            prop_assert!(crate::source::working_lines(path.into(), text).unwrap().is_sorted());
        }
    }
}
