artifacts:
  - { name: task-dag.md }
  - { name: risk-register.md }
  - { name: milestones.md }
criteria:
  - id: G5-001
    description: The task list has no template text
    rule: { finished: { files: [task-dag.md] } }
  - id: G5-002
    description: Every task has its own ID and says when it is done
    rule: { tasks: { file: task-dag.md } }
  - id: G5-003
    description: Dependencies name real tasks and form no cycle
    rule: { acyclic: { file: task-dag.md } }
  - id: G5-004
    description: Every requirement has a task
    rule: { planned: { file: task-dag.md } }
  - id: G5-005
    description: No undefined requirement is cited
    rule: { defined: { files: &all [task-dag.md, risk-register.md, milestones.md] } }
  - id: G5-006
    description: risk-register.md names the risks, or says that there are none
    severity: warning
    rule: { log: { file: risk-register.md } }
  - id: G5-007
    description: milestones.md is written
    severity: warning
    rule: { log: { file: milestones.md } }
  - id: G5-008
    description: No cited requirement was reworded since
    severity: warning
    rule: { current: { files: *all } }
