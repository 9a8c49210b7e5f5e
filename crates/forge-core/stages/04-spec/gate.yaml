artifacts:
  - { name: technical-spec.md }
  - { name: interface-spec.md }
  - { name: test-strategy.md }
criteria:
  - id: G4-001
    description: technical-spec.md has the sections Design and Error handling
    rule:
      written:
        file: technical-spec.md
        sections:
          - { name: Design, or: [behavio*, component*, module*, implementation, algorithm*] }
          - { name: Error handling, or: [error*, failure*] }
  - id: G4-002
    description: The spec says how each functional requirement is met
    rule: { carried: { files: [technical-spec.md, interface-spec.md], scope: functional } }
  - id: G4-003
    description: interface-spec.md is written out
    rule: { written: { file: interface-spec.md } }
  - id: G4-004
    description: test-strategy.md is written out
    rule: { written: { file: test-strategy.md } }
  - id: G4-005
    description: No undefined requirement is cited
    rule: { defined: { files: &all [technical-spec.md, interface-spec.md, test-strategy.md] } }
  - id: G4-006
    description: No cited requirement was reworded since
    severity: warning
    rule: { current: { files: *all } }
