name: Forge
description: Judge every passed gate again, or compare a change with its base test by test. Needs no model.
branding:
  icon: check-circle
  color: blue

inputs:
  command:
    description: "`check` judges the pipeline's gates. `verify` compares the change with its base, and needs no pipeline."
    default: check
  base:
    description: The revision to compare with. It must have been fetched. Empty means none for `check`, and the default branch for `verify`.
    default: ${{ github.event.pull_request.base.sha }}
  no-overrides:
    description: With `true`, `check` fails on an override whose gate still fails.
    default: "false"
  working-directory:
    description: The project's folder.
    default: .

outputs:
  passed:
    description: "`true` or `false`. It is empty, like the files, if Forge came to no verdict."
    value: ${{ steps.judge.outputs.passed }}
  markdown:
    description: The path of the summary, for a comment on the pull request.
    value: ${{ steps.judge.outputs.markdown }}
  sarif:
    description: The path of the SARIF file.
    value: ${{ steps.judge.outputs.sarif }}
  junit:
    description: The path of the JUnit XML file.
    value: ${{ steps.judge.outputs.junit }}
  report:
    description: The path of the HTML report.
    value: ${{ steps.judge.outputs.report }}

runs:
  using: composite
  steps:
    - name: Build Forge, unless it is on PATH
      shell: bash
      run: |
        # Other programs are called forge too.
        if [[ $(forge check --help 2>/dev/null) == *--sarif*--junit* ]]; then
          exit 0
        fi
        # From here, the project's own choice of toolchain does not apply.
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path crates/forge-cli --root "$RUNNER_TEMP/forge"
        echo "$RUNNER_TEMP/forge/bin" >>"$GITHUB_PATH"

    - name: Run Forge
      id: judge
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_NO_OVERRIDES: ${{ inputs.no-overrides }}
        INPUT_FOLDER: ${{ inputs.working-directory }}
      run: |
        case "$INPUT_COMMAND $INPUT_NO_OVERRIDES" in
          "check true") arguments=(check --no-overrides) ;;
          "check false" | "verify false") arguments=("$INPUT_COMMAND") ;;
          *)
            echo "::error::command must be check or verify, and no-overrides true or false; only check takes true"
            exit 2
            ;;
        esac
        if [ -n "$INPUT_BASE" ]; then
          arguments+=("--base=$INPUT_BASE")
        fi
        # Outside the checkout, the files are no part of the tree that is judged.
        out=$(mktemp -d "$RUNNER_TEMP/forge.XXXXXX")

        # What a test prints is text, and no command to the runner.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$token"
        trap 'echo "::$token::"' EXIT

        status=0
        forge -C "$INPUT_FOLDER" "${arguments[@]}" \
          --markdown "$out/forge.md" --sarif "$out/forge.sarif" --junit "$out/forge.xml" 2>&1 || status=$?
        if [ "$status" -gt 1 ]; then
          exit "$status"
        fi
        cat "$out/forge.md" >>"$GITHUB_STEP_SUMMARY"
        {
          echo "passed=$([ "$status" = 0 ] && echo true || echo false)"
          echo "markdown=$out/forge.md"
          echo "sarif=$out/forge.sarif"
          echo "junit=$out/forge.xml"
        } >>"$GITHUB_OUTPUT"
        if forge -C "$INPUT_FOLDER" report --out "$out/forge.html" 2>&1; then
          echo "report=$out/forge.html" >>"$GITHUB_OUTPUT"
        fi
        exit "$status"
