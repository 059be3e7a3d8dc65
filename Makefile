# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-floors lint

demo: .venv/installed
	$(BIN)/odpkit demo

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

# The crawler's tests, with the oldest version of each dependency that pyproject.toml allows.
test-floors: .venv/installed-dev
	$(BIN)/uv venv -q --clear --python $(BIN)/python .venv/floors
	$(BIN)/uv pip install -q --python .venv/floors --resolution lowest-direct -r pyproject.toml -e . \
		'hypothesis>=6.140' 'pytest>=9' 'pytest-timeout>=2.4' 'trustme>=1.2'
	.venv/floors/bin/pytest -q tests/crawler/fetch tests/crawler/test_store.py tests/crawler/test_workers.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[dev]'
	touch $@ .venv/installed
