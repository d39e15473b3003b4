PYTHON ?= python3
MODULE ?= array_api_strict
# What to install for MODULE: by default the project's extra for it. Give PACKAGES= for any other library.
EXTRA = $(firstword $(foreach name,strict torch jax dask sparse ndonnx autograd mlx blosc2 cupy compat,$(findstring $(name),$(MODULE))))
# The published baselines are all for one version of the standard.
COLUMN = $(MODULE)$(if $(filter --array-api-mock-cuda,$(ARGS)),-mock)
BASELINE = $(foreach file,$(wildcard reports/baselines/$(COLUMN).toml),--array-api-baseline=$(file) --array-api-version=2025.12)

# Modules are compiled once, when first imported: pip would take a minute to compile them all.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lowest lint reports

run: .venv-run/ready
	.venv-run/bin/python -m pip install --quiet --constraint .venv-run/pins.txt -e ".$(if $(EXTRA),[$(EXTRA)])" $(PACKAGES)
	JAX_ENABLE_X64=$${JAX_ENABLE_X64-1} .venv-run/bin/python -m pytest --array-api-module=$(MODULE) $(BASELINE) $(ARGS)

test: .venv/ready
	.venv/bin/python -m pytest -n 2 --dist worksteal $(ARGS)

lowest: .venv-lowest/ready
	.venv-lowest/bin/python -m tests.lowest
	.venv/bin/python -m benchmarks.matrix --numpy 1.26.4 2.4.6 --array-api-function=__dlpack__,sign

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports --no-cache
	.venv/bin/mypy

reports: .venv/ready
	.venv/bin/python -m benchmarks.publish $(ARGS)

.venv/ready: pyproject.toml requirements-test.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --no-compile -r requirements-test.txt -e .
	touch $@

# uv installs these in a quarter of pip's time.
.venv-lowest/ready: .venv/ready tests/lowest/pins.py
	.venv/bin/python -m pip install --quiet uv==0.13.15
	$(PYTHON) -m venv --clear --without-pip .venv-lowest
	$(PYTHON) tests/lowest/pins.py > .venv-lowest/pins.txt
	grep '^array-api-strict==' requirements-test.txt >> .venv-lowest/pins.txt
	.venv/bin/uv pip install --quiet --python .venv-lowest -r .venv-lowest/pins.txt -e .
	touch $@

# The baselines were made with the pinned versions. pip takes no extras in constraints.
.venv-run/ready: requirements-test.txt
	$(PYTHON) -m venv .venv-run
	sed 's/\[.*\]//' requirements-test.txt > .venv-run/pins.txt
	touch $@
