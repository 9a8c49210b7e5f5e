artifacts:
  - { name: progress.md }
  - { name: decisions.md, on_request: true }
criteria:
  - id: G6-001
    description: Every task is marked as done
    rule: { tasks-done: { file: progress.md } }
  - id: G6-002
    description: The project's checks pass when Forge runs them
    rule: checks
  - id: G6-003
    description: Every functional requirement has a test that passed and asserts something
    rule: proven
  - id: G6-004
    description: No requirement changed after it was proven
    rule: unchanged
  - id: G6-005
    description: No template text is left
    rule: { finished: { files: &all [progress.md, decisions.md] } }
  - id: G6-006
    description: No undefined requirement is cited
    rule: { defined: { files: *all } }
