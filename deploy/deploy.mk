IMAGE ?= localhost/boxscore
LOCAL_BASE := localhost/boxscore-base

# pip in the build trusts the certificates, and finds the wheels, that pip on this machine does.
PIP_PATHS := $(foreach name,PIP_CERT PIP_FIND_LINKS,$(if $(wildcard $($(name))),\
	--volume $(abspath $($(name))):/run/$(name):ro --build-arg $(name)=/run/$(name)))
BUILD_ARGS := $(foreach name,BASE_IMAGE TORCH_BUILD TORCH_INDEX,\
	$(if $($(name)),--build-arg $(name)=$($(name))))
AS_ROOT = $(if $(filter 0,$(shell id -u)),,buildah unshare)

.PHONY: image image-base image-check compose-check

image: ## Build the image with buildah; takes BASE_IMAGE, TORCH_BUILD and TORCH_INDEX
	buildah build --format docker --layers --tag $(IMAGE) $(strip $(BUILD_ARGS) $(PIP_PATHS)) .

image-base: ## Make localhost/boxscore-base with debootstrap, as root, for use as BASE_IMAGE
	deploy/image/base.sh $(LOCAL_BASE)

image-check: image ## Build the image, and score a pair in it: non-root, read-only, with and without TLS
	$(AS_ROOT) $(PYTHON) deploy/image/check.py $(IMAGE)
	buildah images $(IMAGE)

compose-check: $(VENV)/dev.installed ## Run the compose stack for real, and check it; ARGS go to pytest
	$(BIN)/python -m tests.deploy.compose_check $(ARGS)
