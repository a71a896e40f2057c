name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      matrix:
        python: ["3.11", "3.13", "3.14"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run

  # The route without Landlock needs root, so the job above skips it.
  confinement-as-root:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m venv .venv && .venv/bin/pip install --editable ".[test]"
      - run: sudo .venv/bin/pytest tests/sandbox/test_{confinement,platforms}.py tests/transfer/test_gradescope.py

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m venv .venv && .venv/bin/pip install --editable ".[test]"
      - run: .venv/bin/pytest tests/sandbox/test_{confinement,platforms,misbehaving_code}.py

  # npm and PyPI have no Matplotlib, SciPy or scikit-learn for WebAssembly. Pyodide's release has.
  full-pyodide:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m venv .venv && .venv/bin/pip install --editable ".[site,test]"
      - name: Unpack the distribution that the kernel is made for
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          version=$(.venv/bin/python -c "from jupyterlite_pyodide_kernel import constants; print(constants.PYODIDE_VERSION)")
          gh release download "$version" --repo pyodide/pyodide --pattern "pyodide-$version.tar.bz2" --output - |
            tar --extract --bzip2 --directory "$RUNNER_TEMP"
      - run: .venv/bin/pytest tests/site/test_in_pyodide.py
        env:
          LSQ_PYODIDE: ${{ runner.temp }}/pyodide
          LSQ_ALL_LABS: "1"
          LSQ_ALL_SLIDERS: "1"

  container:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: docker build -t lsq .
      - run: docker run --rm --network none -v "$RUNNER_TEMP:/private/course" lsq demo
