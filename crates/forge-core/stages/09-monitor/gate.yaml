artifacts:
  - { name: observability.md }
  - { name: incident-log.md }
  - { name: health-report.md, per_cycle: true, on_request: true }
criteria:
  - id: G9-001
    description: observability.md has the sections Signals, Objectives and Alerts
    rule:
      written:
        file: observability.md
        sections:
          - { name: Signals, or: [metrics, logs, logging, monitoring, telemetry] }
          - { name: Objectives, or: [slo, slos, sli, slis, targets, service level*] }
          - { name: Alerts, or: [alert*], may_be_empty: true }
  - id: G9-002
    description: incident-log.md lists the incidents, or says that there were none
    rule: { log: { file: incident-log.md } }
  - id: G9-003
    description: No template text is left in health-report.md
    rule: { finished: { files: [health-report.md] } }
  - id: G9-004
    description: No undefined requirement is cited
    rule: { defined: { files: [observability.md, incident-log.md, health-report.md] } }
