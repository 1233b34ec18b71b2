SOAK_SECONDS ?= 600
FUZZ_SECONDS ?= 180

.PHONY: soak fuzz install-check
soak: $(VENV)/dev.installed ## Run ten minutes of mixed traffic, and check every answer
	$(BIN)/python -m tests.faults.soak $(SOAK_SECONDS)

fuzz: $(VENV)/dev.installed ## Fuzz the wire decoding and the file readers
	$(BIN)/pip install --quiet atheris
	$(BIN)/python -m tests.fuzz wire $(FUZZ_SECONDS)
	$(BIN)/python -m tests.fuzz readers $(FUZZ_SECONDS)

install-check: ## Install each extra from a wheel and a git URL, outside the checkout, and use it
	TORCH="$(TORCH)" $(PYTHON) -m tests.project.extras
