//! Which results are runs of which test.

use camino::Utf8Path;

use crate::report::{Outcome, Runner, TestResult};
use crate::source::{ResultIndex, read_tests};

/// A result from `suite | file | group > name`.
fn result(runner: Runner, line: &str) -> TestResult {
    let [suite, file, path] = line.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
        panic!("three fields in {line}")
    };
    let (suite, file) = (suite.to_owned(), (!file.is_empty()).then(|| file.into()));
    let path = path.split(" > ").map(str::to_owned).collect();
    TestResult { runner, suite, file, path, outcome: Outcome::Passed, message: None }
}

/// The runs of each test in `cited`, in a project that also has the files in `others`.
fn check(runner: Runner, results: &[&str], cited: &[(&str, &str)], others: &str) -> String {
    let parsed: Vec<_> = results.iter().map(|line| result(runner, line)).collect();
    let read =
        cited.iter().map(|&(file, text)| (Utf8Path::new(file), read_tests(file.into(), text)));
    let read: Vec<_> = read.collect();
    let tests: Vec<_> =
        read.iter().flat_map(|(file, tests)| tests.iter().map(|it| (*file, it))).collect();
    let index = ResultIndex::new(&parsed).with_files(others.split_whitespace().map(Utf8Path::new));
    let lines = tests.iter().zip(index.assign(&tests)).map(|((file, test), runs)| {
        let runs: Vec<_> = runs.iter().map(|&run| results[run]).collect();
        format!("{file} {}: {runs:?}", test.path.join(" > "))
    });
    lines.collect::<Vec<_>>().join("\n")
}

const WORKS: &str = "mod tests { #[test] fn works() {} }";

#[test]
fn cargo_targets_modules_and_packages() {
    let results = [
        "app_core | src/lib.rs | tests > works",
        "app_core | src/lib.rs | a > b > tests > works",
        "app_web | src/lib.rs | tests > works",
        "app | src/main.rs | tests > works",
        "cli | tests/cli.rs | sums > case_1",
        "cli | tests/cli.rs | sums > case_2",
        "it | tests/it/main.rs | api > tests > works",
    ];
    let cited = [
        ("crates/core/src/lib.rs", WORKS),
        ("crates/core/src/a/b/mod.rs", WORKS),
        ("crates/core/src/b.rs", WORKS),
        ("crates/web/src/a/b.rs", WORKS),
        ("crates/unbuilt/src/lib.rs", WORKS),
        ("src/main.rs", WORKS),
        ("tests/cli.rs", "#[rstest] fn sums() {}"),
        ("tests/other.rs", "#[rstest] fn sums() {}"),
        ("tests/it/api.rs", WORKS),
    ];
    insta::assert_snapshot!(check(Runner::Cargo, &results, &cited, ""), @r#"
    crates/core/src/lib.rs tests > works: ["app_core | src/lib.rs | tests > works"]
    crates/core/src/a/b/mod.rs tests > works: ["app_core | src/lib.rs | a > b > tests > works"]
    crates/core/src/b.rs tests > works: []
    crates/web/src/a/b.rs tests > works: []
    crates/unbuilt/src/lib.rs tests > works: []
    src/main.rs tests > works: ["app | src/main.rs | tests > works"]
    tests/cli.rs sums: ["cli | tests/cli.rs | sums > case_1", "cli | tests/cli.rs | sums > case_2"]
    tests/other.rs sums: []
    tests/it/api.rs tests > works: ["it | tests/it/main.rs | api > tests > works"]
    "#);
}

#[test]
fn nextest_binaries() {
    let results = [
        "a | | tests > works",
        "a::my-cli | | tests > works",
        "b::my-cli | | tests > works",
        "a::bin/tool | | tests > works",
        "server | | db > tests > works",
    ];
    let cited = [
        ("a/src/lib.rs", WORKS),
        ("a/tests/my-cli.rs", WORKS),
        ("a/src/bin/tool.rs", WORKS),
        ("b/src/lib.rs", WORKS),
        ("backend/src/db.rs", WORKS),
    ];
    insta::assert_snapshot!(check(Runner::Cargo, &results, &cited, ""), @r#"
    a/src/lib.rs tests > works: ["a | | tests > works"]
    a/tests/my-cli.rs tests > works: ["a::my-cli | | tests > works"]
    a/src/bin/tool.rs tests > works: ["a::bin/tool | | tests > works"]
    b/src/lib.rs tests > works: []
    backend/src/db.rs tests > works: ["server | | db > tests > works"]
    "#);
}

#[test]
fn python_modules_classes_and_heirs() {
    let results = [
        "tests.test_a | | test_x[1-a]",
        "tests.test_a | | test_x[2]",
        "tests.test_a | | TestOther > test_x",
        "tests.unit.test_a | | test_x",
        "test_b | | TestHeir > test_y",
        "test_b | | TestOwn > test_y",
        "test_b | | test_twice",
        "tests.test_sql | | TestSql > test_z",
    ];
    let plain = "def test_x(): pass";
    let family = "class A:\n def test_y(s): pass\nclass TestHeir(A): pass\n\
        class TestOwn(A):\n def test_y(s): pass\ndef test_twice(): pass\ndef test_twice(): pass";
    let cited = [
        ("tests/test_a.py", plain),
        ("tests/old/test_a.py", plain),
        ("legacy/tests/test_a.py", plain),
        ("api/tests/unit/test_a.py", plain),
        ("tests/test_b.py", family),
        (
            "tests/stores.py",
            "class StoreContract:\n def test_z(s): pass\nclass Z:\n def test_z(s): pass",
        ),
    ];
    insta::assert_snapshot!(check(Runner::Python, &results, &cited, ""), @r#"
    tests/test_a.py test_x: ["tests.test_a | | test_x[1-a]", "tests.test_a | | test_x[2]"]
    tests/old/test_a.py test_x: []
    legacy/tests/test_a.py test_x: []
    api/tests/unit/test_a.py test_x: ["tests.unit.test_a | | test_x"]
    tests/test_b.py A > test_y: ["test_b | | TestHeir > test_y"]
    tests/test_b.py TestOwn > test_y: ["test_b | | TestOwn > test_y"]
    tests/test_b.py test_twice: []
    tests/test_b.py test_twice: ["test_b | | test_twice"]
    tests/stores.py StoreContract > test_z: ["tests.test_sql | | TestSql > test_z"]
    tests/stores.py Z > test_z: []
    "#);
}

#[test]
fn javascript_files_templates_and_output_folders() {
    let results = [
        "| /p/src/a.test.js | sum > adds 1 and 2",
        "| /p/src/a.test.js | sum > subtracts 1 and 2",
        "| /p/src/a.test.js | outer > shared",
        "| /p/web/src/b.test.js | works",
        "| /p/dist/c.test.js | works",
        "| /p/dist/test/d.test.js | works",
        "| | nowhere",
    ];
    let works = "it('works', () => {})";
    let templates = "describe('sum', () => { it.each(rows)('adds %i and $b', () => {}) })
        function behaves() { it('shared', () => {}) }
        test('nowhere', () => {})";
    let cited = [
        ("src/a.test.js", templates),
        ("src/b.test.js", works),
        ("web/src/b.test.js", works),
        ("src/c.test.ts", works),
        ("src/old/c.test.ts", works),
        ("test/d.test.ts", works),
    ];
    insta::assert_snapshot!(check(Runner::JavaScript, &results, &cited, ""), @r#"
    src/a.test.js sum > adds %i and $b: ["| /p/src/a.test.js | sum > adds 1 and 2"]
    src/a.test.js shared: ["| /p/src/a.test.js | outer > shared"]
    src/a.test.js nowhere: ["| | nowhere"]
    src/b.test.js works: []
    web/src/b.test.js works: ["| /p/web/src/b.test.js | works"]
    src/c.test.ts works: ["| /p/dist/c.test.js | works"]
    src/old/c.test.ts works: []
    test/d.test.ts works: ["| /p/dist/test/d.test.js | works"]
    "#);
}

const GO: &str = "func TestA(t *testing.T) {}";

#[test]
fn go_packages_and_subtests() {
    let results = [
        "github.com/o/app | | TestA",
        "github.com/o/app/internal/util | | TestA",
        "github.com/o/app/cmd/app | | TestA",
        "github.com/o/app/db | | TestB",
        "github.com/o/app/db | | TestB > a_b > c",
        "github.com/o/app/db | | TestB > a_b > c#01",
        "github.com/o/app/db | | TestStore > TestC",
    ];
    let subtests = "func TestB(t *testing.T) { t.Run(\"a b/c\", func(t *testing.T) {}) }
func (s *Store) TestC() {}";
    let cited = [
        ("a_test.go", GO),
        ("util/a_test.go", GO),
        ("app/a_test.go", GO),
        ("cmd/app/a_test.go", GO),
        ("db/a_test.go", subtests),
    ];
    insta::assert_snapshot!(check(Runner::Go, &results, &cited, "go.mod"), @r#"
    a_test.go TestA: ["github.com/o/app | | TestA"]
    util/a_test.go TestA: []
    app/a_test.go TestA: []
    cmd/app/a_test.go TestA: ["github.com/o/app/cmd/app | | TestA"]
    db/a_test.go TestB: ["github.com/o/app/db | | TestB"]
    db/a_test.go TestB > a b/c: ["github.com/o/app/db | | TestB > a_b > c", "github.com/o/app/db | | TestB > a_b > c#01"]
    db/a_test.go ${Store} > TestC: ["github.com/o/app/db | | TestStore > TestC"]
    "#);
}

#[test]
fn the_other_files_settle_what_one_result_cannot() {
    let cases = [
        (Runner::Go, "m/sub | | TestA", ("a_test.go", GO), "sub/a_test.go"),
        (Runner::Go, "example.com/m | | TestA", ("api/a_test.go", GO), "go.mod"),
        (Runner::Cargo, "b | src/lib.rs | tests > works", ("a/src/lib.rs", WORKS), "b/Cargo.toml"),
        (Runner::Python, "b.test_a | | test_x", ("test_a.py", "def test_x(): pass"), "b/test_a.py"),
    ];
    for (runner, result, cited, others) in cases {
        assert!(check(runner, &[result], &[cited], "").contains(result), "{result}");
        assert!(check(runner, &[result], &[cited], others).ends_with("[]"), "{result}");
    }
}

#[test]
fn junit_classes_and_display_names() {
    let results = [
        "com.a.SumTest | | adds(int)[1]",
        "com.b.SumTest | | adds()",
        "com.a.OtherTest | | never()",
        "com.a.SumTest | | Shown so",
        "spec.cart_spec | | Cart is empty",
        "| | counts (REQ-2)",
        "sum | | sum adds",
    ];
    let java = "class SumTest {\n@Test void adds() {}\n@Test void never() {}\n\
        @Test @DisplayName(\"Shown so\") void shown() {}\n}";
    let cited = [
        ("src/test/java/com/a/SumTest.java", java),
        ("spec/cart_spec.rb", "describe Cart do\n  it 'is empty' do\n  end\nend"),
        ("a.bats", "@test \"counts (REQ-1)\" {\n}\n@test \"counts (REQ-2)\" {\n}"),
        ("a.test.js", "describe('sum', () => { it('adds', () => {}) })"),
    ];
    insta::assert_snapshot!(check(Runner::Other, &results, &cited, ""), @r#"
    src/test/java/com/a/SumTest.java SumTest > adds: ["com.a.SumTest | | adds(int)[1]"]
    src/test/java/com/a/SumTest.java SumTest > never: []
    src/test/java/com/a/SumTest.java SumTest > shown: ["com.a.SumTest | | Shown so"]
    spec/cart_spec.rb Cart > is empty: ["spec.cart_spec | | Cart is empty"]
    a.bats counts (REQ-1): []
    a.bats counts (REQ-2): ["| | counts (REQ-2)"]
    a.test.js sum > adds: ["sum | | sum adds"]
    "#);
}
