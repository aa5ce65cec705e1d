PYTHON ?= python3
BIN := .venv/bin
STORAGE := launch/test_installing.py launch/test_launch.py launch/test_links.py \
	launch/test_roster.py assignments/test_grades.py assignments/test_delivery.py \
	notes/test_notes.py test_bad_input.py library privacy server/test_releases.py practice/test_answering.py
QUICK := analysis epub_tools lti_app scoring tests/analysis tests/epub_tools \
	$(addprefix tests/lti_app/,core launch/test_launch.py notes/test_notes.py reader/test_reader.py)

.PHONY: install demo test test-quick test-cluster lint lint-types lint-rest

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/foreread demo

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# For while you work: the doctests, the two libraries, and the heart of the web application.
test-quick: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile --quick -rfE $(QUICK)

# The storage, job and launch tests once more, on PostgreSQL and S3.
test-cluster: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile --cluster $(addprefix tests/lti_app/,$(STORAGE))

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

# Two halves, so that `make --jobs 2 lint` has a core for mypy and one for the rest.
lint: lint-types lint-rest

lint-types: install
	$(BIN)/mypy

lint-rest: install node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	npm run --silent lint
