VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
SUITE ?= tpch
LINTER := bin/golangci-lint
LINTER_VERSION := v2.15.0

.PHONY: build run test lint bench generate clean

build: ## Write bin/mppd.
	CGO_ENABLED=0 go build -trimpath -ldflags '-X main.version=$(VERSION)' -o bin/mppd ./cmd/mppd

run: build ## Start a server on ./mppd-data.
	bin/mppd serve

test: ## Run the tests.
	go test ./...

lint: $(LINTER) ## Run go vet and golangci-lint.
	go vet ./...
	$(LINTER) run ./...

$(LINTER):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

bench: build ## Race DuckDB, which needs a C compiler. For example: make bench SUITE=events FLAGS='-sf 2'
	go run -C bench . $(FLAGS) suites/$(SUITE)

generate: ## Rewrite the SIMD routines.
	go generate ./internal/data/kernel

clean:
	rm -rf bin
