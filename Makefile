PYTHON ?= python3
BIN := .venv/bin
TESTS ?= -n auto --maxprocesses 4

.PHONY: run app docs docs-reference docs-renew test test-lowest install

run: install
	$(BIN)/joulecast run --brief experiment=china_security
	$(BIN)/joulecast run --brief experiment=china_consumption
	$(BIN)/joulecast run --brief experiment=china_outlook
	$(BIN)/joulecast run --brief experiment=china_transition

app: install
	$(BIN)/joulecast app

docs: .venv/with-docs
	$(BIN)/mkdocs build
	@echo "The manual is in site/. To read and search it: $(BIN)/mkdocs serve"

docs-reference: install
	PYTHONPATH=scripts $(BIN)/python -m manual.reference

# The guide's outputs and pictures too. Needs Chromium.
docs-renew: .venv/with-dev docs-reference
	PYTHONPATH=scripts $(BIN)/python -m manual.renew

test: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto --maxprocesses 4

# The tests on the oldest release that pyproject.toml allows of each dependency. Needs uv.
test-lowest:
	uv venv --clear --python 3.11 .venv-lowest
	uv pip install --python .venv-lowest --resolution lowest-direct -e '.[cluster]'
	uv pip freeze --python .venv-lowest --exclude-editable > .venv-lowest/lowest.txt
	uv pip install --python .venv-lowest -c .venv-lowest/lowest.txt -e '.[dev]' pip
	.venv-lowest/bin/pytest -q $(TESTS)

install: .venv/with-joulecast

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/with-joulecast: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e .
	touch $@

.venv/with-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[dev,cluster]'
	touch $@ .venv/with-joulecast

.venv/with-docs: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[docs]'
	touch $@ .venv/with-joulecast
