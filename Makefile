VERSION ?= $(shell git describe --tags --match 'v*' --always --dirty 2>/dev/null || echo dev)

.PHONY: build test lint

build: ## Build bin/nameserver and bin/operator, static
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/ ./nameserver/cmd/... ./controllers/cmd/...

test: ## Run the unit and envtest suites
	go test -race ./api/... ./controllers/... ./nameserver/...

lint: ## Lint all Go code
	golangci-lint run
