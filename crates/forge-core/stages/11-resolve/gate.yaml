artifacts:
  - { name: hotfixes.md, per_cycle: true }
  - { name: backlog-updates.md }
criteria:
  - id: G11-001
    description: hotfixes.md lists the fixes, or says that there were none
    rule: { log: { file: hotfixes.md } }
  - id: G11-002
    description: Every fix names a regression test that passed
    rule: { regressions: { file: hotfixes.md } }
  - id: G11-003
    description: The project's checks pass when Forge runs them
    rule: checks
  - id: G11-004
    description: backlog-updates.md says what is left, or that nothing is
    rule: { log: { file: backlog-updates.md } }
  - id: G11-005
    description: No undefined requirement is cited
    rule: { defined: { files: [hotfixes.md, backlog-updates.md] } }
