PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
NOTEBOOKS := chapters/$(CHAPTER)*.ipynb
# One BLAS thread each, because two workers already fill two cores.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 -q

.PHONY: book test lab refresh nbval bench lint install
.NOTPARALLEL:

book: $(INSTALLED)
	$(BIN)/backprop-by-hand build .

test: lint book
	$(PYTEST)

lab: $(INSTALLED)
	$(BIN)/jupyter-lab chapters/00_primer.ipynb

refresh: $(INSTALLED)
	$(BIN)/python -m tools.refresh $(NOTEBOOKS)

nbval: $(INSTALLED)
	$(PYTEST) $(NOTEBOOKS)

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(ONLY)

lint: $(INSTALLED)
	$(BIN)/ruff check . && $(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@
