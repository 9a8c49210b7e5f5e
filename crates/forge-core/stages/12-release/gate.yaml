artifacts:
  - { name: release-notes.md, per_cycle: true }
  - { name: release-checklist.md, per_cycle: true }
  - { name: retrospective.md, per_cycle: true }
criteria:
  - id: G12-001
    description: release-notes.md has the sections Changes and Known issues
    rule:
      written:
        file: release-notes.md
        sections:
          - { name: Changes, or: [what s new, highlights, added, features, changed, fixed] }
          - { name: Known issues, or: [limitations, known], may_be_empty: true }
  - id: G12-002
    description: The notes name a new version
    rule: { versioned: { file: release-notes.md } }
  - id: G12-003
    description: Every item of release-checklist.md is ticked
    rule: { ticked: { file: release-checklist.md } }
  - id: G12-004
    description: retrospective.md says what went well, what did not and what to change
    rule:
      written:
        file: retrospective.md
        sections:
          - { name: What went well, or: [went well, worked, keep] }
          - { name: What did not go well, or: [didn t, did not, went wrong, badly, improve*, better, challenges], may_be_empty: true }
          - { name: Actions, or: [action*, differently, next*, lessons, change*], may_be_empty: true }
  - id: G12-005
    description: No P0 or P1 is open
    rule: { nothing-urgent: { files: [eval-report.md, incident-log.md, triage.md, hotfixes.md, backlog-updates.md, release-notes.md] } }
  - id: G12-006
    description: The project's checks pass when Forge runs them
    rule: checks
  - id: G12-007
    description: The notes cite no undefined requirement
    rule: { defined: { files: [release-notes.md] } }
  - id: G12-008
    description: CHANGELOG.md has an entry for the version
    severity: warning
    rule: { changelog: { file: CHANGELOG.md, notes: release-notes.md } }
