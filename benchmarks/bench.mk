PYTHON ?= python3
BENCH_VENV ?= .venv-bench

.PHONY: bench
bench: $(BENCH_VENV)/.bench-installed ## Measure boxscore against its peers; ROWS="wire/bulk --quick" narrows it
	$(BENCH_VENV)/bin/python -m benchmarks $(ROWS)

# Triton's Python backend needs NumPy 1, so the two get a folder of their own and share torch.
# lsnms would hold numba back at an old release, which its compiled backend does not use.
$(BENCH_VENV)/.bench-installed: pyproject.toml benchmarks/requirements.txt benchmarks/bench.mk
	test -x $(BENCH_VENV)/bin/python || $(PYTHON) -m venv $(BENCH_VENV)
	$(BENCH_VENV)/bin/python -m pip install --quiet -e '.[server,tables]' -r benchmarks/requirements.txt
	$(BENCH_VENV)/bin/python -m pip install --quiet --no-deps lsnms==0.5.0
	$(BENCH_VENV)/bin/python -m pip install --quiet --upgrade --no-deps \
		--target $(BENCH_VENV)/pytriton nvidia-pytriton==0.7.0 numpy==1.26.4
	touch $@

.PHONY: sweep
sweep: $(VENV)/dev.installed ## Check that every feature scales, through every interface; ROWS="JSON lists" narrows it
	$(BIN)/python -m benchmarks.sweep $(ROWS)
