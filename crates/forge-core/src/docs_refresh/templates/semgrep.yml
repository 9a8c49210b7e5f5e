# Starter rules. When a mistake is made twice, add one for it.
# Run them with: semgrep scan --config .semgrep/rules.yml --metrics off
rules:
  - id: python-shell-from-variable
    languages: [python]
    severity: ERROR
    message: A shell will interpret this value. Pass a list of arguments, without shell=True.
    patterns:
      - pattern-either:
          - pattern: subprocess.$CALL(..., shell=True, ...)
          - pattern: os.system(...)
      - pattern-not: subprocess.$CALL("...", ...)
      - pattern-not: os.system("...")

  - id: python-sql-from-text
    languages: [python]
    severity: ERROR
    message: A value is pasted into SQL. Pass it as a parameter.
    pattern-either:
      - pattern: $CURSOR.execute(f"...{$VALUE}...", ...)
      - pattern: $CURSOR.execute("..." % $VALUE, ...)
      - pattern: $CURSOR.execute("...".format(...), ...)

  - id: python-swallowed-exception
    languages: [python]
    severity: WARNING
    message: Every error is dropped here. Catch the one that you expect, or log it.
    pattern-either:
      - pattern: |
          try:
            ...
          except:
            pass
      - pattern: |
          try:
            ...
          except Exception:
            pass

  - id: js-eval-of-variable
    languages: [javascript, typescript]
    severity: ERROR
    message: This runs a value as code. Parse it instead.
    patterns:
      - pattern: eval(...)
      - pattern-not: eval("...")

  - id: js-async-foreach
    languages: [javascript, typescript]
    severity: WARNING
    message: forEach does not wait for an async callback. Use for...of, or Promise.all with map.
    patterns:
      - pattern: $LIST.forEach($CALLBACK)
      - metavariable-regex:
          metavariable: $CALLBACK
          regex: ^async\b

  - id: js-focused-test
    languages: [javascript, typescript]
    severity: ERROR
    message: This keeps the file's other tests from running. Remove `.only`.
    pattern-either:
      - pattern: it.only(...)
      - pattern: test.only(...)
      - pattern: describe.only(...)

  - id: rust-certificates-unchecked
    languages: [rust]
    severity: ERROR
    message: Any server is trusted here. Add the certificate that you need as a root.
    pattern: $BUILDER.danger_accept_invalid_certs(true)

  - id: rust-leftover-dbg
    languages: [rust]
    severity: WARNING
    message: dbg! prints in release builds too. Remove it, or log.
    pattern: dbg!(...)

  - id: go-certificates-unchecked
    languages: [go]
    severity: ERROR
    message: Any server is trusted here. Add the certificate that you need to RootCAs.
    pattern: "tls.Config{..., InsecureSkipVerify: true, ...}"
