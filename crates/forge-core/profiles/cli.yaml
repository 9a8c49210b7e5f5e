about: A program that is run from a terminal
skips: [9]
briefs:
  2: >-
    Flows are command lines with their output. The design system is the tree of commands, the help text, the
    wording of errors and the exit statuses.
  6: >-
    Data goes to stdout and messages to stderr. Answer `--help`, and refuse an unknown option with status 2.
  8: >-
    Deploying is packaging: how it is built and installed on each platform, and how a bad version is withdrawn.
criteria:
  7:
    - id: G7-CLI-001
      description: The built program answers --help
      rule: { inspect: help }
    - id: G7-CLI-002
      description: It refuses misuse with a message and a failing status
      rule: { inspect: misuse }
