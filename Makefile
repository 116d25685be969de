# Each target sets up what it needs. Choose the interpreter with: make test PYTHON=python3.13
PYTHON ?= python3
VENV ?= .venv
SDTLAB_PEERS ?= .venv-peers
BIN := $(VENV)/bin
BENCHMARKS ?= $(filter-out benchmarks/timing.py,$(wildcard benchmarks/*.py))
IN_BROWSER := tests/app/test_browser.py
# The tests start many processes, each of which would otherwise compile the source again.
PYTEST := PATH="$(abspath $(BIN)):$$PATH" OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= \
	$(BIN)/python -m pytest

.PHONY: demo test test-browser lint bench clean

demo: $(VENV)/.core
	mkdir -p demo
	$(BIN)/sdtlab lineups base-rate --example police --report demo/base-rate.html
	$(BIN)/sdtlab lineups case --witness suspect:high --witness filler:low --size 6 --report demo/case.html
	$(BIN)/sdtlab ratings fit --example memory --report demo/ratings.html

test: $(VENV)/.all
	$(PYTEST) --ignore $(IN_BROWSER) --numprocesses auto --maxprocesses 4 --dist loadgroup

test-browser: $(VENV)/.all
	$(PYTEST) $(IN_BROWSER)

lint: $(VENV)/.all
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.all $(SDTLAB_PEERS)/.peers
	@for script in $(BENCHMARKS); do \
		SDTLAB_PEERS="$(abspath $(SDTLAB_PEERS))" OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
		$(BIN)/python $$script || exit 1; \
	done

clean:
	rm -rf .venv .venv-peers demo

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("sdtlab needs Python 3.11 or newer. Name one: make PYTHON=python3.13" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/.all: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[app,cluster,netcdf,r,spss,stata,test,lint]"
	touch $@

# The peers pin their own numba and NumPy, so they get an environment of their own.
$(SDTLAB_PEERS)/.peers: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv $(SDTLAB_PEERS)
	$(SDTLAB_PEERS)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
