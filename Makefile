# Each target installs what it needs into .venv/ first. To use an environment that is already
# active, such as the conda one, name its programs' folder: `make demo BIN=$CONDA_PREFIX/bin`.
BIN ?= .venv/bin
needs = $(if $(filter .venv/bin,$(BIN)),.venv/has-$(1))
# The Python that .venv/ was made with, unless another is named: `make demo PYTHON=python3.13`.
PYTHON ?= $(if $(wildcard .venv/python-*),.venv/bin/python,python3)
VERSION := $(shell $(PYTHON) -c 'import sys; print(*sys.version_info[:2], sep=".")')

export PATH := $(abspath $(BIN)):$(PATH)
export OPENBLAS_NUM_THREADS := 1

QUICK := tests/reference tests/lms tests/kit/test_selfcheck.py

.PHONY: demo quick test test-lowest lint site mutants benchmark

demo: $(call needs,core)
	$(BIN)/lsq demo

# The tests that start no browser or kernel and grade no large class.
quick: $(call needs,test)
	$(BIN)/pytest -n auto --dist loadfile -q $(QUICK)

# A notebook's cells share a kernel, and a test file's tests share a graded class: hence loadfile.
# The tests start hundreds of processes, and with PYTHONDONTWRITEBYTECODE each would compile our code.
test: $(call needs,test)
	$(BIN)/python -m compileall -q lsq_grader lsq_kit lsq_reference
	$(BIN)/pytest -n auto --dist loadfile --nbval-lax --nbval-current-env tests course source release

# The same tests, with every dependency that pyproject.toml names at its lowest allowed version.
test-lowest: $(call needs,test)
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-lowest \
		--resolution lowest-direct --editable ".[site,test]"
	$(MAKE) test BIN=.venv-lowest/bin

lint: $(call needs,test)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

site: $(call needs,site)
	$(BIN)/lsq site

mutants: $(call needs,core)
	$(BIN)/python -m tools.mutants

benchmark: $(call needs,site)
	$(BIN)/python -m tools.benchmark

.venv/python-$(VERSION):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "This needs Python 3.11 \
	or later, and $(PYTHON) is $(VERSION). Name another, as in: make demo PYTHON=python3.13")'
	grep -qs '^version.* = $(VERSION)\.' .venv/pyvenv.cfg || $(PYTHON) -m venv --clear .venv
	touch $@

EXTRAS_site := [site]
EXTRAS_test := [site,test]
.venv/has-core .venv/has-site .venv/has-test: .venv/has-%: pyproject.toml .venv/python-$(VERSION)
	.venv/bin/python -m pip install --quiet --editable ".$(EXTRAS_$*)"
	touch $@
