artifacts:
  - { name: architecture.md }
  - { name: data-model.md }
  - { name: adr, on_request: true }
  - { name: c4-diagrams.md, on_request: true }
  - { name: api-contracts.md, on_request: true }
criteria:
  - id: G3-001
    description: architecture.md has the sections Overview and Components
    rule:
      written:
        file: architecture.md
        sections:
          - { name: Overview, or: [context, summary, introduction, approach] }
          - { name: Components, or: [component, module*, containers, services, building blocks, structure] }
  - id: G3-002
    description: architecture.md says how each non-functional requirement is met
    rule: { carried: { files: [architecture.md, adr], scope: non-functional } }
  - id: G3-003
    description: data-model.md describes the data, or says that there is none
    rule: { log: { file: data-model.md } }
  - id: G3-004
    description: adr/ has a record with Context, Decision and Consequences
    rule:
      written:
        file: adr
        sections:
          - { name: Context, or: [problem, background] }
          - { name: Decision, or: [outcome] }
          - { name: Consequences, or: [trade offs, tradeoffs, implications] }
  - id: G3-005
    description: No template text is left in the optional files
    rule: { finished: { files: [c4-diagrams.md, api-contracts.md] } }
  - id: G3-006
    description: No undefined requirement is cited
    rule: { defined: { files: &all [architecture.md, data-model.md, adr, c4-diagrams.md, api-contracts.md] } }
  - id: G3-007
    description: No cited requirement was reworded since
    severity: warning
    rule: { current: { files: *all } }
