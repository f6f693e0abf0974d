PYTHON ?= python3
EXTRAS ?= test
CORES ?= all
DATA ?= data
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/installed-$(EXTRAS)
	$(BIN)/snakemake demo --cores $(CORES) --quiet rules
	@echo "Open results/demo/report.html"

test: .venv/installed-$(EXTRAS)
	$(BIN)/pytest

lint: .venv/installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks.stages $(DATA)
	$(BIN)/python -m benchmarks.end_to_end $(DATA)

.venv/installed-%: pyproject.toml envs/constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint envs/constraints.txt --editable '.[$*]'
	touch $@
