artifacts:
  - { name: deploy-plan.md }
  - { name: deploy-log.md, per_cycle: true }
criteria:
  - id: G8-001
    description: deploy-plan.md has the sections Target, Steps, Verification and Rollback
    rule:
      written:
        file: deploy-plan.md
        sections:
          - { name: Target, or: [targets, environment*, prerequisites, infrastructure] }
          - { name: Steps, or: [procedure, runbook, rollout, deploy*, install*] }
          - { name: Verification, or: [verify*, smoke, validation, health*] }
          - { name: Rollback, or: [roll back, rolling back, revert*] }
  - id: G8-002
    description: deploy-log.md says what was run, or that nothing was
    rule: { log: { file: deploy-log.md } }
  - id: G8-003
    description: No undefined requirement is cited
    rule: { defined: { files: [deploy-plan.md, deploy-log.md] } }
