name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", resolution: lowest-direct, everything: "" }
          - { python: "3.15", resolution: highest, everything: --all-groups }
    env:
      UV_PYTHON: ${{ matrix.python }}
      UV_RESOLUTION: ${{ matrix.resolution }}
    steps:
      - uses: actions/checkout@v4
      - run: pipx install uv
      - run: uv sync --all-extras ${{ matrix.everything }}
      # With CI set, no test may skip. The peer packages do not install beside our lowest versions.
      - if: matrix.everything == ''
        run: env -u CI uv run pytest -n auto
      - if: matrix.everything != ''
        run: uv run pytest -n auto
