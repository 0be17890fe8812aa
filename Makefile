# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint check bench peers screenshot clean

run: .venv/app
	@$(BIN)/deltastep $(ARGS)

test: .venv/dev
	$(BIN)/pytest $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check: lint test

bench: .venv/dev
	$(BIN)/python -m bench $(ARGS)

peers: .venv/dev
	$(BIN)/pip install --quiet -e '.[peers]'

screenshot: .venv/app
	$(BIN)/deltastep export mazur -o docs/screenshot.svg --force

clean:
	rm -rf .venv build *.egg-info

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "deltastep needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e '.[dev]'
	@touch $@ .venv/app
