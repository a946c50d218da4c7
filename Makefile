CHART := charts/namesrv-operator
VERSION ?= $(shell sed -n 's/^appVersion: //p' $(CHART)/Chart.yaml)
IMAGE_REPOSITORY ?= localhost/namesrv-operator
IMAGE := $(IMAGE_REPOSITORY):$(VERSION)
SERVER_IMAGE := $(IMAGE_REPOSITORY)/nameserver:$(VERSION)
ARCH ?= $(shell go env GOARCH)
FUZZTIME ?= 1m
LABELS ?= !slow
OLDEST_KUBERNETES := 1.30.3
CHAOS_TIME ?=
CHAOS_SEED ?=

# Go compiles the Kubernetes libraries anew for each set of flags, so there are only two sets.
STATIC := CGO_ENABLED=0 GOFLAGS='$(GOFLAGS) -trimpath'
RACE := GOFLAGS='$(GOFLAGS) -race'

BUILD := $(STATIC) go build -ldflags '-s -w -X main.version=$(VERSION)'
PROGRAMS := ./nameserver/cmd/nameserver ./controllers/cmd/operator
TEST := $(RACE) go test -vet=off -timeout=60m
SUITE := $(TEST) -count=1
# Cached findings keep their file's path, so checkouts cannot share the linter's cache.
LINT := $(RACE) GOLANGCI_LINT_CACHE='$(CURDIR)/bin/lint-cache' golangci-lint
CONTROLLER_GEN := $(STATIC) go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0
CRD_REF_DOCS := $(STATIC) go run github.com/elastic/crd-ref-docs@v0.3.0 --log-level=ERROR

.PHONY: $(shell sed -n 's/^\([a-z0-9-]*\):.*/\1/p' Makefile)

help: ## List the targets
	@awk -F ':.*## ' '/^##@/ {print "\n" substr($$0, 5)} /^[a-z0-9-]+:.*## / {printf "  %-17s %s\n", $$1, $$2}' Makefile

##@ Try it

demo: operator-image ## Start a throw-away cluster with three name servers
	@hack/demo up dist/namesrv-operator.tar $(IMAGE)

demo-down: ## Remove the demo's cluster
	@hack/demo down

run: ## Serve one name server, with no cluster; ARGS adds flags
	$(BUILD) -o bin/ ./nameserver/cmd/nameserver
	bin/nameserver $(ARGS)

##@ Build

build: ## Build bin/nameserver and bin/operator
	$(BUILD) -o bin/ $(PROGRAMS)

image: operator-image server-image ## Build both images, with no Docker daemon

operator-image: ## Build dist/namesrv-operator.tar, for Kubernetes
	GOOS=linux GOARCH=$(ARCH) $(BUILD) -o dist/linux-$(ARCH)/ $(PROGRAMS)
	$(STATIC) go run ./hack/image --root dist/linux-$(ARCH) --arch $(ARCH) --tag $(IMAGE) $(addprefix --tag ,$(ALIASES)) \
		--entrypoint /operator --env PATH=/ --user 65532:65532 --output dist/namesrv-operator.tar

server-image: ## Build dist/nameserver.tar, for Docker
	rm -rf dist/server-$(ARCH)
	GOOS=linux GOARCH=$(ARCH) $(BUILD) -o dist/server-$(ARCH)/bin/ ./nameserver/cmd/nameserver ./nameserver/cmd/sh
	hack/image/server-root dist/server-$(ARCH)
	$(STATIC) go run ./hack/image --root dist/server-$(ARCH) --arch $(ARCH) --tag $(SERVER_IMAGE) \
		--env PATH=/bin --user 3000:3000 --home /home/rocketmq --workdir /bin --expose 9876/tcp --cmd nameserver \
		--health-cmd nameserver --health-cmd health --health-interval 5s --output dist/nameserver.tar

manifests: ## Build the packaged charts and install.yaml in dist/
	hack/manifests $(IMAGE_REPOSITORY) $(VERSION) dist

generate: ## Regenerate deep copies, the CRD, RBAC and the API reference
	$(CONTROLLER_GEN) object crd rbac:roleName=namesrv-operator paths=./api/... paths=./controllers/... \
		output:crd:dir=config/crd/bases output:rbac:dir=config/rbac
	$(CRD_REF_DOCS) --source-path=api --config=api/reference.yaml --renderer=markdown --output-path=docs/api.md
	cp config/crd/bases/namesrv.dev_nameservers.yaml $(CHART)/generated/crd.yaml
	cp config/crd/bases/namesrv.dev_nameservers.yaml charts/nameserver/generated/crd.yaml
	cp config/rbac/role.yaml config/rbac/leader_election_role.yaml $(CHART)/generated

##@ Test

test: ## Run the suites that need only Go and envtest
	assets=$$(hack/envtest-assets) && KUBEBUILDER_ASSETS=$$assets $(TEST) ./controllers/... ./nameserver/... \
		$$(go list ./internal/... | grep -v /testbed) \
		./test/command ./test/importing ./test/limits ./test/restarts -ginkgo.label-filter='$(LABELS)'

test-peers: build ## Test against Java name servers, brokers and clients
	$(SUITE) ./test/differential/... ./test/realpeers/... ./test/javaclient/... -ginkgo.label-filter='$(LABELS)'

test-chaos: build ## Test short, seeded kills, pauses and cuts in network namespaces; needs root
	$(SUITE) ./test/chaos/... -ginkgo.label-filter='!soak'

test-outside: build ## Test the gateway with stock clients in a network of their own; needs root
	for version in 4.9.7 5.5.0; do hack/rocketmq $$version home || exit; done
	go list -deps ./internal/testbed/outside/... >/dev/null
	$(SUITE) -exec 'unshare --net' ./test/outside/... -ginkgo.label-filter='$(LABELS)' $(ARGS)

test-hosts: server-image ## Test the server image, the Compose file and the systemd unit under runc; needs root
	$(SUITE) ./test/hosts/... -ginkgo.label-filter='$(LABELS)'

test-monitoring: build ## Test the charts, and the alerts and the dashboard against Prometheus
	assets=$$(hack/envtest-assets) && KUBEBUILDER_ASSETS=$$assets $(SUITE) ./test/monitoring/... ./test/charts/...

test-browser: build ## Test the status page in Chromium
	$(SUITE) ./test/browser/...

test-cluster: $(if $(E2E_CONTEXT),,e2e-images build) ## Test on real pods: on a local cluster, or on E2E_CONTEXT
	$(RACE) E2E_IMAGE=$(IMAGE) hack/e2e --label-filter='$(LABELS)' $(ARGS)

test-slow: ## Run the specs that CI leaves out
	$(MAKE) test test-peers test-outside test-hosts test-cluster LABELS=slow
	LOCAL_CLUSTER_VERSION=$(OLDEST_KUBERNETES) $(MAKE) test-cluster LABELS=oldest

e2e-images: ALIASES := $(IMAGE)-next
e2e-images: operator-image ## Build the images that test-cluster needs, in dist/
	$(STATIC) test/e2e/peers/build-image $(IMAGE)-peers dist/e2e-peers.tar

chaos: build ## Run random faults for CHAOS_TIME (1h), or replay CHAOS_SEED; needs root
	CHAOS_TIME='$(CHAOS_TIME)' CHAOS_SEED='$(CHAOS_SEED)' $(SUITE) ./test/chaos/... \
		-ginkgo.label-filter=soak -ginkgo.timeout=0 -timeout=0 -v

bench: build ## Compare with the Java name server; ARGS adds flags
	$(STATIC) go run ./test/bench $(ARGS)

fuzz: ## Run every fuzz target for FUZZTIME
	@git grep -o '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go' | sed 's|/[^/]*:func||' | while read -r package target; do \
		echo "$$package $$target"; go test ./$$package -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x || exit; \
	done

##@ Check

lint: ## Lint Go, the charts, scripts and workflows
	$(LINT) run
	$(RACE) go vet ./...
	helm lint --strict charts/*
	git grep -l '^#!.*sh$$' -- ':!*.go' ':!*.md' | xargs shellcheck
	actionlint

verify: ## Fail if a generated file is out of date
	@before=$$(git status --porcelain; git diff) && $(MAKE) --no-print-directory generate && \
		[ "$$before" = "$$(git status --porcelain; git diff)" ] || \
		{ git status --short; echo 'Generated files were out of date: commit what `make generate` wrote.'; exit 1; }

api-check: ## Fail if the released Go API is broken
	$(STATIC) hack/api-check

clean: ## Remove bin/ and dist/
	rm -rf bin dist
