about: Several packages in one repository
briefs:
  3: >-
    Draw the graph of packages, and say which may depend on which.
  5: >-
    Name the package of each task, and put a package before those that use it.
  12: >-
    Say which packages are released, each with its version.
criteria:
  7:
    - id: G7-MONO-001
      description: The package graph has no cycle
      rule: { inspect: package-cycles }
