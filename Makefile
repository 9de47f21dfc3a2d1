.DEFAULT_GOAL := help

BIN := $(CURDIR)/bin
RUNTIME := github.com/predicategen/predicate-gen/runtime
MODULES := . runtime testdata/operator testdata/cases testdata/conformance testdata/copied .ci/apicheck
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
CONTROLLER_GEN_VERSION := v0.23.0

# The test modules run these two.
export PREDICATE_GEN := $(BIN)/predicate-gen
export CONTROLLER_GEN ?= $(BIN)/controller-gen

# Each module stands alone, also in a checkout below a go.work file.
export GOWORK := off

WITH_CLUSTER = KUBEBUILDER_ASSETS="$$(.ci/envtest-assets)" && export KUBEBUILDER_ASSETS &&

# For tests that mostly wait. The default is the number of cores.
WAITING := -parallel 8

.PHONY: help build controller-gen demo quick test test-generator test-runtime test-race generate check lint bench install dist

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-15s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/predicate-gen.
	go build -o "$(PREDICATE_GEN)" ./cmd/predicate-gen

controller-gen:
	@"$(CONTROLLER_GEN)" --version 2>/dev/null | grep -qF $(CONTROLLER_GEN_VERSION) || \
		GOBIN="$(BIN)" go install sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_GEN_VERSION)

demo: build controller-gen ## Generate for the example operator, compile it, and show the result.
	$(MAKE) -C testdata/operator generate
	cd testdata/operator && go build ./...
	@.ci/show-output testdata/operator

quick: ## Test the runtime, the marker language and the diagnostics. It needs no cluster.
	cd runtime && go test ./...
	go test ./templates ./markers ./generator/internal/...
	go test -run 'TestDiagnostics' ./generator

# Each of the three compiles Kubernetes' libraries in another way, so they can run side by side.
test: check test-generator test-runtime test-race ## Run all tests, those on a real API server too.

# These tests run programs, which the test cache cannot see change.
test-generator: build controller-gen ## Test the generator, the command and the manual.
	@# Several tests compile the runtime. This does it once, outside their time limit.
	cd testdata/cases && go build $(RUNTIME)/...
	go test -count=1 -timeout 30m ./...
	cd testdata/conformance && go test -count=1 -timeout 30m ./...

test-runtime: ## Test the runtime on the oldest controller-runtime.
	cd runtime && go test -count=1 $(WAITING) ./...

# make lint runs vet. Under -race, it would read every dependency a second time.
test-race: build controller-gen ## Test the runtime and generated code under -race, on the newest controller-runtime.
	cd testdata/cases && go test -count=1 -race -vet=off $(WAITING) ./... $(RUNTIME)/...
	$(WITH_CLUSTER) cd testdata/operator && go test -count=1 -timeout 20m -race -vet=off $(WAITING) ./...

generate: controller-gen ## Regenerate all committed output.
	go test ./templates -update
	go test ./generator -run TestExamples -update
	$(MAKE) build
	cd runtime && "$(PREDICATE_GEN)" ./internal/testapi
	$(MAKE) -C testdata/operator generate
	cd testdata/cases && "$(PREDICATE_GEN)" ./...
	cd testdata/conformance && "$(PREDICATE_GEN)" ./...
	cd testdata/copied && "$(PREDICATE_GEN)" ./... && "$(CONTROLLER_GEN)" object paths=./...
	"$(PREDICATE_GEN)" --markers > docs/markers.md

check: build controller-gen ## Fail if any committed output is out of date.
	cd runtime && "$(PREDICATE_GEN)" --check ./internal/testapi
	$(MAKE) -C testdata/operator check
	cd testdata/cases && "$(PREDICATE_GEN)" --check ./...
	cd testdata/conformance && "$(PREDICATE_GEN)" --check ./...
	cd testdata/copied && "$(PREDICATE_GEN)" --check ./...
	"$(PREDICATE_GEN)" --markers | diff -u docs/markers.md -

lint: ## Run go vet and golangci-lint on every module.
	.ci/lint $(MODULES)

bench: build controller-gen ## Measure the generator and the generated code against their peers.
	go test -run '^$$' -bench . -benchtime 5x -timeout 30m ./cmd/predicate-gen
	go test -p 1 -run '^$$' -bench . -timeout 30m ./generator/...
	cd testdata/cases && go test -p 1 -run '^$$' -bench . -timeout 30m $(RUNTIME)/...
	$(WITH_CLUSTER) for module in testdata/operator testdata/cases testdata/conformance; do \
		(cd $$module && go test -p 1 -run '^$$' -bench . -timeout 30m ./...) || exit; \
	done

install: ## Install predicate-gen in GOBIN.
	go install -buildvcs=auto ./cmd/predicate-gen

dist: ## Pack an archive for each of PLATFORMS into dist/.
	.ci/dist $(PLATFORMS)
