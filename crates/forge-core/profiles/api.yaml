about: An HTTP service that other programs call
briefs:
  1: >-
    Name each operation by its method and path, such as `GET /orders/{id}`, with who may call it and how it fails.
  2: >-
    The user is a developer. Flows are sequences of calls, and the design system is the conventions for names,
    paging and errors.
  3: >-
    Write the contract as `openapi.yaml`, in `docs/` while code is shut. Give each operation `x-requirements` with
    the IDs that it serves.
  7: >-
    Review authentication on each operation, and measure latency under load.
  9: >-
    Alert on the share of errors and on the slowest percentile of latency.
criteria:
  7:
    - id: G7-API-001
      description: The OpenAPI file is valid
      rule: { inspect: openapi-valid }
    - id: G7-API-002
      description: Every operation serves a requirement
      rule: { inspect: openapi-traced }
    - id: G7-API-003
      description: Nothing breaks against the base
      rule: { inspect: openapi-compatible }
