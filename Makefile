PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
export PATH := $(CURDIR)/.venv/bin:$(PATH)
# Without bytecode, every process of every test would compile the gate again.
unexport PYTHONDONTWRITEBYTECODE

VENV := .venv/installed-$(PYTHON_VERSION)
CHECK_VERSION := -c 'import sys; sys.exit(not sys.version.startswith("$(PYTHON_VERSION)."))'
COMPILE := uv pip compile --quiet --no-config --upgrade --universal --generate-hashes \
	--python-version $(PYTHON_VERSION) --no-annotate --custom-compile-command 'make lock'

.PHONY: test lint tools tools-slow test-slow test-actions demo docs lock bench

test:
	$(MAKE) --no-print-directory --jobs=2 lint tools
	pytest -q -n auto --dist worksteal

lint: $(VENV)
	ruff check .
	ruff format --check .
	mypy
	lint-imports

tools:
	tests/install-tools.sh

tools-slow:
	tests/install-tools.sh --slow

test-slow: $(VENV) tools-slow
	pytest -q -n auto --dist worksteal -m slow

# Needs root on Debian, with npm and micromamba. Installs the rest under GATE_RIG.
test-actions: $(VENV)
	pytest -q -m actions

bench: $(VENV)
	python benchmarks/rivals.py

lock: $(VENV)
	python -m pip install --quiet --upgrade uv
	$(COMPILE) pyproject.toml --output-file runner/requirements.txt
	echo uv | $(COMPILE) - --output-file runner/requirements-uv.txt

demo: $(VENV)
	python examples/demo.py

docs: $(VENV)
	gate explain --format markdown > docs/rules.md
	python docs/update_runners.py

# A .venv of another Python version is replaced.
$(VENV): pyproject.toml Makefile
	@.venv/bin/python $(CHECK_VERSION) 2>/dev/null || { \
		$(PYTHON) $(CHECK_VERSION) 2>/dev/null || { \
			echo "Scoregate needs Python $(PYTHON_VERSION): put python$(PYTHON_VERSION) on PATH, or run make PYTHON=/path/to/it." >&2; \
			exit 1; \
		}; \
		$(PYTHON) -m venv --clear .venv; \
	}
	.venv/bin/python -m pip install --quiet --no-compile --editable '.[dev]'
	ln -sf '$(CURDIR)/tests/support/fast_pytest.pth' .venv/lib/python$(PYTHON_VERSION)/site-packages
	touch $@
