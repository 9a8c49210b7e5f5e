//! Source text in, what was read out; and the promises that hold for any text.

mod digests;
mod go;
mod javascript;
mod matching;
mod other;
mod python;
mod rust;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// One line for each test, then one for each of its notes (`#`) and assertions (`!`).
fn render(path: &str, text: &str) -> String {
    let flat =
        |bytes: &Range<usize>| text[bytes.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
    let mut lines = Vec::new();
    for test in read_tests(path.into(), text) {
        let marker = test.marker.map(|it| format!(" [{it:?}]")).unwrap_or_default();
        let (verdict, assertions) = match &test.assertions {
            Assertions::Unread => (": unread", &[][..]),
            Assertions::Read(it) => (if it.is_empty() { ": nothing" } else { "" }, &it[..]),
        };
        lines.push(format!("{}{marker}{verdict}", test.path.join(" > ")));
        lines.extend(test.notes.iter().map(|note| format!("  # {}", flat(note))));
        lines.extend(assertions.iter().map(|it| format!("  ! {}", flat(&it.span))));
    }
    lines.join("\n")
}

/// Puts each body in place of `BODY` in a file with one test, and checks whether that asserts.
#[track_caller]
fn judge(path: &str, file: &str, idle: &[&str], asserting: &[&str]) {
    let asserts = |body: &&&str| {
        let indent = if path.ends_with(".py") { "\n    " } else { "\n" };
        let tests = read_tests(path.into(), &file.replace("BODY", &body.replace('\n', indent)));
        tests[0].assertions != Assertions::Read(vec![])
    };
    let cheats_passed: Vec<_> = idle.iter().filter(asserts).collect();
    let honest_refused: Vec<_> = asserting.iter().filter(|body| !asserts(body)).collect();
    assert!(
        cheats_passed.is_empty() && honest_refused.is_empty(),
        "{cheats_passed:#?} {honest_refused:#?}"
    );
}

const SAMPLES: [(&str, &str); 7] = [
    ("src/lib.rs", rust::SAMPLE),
    ("test_a.py", python::SAMPLE),
    ("a.test.tsx", javascript::SAMPLE),
    ("a_test.go", go::SAMPLE),
    ("ATest.java", other::JAVA),
    ("a_spec.rb", other::RUBY),
    ("a.bats", other::BATS),
];

const FRAGMENTS: [&str; 36] = [
    "(", ")", "[", "]", "{", "}", "\"", "'", "`", "${", "\"\"\"", "r#\"", "/*", "*/", "//", "/",
    "#", "\\", "\n", "\n  ", ":", ",", ".", "?", "é", "@", "=>", "<", " if ", " else ", " return ",
    " try ", " assert ", " expect", " for ", " range ",
];

/// A sample with pieces cut out, copied from elsewhere in it, and put in.
fn mangled_sample() -> impl Strategy<Value = (&'static str, String)> {
    let edit = (any::<usize>(), 0..40usize, any::<usize>(), 0..FRAGMENTS.len() * 2);
    (0..SAMPLES.len(), prop::collection::vec(edit, 0..12)).prop_map(|(sample, edits)| {
        let (path, original) = SAMPLES[sample];
        let piece = |text: &str, at: usize, length| {
            let start = text.floor_char_boundary(at % (text.len() + 1));
            start..text.floor_char_boundary(start + length)
        };
        let mut text = original.to_owned();
        for (at, length, from, fragment) in edits {
            let copied = &original[piece(original, from, length)];
            text.replace_range(
                piece(&text, at, length),
                FRAGMENTS.get(fragment).unwrap_or(&copied),
            );
        }
        (path, text)
    })
}

/// All that is read from a text but its offsets.
fn meaning(path: &str, text: &str) -> impl PartialEq + std::fmt::Debug + use<> {
    let tests = read_tests(path.into(), text).into_iter().map(|test| {
        assert!(text.get(test.span).is_some());
        let assertions = match test.assertions {
            Assertions::Read(all) => all.iter().map(|it| (it.digest, it.shape)).collect(),
            Assertions::Unread => Vec::new(),
        };
        (test.path, test.line, test.digest, test.naming, assertions)
    });
    (tests.collect::<Vec<_>>(), render(path, text))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn broken_code_is_read_alike_with_crlf_and_a_bom((path, text) in mangled_sample()) {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        prop_assert_eq!(meaning(path, &text), meaning(path, &windows));
    }
}

#[test]
fn deep_nesting_and_long_chains_end() {
    let openings =
        ["(", "{", "`${", "it('a', () => {", "mod a {", "t.Run(\"a\", func(t *T) {", "!", "x or "];
    for (path, sample) in SAMPLES {
        for opening in openings {
            let text = format!("{sample}\nassert {}", opening.repeat(3000));
            assert!(!read_tests(path.into(), &text).is_empty(), "{path}: {opening}");
        }
    }
    let helpers: String = (0..5000).map(|n| format!("def h{n}():\n    h{}()\n", n + 1)).collect();
    let text = format!("{helpers}def h5000():\n    assert f()\ndef test_a():\n    h0()\n");
    assert_eq!(render("test_a.py", &text), "test_a\n  ! h0()");
}

#[test]
fn only_the_kept_tests_are_returned_and_with_their_lines() {
    let text = "def test_a():\n    pass\n\n# REQ-1\n@slow\ndef test_b():\n    pass\n";
    let kept = read_tests_where("test_a.py".into(), text, |_, notes| !notes.is_empty());
    assert_eq!(kept, read_tests("test_a.py".into(), text)[1..]);
    assert_eq!(
        (kept[0].line, &text[kept[0].span.clone()]),
        (6, "# REQ-1\n@slow\ndef test_b():\n    pass")
    );
}

#[test]
fn prose_data_and_product_code_hold_no_tests() {
    assert_eq!(render("tests/README.md", rust::SAMPLE), "");
    assert_eq!(render("tests/cases.json", javascript::SAMPLE), "");
    assert_eq!(render("db.py", "def test_connection(url):\n    return ping(url)\n"), "");
    assert_eq!(render("a.js", "if (/a/.test('a') && pattern.test(text, flags)) go()"), "");
    assert_eq!(render("a.go", go::SAMPLE), "");
}

#[test]
fn test_files_are_known_by_their_names() {
    let tests = "tests/cli.rs src/a/tests.rs test_a.py a_test.py conftest.py a.test.ts a.spec.jsx \
        __tests__/a.js a_test.go testdata/in.txt src/test/java/A.java ATests.cs App.Tests/A.cs \
        spec/models/a.rb a.bats tests\\a.py";
    let others = "src/contest.rs latest.py attest.go spec/srs.md docs/test-plan.md src/spec.rs \
        Testament.java pipeline/07-test/results.md";
    for path in tests.split(' ') {
        assert!(is_test_file(path.into()), "{path}");
    }
    for path in others.split(' ') {
        assert!(!is_test_file(path.into()), "{path}");
    }
}
