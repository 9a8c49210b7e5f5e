# Copy this to .github/workflows/, and put the owner of your copy of Forge in place of OWNER.
name: Forge

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # Forge reads the commits that cite requirements, and checks out the base.
          fetch-depth: 0
          persist-credentials: false

      # Install what the project's own checks need here.

      - id: forge
        uses: OWNER/forge@main
        with:
          command: check

      - name: Show the findings in code scanning
        if: ${{ !cancelled() && steps.forge.outputs.sarif != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.forge.outputs.sarif }}

      - name: Keep the report
        if: ${{ !cancelled() && steps.forge.outputs.report != '' }}
        uses: actions/upload-artifact@v5
        with:
          name: forge-report
          path: |
            ${{ steps.forge.outputs.report }}
            ${{ steps.forge.outputs.junit }}
