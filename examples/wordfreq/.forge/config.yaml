version: 1

# The commands that Forge runs itself to judge the project.
checks:
  build: cargo build
  test: cargo test
