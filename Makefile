# What the user types reaches a program through the environment alone. $(value) keeps make from
# expanding it, and "$$NAME" keeps the shell from doing so.
TYPED := Q K RANKER URL DELAY SRC FORMAT SEMANTIC REBUILD CONFIRM PORT QUERIES QRELS DATA_DIR
$(foreach name,$(TYPED),$(eval override $(name) := $$(value $(name))))
export $(TYPED)
MAKEOVERRIDES :=

PYTHON ?= python3
BIN := .venv/bin

# DATA_DIR if given; else your own data; else, until you have any, the demo's.
DATA = $${DATA_DIR:-$$(if [ -d data/demo/index ] && [ -z "$$SRC" ] && [ ! -e data/index/index.json ] \
	&& [ -z "$$(ls data/documents 2>/dev/null)" ]; then echo data/demo; else echo data; fi)}

.PHONY: help demo crawl index search serve notebook eval test lint bench lock
.NOTPARALLEL:

help:
	@sed -n 's/^\([a-z]*\):.*## \(.*\)/\1|\2/p' Makefile | awk -F'|' '{printf "  make %-9s %s\n", $$1, $$2}'

demo: .venv/.has-core ## crawl a practice bookshop on this machine, index it and search it
	@$(BIN)/python data/shop/demo.py

crawl: .venv/.has-core ## [URL=…] [DELAY=seconds]  crawl a site; with no URL, books.toscrape.com
	@if [ -n "$$URL" ]; then set -- site -a "start=$$URL"; else set -- books; fi; \
	$(BIN)/scrapy crawl "$$@" -s "DATA_DIR=$${DATA_DIR:-data}" $${DELAY:+"--set=DOWNLOAD_DELAY=$$DELAY"}

index: .venv/.has-$(if $(filter-out 0,$(SEMANTIC)),semantic,core) ## [SRC=…] [FORMAT=json] [SEMANTIC=1] [REBUILD=1] [CONFIRM=1]  index the crawl, or files
	@data="$(DATA)"; set -- "$${SRC:-$$data/documents}"; [ -z "$$SRC" ] || [ -e "$$SRC" ] || set -- $$SRC; \
	$(BIN)/indexer build --index "$$data/index" $${FORMAT:+"--format=$$FORMAT"} \
		$(if $(filter-out 0,$(REBUILD)),--rebuild) $(if $(filter-out 0,$(CONFIRM)),--confirm) \
		$(if $(SEMANTIC),$(if $(filter 0,$(SEMANTIC)),--no-semantic,--semantic)) -- "$$@"

search: .venv/.has-core ## Q=… [RANKER=…] [K=…]  print the best hits
	@[ -n "$$Q" ] || { echo 'Say what to search for: make search Q="whale voyage"' >&2; exit 2; }
	@$(BIN)/indexer search --index "$(DATA)/index" $${RANKER:+"--ranker=$$RANKER"} $${K:+"-k$$K"} -- "$$Q"

serve: .venv/.has-web ## [PORT=…]  start the search page
	@$(BIN)/indexer serve --index "$(DATA)/index" $${PORT:+"--port=$$PORT"}

notebook: .venv/.has-notebook ## open the notebooks in JupyterLab
	@[ -e data/demo/index/index.json ] || $(BIN)/python data/shop/demo.py
	@$(BIN)/jupyter lab notebooks

eval: .venv/.has-core ## [QUERIES=… QRELS=…]  compare rankers; by default on the demo's judgments
	@if [ -n "$$QUERIES$$QRELS" ]; then \
		$(BIN)/indexer eval --index "$(DATA)/index" $${QUERIES:+"--queries=$$QUERIES"} $${QRELS:+"--qrels=$$QRELS"}; \
	else \
		[ -e data/demo/index/index.json ] || $(BIN)/python data/shop/demo.py >/dev/null; \
		$(BIN)/indexer eval --index data/demo/index --queries data/shop/queries.tsv --qrels data/shop/qrels.tsv; \
	fi

test: .venv/.has-dev ## run the tests
	$(BIN)/pytest -n auto --ignore tests/acceptance

lint: .venv/.has-dev ## check style, types and layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.has-bench ## time every feature, beside a peer where there is one
	$(BIN)/python benchmarks/features.py
	$(BIN)/python benchmarks/lab.py

lock: .venv/.has-dev ## pin the newest versions of all dependencies
	$(BIN)/uv pip compile --quiet --universal --all-extras --upgrade --no-header --no-annotate \
		--python-version 3.11 pyproject.toml -o requirements.lock

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=…")'
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing $* packages into .venv; the first time takes a minute or so." >&2
	@$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock \
		--editable '.$(if $(filter core,$*),,[$*])' >&2 || { \
		echo "The install failed. If a package could not be built, it may have no wheel for" \
			"$$($(BIN)/python -V) yet: remove .venv and name an older one, as in" \
			"make demo PYTHON=python3.14" >&2; exit 1; }
	@$(BIN)/python -m compileall -q bookcrawler indexer  # pip leaves this out of an editable install
	@touch $@ .venv/.has-core
