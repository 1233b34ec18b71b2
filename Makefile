PYTHON ?= python3
VENV ?= .venv
TORCH ?= torch==2.13.0
BIN := $(VENV)/bin
TOO_OLD := boxscore needs Python 3.11 or newer: name one, as in make PYTHON=python3.13

.DEFAULT_GOAL := help
.PHONY: help serve test test-fast lint stubs derived gpu-check

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 18

# Not --quiet: torch can be gigabytes, and without pip's bars its download looks like a hang.
$(foreach extra,local cpu-server server dev,$(VENV)/$(extra).installed): $(VENV)/%.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("$(TOO_OLD)")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install $(if $(filter server dev,$*),"$(TORCH)") --editable ".[$*]"
	touch $@

# Only a GPU needs torch. PyPI's torch is built for CUDA 13, which takes a driver for that version
# and a card of compute capability 7.5 or more. GPU is "suits", "unsuited", or empty if there is none.
ifneq ($(and $(filter serve,$(MAKECMDGOALS)),$(shell command -v nvidia-smi)),)
DRIVER_CUDA := $(shell nvidia-smi | sed -n 's/.*CUDA[A-Z ]* Version: *\([0-9][0-9]*\).*/\1/p' | head -n 1)
CAPABILITY := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader | sed -n '1s/^\([0-9]*\)\.\([0-9]\)$$/\1\2/p')
GPU := $(shell test $(or $(DRIVER_CUDA),0) -ge 13 -a $(or $(CAPABILITY),75) -ge 75 && echo suits || echo unsuited)
endif
NO_TORCH := The GPU or its driver cannot run torch for CUDA 13, so torch is not installed. The CPU serves unless you add another build: see Devices in docs/reference/operations.md.

serve: $(VENV)/$(if $(filter suits,$(GPU)),server,cpu-server).installed ## Install and run the service; ARGS="--port 1234" adds flags
	$(if $(filter unsuited,$(GPU)),@echo "$(NO_TORCH)")
	$(BIN)/boxscore serve $(ARGS)

# Each file stays whole on one worker, so that its tests share their servers and browsers.
PYTEST := $(BIN)/pytest --numprocesses=auto --dist=loadfile --no-loadscope-reorder

test: $(VENV)/dev.installed ## Install and run all the tests; ARGS go to pytest
	$(PYTEST) $(ARGS)

test-fast: $(VENV)/dev.installed ## Run the tests that need no server, browser or other program
	$(PYTEST) --fast $(ARGS)

lint: $(VENV)/dev.installed ## Check style, types, the direction of imports and the .proto
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/buf lint proto

stubs: $(VENV)/dev.installed ## Generate the gRPC stubs from the .proto
	$(BIN)/python proto/generate_stubs.py

derived: $(VENV)/dev.installed ## Derive the gradients from the formulas
	$(BIN)/python server/derive.py

# This uses the machine's own Python, whose torch was chosen to suit its driver.
gpu-check: ## Test and time the GPU kernels; needs CUDA and pip install ".[dev]" torchvision
	BOXSCORE_TEST_DEVICE=cuda $(PYTHON) -m pytest --timeout=900 tests/geometry tests/engine/gpu tests/torch
	$(PYTHON) -m benchmarks.gpu

include $(wildcard */*.mk)
