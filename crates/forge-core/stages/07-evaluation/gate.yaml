artifacts:
  - { name: eval-report.md, per_cycle: true }
  - { name: test-results.md, per_cycle: true, on_request: true }
criteria:
  - id: G7-001
    description: eval-report.md has the sections Summary, Security review and Findings
    rule:
      written:
        file: eval-report.md
        sections:
          - { name: Summary, or: [overview, verdict, conclusion] }
          - { name: Security review, or: [security] }
          - { name: Findings, or: [issues, defects, bugs], may_be_empty: true }
  - id: G7-002
    description: Every non-functional requirement is measured and met
    rule: { evaluated: { file: eval-report.md } }
  - id: G7-003
    description: The project's checks pass when Forge runs them
    rule: checks
  - id: G7-004
    description: No template text is left in test-results.md
    rule: { finished: { files: [test-results.md] } }
  - id: G7-005
    description: No undefined requirement is cited
    rule: { defined: { files: &all [eval-report.md, test-results.md] } }
  - id: G7-006
    description: No requirement was reworded after it was evaluated
    rule: { current: { files: *all } }
