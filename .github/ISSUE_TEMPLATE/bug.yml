name: Bug report
description: A wrong verdict, blocked honest work, lost work, or anything else that is broken
body:
  - type: textarea
    id: what
    attributes:
      label: What happened, and what should have
      description: Give the command or the prompt, and all that Forge printed.
    validations:
      required: true
  - type: textarea
    id: steps
    attributes:
      label: How to see it again
      description: The fewest files and commands that show it. For a misread spec or test report, a few of its lines.
  - type: textarea
    id: doctor
    attributes:
      label: Your system, and the output of `forge --version` and `forge doctor`
      description: Doctor prints paths. Remove whatever is private.
      render: text
    validations:
      required: true
