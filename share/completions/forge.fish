# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_forge_global_optspecs
    string join \n C= json h/help
end

function __fish_forge_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_forge_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_forge_using_subcommand
    set -l cmd (__fish_forge_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c forge -n "__fish_forge_needs_command" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_needs_command" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_needs_command" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_needs_command" -f -a "install" -d 'Add the plugin to Claude Code, or bring it up to date'
complete -c forge -n "__fish_forge_needs_command" -f -a "uninstall" -d 'Remove the plugin, or with --purge all that Forge stored'
complete -c forge -n "__fish_forge_needs_command" -f -a "init" -d 'Set this folder up as a Forge project'
complete -c forge -n "__fish_forge_needs_command" -f -a "adopt" -d 'Take over an existing project where it stands (a person only)'
complete -c forge -n "__fish_forge_needs_command" -f -a "set-profile" -d 'List the kinds of product, or choose one (a person only)'
complete -c forge -n "__fish_forge_needs_command" -f -a "status" -d 'Show the stage, task, blockers and next command'
complete -c forge -n "__fish_forge_needs_command" -f -a "brief" -d 'Print what to do at a stage'
complete -c forge -n "__fish_forge_needs_command" -f -a "gate" -d 'Judge a stage\'s gate, and move nothing'
complete -c forge -n "__fish_forge_needs_command" -f -a "advance" -d 'Pass the stage if its gate and all earlier ones hold'
complete -c forge -n "__fish_forge_needs_command" -f -a "force-advance" -d 'Go on although a gate fails, on the record (a person only)'
complete -c forge -n "__fish_forge_needs_command" -f -a "check" -d 'Judge every passed gate again from the files, as CI should'
complete -c forge -n "__fish_forge_needs_command" -f -a "trace" -d 'Follow each requirement to its tasks, code and tests'
complete -c forge -n "__fish_forge_needs_command" -f -a "verify" -d 'Compare the change with its baseline, test by test'
complete -c forge -n "__fish_forge_needs_command" -f -a "review" -d 'Have four reviewers read a change, and merge what they find'
complete -c forge -n "__fish_forge_needs_command" -f -a "flow" -d 'List, plan or run a graph of prompts and commands'
complete -c forge -n "__fish_forge_needs_command" -f -a "autopilot" -d 'Work stage after stage, and move on only through the gates'
complete -c forge -n "__fish_forge_needs_command" -f -a "sprint" -d 'Slice the plan\'s tasks into sprints'
complete -c forge -n "__fish_forge_needs_command" -f -a "accept" -d 'Agree to a changed requirement or lost tests (a person only)'
complete -c forge -n "__fish_forge_needs_command" -f -a "note" -d 'Record a decision or a reflection'
complete -c forge -n "__fish_forge_needs_command" -f -a "reopen" -d 'Go back to a stage that has passed'
complete -c forge -n "__fish_forge_needs_command" -f -a "cycle" -d 'Start the next cycle after a release'
complete -c forge -n "__fish_forge_needs_command" -f -a "why" -d 'Explain a criterion, stage, requirement, rule, tag or blocker'
complete -c forge -n "__fish_forge_needs_command" -f -a "rules" -d 'Add and list the rules that an agent is held to'
complete -c forge -n "__fish_forge_needs_command" -f -a "lessons" -d 'Add, list, vote on and recall what has been learned'
complete -c forge -n "__fish_forge_needs_command" -f -a "skills" -d 'Approve or reject the skills mined from work that passed'
complete -c forge -n "__fish_forge_needs_command" -f -a "graduate" -d 'Share what has proved itself with your other projects'
complete -c forge -n "__fish_forge_needs_command" -f -a "dream" -d 'Look the lessons over for decay, repeats and contradictions'
complete -c forge -n "__fish_forge_needs_command" -f -a "retro" -d 'Write the cycle\'s retrospective from the record'
complete -c forge -n "__fish_forge_needs_command" -f -a "hygiene" -d 'Run the analysers that fit, and score the code from 0 to 100'
complete -c forge -n "__fish_forge_needs_command" -f -a "docs-refresh" -d 'Find what is dead, stale or bloated in docs and memory files'
complete -c forge -n "__fish_forge_needs_command" -f -a "watch" -d 'Have the Observer note risky or untested changes, and drift'
complete -c forge -n "__fish_forge_needs_command" -f -a "health" -d 'Test the hook and the stores: healthy, degraded or failing'
complete -c forge -n "__fish_forge_needs_command" -f -a "report" -d 'Write one HTML page of the pipeline, trace, evidence and runs'
complete -c forge -n "__fish_forge_needs_command" -f -a "cost" -d 'Show what headless agents have spent, against the caps'
complete -c forge -n "__fish_forge_needs_command" -f -a "doctor" -d 'Examine the installation and the project, and name each fix'
complete -c forge -n "__fish_forge_needs_command" -f -a "repair" -d 'Settle conflicted state and receipts by judging again'
complete -c forge -n "__fish_forge_needs_command" -f -a "do" -d 'Take one task from a sentence to a proven commit'
complete -c forge -n "__fish_forge_needs_command" -f -a "task" -d 'List, park, resume, spawn, complete or abandon tasks'
complete -c forge -n "__fish_forge_needs_command" -f -a "run" -d 'Work through BACKLOG.md, and keep only what the checks accept'
complete -c forge -n "__fish_forge_needs_command" -f -a "land" -d 'Bring the loop\'s finished tasks onto your branch'
complete -c forge -n "__fish_forge_needs_command" -f -a "log" -d 'Show the latest loop\'s iterations'
complete -c forge -n "__fish_forge_needs_command" -f -a "stop" -d 'Ask whatever is running here to stop before its next step'
complete -c forge -n "__fish_forge_needs_command" -f -a "statusline" -d 'Print one line for Claude Code\'s status line'
complete -c forge -n "__fish_forge_needs_command" -f -a "continue" -d 'Go on with a command that is waiting or still at work'
complete -c forge -n "__fish_forge_needs_command" -f -a "completions" -d 'Print a script that completes Forge\'s commands in a shell'
complete -c forge -n "__fish_forge_needs_command" -f -a "schema" -d 'Print the JSON Schema of the config or of flows'
complete -c forge -n "__fish_forge_using_subcommand install" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand install" -l dry-run -d 'List what would be done, and do none of it'
complete -c forge -n "__fish_forge_using_subcommand install" -l statusline -d 'Also show Forge in Claude Code\'s status line, unless you have one'
complete -c forge -n "__fish_forge_using_subcommand install" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand install" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand uninstall" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand uninstall" -l dry-run -d 'List what would be done, and do none of it'
complete -c forge -n "__fish_forge_using_subcommand uninstall" -l purge -d 'Also remove ~/.forge, and this project\'s .forge/, records and store. Documents and unmerged commits are kept'
complete -c forge -n "__fish_forge_using_subcommand uninstall" -s y -l yes -d 'Purge without asking first'
complete -c forge -n "__fish_forge_using_subcommand uninstall" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand uninstall" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand init" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand init" -l no-pipeline -d 'Write the config only, with no stages'
complete -c forge -n "__fish_forge_using_subcommand init" -l local -d 'Have git ignore all of Forge\'s files, to use it alone in a team\'s repository'
complete -c forge -n "__fish_forge_using_subcommand init" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand init" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand adopt" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand adopt" -l dry-run -d 'Show what would happen, change nothing and ask no model'
complete -c forge -n "__fish_forge_using_subcommand adopt" -l no-infer -d 'Ask no model for drafts, even if there is no spec'
complete -c forge -n "__fish_forge_using_subcommand adopt" -l local -d 'Have git ignore all of Forge\'s files'
complete -c forge -n "__fish_forge_using_subcommand adopt" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand adopt" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand set-profile" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand set-profile" -l dry-run -d 'Show what the profile asks for, and change nothing'
complete -c forge -n "__fish_forge_using_subcommand set-profile" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand set-profile" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand status" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand status" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand status" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand brief" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand brief" -l templates -d 'Print the templates of the stage\'s artifacts too'
complete -c forge -n "__fish_forge_using_subcommand brief" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand brief" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand gate" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand gate" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand gate" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand advance" -l reflection -d 'What was learned in this stage, for pipeline/reflections.md' -r
complete -c forge -n "__fish_forge_using_subcommand advance" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand advance" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand advance" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand force-advance" -l reason -d 'Why, for the record' -r
complete -c forge -n "__fish_forge_using_subcommand force-advance" -l to -d 'The stage to go to [default: the next]' -r
complete -c forge -n "__fish_forge_using_subcommand force-advance" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand force-advance" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand force-advance" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand check" -l base -d 'Fail only on what is new since this branch left REV' -r
complete -c forge -n "__fish_forge_using_subcommand check" -l markdown -d 'Write a summary for a pull request to FILE, or with none print it' -r
complete -c forge -n "__fish_forge_using_subcommand check" -l sarif -d 'Write SARIF 2.1.0, for code scanning, to FILE, or with none print it' -r
complete -c forge -n "__fish_forge_using_subcommand check" -l junit -d 'Write JUnit XML, for a test report, to FILE, or with none print it' -r
complete -c forge -n "__fish_forge_using_subcommand check" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand check" -l no-overrides -d 'Fail on an override whose gate still fails'
complete -c forge -n "__fish_forge_using_subcommand check" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand check" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand trace" -l spec -d 'Read the requirements from FILE [default: the pipeline\'s SRS, or else the specs that are found]' -r
complete -c forge -n "__fish_forge_using_subcommand trace" -l tasks -d 'Read the tasks from FILE [default: the pipeline\'s plan, or else the lists that are found]' -r
complete -c forge -n "__fish_forge_using_subcommand trace" -l csv -d 'Write a row for each requirement to FILE, or with none print it' -r
complete -c forge -n "__fish_forge_using_subcommand trace" -l mermaid -d 'Write a Mermaid flowchart to FILE, or with none print it' -r
complete -c forge -n "__fish_forge_using_subcommand trace" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand trace" -l run -d 'Run the tests, unless they have passed on these very files'
complete -c forge -n "__fish_forge_using_subcommand trace" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand trace" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand verify" -l base -d 'Compare with REV [default: where the unverified work began, or the merge-base]' -r
complete -c forge -n "__fish_forge_using_subcommand verify" -l markdown -d 'Write a summary for a pull request to FILE, or with none print it' -r
complete -c forge -n "__fish_forge_using_subcommand verify" -l sarif -d 'Write SARIF 2.1.0, for code scanning, to FILE, or with none print it' -r
complete -c forge -n "__fish_forge_using_subcommand verify" -l junit -d 'Write JUnit XML, for a test report, to FILE, or with none print it' -r
complete -c forge -n "__fish_forge_using_subcommand verify" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand verify" -l quick -d 'Run the checks\' quick forms, and leave out slow checks that have none'
complete -c forge -n "__fish_forge_using_subcommand verify" -l fresh -d 'Run the checks even where there is evidence for the same files'
complete -c forge -n "__fish_forge_using_subcommand verify" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand verify" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand review" -l base -d 'Review what differs from REV' -r
complete -c forge -n "__fish_forge_using_subcommand review" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand review" -l fresh -d 'Ask the reviewers again, even if nothing has changed'
complete -c forge -n "__fish_forge_using_subcommand review" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand review" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand flow" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand flow" -l plan -d 'Show the waves, the estimate and what the limits would drop, and run nothing'
complete -c forge -n "__fish_forge_using_subcommand flow" -l fresh -d 'Run every node, even those that have not changed'
complete -c forge -n "__fish_forge_using_subcommand flow" -l apply -d 'Write the proposed change to the project\'s files (a person only)'
complete -c forge -n "__fish_forge_using_subcommand flow" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand flow" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand autopilot" -l to -d 'The last stage to work, by number or name [default: release]' -r
complete -c forge -n "__fish_forge_using_subcommand autopilot" -l goal -d 'What to build, if the project does not say so itself' -r
complete -c forge -n "__fish_forge_using_subcommand autopilot" -l answer -d 'The answer to a question that the run is paused on; give one for each, in order' -r
complete -c forge -n "__fish_forge_using_subcommand autopilot" -l grant -d 'Save what headless agents may do: any of edits, checks, run, packages and sandbox (a person only)' -r
complete -c forge -n "__fish_forge_using_subcommand autopilot" -l allow -d 'Save one more of Claude Code\'s allow rules, such as \'Bash(make *)\' (a person only)' -r
complete -c forge -n "__fish_forge_using_subcommand autopilot" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand autopilot" -l unattended -d 'Ask nothing and pause at no checkpoint; write each assumption down'
complete -c forge -n "__fish_forge_using_subcommand autopilot" -l dry-run -d 'Show the stages, models and tasks of a new run, and do nothing'
complete -c forge -n "__fish_forge_using_subcommand autopilot" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand autopilot" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand sprint; and not __fish_seen_subcommand_from plan review list" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand sprint; and not __fish_seen_subcommand_from plan review list" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand sprint; and not __fish_seen_subcommand_from plan review list" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand sprint; and not __fish_seen_subcommand_from plan review list" -f -a "plan" -d 'Write the next sprint: what the last left open, then tasks in dependency order'
complete -c forge -n "__fish_forge_using_subcommand sprint; and not __fish_seen_subcommand_from plan review list" -f -a "review" -d 'Write what a sprint got done, what it carries over and what blocks it'
complete -c forge -n "__fish_forge_using_subcommand sprint; and not __fish_seen_subcommand_from plan review list" -f -a "list" -d 'Show each sprint\'s progress'
complete -c forge -n "__fish_forge_using_subcommand sprint; and __fish_seen_subcommand_from plan" -l size -d 'The most tasks in it' -r
complete -c forge -n "__fish_forge_using_subcommand sprint; and __fish_seen_subcommand_from plan" -l milestone -d 'Take new tasks only from this milestone, with those that they need' -r
complete -c forge -n "__fish_forge_using_subcommand sprint; and __fish_seen_subcommand_from plan" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand sprint; and __fish_seen_subcommand_from plan" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand sprint; and __fish_seen_subcommand_from plan" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand sprint; and __fish_seen_subcommand_from review" -l sprint -d 'Its number [default: the last]' -r
complete -c forge -n "__fish_forge_using_subcommand sprint; and __fish_seen_subcommand_from review" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand sprint; and __fish_seen_subcommand_from review" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand sprint; and __fish_seen_subcommand_from review" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand sprint; and __fish_seen_subcommand_from list" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand sprint; and __fish_seen_subcommand_from list" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand sprint; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand accept" -l reason -d 'Why, for the record' -r
complete -c forge -n "__fish_forge_using_subcommand accept" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand accept" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand accept" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand note" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand note" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand note" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c forge -n "__fish_forge_using_subcommand reopen" -l reason -d 'Why, for the record' -r
complete -c forge -n "__fish_forge_using_subcommand reopen" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand reopen" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand reopen" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand cycle; and not __fish_seen_subcommand_from start" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand cycle; and not __fish_seen_subcommand_from start" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand cycle; and not __fish_seen_subcommand_from start" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand cycle; and not __fish_seen_subcommand_from start" -f -a "start" -d 'Start the next cycle at stage 1, keeping the requirements (a person only)'
complete -c forge -n "__fish_forge_using_subcommand cycle; and __fish_seen_subcommand_from start" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand cycle; and __fish_seen_subcommand_from start" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand cycle; and __fish_seen_subcommand_from start" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand why" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand why" -l deep -d 'Also have a model read the files and explain. The topic may then be any question'
complete -c forge -n "__fish_forge_using_subcommand why" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand why" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand rules; and not __fish_seen_subcommand_from init add list validate show" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and not __fish_seen_subcommand_from init add list validate show" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand rules; and not __fish_seen_subcommand_from init add list validate show" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand rules; and not __fish_seen_subcommand_from init add list validate show" -f -a "init" -d 'Make .forge/rules, with a guide to the format'
complete -c forge -n "__fish_forge_using_subcommand rules; and not __fish_seen_subcommand_from init add list validate show" -f -a "add" -d 'Add a rule, and replace none'
complete -c forge -n "__fish_forge_using_subcommand rules; and not __fish_seen_subcommand_from init add list validate show" -f -a "list" -d 'List the rules, Cursor\'s included (the default)'
complete -c forge -n "__fish_forge_using_subcommand rules; and not __fish_seen_subcommand_from init add list validate show" -f -a "validate" -d 'Report every problem in the rules\' files'
complete -c forge -n "__fish_forge_using_subcommand rules; and not __fish_seen_subcommand_from init add list validate show" -f -a "show" -d 'Print a rule as an agent is given it'
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from init" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from init" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from init" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from add" -l glob -d 'The files that it is about; may be repeated' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from add" -l stage -d 'A stage in which it holds; may be repeated' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from add" -l forbid -d 'Refuse changes that add this text or regular expression; may be repeated' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from add" -l forbid-command -d 'Refuse commands with these words or this regular expression; may be repeated' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from add" -l scope -d 'always, stage, glob or manual [default: by --glob and --stage]' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from add" -l description -d 'What it is about, in a line' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from add" -l priority -d 'A higher one comes first' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from add" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from add" -l enforce -d 'Refuse every change to its files, or with --forbid only those'
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from add" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from add" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from list" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from list" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from validate" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from validate" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from validate" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from show" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from show" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand rules; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand lessons; and not __fish_seen_subcommand_from add list vote recall import enforce" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and not __fish_seen_subcommand_from add list vote recall import enforce" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand lessons; and not __fish_seen_subcommand_from add list vote recall import enforce" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand lessons; and not __fish_seen_subcommand_from add list vote recall import enforce" -f -a "add" -d 'Add a lesson, or upvote the one that says the same'
complete -c forge -n "__fish_forge_using_subcommand lessons; and not __fish_seen_subcommand_from add list vote recall import enforce" -f -a "list" -d 'List this project\'s lessons and those that have graduated (the default)'
complete -c forge -n "__fish_forge_using_subcommand lessons; and not __fish_seen_subcommand_from add list vote recall import enforce" -f -a "vote" -d 'Raise or lower a lesson\'s weight by one; at 0 it retires'
complete -c forge -n "__fish_forge_using_subcommand lessons; and not __fish_seen_subcommand_from add list vote recall import enforce" -f -a "recall" -d 'Show which lessons a task, a prompt or an error would recall, and why'
complete -c forge -n "__fish_forge_using_subcommand lessons; and not __fish_seen_subcommand_from add list vote recall import enforce" -f -a "import" -d 'Add the lessons in a Markdown list, such as knowledge.md'
complete -c forge -n "__fish_forge_using_subcommand lessons; and not __fish_seen_subcommand_from add list vote recall import enforce" -f -a "enforce" -d 'Make a rule that refuses what a lesson speaks against'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from add" -l when -d 'When it applies [default: in every conversation, unless --path or --failure is given]' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from add" -l why -d 'What happens otherwise' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from add" -l tag -d 'A subject of it; may be repeated' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from add" -l path -d 'The files whose first edit recalls it; may be repeated' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from add" -l failure -d 'The line of the error whose return recalls it' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from add" -l stage -d 'A stage in which it holds; may be repeated' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from add" -l project-type -d 'A type of project in which it holds; may be repeated' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from add" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from add" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from add" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from list" -l tag -d 'Only those with this tag' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from list" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from list" -l all -d 'Retired and expired ones too'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from list" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from vote" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from vote" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from vote" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from recall" -l path -d 'A file that would be changed, from the project\'s root; may be repeated' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from recall" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from recall" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from recall" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from import" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from import" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from import" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from enforce" -l forbid -d 'Refuse changes that add this [default: what the lesson forbids in backticks]' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from enforce" -l forbid-command -d 'Refuse commands with these words' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from enforce" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from enforce" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand lessons; and __fish_seen_subcommand_from enforce" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand skills; and not __fish_seen_subcommand_from list show approve edit reject vote" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand skills; and not __fish_seen_subcommand_from list show approve edit reject vote" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand skills; and not __fish_seen_subcommand_from list show approve edit reject vote" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand skills; and not __fish_seen_subcommand_from list show approve edit reject vote" -f -a "list" -d 'List the skills that have been mined here (the default)'
complete -c forge -n "__fish_forge_using_subcommand skills; and not __fish_seen_subcommand_from list show approve edit reject vote" -f -a "show" -d 'Print a skill as Claude Code would load it'
complete -c forge -n "__fish_forge_using_subcommand skills; and not __fish_seen_subcommand_from list show approve edit reject vote" -f -a "approve" -d 'Make a skill load in this project (a person only)'
complete -c forge -n "__fish_forge_using_subcommand skills; and not __fish_seen_subcommand_from list show approve edit reject vote" -f -a "edit" -d 'Change a skill\'s words, by default in your editor'
complete -c forge -n "__fish_forge_using_subcommand skills; and not __fish_seen_subcommand_from list show approve edit reject vote" -f -a "reject" -d 'Turn a skill down, so that it is not proposed again'
complete -c forge -n "__fish_forge_using_subcommand skills; and not __fish_seen_subcommand_from list show approve edit reject vote" -f -a "vote" -d 'Raise or lower a skill\'s weight by one; at 0 it cannot graduate'
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from list" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from list" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from show" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from show" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from approve" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from approve" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from approve" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from edit" -l from -d 'Take them from this file' -r
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from edit" -l description -d 'Change only the line that says when to use it' -r
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from edit" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from edit" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from edit" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from reject" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from reject" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from reject" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from vote" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from vote" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand skills; and __fish_seen_subcommand_from vote" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand graduate; and not __fish_seen_subcommand_from list" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand graduate; and not __fish_seen_subcommand_from list" -l dry-run -d 'Show what would graduate, and write nothing'
complete -c forge -n "__fish_forge_using_subcommand graduate; and not __fish_seen_subcommand_from list" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand graduate; and not __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand graduate; and not __fish_seen_subcommand_from list" -f -a "list" -d 'List all that has graduated on this machine'
complete -c forge -n "__fish_forge_using_subcommand graduate; and __fish_seen_subcommand_from list" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand graduate; and __fish_seen_subcommand_from list" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand graduate; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand dream" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand dream" -l deep -d 'Also ask a model which of each pair to keep, within the daily cap on background work'
complete -c forge -n "__fish_forge_using_subcommand dream" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand dream" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand retro" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand retro" -l force -d 'Replace a retrospective that someone has written'
complete -c forge -n "__fish_forge_using_subcommand retro" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand retro" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand hygiene" -l module -d 'Judge only this folder' -r
complete -c forge -n "__fish_forge_using_subcommand hygiene" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand hygiene" -l deep -d 'Add mutation testing, on a copy of the project. It may take hours'
complete -c forge -n "__fish_forge_using_subcommand hygiene" -l read -d 'Have a model read the findings against the code. This costs money'
complete -c forge -n "__fish_forge_using_subcommand hygiene" -l park -d 'Add a parked task for the P0 and P1 findings of each file and category'
complete -c forge -n "__fish_forge_using_subcommand hygiene" -l all -d 'List every finding, not only the most urgent'
complete -c forge -n "__fish_forge_using_subcommand hygiene" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand hygiene" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand docs-refresh" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand docs-refresh" -l scan-only -d 'Report what is stale, and propose nothing'
complete -c forge -n "__fish_forge_using_subcommand docs-refresh" -l memory-only -d 'Look only at what agents are told: CLAUDE.md, AGENTS.md, rules, memory files and lessons'
complete -c forge -n "__fish_forge_using_subcommand docs-refresh" -l strict -d 'Exit with status 1 if anything is found'
complete -c forge -n "__fish_forge_using_subcommand docs-refresh" -l no-model -d 'Propose only the fixes that need no model'
complete -c forge -n "__fish_forge_using_subcommand docs-refresh" -l fresh -d 'Ask the model again, even about docs that have not changed'
complete -c forge -n "__fish_forge_using_subcommand docs-refresh" -l apply -d 'Write the change that was last proposed (a person only)'
complete -c forge -n "__fish_forge_using_subcommand docs-refresh" -l setup -d 'Add a docs layout and starter semgrep rules, and overwrite nothing'
complete -c forge -n "__fish_forge_using_subcommand docs-refresh" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand docs-refresh" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand watch; and not __fish_seen_subcommand_from stop list" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand watch; and not __fish_seen_subcommand_from stop list" -l once -d 'Look once now and print the notes, with nothing left running'
complete -c forge -n "__fish_forge_using_subcommand watch; and not __fish_seen_subcommand_from stop list" -l no-model -d 'Never ask a model whether changed code still fits its requirements'
complete -c forge -n "__fish_forge_using_subcommand watch; and not __fish_seen_subcommand_from stop list" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand watch; and not __fish_seen_subcommand_from stop list" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand watch; and not __fish_seen_subcommand_from stop list" -f -a "stop" -d 'Turn the Observer off'
complete -c forge -n "__fish_forge_using_subcommand watch; and not __fish_seen_subcommand_from stop list" -f -a "list" -d 'Print the notes that stand'
complete -c forge -n "__fish_forge_using_subcommand watch; and __fish_seen_subcommand_from stop" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand watch; and __fish_seen_subcommand_from stop" -l no-model -d 'Never ask a model whether changed code still fits its requirements'
complete -c forge -n "__fish_forge_using_subcommand watch; and __fish_seen_subcommand_from stop" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand watch; and __fish_seen_subcommand_from stop" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand watch; and __fish_seen_subcommand_from list" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand watch; and __fish_seen_subcommand_from list" -l no-model -d 'Never ask a model whether changed code still fits its requirements'
complete -c forge -n "__fish_forge_using_subcommand watch; and __fish_seen_subcommand_from list" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand watch; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand health" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand health" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand health" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand report" -s o -l out -d 'Write the page to FILE, or with `-` print it [default: in Forge\'s store, outside the tree]' -r
complete -c forge -n "__fish_forge_using_subcommand report" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand report" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand report" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand cost" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand cost" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand cost" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand doctor" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand doctor" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand repair" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand repair" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand repair" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand do" -l grant -d 'Save what headless agents may do: any of edits, checks, run, packages and sandbox (a person only)' -r
complete -c forge -n "__fish_forge_using_subcommand do" -l allow -d 'Save one more of Claude Code\'s allow rules, such as \'Bash(make *)\' (a person only)' -r
complete -c forge -n "__fish_forge_using_subcommand do" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand do" -l full -d 'Treat it as large: research, a reviewed plan, waves, three reviewers and an audit'
complete -c forge -n "__fish_forge_using_subcommand do" -l plan -d 'Have it planned and the plan reviewed, whatever its size'
complete -c forge -n "__fish_forge_using_subcommand do" -l plan-only -d 'Stop at the reviewed plan; `forge do` builds it later'
complete -c forge -n "__fish_forge_using_subcommand do" -l discuss -d 'Clear up a vague task with questions first'
complete -c forge -n "__fish_forge_using_subcommand do" -l existing -d 'Take the uncommitted change as it is through review and commit'
complete -c forge -n "__fish_forge_using_subcommand do" -l no-commit -d 'Leave the proven change uncommitted'
complete -c forge -n "__fish_forge_using_subcommand do" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand do" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand task; and not __fish_seen_subcommand_from list park resume spawn complete abandon" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand task; and not __fish_seen_subcommand_from list park resume spawn complete abandon" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand task; and not __fish_seen_subcommand_from list park resume spawn complete abandon" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand task; and not __fish_seen_subcommand_from list park resume spawn complete abandon" -f -a "list" -d 'Show the tasks, the open ones first'
complete -c forge -n "__fish_forge_using_subcommand task; and not __fish_seen_subcommand_from list park resume spawn complete abandon" -f -a "park" -d 'Set a task aside; if it is running, it stops before its next step'
complete -c forge -n "__fish_forge_using_subcommand task; and not __fish_seen_subcommand_from list park resume spawn complete abandon" -f -a "resume" -d 'Go on with a task, and park the active one'
complete -c forge -n "__fish_forge_using_subcommand task; and not __fish_seen_subcommand_from list park resume spawn complete abandon" -f -a "spawn" -d 'Add a task that the present one gave rise to'
complete -c forge -n "__fish_forge_using_subcommand task; and not __fish_seen_subcommand_from list park resume spawn complete abandon" -f -a "complete" -d 'Close a task as done, with no verdict of Forge\'s'
complete -c forge -n "__fish_forge_using_subcommand task; and not __fish_seen_subcommand_from list park resume spawn complete abandon" -f -a "abandon" -d 'Give a task up; its changes and papers stay'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from list" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from list" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from park" -l id -d 'The task\'s ID, or the start of it [default: the one that was worked last]' -r
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from park" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from park" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from park" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from resume" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from resume" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from resume" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from spawn" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from spawn" -l blocks-parent -d 'Hold the present task up until this one is closed'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from spawn" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from spawn" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from complete" -l id -d 'The task\'s ID, or the start of it [default: the one that was worked last]' -r
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from complete" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from complete" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from complete" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from abandon" -l id -d 'The task\'s ID, or the start of it [default: the one that was worked last]' -r
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from abandon" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from abandon" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand task; and __fish_seen_subcommand_from abandon" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand run" -l preset -d 'standard (a planner and a builder), reviewed (adds a reviewer) or overnight (adds acceptance and tighter limits, and pushes)' -r
complete -c forge -n "__fish_forge_using_subcommand run" -l until -d 'Start no iteration after this local time, such as 07:00, or this long from now, such as 3h' -r
complete -c forge -n "__fish_forge_using_subcommand run" -l iterations -d 'Stop after this many iterations' -r
complete -c forge -n "__fish_forge_using_subcommand run" -l grant -d 'Save what headless agents may do: any of edits, checks, run, packages and sandbox (a person only)' -r
complete -c forge -n "__fish_forge_using_subcommand run" -l allow -d 'Save one more of Claude Code\'s allow rules, such as \'Bash(make *)\' (a person only)' -r
complete -c forge -n "__fish_forge_using_subcommand run" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand run" -l retry -d 'Open the tasks that were set aside again'
complete -c forge -n "__fish_forge_using_subcommand run" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand run" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand land" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand land" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand land" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand log" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand log" -l summary -d 'Give the one-page account in place of each iteration'
complete -c forge -n "__fish_forge_using_subcommand log" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand log" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand stop" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand stop" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand stop" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand statusline" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand statusline" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand statusline" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand continue" -l answer -d 'The answer to a question that Forge asked; give one for each, in order' -r
complete -c forge -n "__fish_forge_using_subcommand continue" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand continue" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand continue" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand completions" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand completions" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand completions" -s h -l help -d 'Print help'
complete -c forge -n "__fish_forge_using_subcommand schema" -s C -d 'Run as if started in DIR' -r
complete -c forge -n "__fish_forge_using_subcommand schema" -l json -d 'Print JSON, errors included'
complete -c forge -n "__fish_forge_using_subcommand schema" -s h -l help -d 'Print help'
