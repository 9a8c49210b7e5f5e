artifacts:
  - { name: prd.md }
  - { name: user-flows.md }
  - { name: design-system.md }
criteria:
  - id: G2-001
    description: prd.md has the sections Problem, Users, Features and Out of scope
    rule:
      written:
        file: prd.md
        sections:
          - { name: Problem, or: [overview, goal*, background, summary, purpose, vision] }
          - { name: Users, or: [user, persona*, audience, customers, who] }
          - { name: Features, or: [feature, feat, capabilities, stories, requirements] }
          - { name: Out of scope, or: [non goals, not in scope, scope], may_be_empty: true }
  - id: G2-002
    description: prd.md says how every requirement is met
    rule: { carried: { files: [prd.md], scope: all } }
  - id: G2-003
    description: user-flows.md is written out
    rule: { written: { file: user-flows.md } }
  - id: G2-004
    description: design-system.md gives the conventions, or says that none apply
    rule: { log: { file: design-system.md } }
  - id: G2-005
    description: No undefined requirement is cited
    rule: { defined: { files: &all [prd.md, user-flows.md, design-system.md] } }
  - id: G2-006
    description: No cited requirement was reworded since
    severity: warning
    rule: { current: { files: *all } }
