about: An app for Android or iOS
briefs:
  1: >-
    Say which system versions it runs on, which permissions it needs, and what works offline.
  2: >-
    Follow each platform in navigation, text sizes and touch targets.
  8: >-
    Deploying is a staged release through the stores. An installed version cannot be taken back, so the rollback
    is a halt or a switch.
  12: >-
    Raise the build number and the version in every app.
criteria:
  12:
    - id: G12-MOBILE-001
      description: Every app has its identifier and version
      rule: { inspect: app-identifiers }
    - id: G12-MOBILE-002
      description: The version rose since the last release
      rule: { inspect: app-version }
