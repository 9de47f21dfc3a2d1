.DEFAULT_GOAL := help

BIN := $(CURDIR)/bin
MODULES := . testdata/operator testdata/cases testdata/conformance
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
CONTROLLER_GEN_VERSION := v0.23.0

# The test modules run these two.
export PREDICATE_GEN := $(BIN)/predicate-gen
export CONTROLLER_GEN ?= $(BIN)/controller-gen

# Each module stands alone, also in a checkout below a go.work file.
export GOWORK := off

WITH_CLUSTER = KUBEBUILDER_ASSETS="$$(.ci/envtest-assets)" && export KUBEBUILDER_ASSETS &&

.PHONY: help build controller-gen demo test quick generate check lint bench install dist

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/predicate-gen.
	go build -o "$(PREDICATE_GEN)" ./cmd/predicate-gen

controller-gen:
	@"$(CONTROLLER_GEN)" --version 2>/dev/null | grep -qF $(CONTROLLER_GEN_VERSION) || \
		GOBIN="$(BIN)" go install sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_GEN_VERSION)

demo: build controller-gen ## Generate for the example operator, compile it, and show the result.
	$(MAKE) -C testdata/operator generate
	cd testdata/operator && go build ./...
	@.ci/show-output testdata/operator

quick: ## Test the support code, the marker language and the diagnostics. It needs no cluster.
	go test ./templates/... ./markers ./generator/internal/...
	go test -run 'TestDiagnostics' ./generator

# The other modules test generated copies of the support code, so those must be today's.
test: check ## Run all tests, those on a real API server too.
	go build ./... # Several tests compile controller-runtime. This does it once, outside their time limit.
	go test -count=1 -timeout 20m $$(go list ./... | grep -v /templates/support)
	@# make lint runs vet. Under -race, it would read every dependency a second time.
	go test -count=1 -race -vet=off ./templates/support/...
	$(WITH_CLUSTER) cd testdata/operator && go test -count=1 -timeout 20m -race -vet=off ./...
	cd testdata/cases && go test -count=1 -race -vet=off ./...
	@# These tests run PREDICATE_GEN, and the test cache cannot see it change.
	cd testdata/conformance && go test -count=1 ./...

generate: controller-gen ## Regenerate all committed output.
	go test ./templates -update
	go test ./generator -run TestExamples -update
	$(MAKE) build
	cd runtime && "$(PREDICATE_GEN)" ./internal/testapi
	$(MAKE) -C testdata/operator generate
	cd testdata/cases && "$(PREDICATE_GEN)" ./...
	cd testdata/conformance && "$(PREDICATE_GEN)" ./...
	"$(PREDICATE_GEN)" --markers > docs/markers.md

check: build controller-gen ## Fail if any committed output is out of date.
	cd runtime && "$(PREDICATE_GEN)" --check ./internal/testapi
	$(MAKE) -C testdata/operator check
	cd testdata/cases && "$(PREDICATE_GEN)" --check ./...
	cd testdata/conformance && "$(PREDICATE_GEN)" --check ./...
	"$(PREDICATE_GEN)" --markers | diff -u docs/markers.md -

lint: ## Run go vet and golangci-lint on every module.
	.ci/lint $(MODULES)

bench: build controller-gen ## Measure the generator and the generated code against their peers.
	go test -run '^$$' -bench . -benchtime 5x -timeout 30m ./cmd/predicate-gen
	go test -p 1 -run '^$$' -bench . -timeout 30m ./generator/... ./templates/...
	$(WITH_CLUSTER) for module in $(filter-out .,$(MODULES)); do \
		(cd $$module && go test -p 1 -run '^$$' -bench . -timeout 30m ./...) || exit; \
	done

install: ## Install predicate-gen in GOBIN.
	go install -buildvcs=auto ./cmd/predicate-gen

dist: ## Pack an archive for each of PLATFORMS into dist/.
	.ci/dist $(PLATFORMS)
