PYTHON ?= $(firstword $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done))
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Python's packages download and install while the compilers run.
TOGETHER := $(MAKE) --no-print-directory --silent -j2

.PHONY: run run-team build build-dev compile test test-programs lint bench wheel wheel-aarch64 api-types

run: build
	exec $(BIN)/pqlab serve $(ARGS)

run-team: build
	exec $(BIN)/python -m tools.run_team $(ARGS)

build:
	@$(TOGETHER) .venv/.installed compile

build-dev:
	@$(TOGETHER) .venv/.installed-dev compile

compile: .venv/.build-tools
	@$(BIN)/python -m tools.build

test:
	@$(TOGETHER) test-programs compile
	$(BIN)/python -m tools.check

test-programs: .venv/.installed-dev
	@$(BIN)/python -m tools.test_programs

lint: build-dev
	$(BIN)/python -m tools.check --lint-only

bench:
	@$(TOGETHER) test-programs compile
	$(BIN)/python -m benchmarks

wheel: .venv/.build-tools
	$(BIN)/python -m hatchling build --target wheel

wheel-aarch64: .venv/.installed
	$(BIN)/python -m tools.cross

api-types: .venv/.installed
	$(BIN)/python -m tools.api_types

.venv/.build-tools: requirements.txt
	@test -n "$(PYTHON)" || { echo "pqlab needs Python 3.11 or later; set PYTHON=/path/to/python"; exit 1; }
	@$(PYTHON) -m tools.build.preflight
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv || { echo "Python's venv module is missing: run 'sudo apt install python3-venv'"; exit 1; }
	@$(PIP) --constraint requirements.txt cmake editables hatchling ninja
	@touch $@

.venv/.installed: requirements.txt pyproject.toml | .venv/.build-tools
	@echo "Installing Python packages into .venv"
	@$(PIP) -r requirements.txt
	@$(PIP) --no-deps --no-build-isolation --editable .
	@touch $@

.venv/.installed-dev: requirements-dev.txt .venv/.installed
	@$(PIP) -r requirements-dev.txt
	@touch $@
