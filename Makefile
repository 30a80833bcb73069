# Each target sets up what it needs in .venv, so Python 3.11 and make are enough.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo ui test test-quick docs lint perf torch wheel constraints

demo: $(VENV)/.demo
	$(BIN)/cord-pipeline demo

ui: $(VENV)/.demo
	$(BIN)/cord-pipeline ui

test: $(VENV)/.dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

# The tests that need no browser, OCR, server or home.
QUICK := model scoring formats comparison review/rules publishing/format_2 test_library.py test_files.py
test-quick: $(VENV)/.dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 -m 'not with_home' $(QUICK:%=cord_pipeline_tests/%)

docs: $(VENV)/.dev
	$(BIN)/python docs/make_commands.py

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

perf: $(VENV)/.dev
	$(BIN)/python -m perf.scoring
	$(BIN)/python -m perf.long_tables
	$(BIN)/python -m perf.runner
	$(BIN)/python -m perf.review
	$(BIN)/python -m perf.whole_job

# Adds the token classifier, whose tests `make test` then runs too. Naming the CPU build keeps
# pip from fetching gigabytes of CUDA.
TORCH ?= torch==2.13.0+cpu
torch: $(VENV)/.dev
	$(PIP) --no-deps '$(TORCH)' || { echo "Point PIP_EXTRA_INDEX_URL at PyTorch's CPU wheels, or set TORCH."; exit 1; }
	$(PIP) --editable '.[token-classifier]'

wheel: $(VENV)/.dev
	$(BIN)/python .ci/check_install.py

constraints:
	$(BIN)/python -m pip freeze --exclude-editable --exclude torch > constraints.txt

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[ocr]'
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev,ocr,fast,dask,mlflow]'
	touch $@ $(VENV)/.demo
