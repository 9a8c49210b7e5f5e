artifacts:
  - { name: feedback-log.md }
  - { name: triage.md }
criteria:
  - id: G10-001
    description: feedback-log.md lists the feedback, or says that there is none
    rule: { log: { file: feedback-log.md } }
  - id: G10-002
    description: triage.md is written
    rule: { log: { file: triage.md } }
  - id: G10-003
    description: Every item of feedback has a priority
    rule: { triaged: { log: feedback-log.md, triage: triage.md } }
  - id: G10-004
    description: No undefined requirement is cited
    rule: { defined: { files: [feedback-log.md, triage.md] } }
