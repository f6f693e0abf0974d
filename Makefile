PYTHON ?= python3
EXTRAS ?= test
CORES ?= all
DATA ?= data
FIELDS ?= $(DATA)/fields
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/installed-$(EXTRAS)
	$(BIN)/snakemake demo --cores $(CORES) --quiet rules
	@echo "Open results/demo/report.html"

test: .venv/installed-$(EXTRAS)
	$(BIN)/pytest --numprocesses 3 --dist loadfile

lint: .venv/installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

bench: .venv/installed-bench .venv/baseline/installed
	$(BIN)/python -m benchmarks.stages $(DATA)
	$(BIN)/python -m benchmarks.end_to_end $(DATA)
	$(BIN)/python -m benchmarks.fields $(FIELDS) results/fields .venv/baseline/bin/python
	$(BIN)/python -m benchmarks.novelty results/fields

# The baseline's libraries are large, and kept apart from salbow's.
.venv/baseline/installed:
	$(PYTHON) -m venv .venv/baseline
	.venv/baseline/bin/pip install --quiet torch==2.13.0 transformers pillow scikit-learn
	touch $@

.venv/installed-%: pyproject.toml envs/constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint envs/constraints.txt --editable '.[$*]'
	touch $@
