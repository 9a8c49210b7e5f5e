about: A web application with its own pages
briefs:
  2: >-
    Give each colour as a token, such as `--color-accent`, and say how each page behaves from 320 to 1440 pixels
    wide, and when it is empty, loading or failing.
  3: >-
    List the routes, and say what runs on the server and what in the browser.
  6: >-
    Define the tokens once, and use no colour anywhere else.
  7: >-
    Try each flow with the keyboard alone, and check contrast against WCAG AA.
criteria:
  6:
    - id: G6-FS-001
      description: Colours come from design tokens
      rule: { inspect: design-tokens }
    - id: G6-FS-002
      description: The bundle is within its budget
      rule: { inspect: bundle-size }
