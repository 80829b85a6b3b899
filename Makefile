PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/pytest $(PYTEST_FLAGS)
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile
SETUP := tests/python/actions/init tests/python/upgrade tests/python/aws/test_setup.py
LONG := $(addprefix tests/python/,macros/test_histories.py macros/test_crashes.py actions/erase/test_histories.py \
	actions/past/test_random_past.py actions/run/test_hardship.py actions/run/test_daily.py actions/add/test_public_data.py)
STUDIO := tests/python/studio

export DBT_SEND_ANONYMOUS_USAGE_STATS := false

.PHONY: run studio docs test test-long test-setup test-browser test-aws test-dbt-1.12 test-glue-versions lint bench bench-aws

run: $(VENV)/.base
	@$(BIN)/assay run

studio: $(VENV)/.studio
	@$(BIN)/assay studio

docs: $(VENV)/.base
	@$(BIN)/assay run || test $$? = 1
	$(BIN)/assay report --out target/report.html
	$(BIN)/dbt docs generate
	$(BIN)/dbt docs serve

test: $(VENV)/.dev
	$(PYTEST) -m "not aws and not browser" $(PARALLEL) $(addprefix --ignore=,$(SETUP) $(LONG) $(STUDIO))

# Random histories, daily runs, kills, full disks and large public data.
test-long: $(VENV)/.dev
	$(PYTEST) -m "not aws" $(PARALLEL) $(LONG)

# Installing, upgrading, and the files that set up AWS.
test-setup: $(VENV)/.dev
	$(PYTEST) -m "not aws" $(PARALLEL) $(SETUP)

# The studio and the report. Needs `chromium` on PATH.
test-browser: $(VENV)/.dev
	$(PYTEST) -m "not aws" $(PARALLEL) $(STUDIO) tests/python/actions/report/test_browser.py

# Needs Java 17 and, the first time, micromamba.
test-aws: $(VENV)/.spark
	PYTHONPATH=tests/python $(BIN)/python -m standin run -- $(PYTEST) -m aws $(PARALLEL)

# The example and the YAML's checks, on the newer dbt.
test-dbt-1.12: $(VENV)/dbt-1.12/.installed
	PYTHONPATH=$(CURDIR)/$(<D) $(PYTEST) -m "not aws and not browser" $(PARALLEL) \
		tests/python/actions/run/test_example*.py tests/python/macros/test_dbt_project.py tests/python/macros/test_yaml.py

# Landing, on the libraries that Glue ships.
test-glue-versions: $(VENV)/glue-versions/.installed
	PYTHONPATH=$(CURDIR)/$(<D) $(PYTEST) -m "not aws" $(PARALLEL) tests/python/glue_ingest

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	test -f profiles.yml || cp profiles.yml.example profiles.yml
	$(BIN)/sqlfluff lint models tests/*.sql
	cd benchmarks/plain_dbt && ../../$(BIN)/sqlfluff lint models

# Needs Java 17.
bench: $(VENV)/.spark $(VENV)/.peers
	$(BIN)/python -m benchmarks.compare
	$(BIN)/python -m benchmarks.loose_file

# Plain dbt ranks every row, which needs a larger heap than the tests do.
bench-aws: $(VENV)/.spark
	_JAVA_OPTIONS=-Xmx14G PYTHONPATH=tests/python $(BIN)/python -m standin run -- $(BIN)/python -m benchmarks.scanned

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 14) else "Assay needs Python 3.11, 3.12 or 3.13: make PYTHON=python3.12")'
	@$(PYTHON) -c 'import shutil, sys; sys.exit("On Python 3.13, dbt-athena needs a C++ compiler to install. Install one, or: make PYTHON=python3.12" if sys.version_info >= (3, 13) and not shutil.which("c++") else None)'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into $(VENV). The first time takes about a minute."
	@$(INSTALL) --editable .
	@touch $@

$(VENV)/.studio: $(VENV)/.base
	@$(INSTALL) --editable ".[studio]"
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	@touch $(VENV)/.base $(VENV)/.studio $@

$(VENV)/.spark: $(VENV)/.dev
	$(INSTALL) --editable ".[dev,spark]"
	@touch $@

$(VENV)/.peers: benchmarks/peers/requirements.txt | $(BIN)/python
	$(BIN)/python -m venv $(VENV)/peers
	$(VENV)/peers/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

# Other versions of a few packages, in a folder that goes before the rest on PYTHONPATH.
$(VENV)/%/.installed: .ci/%.txt $(VENV)/.dev
	rm -rf $(@D)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --target $(@D) --requirement $<
	@touch $@
