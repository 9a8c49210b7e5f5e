//! The commit holds the task's change and nothing of the person's, whatever git's hooks do.

use forge_e2e::Sandbox;

use super::*;

fn hook(project: &Sandbox, name: &str, script: &str) {
    project
        .write(format!(".git/hooks/{name}"), &format!("#!/bin/sh\n{script}\n"))
        .sh(&format!("chmod +x .git/hooks/{name}"));
}

#[test]
fn a_dirty_tree_stays_as_it_was() {
    let project = shop();
    project
        .write("staged.txt", "staged\n")
        .edit("cart.sh", "name() {", "# mine, staged\nname() {")
        .sh("git add -A");
    project
        .write("loose.txt", "loose\n")
        .write("cart.sh", &(project.read("cart.sh") + "# mine, unstaged\n"));
    let theirs = || {
        project.sh("git diff -U0 | grep '^[+-]'; echo; git diff --cached -U0 | grep '^[+-]'").stdout
    };
    let before = theirs();
    // The person also saves a file while the builder is thinking.
    let (inner, file) = (builds(GOOD), project.root.join("meanwhile.txt"));
    let model = Model::new(move |request| {
        std::fs::write(&file, "meanwhile\n").unwrap();
        request.pick(&inner)
    });
    project.forge_against(&model, &["do", SMALL]).exits(0);
    assert_eq!(theirs(), before);
    assert_eq!(
        project.sh("git status --short").stdout,
        "MM cart.sh\nA  staged.txt\n?? loose.txt\n?? meanwhile.txt\n"
    );
    project.sh("git show").says("+  echo 9").omits("mine").omits(".txt");
}

#[test]
fn work_in_the_same_lines_is_left_for_the_person() {
    let (project, crew) = (shop(), Crew::new(vec![]));
    project.edit("cart.sh", "echo 1", "echo 2 # mine");
    project
        .forge_against(&crew.model, &["do", SMALL])
        .exits(1)
        .says("proven, and not committed")
        .says("same lines of cart.sh");
    is_not_committed(&project);
    project.forge_against(&crew.model, &["do", "--existing"]).exits(0);
    assert_eq!(crew.dispatches(), "builder 1, reviewer 1");
    is_committed(&project);
}

#[test]
fn a_hooks_rejection_is_feedback_and_its_rewrite_is_verified() {
    let conventional = vec![say("Subject: fix: raise the limit")];
    let (project, crew) =
        (shop(), Crew::new(vec![("builder", builds(GOOD)), ("builder", conventional)]));
    hook(&project, "commit-msg", "grep -q '^fix:' \"$1\" || { echo 'Start with fix:'; exit 1; }");
    hook(&project, "pre-commit", "grep -q tidy cart.sh || { echo '# tidy' >> cart.sh; exit 1; }");
    project.forge_against(&crew.model, &["do", SMALL]).exits(0);
    assert!(
        crew.dispatches() == "builder 2"
            && crew.asked("builder")[1].text().contains("Start with fix:")
    );
    is_committed(&project);
    project.sh("git show").says("fix: raise the limit").says("+# tidy");

    let (project, crew) = (
        shop(),
        Crew::new(vec![
            ("builder", builds(GOOD)),
            ("builder", vec![say("BLOCKED: the hook breaks it.")]),
        ]),
    );
    hook(&project, "pre-commit", "sed -i 's/echo 9/echo 7/' cart.sh && git add cart.sh");
    project.forge_against(&crew.model, &["do", SMALL]).exits(1).says("limit.case` fails");
    is_not_committed(&project);
}

#[test]
fn a_hook_cannot_slip_the_persons_work_in() {
    let (project, crew) = (shop(), Crew::new(vec![]));
    project.write("loose.txt", "loose\n");
    hook(&project, "pre-commit", "git add -A");
    project
        .forge_against(&crew.model, &["do", SMALL])
        .exits(1)
        .says("added your own uncommitted work");
    is_not_committed(&project);
    project.sh("git status --short").says("?? loose.txt").says(" M cart.sh");
}

#[test]
fn a_signing_failure_pauses_with_the_work_kept() {
    let (project, crew) = (shop(), Crew::new(vec![]));
    project.sh("git config commit.gpgSign true && git config gpg.program false");
    project
        .forge_against(&crew.model, &["do", SMALL])
        .exits(3)
        .says("git cannot commit")
        .says("the work is kept");
    project.sh("git config commit.gpgSign false");
    project.forge_against(&crew.model, &["do"]).exits(0);
    assert_eq!(crew.dispatches(), "builder 1");
    is_committed(&project);
}

#[test]
fn what_a_builder_undoes_or_overwrites_of_the_persons_is_not_lost() {
    let careless = format!("git checkout -q -- . && git clean -qf && {GOOD}");
    let (project, crew) = (shop(), Crew::new(vec![("builder", builds(&careless))]));
    project.write("loose.txt", "loose\n").edit("cart.sh", "name() {", "# mine\nname() {");
    project.edit("tests/run.sh", "n=0", "n=0 # mine");
    let ran = project.forge_against(&crew.model, &["do", "--allow", "Bash", SMALL]);
    assert_eq!(project.read("loose.txt"), "loose\n");
    assert!(project.read("tests/run.sh").contains("# mine"));
    let show = ran.stderr.split('`').find(|part| part.starts_with("git show")).expect(&ran.stderr);
    project.sh(show).says("# mine\nname()");
    project.sh("git show").says("+  echo 9").omits("mine").omits("loose");
}

#[test]
fn a_builders_own_commit_pauses_and_the_rollback_still_works() {
    let commits =
        || Crew::new(vec![("builder", builds(&format!("{GOOD} && git commit -qam early")))]);
    let (project, crew) = (shop(), commits());
    let ran = project.forge_against(&crew.model, &["do", "--allow", "Bash", SMALL]).exits(3);
    project.sh(ran.stderr.split('`').find(|part| part.starts_with("git reset")).unwrap());
    project.forge_against(&crew.model, &["do"]).exits(0).says("git revert");
    is_committed(&project);

    let (project, crew) = (shop(), commits());
    project.forge_against(&crew.model, &["do", "--allow", "Bash", SMALL]).exits(3);
    let ran = project.forge_against(&crew.model, &["do"]).exits(0);
    project.sh(ran.stdout.split_once("**Rollback**: `").unwrap().1.split('`').next().unwrap());
    assert_eq!(project.read("cart.sh"), CODE);
}

#[test]
fn existing_takes_up_the_failed_task_that_the_person_has_mended() {
    let scripts = vec![("builder", builds(BAD)), ("builder", vec![say("BLOCKED: I am stuck.")])];
    let (project, crew) = (shop(), Crew::new(scripts));
    project.write("loose.txt", "loose\n");
    project.forge_against(&crew.model, &["do", MEDIUM]).exits(1).says("forge do --existing");
    project.edit("cart.sh", "echo 8", "echo 9");
    project.forge_against(&crew.model, &["do", "--existing"]).exits(0);
    assert_eq!(crew.dispatches(), "builder 2, reviewer 1");
    assert!(crew.asked("reviewer")[0].text().contains(MEDIUM));
    project.forge(&["task", "list"]).omits("parked");
    project.sh("rm loose.txt");
    is_committed(&project);
}

#[test]
fn what_the_person_saves_after_ctrl_c_is_not_the_builders() {
    let slow = builds(&format!("{GOOD} && sleep 60"));
    let (project, crew) = (shop(), Crew::new(vec![("builder", slow)]));
    let mut forge = project.against(&crew.model, "forge");
    forge.args(["do", "--allow", "Bash", SMALL]).stderr(std::process::Stdio::null());
    let mut running = forge.spawn().unwrap();
    let begun = "timeout 60 sh -c 'until [ -s tests/limit.case ]; do sleep 0.1; done'";
    project.sh(&format!("{begun}; kill -INT {}", running.id()));
    assert_eq!(running.wait().unwrap().code(), Some(130));
    // A file's time is rounded down to a tick of the kernel.
    project.sh("sleep 0.05; echo mine > later.txt");
    let goes_on = Model::new(|_| say("It was done already."));
    project.forge_against(&goes_on, &["do"]).exits(0);
    project.sh("git status --short; rm later.txt").says("?? later.txt");
    is_committed(&project);
}
