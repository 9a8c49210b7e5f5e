//! The same five requirements, traced through each real test runner: one passes, one fails, one is
//! skipped, one has an empty test, and one has none.

use forge_e2e::{Sandbox, tools};

const SPEC: &str = "- **FR-1**: Passes\n- **FR-2**: Fails\n- **FR-3**: Is skipped\n- **FR-4**: Is empty\n- **FR-5**: Has no test\n";
const READ: &str =
    "proven passed, failing failed, implemented skipped, implemented asserts-nothing, unplanned";

fn check(files: &[(&str, &str)]) -> String {
    let project = Sandbox::empty();
    project.write("spec.md", SPEC).sh(&format!(
        "ln -s '{}' node_modules && echo node_modules > .gitignore",
        tools().join("node_modules")
    ));
    files.iter().for_each(|(file, text)| _ = project.write(file, text));
    let trace = project.forge(&["trace", "--spec", "spec.md", "--run", "--json"]).exits(1).json();
    let describe = |requirement: &serde_json::Value| {
        let tests = requirement["tests"].as_array().unwrap().iter().map(|test| &test["status"]);
        std::iter::once(&requirement["status"])
            .chain(tests)
            .map(|status| status.as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    trace["requirements"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>().join(", ")
}

const RUST: [(&str, &str); 3] = [
    ("Cargo.toml", "[package]\nname = \"kiln\"\nedition = \"2024\"\n"),
    (
        "src/lib.rs",
        "pub fn two() -> u8 { 2 }\n#[cfg(test)]\nmod tests {\n/// FR-2\n#[test]\nfn same_name() { assert_eq!(super::two(), 3); }\n#[test]\nfn fr_4_empty() {}\n}\n",
    ),
    (
        "tests/it.rs",
        "mod tests {\n#[test]\nfn same_name() {\n// FR-1\nassert_eq!(kiln::two(), 2); }\n}\n// FR-3\n#[test]\n#[ignore]\nfn later() { assert_eq!(kiln::two(), 2); }\n",
    ),
];

#[test]
fn cargo_test() {
    assert_eq!(check(&RUST), READ);
}

#[test]
fn nextest() {
    assert_eq!(
        check(
            &[&RUST[..], &[(".forge/config.yaml", "checks: {test: cargo nextest run}")]].concat()
        ),
        READ
    );
}

#[test]
fn pytest() {
    let tests = r#"import pytest

@pytest.mark.parametrize("text", ["a", "b"])
def test_fr_1(text):
    assert text.upper() != text

class TestKiln:
    def test_fails(self):
        """FR-2"""
        assert len("a") == 2

# FR-3
@pytest.mark.skip
def test_later():
    assert len("a") == 1

def test_empty():
    pass  # FR-4
"#;
    assert_eq!(check(&[("tests/test_kiln.py", tests)]), READ);
    assert_eq!(
        check(&[
            ("tests/test_kiln.py", tests),
            ("Makefile", "test:\n\tpytest -q\n"),
            (".forge/config.yaml", "checks: {test: make test}")
        ]),
        READ
    );
}

#[test]
fn unittest() {
    let tests = r#"import unittest

class Kiln(unittest.TestCase):
    loud = "A"

    def test_passes(self):
        """Meets FR-1."""
        self.assertEqual("a".upper(), self.loud)

    def test_fr_2(self):
        self.assertEqual(len("a"), 2)

    @unittest.skip("FR-3 comes later")
    def test_later(self):
        self.assertEqual("a".upper(), self.loud)

    # FR-4
    def test_empty(self):
        print("ok")
"#;
    assert_eq!(check(&[("tests/test_kiln.py", tests)]), READ);
}

fn javascript(script: &str, imports: &str, equal: &str) -> String {
    let tests = format!(
        "{imports}\ndescribe('kiln', () => {{\n  it('FR-1 passes', () => {{ {} }});\n  // FR-2\n  it('fails', () => {{ {} }});\n  \
         it.skip('FR-3 later', () => {{ {0} }});\n  it('is empty (FR-4)', () => {{}});\n}});\n",
        equal.replace("N", "1"),
        equal.replace("N", "2"),
    );
    check(&[
        ("package.json", &format!(r#"{{"scripts": {{"test": "{script}"}}}}"#)),
        ("kiln.test.js", &tests),
    ])
}

#[test]
fn jest() {
    assert_eq!(javascript("jest", "", "expect(parseInt('1')).toBe(N);"), READ);
}

#[test]
fn vitest() {
    assert_eq!(
        javascript(
            "vitest",
            "import { describe, it, expect } from 'vitest';",
            "expect(parseInt('1')).toBe(N);"
        ),
        READ
    );
}

#[test]
fn node_test() {
    let imports =
        "const { describe, it } = require('node:test'); const assert = require('node:assert');";
    assert_eq!(javascript("node --test", imports, "assert.equal(parseInt('1'), N);"), READ);
}

#[test]
fn go_test() {
    let tests = r#"package kiln

import ("strconv"; "testing")

func TestFR1(t *testing.T) { if strconv.Itoa(1) != "1" { t.Fatal("wrong") } }

func TestGroup(t *testing.T) {
	t.Run("FR-2 fails", func(t *testing.T) { if strconv.Itoa(1) != "2" { t.Error("wrong") } })
}

// FR-3
func TestLater(t *testing.T) { t.Skip(); if strconv.Itoa(1) != "1" { t.Fatal("wrong") } }

// FR-4
func TestEmpty(t *testing.T) {}
"#;
    assert_eq!(
        check(&[("go.mod", "module example.com/kiln\n\ngo 1.19\n"), ("kiln_test.go", tests)]),
        READ
    );
}

#[test]
fn any_tap_or_junit_counts_the_pass_and_says_that_it_read_no_assertion() {
    let unread = "proven passed-unread, failing failed, implemented skipped, unplanned, unplanned";
    let tap = (
        "results.txt",
        "1..3\nok 1 - FR-1 passes\nnot ok 2 - FR-2 fails\nok 3 - FR-3 later # SKIP\n",
    );
    assert_eq!(check(&[tap, (".forge/config.yaml", "checks: {test: cat results.txt}")]), unread);
    let junit = r#"<testsuite><testcase name="FR-1"/><testcase name="fr_2"><failure/></testcase><testcase name="FR-3"><skipped/></testcase></testsuite>"#;
    assert_eq!(
        check(&[
            ("results.txt", junit),
            (
                ".forge/config.yaml",
                "checks: {test: {run: cp results.txt out.xml, report: out.xml}}"
            )
        ]),
        unread
    );
}

#[test]
fn a_report_that_this_run_did_not_write_is_not_read() {
    let project = Sandbox::empty();
    project
        .write("spec.md", SPEC)
        .write("out.xml", r#"<testsuite><testcase name="FR-1"/></testsuite>"#);
    project.write(".forge/config.yaml", "checks: {test: {run: 'true', report: out.xml}}");
    project
        .forge(&["trace", "--spec", "spec.md", "--run"])
        .says("did not write out.xml")
        .omits("proven");
}

#[test]
fn a_pytest_with_a_python_of_its_own_is_found() {
    let mut project = Sandbox::empty();
    project.write("test_a.py", "def test_a():\n    assert len('a') == 1\n").commit();
    project.sh("python3 -m venv --without-pip ~/bare && ln -s \"$(command -v pytest)\" ~/bare/bin");
    project.path.insert(0, project.home.join("bare/bin"));
    project.sh("! python3 -m pytest");
    project.forge(&["verify"]).exits(0).says("1 passed");
}
