//! The last step of a large task: the docs that its change made stale.

use forge_e2e::{Sandbox, reply};
use serde_json::json;

use super::{Crew, GOOD, SMALL, builds, shop};

const README: &str = "Read [this](never.md).\n\nRun `tools/pack.sh` to pack.\n";

fn documented() -> Sandbox {
    let project = shop();
    project.write("README.md", README).write("tools/pack.sh", "true\n").commit();
    project
}

#[test]
fn docs_that_were_stale_before_cost_no_dispatch() {
    let (project, crew) = (documented(), Crew::new(vec![]));
    project.sh(GOOD).exits(0);
    project
        .forge_against(&crew.model, &["do", "--full", "--existing", SMALL])
        .exits(0)
        .omits("docs stale");
    assert!(crew.asked("editor").is_empty());
}

#[test]
fn what_it_made_stale_is_proposed_after_the_commit_and_survives_a_kill() {
    let mends =
        vec![reply(json!({ "edits": [{ "old": "\nRun `tools/pack.sh` to pack.\n", "new": "" }] }))];
    let scripts = vec![
        ("builder", builds(&format!("{GOOD} && rm tools/pack.sh"))),
        ("editor", vec![forge_e2e::Turn::hang()]),
        ("editor", mends),
    ];
    let (project, crew) = (documented(), Crew::new(scripts));
    let mut command = project.against(&crew.model, "forge");
    let mut child =
        command.args(["do", "--full", SMALL]).stderr(std::process::Stdio::null()).spawn().unwrap();
    while crew.asked("editor").is_empty() {
        assert!(child.try_wait().unwrap().is_none(), "it ended without an editor");
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    assert_eq!(project.forge(&["statusline"]).stdout, "forge:DOC\n");
    child.kill().and_then(|()| child.wait()).unwrap();
    let before = crew.dispatches();

    project
        .forge_against(&crew.model, &["do"])
        .exits(0)
        .says("proven and committed")
        .says("README.md: 1 stale path\n");
    assert_eq!(crew.dispatches(), before.replace("editor 1", "editor 2"));
    assert!(!crew.asked("editor")[0].text().contains("links to `never.md`"));
    assert_eq!(project.sh("git rev-list --count HEAD; git status --short").stdout, "3\n");
    project.forge(&["docs-refresh", "--apply"]).exits(0);
    assert_eq!(project.read("README.md"), "Read [this](never.md).\n");
}
