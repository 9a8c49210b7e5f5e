//! A large project: 2,000 requirements with their tasks, and 10,000 files of 5 KB.

use std::fmt::Write;

use forge_e2e::Sandbox;

pub const REQUIREMENTS: usize = 2000;
const FILES: usize = 10_000;
const FILE_BYTES: usize = 5000;

pub fn id(number: usize) -> String {
    format!("REQ-{:04}", number % REQUIREMENTS + 1)
}

/// A project at stage 6, with its spec and plan and no code.
pub fn planned() -> Sandbox {
    let project = Sandbox::initialised();
    let (mut spec, mut plan) =
        (String::from("# Requirements\n\n## Functional requirements\n"), String::from("# Tasks\n"));
    for number in 0..REQUIREMENTS {
        let id = id(number);
        writeln!(spec, "\n### {id} — Report {number}\n\nThe service answers request kind {number} with its stored total.\n\n**Acceptance criteria**: a known key gives the total, and an unknown one gives status 404.").unwrap();
        writeln!(plan, "\n### T-{number:04} — Build report {number} ({id})\n\n- Done when: its handler passes both tests.").unwrap();
    }
    project.write("pipeline/01-srs/srs.md", &spec).write("pipeline/05-plan/task-dag.md", &plan);
    project.forge(&["force-advance", "--to", "6", "--reason", "it is only for timing"]).exits(0);
    project
}

/// The same with its code.
pub fn built() -> Sandbox {
    with_code(planned(), id)
}

/// As many requirements and as much code in a repository with no Forge files, as spec-kit features
/// that each start at FR-001 and T001.
pub fn in_features() -> Sandbox {
    const EACH: usize = 20;
    let feature = |number: usize| format!("{:03}-report", number / EACH + 1);
    let local = |number: usize| format!("FR-{:03}", number % EACH + 1);
    let project = Sandbox::empty();
    for first in (0..REQUIREMENTS).step_by(EACH) {
        let (mut spec, mut tasks) = (
            String::from("# Reports\n\n## Functional Requirements\n\n"),
            String::from("# Tasks\n\n"),
        );
        for number in first..first + EACH {
            let id = local(number);
            writeln!(spec, "- **{id}**: The service MUST answer request kind {number} with its stored total, or with status 404.").unwrap();
            writeln!(
                tasks,
                "- [x] T{:03} [P] Build report {number} in src/part{}.py ({id})",
                number - first + 1,
                number * 5 + 1
            )
            .unwrap();
        }
        project
            .write(format!("specs/{}/spec.md", feature(first)), &spec)
            .write(format!("specs/{}/tasks.md", feature(first)), &tasks);
    }
    with_code(project, |number| format!("{}/{}", feature(number), local(number)))
}

/// Adds code in three languages. A fifth of the files are tests, and one test in each cites a
/// requirement; a quarter of the others carry a tag.
fn with_code(project: Sandbox, id: impl Fn(usize) -> String) -> Sandbox {
    for number in 0..FILES {
        let (is_test, language) = (number % 5 == 0, number % 3);
        let comment = if language == 1 { "#" } else { "//" };
        let mut text =
            if number % 5 < 2 { format!("{comment} {}\n", id(number / 5)) } else { String::new() };
        for item in 0.. {
            if text.len() >= FILE_BYTES {
                break;
            }
            text += &match (is_test, language) {
                (true, 0) => format!(
                    "#[test]\nfn totals_case_{item}() {{\n    let request = build({number}, \"key\");\n    assert_eq!(answer(&request).total, {item});\n}}\n\n"
                ),
                (true, 1) => format!(
                    "def test_totals_case_{item}():\n    request = build({number}, \"key\")\n    assert answer(request).total == {item}\n\n\n"
                ),
                (true, _) => format!(
                    "it('totals case {item}', () => {{\n  const request = build({number}, 'key');\n  expect(answer(request).total).toBe({item});\n}});\n\n"
                ),
                (false, 0) => format!(
                    "pub fn handle_{item}(request: &Request) -> Result<u64> {{\n    store.get(request.key + {number}).ok_or(Missing)\n}}\n\n"
                ),
                (false, 1) => format!(
                    "def handle_{item}(request):\n    return store.get(request.key + {number}) or missing(\"required\")\n\n\n"
                ),
                (false, _) => format!(
                    "export function handle{item}(req) {{\n  return store.get(req.key + {number}) ?? missing('from');\n}}\n\n"
                ),
            };
        }
        let name = match (is_test, language) {
            (true, 2) => format!("tests/part{number}.test.ts"),
            (true, _) => format!("tests/test_part{number}.{}", ["rs", "py"][language]),
            (false, _) => format!("src/part{number}.{}", ["rs", "py", "ts"][language]),
        };
        project.write(format!("area{}/{name}", number / 50), &text);
    }
    project.sh("git config gc.auto 0 && git config maintenance.auto false");
    project.commit();
    project
}
