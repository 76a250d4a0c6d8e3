name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  everything:
    name: Linters and all tests
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update -qq && sudo apt-get install -qq -y libreoffice-calc-nogui
      - run: scripts/test
        env:
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu # not the several GB of CUDA

  systems:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15, macos-15-intel, ubuntu-24.04, ubuntu-24.04-arm]
        python: ["3.11", "3.13"] # gensim, the tests' oracle, has no wheels for 3.14
        include:
          - os: macos-15-intel # has no PyTorch, which tests elsewhere need
            tests: >-
              tests/sources tests/corpus tests/dates tests/embed/test_kernel.py tests/embed/test_training.py
              tests/change/test_context_test.py tests/concepts/test_cfidf.py tests/cli
              tests/store/test_store.py tests/store/test_systems.py tests/releases/test_format1.py
              tests/runtime/test_shells_and_names.py
              tests/web/test_building.py
    defaults:
      run:
        shell: bash
    env:
      OMP_WAIT_POLICY: passive
      PIP_ONLY_BINARY: ":all:" # users have no compiler
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install and run the demo, as a user would
        run: |
          python -m pip install ".[demo]"
          wordtide demo -o "$RUNNER_TEMP/demo.study"
      - name: Install what the tests need
        run: |
          python -m pip install --editable ".[dev]" --extra-index-url https://download.pytorch.org/whl/cpu
          playwright install --with-deps chromium
      - name: Test, with Chromium as the only browser, and no LibreOffice
        run: pytest --numprocesses auto --dist loadfile -k "not firefox and not test_spreadsheets" ${{ matrix.tests }}

  newest:
    name: The demo on ${{ matrix.os }}, Python 3.14
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15, ubuntu-24.04]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - run: python -m pip install --only-binary ":all:" ".[demo]"
      - run: wordtide demo
