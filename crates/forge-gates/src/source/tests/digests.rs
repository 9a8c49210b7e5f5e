//! What changes a digest, and what does not.

use crate::source::{Assertions, read_tests};

/// Which digests differ between two versions of a test with one assertion.
fn check(path: &str, before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(|text| {
        let test = read_tests(path.into(), text).remove(0);
        let Assertions::Read(assertions) = test.assertions else { panic!("{path} is unread") };
        [test.digest, assertions[0].digest, assertions[0].shape]
    });
    let changed = ["test", "assertion", "shape"]
        .into_iter()
        .enumerate()
        .filter(|&(at, _)| before[at] != after[at]);
    changed.map(|(_, name)| name).collect::<Vec<_>>().join(" ")
}

#[test]
fn names_comments_and_formatting_change_nothing() {
    let versions = [
        (
            "a.rs",
            "#[test] fn a() { assert_eq!(f(|x| x + 1), [1, 2]); }",
            "/// Why.\n#[test]\nfn b() {\n assert_eq!(\n f(|x| {\n x + 1\n }),\n [1, 2,],\n );\n}",
        ),
        (
            "test_a.py",
            "def test_a(): assert f('it\\'s') == 1",
            "def test_b():\n  '''Why.'''\n  assert (\n    f(\"it's\",)\n    == 1\n  )  # Why.\n",
        ),
        (
            "a.js",
            "it('a', () => { expect(f(x => 'a')).toBe(1) })",
            "it(\"b\", () => {\n expect(\n f((x) => \"a\"),\n ).toBe(1);\n});",
        ),
    ];
    for (path, before, after) in versions {
        assert_eq!(check(path, before, after), "", "{path}");
    }
}

#[test]
fn a_message_an_expectation_and_a_claim_each_reach_one_digest_further() {
    let files = [
        ("a.rs", "#[test] fn a() { assert_eq!(f(), 1, \"why\"); }"),
        ("test_a.py", "def test_a(): assert f() == 1, \"why\""),
        ("a.js", "it('a', () => { assert.equal(f(), 1, \"why\") })"),
        ("a_test.go", "func TestA(t *testing.T) {\n if f() != 1 {\n t.Fatal(\"why\")\n }\n}"),
    ];
    for (path, text) in files {
        assert_eq!(check(path, text, &text.replace("why", "because")), "test", "{path}");
        assert_eq!(check(path, text, &text.replace('1', "-2")), "test assertion", "{path}");
        assert_eq!(
            check(path, text, &text.replace("f()", "g()")),
            "test assertion shape",
            "{path}"
        );
    }
}
