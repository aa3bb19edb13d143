# Plain `make` lists the targets. Each installs what it needs into .venv on its first run.

# What the user types, such as Q='$5 "a b"', reaches a program through the environment alone.
# $(value) keeps make from expanding it, and a recipe's "$$NAME" keeps the shell from doing so.
# Emptying MAKEOVERRIDES keeps make from expanding it once more, to hand it to a sub-make.
USER_VARIABLES := Q K RANKER URL DELAY SRC FORMAT SEMANTIC REBUILD CONFIRM PORT QUERIES QRELS DATA_DIR
$(foreach name,$(USER_VARIABLES),$(eval override $(name) := $$(value $(name))))
export $(USER_VARIABLES)
MAKEOVERRIDES :=

PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock
# One more worker than there are cores, as many tests wait for a server or a crawl's pauses.
PYTEST_OPTIONS := -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --dist worksteal --ignore tests/acceptance

# Two pieces of shell. DATA is the data folder: DATA_DIR if it is given, else data/demo until the
# user has data of their own, and data from then on.
ONLY_DEMO_DATA = [ -d data/demo/index ] && [ -z "$$SRC" ] && [ ! -e data/index/index.json ] \
	&& [ -z "$$(ls data/documents 2>/dev/null)" ]
DATA = $${DATA_DIR:-$$(if $(ONLY_DEMO_DATA); then echo data/demo; else echo data; fi)}

# $(call if_on,NAME,text) is the text if NAME is set to anything but 0, and if_off if it is 0.
if_on = $(if $(filter-out 0,$($1)),$2)
if_off = $(if $(filter 0,$($1)),$2)

.PHONY: help demo crawl index search serve notebook eval test test-lowest lint bench lock
.NOTPARALLEL:

# Lists each target that has a comment starting with two number signs.
help:
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' Makefile | awk -F'|' '{printf "  make %-12s %s\n", $$1, $$2}'

demo: .venv/.has-core ## crawl a practice bookshop on this machine, index it and search it
	@$(BIN)/python data/shop/demo.py

# Here and below, `set --` puts arguments in "$$@", and $${NAME:+text} is the text if NAME is set.
crawl: .venv/.has-core ## [URL=…] [DELAY=seconds]  crawl a site; with no URL, books.toscrape.com
	@if [ -n "$$URL" ]; then set -- site -a "start=$$URL"; else set -- books; fi; \
	$(BIN)/scrapy crawl "$$@" -s "DATA_DIR=$${DATA_DIR:-data}" $${DELAY:+"--set=DOWNLOAD_DELAY=$$DELAY"}

# SRC is one path if that exists, spaces and all. Otherwise the shell splits it and expands its globs.
# With no SRC and no crawl, the index catches up with the files that it was built from.
index: .venv/.has-$(or $(call if_on,SEMANTIC,semantic),core) ## [SRC=…] [FORMAT=json] [SEMANTIC=1] [REBUILD=1] [CONFIRM=1]  index the crawl, or files
	@data="$(DATA)"; \
	if [ -z "$$SRC" ] && [ ! -d "$$data/documents" ] && [ -e "$$data/index/index.json" ]; then set --; \
	elif [ -z "$$SRC" ]; then set -- "$$data/documents"; \
	elif [ -e "$$SRC" ]; then set -- "$$SRC"; \
	else set -- $$SRC; fi; \
	$(BIN)/indexer build --index "$$data/index" $${FORMAT:+"--format=$$FORMAT"} \
		$(call if_on,REBUILD,--rebuild) $(call if_on,CONFIRM,--confirm) \
		$(call if_on,SEMANTIC,--semantic) $(call if_off,SEMANTIC,--no-semantic) -- "$$@"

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
	$(BIN)/pytest $(PYTEST_OPTIONS)

test-lowest: .venv/.has-dev ## run them with every dependency at its lowest allowed version
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable '.[test]'
	.venv/lowest/bin/pytest $(PYTEST_OPTIONS)

lint: .venv/.has-dev ## check style, types and layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.has-bench ## time us beside tantivy, PISA and bm25s, and then each feature
	@$(PIP_INSTALL) --only-binary pyterrier-pisa --editable '.[pisa]' \
		|| echo "PISA could not be installed, as it has wheels for few platforms. Going on without it." >&2
	$(BIN)/python benchmarks/compare.py
	$(BIN)/python benchmarks/features.py

lock: .venv/.has-dev ## pin the newest versions of all dependencies
	$(BIN)/uv pip compile --quiet --universal --all-extras --upgrade --no-header --no-annotate \
		--python-version 3.11 pyproject.toml -o requirements.lock

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=…")'
	$(PYTHON) -m venv .venv

# The empty file .venv/.has-NAME records that the extra NAME is installed. "core" is no extra at all.
.venv/.has-%: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing $* packages into .venv; the first time takes a minute or so." >&2
	@$(PIP_INSTALL) --editable '.$(if $(filter core,$*),,[$*])' >&2 || { \
		echo "The install failed. If a package could not be built, it may have no wheel for" \
			"$$($(BIN)/python -V) yet: remove .venv and name an older one, as in" \
			"make demo PYTHON=python3.14" >&2; exit 1; }
	@$(BIN)/python -m compileall -q bookcrawler indexer  # pip leaves this out of an editable install
	@touch $@ .venv/.has-core
