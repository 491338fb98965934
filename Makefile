PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test install

run: install
	$(BIN)/joulecast run experiment=china_security
	$(BIN)/joulecast run experiment=china_consumption
	$(BIN)/joulecast run experiment=china_outlook

test: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto --maxprocesses 4

install: .venv/with-joulecast

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/with-joulecast: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e .
	touch $@

.venv/with-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[dev,cluster]'
	touch $@ .venv/with-joulecast
