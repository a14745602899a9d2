VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64

WITH := scripts/with-tools
# Tests see SwiftShader and every other driver at once, under the validation layer.
# Its check for hazards between submissions can be turned on only from outside.
VALIDATE := VKOPS_VALIDATE=1 VK_LAYER_ENABLES=VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT
GO_TEST := $(VALIDATE) $(WITH) loader swiftshader layer headers glslang spirv -- go test

export CGO_ENABLED := 0

.PHONY: help run test race soak shaders check-shaders lint cross dist

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

run: ## Check and time the five operations on the best device
	$(WITH) loader driver -- go run ./cmd/vkops bench

# Go's test cache does not notice a change of driver, hence -count=1.
test: ## Run all tests on every device
	$(GO_TEST) -count=1 ./...

race: ## Run the concurrency tests under the race detector
	CGO_ENABLED=1 $(GO_TEST) -count=1 -race -run 'Concurrent|Race|Racing' ./tests ./vk

soak: ## Run a million operations and check that memory stays flat
	VKOPS_SOAK=1000000 $(WITH) loader driver -- go test -count=1 -timeout 0 -v -run Soak ./tests

shaders: ## Compile the GLSL to the committed SPIR-V
	$(WITH) glslang -- scripts/shaders

check-shaders: ## Fail if the committed SPIR-V is stale
	$(WITH) glslang -- scripts/shaders --check

lint: ## Run golangci-lint, which includes gofmt and go vet
	$(WITH) lint -- golangci-lint run ./...

cross: $(PLATFORMS:%=cross-%) ## Build for every platform

cross-%:
	$(TARGET) go build -trimpath ./...

dist: $(PLATFORMS:%=dist-%) ## Pack an archive for every platform into dist/

dist-%:
	$(TARGET) go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o dist/$*/ ./cmd/vkops
	git archive --prefix=$(NAME)/ --add-file dist/$*/vkops* -o dist/$(NAME).$(FORMAT) HEAD LICENSE README.md CHANGELOG.md
	rm -r dist/$*

# For the recipes above, in which $* is a platform.
TARGET = GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*))
NAME = vkops-$(VERSION)-$*
FORMAT = $(if $(filter windows-%,$*),zip,tar.gz)
