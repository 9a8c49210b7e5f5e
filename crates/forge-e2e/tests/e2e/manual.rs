//! The manual's walk-through, run as it is written.

use forge_e2e::{Ran, Sandbox, workspace};

/// Each `sh` block runs where the last one ended, and a `text` block after it lists, in order, parts
/// of what it prints.
#[test]
fn the_walkthrough_does_what_it_says() {
    let sandbox = Sandbox::empty();
    let page = sandbox.read(workspace().join("docs/walkthrough.md"));
    sandbox.sh("mkdir ~/scratch && echo ~/scratch >~/place");
    let (mut printed, mut compared) = (String::new(), 0);
    for block in page.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        if language == "sh" {
            let script =
                format!("exec 2>&1; cd \"$(cat ~/place)\"; trap 'pwd >~/place' EXIT\n{body}");
            let ran = Ran::from(sandbox.command("bash").args(["-ec", &script]).output().unwrap());
            printed = ran.exits(body.ends_with("# exits 1\n").into()).stdout;
            continue;
        }
        let mut rest = printed.as_str();
        for part in body.split(['\n', '…']).map(str::trim) {
            rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in:\n{printed}")).1;
        }
        compared += 1;
    }
    assert!(compared > 5);
}
