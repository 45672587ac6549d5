# Each target sets up a virtual environment in .venv if it has to.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: check test lint benchmark

check: .venv/.core
	$(BIN)/exactmix check

test: .venv/.test
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.benchmark
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	touch $@
