artifacts:
  - { name: srs.md }
criteria:
  - id: G1-001
    description: The spec has an overview and no template text
    rule:
      written:
        file: srs.md
        sections:
          - { name: Overview, or: [introduction, purpose, summary, scope, background, goal*, vision] }
  - id: G1-002
    description: Every requirement has its own ID and a statement
    rule: { stated: { file: srs.md } }
  - id: G1-003
    description: Every functional requirement has an acceptance criterion
    rule: { acceptance: { file: srs.md } }
  - id: G1-004
    description: No approved requirement was dropped or deferred without a person
    rule: kept
  - id: G1-005
    description: The spec cites no undefined requirement
    rule: { defined: { files: [srs.md] } }
  - id: G1-006
    description: There is a non-functional requirement
    severity: warning
    rule: { qualities: { file: srs.md } }
