about: A package that other code depends on
skips: [8, 9]
briefs:
  2: >-
    The user is a programmer. Flows are examples of calling code, and the design system is the conventions of the
    public API.
  4: >-
    List every public name. Whatever is public must be kept until the next major version.
  12: >-
    Raise the version in the manifest as far as the API changed, and say in the changelog what replaces anything
    that is gone.
criteria:
  12:
    - id: G12-LIB-001
      description: The changelog tells of this version and what it removed
      rule: { inspect: changelog }
    - id: G12-LIB-002
      description: The version agrees with the change to the API
      rule: { inspect: api-version }
