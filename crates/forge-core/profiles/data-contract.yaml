about: Schemas that other systems read and write
skips: [2]
briefs:
  1: >-
    Name the producers and consumers of each schema.
  3: >-
    Say how schemas evolve: new fields are optional, none is removed or renumbered, and a break is a new schema.
  8: >-
    Deploying is publishing the schemas. Say in which order readers and writers are upgraded.
criteria:
  7:
    - id: G7-DC-001
      description: Every schema is compatible with the base
      rule: { inspect: schemas-compatible }
