CONTROLLER_TOOLS_VERSION ?= v0.23.0

CONTROLLER_GEN ?= bin/controller-gen
PREDICATE_GEN ?= bin/predicate-gen

# api/v1 has the same flags in its //go:generate line.
WATCHES := --header-file hack/boilerplate.go.txt --report WATCHES.md ./api/...

.PHONY: generate watches manifests check bin/predicate-gen

## generate: write the watches, the deep copies, the CRDs and the role.
generate: manifests

watches: $(filter bin/%,$(PREDICATE_GEN))
	"$(PREDICATE_GEN)" $(WATCHES)
	"$(PREDICATE_GEN)" ./test/...

# The role includes the markers in the generated watches, so those come first.
manifests: watches $(filter bin/%,$(CONTROLLER_GEN))
	"$(CONTROLLER_GEN)" object:headerFile=hack/boilerplate.go.txt crd rbac:roleName=widget-operator \
		paths=./api/... paths=./internal/... output:crd:dir=config/crd/bases
	"$(CONTROLLER_GEN)" object crd paths=./test/e2e/api/... output:crd:dir=test/e2e/crd
	"$(CONTROLLER_GEN)" object crd paths=./test/ownership/api/... output:crd:dir=test/ownership/crd
	"$(CONTROLLER_GEN)" object crd paths=./test/managers/api/... output:crd:dir=test/managers/crd

## check: fail, with a diff, if predicate-gen's output is stale.
check: $(filter bin/%,$(PREDICATE_GEN))
	"$(PREDICATE_GEN)" --check $(WATCHES)
	"$(PREDICATE_GEN)" --check ./test/...

bin/controller-gen:
	GOBIN="$(CURDIR)/bin" go install sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_TOOLS_VERSION)

bin/predicate-gen:
	go build -C ../.. -o "$(CURDIR)/$@" ./cmd/predicate-gen
