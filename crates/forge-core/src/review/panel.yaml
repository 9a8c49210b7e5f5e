brief: >-
  Review the change below as its {reviewer} reviewer. Others cover the other subjects, so keep to
  yours: {subject} Report only what this change introduces or exposes, and read the surrounding code
  before you report something that depends on it. Give each finding the file, the line in the new
  file, a short title, and in its detail what goes wrong and how to mend it. Use critical for lost
  data or an open door, high for what should stop a merge, medium for what should be mended soon, low
  for what can wait, and info for a remark. If you find nothing, give an empty list.
reviewers:
  correctness: >-
    wrong logic, missed edge cases, unhandled errors, races, broken callers, and tests that do not
    test what they claim.
  security: >-
    injection, missing authentication or authorisation, exposed secrets, unsafe handling of paths and
    untrusted input, and misused cryptography.
  performance: >-
    needless work on a path that runs often, queries in loops, unbounded growth, blocking calls, and
    algorithms that will not bear the sizes that they will meet.
  conventions: >-
    departures from this project's own rules and habits, duplicated logic, misleading names and
    comments, dead code, and documents that the change makes untrue.
schema:
  type: object
  required: [findings]
  properties:
    findings:
      type: array
      items:
        type: object
        required: [file, severity, title, detail]
        properties:
          file: {type: string}
          line: {type: [integer, "null"], minimum: 0}
          severity: {type: string, enum: [critical, high, medium, low, info]}
          title: {type: string}
          detail: {type: string}
