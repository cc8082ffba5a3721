PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
SOURCE ?= examples/bookmarks.jsonl
CORPORA ?= corpora
BIN := .venv/bin

.PHONY: demo install test test-cluster lint bench

# Set-up speaks on stderr, so that a target's own output can be piped.
.venv/installed: pyproject.toml
	@echo "Installing Graffiti into .venv" >&2
	@test -x $(BIN)/pip$(PYTHON_VERSION) || $(PYTHON) -m venv --clear .venv
	@$(BIN)/pip install --quiet --editable . >&2
	@touch $@

.venv/installed-%: .venv/installed
	@$(BIN)/pip install --quiet --editable '.[$*]' >&2
	@touch $@

install: .venv/installed

# Each source gets a store of its own, so that the example's tags never mix with yours.
demo: export DEMO_SOURCE := $(value SOURCE)
demo: .venv/installed
	@$(BIN)/graffiti run "$$DEMO_SOURCE" $(OPTIONS) \
		--store ".demo/$$(printf %s "$$DEMO_SOURCE" | cksum | cut -d' ' -f1)"

test: .venv/installed-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-cluster: .venv/installed-test
	$(BIN)/pytest -m cluster tests/cluster

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.peers/installed:
	$(PYTHON) -m venv .peers
	.peers/bin/pip install --quiet -r benchmarks/peers.txt
	@touch $@

bench: .venv/installed .peers/installed
	$(BIN)/python -m benchmarks.speed $(CORPORA) --peers .peers/bin/python $(OPTIONS)
