- id: forge-check
  name: forge check
  description: Judges every passed gate again from the files. Needs `forge` on PATH.
  entry: forge check
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: forge-verify
  name: forge verify
  description: Compares the branch with its merge-base, test by test. Needs `forge` on PATH, and no pipeline.
  entry: forge verify
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
