PYTHON ?= $(firstword $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done))
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run build test lint bench wheel api-types

run: build
	exec $(BIN)/pqlab serve $(ARGS)

build: .venv/.installed
	@$(BIN)/python -m tools.build

test: build .venv/.installed-dev
	$(BIN)/python -m tools.check

lint: build .venv/.installed-dev
	$(BIN)/python -m tools.check --lint-only

bench: build
	$(BIN)/python -m benchmarks

wheel: .venv/.installed
	$(BIN)/python -m hatchling build --target wheel

api-types: .venv/.installed
	$(BIN)/python -m tools.api_types

.venv/.installed: requirements.txt pyproject.toml
	@test -n "$(PYTHON)" || { echo "pqlab needs Python 3.11 or later; set PYTHON=/path/to/python"; exit 1; }
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv || { echo "Python's venv module is missing: run 'sudo apt install python3-venv'"; exit 1; }
	@echo "Installing Python packages into .venv"
	@$(PIP) -r requirements.txt
	@$(PIP) --no-deps --no-build-isolation --editable .
	@touch $@

.venv/.installed-dev: requirements-dev.txt .venv/.installed
	@$(PIP) -r requirements-dev.txt
	@touch $@
