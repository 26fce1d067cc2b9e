PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint sample

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: .venv/.installed
	$(BIN)/workbench demo

test: .venv/.installed
	$(BIN)/python -m pytest --numprocesses auto

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict workbench
	$(BIN)/lint-imports

sample: .venv/.installed
	rm -f sample.duckdb
	$(BIN)/workbench sample --db sample.duckdb
