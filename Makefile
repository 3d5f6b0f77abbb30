VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
SUITE ?= tpch
NODES ?= 2
FUZZTIME ?= 10m
SEEDS ?= 1000
QUERIES ?= 1000
ROUNDS ?= 20
SOAKTIME ?= 20m
LINTER := bin/golangci-lint
LINTER_VERSION := v2.15.0
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
CERTIFICATES ?= $(firstword $(wildcard /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem))
DOCKER ?= docker
# Debugging information is left out, as the storage SDKs make it large. For a debugger, set STRIP to nothing.
STRIP ?= -w
BUILD_FLAGS = -trimpath -ldflags '$(STRIP) -X main.version=$(VERSION)'

.PHONY: build run demo cluster install dist image image-files test test-integration test-plain test-arm64 test-invariants race fuzz soak lint bench generate clean help

build: ## Write bin/mppd.
	CGO_ENABLED=0 go build $(BUILD_FLAGS) -o bin/mppd ./cmd/mppd

run: build ## Start a server on ./mppd-data.
	bin/mppd serve

demo: build ## Start a server on ./mppd-demo, with five million sales to query.
	bin/mppd demo

cluster: build ## Start a control node and two compute nodes on ./mppd-cluster. NODES=4 gives more.
	deploy/cluster/local $(NODES)

install: ## Put mppd in GOBIN, which is ~/go/bin by default.
	CGO_ENABLED=0 go install $(BUILD_FLAGS) ./cmd/mppd

dist image-files: STRIP := -s -w

dist: ## Write an archive for each platform to dist/.
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=mppd-$(VERSION)-$$platform; \
		CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} go build $(BUILD_FLAGS) -o dist/$$name/mppd ./cmd/mppd; \
		cp -R *.md docs deploy dist/$$name; \
		tar -czf dist/$$name.tar.gz -C dist $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz > SHA256SUMS

image: image-files ## Make the container image mppd from a binary built here. For podman, add DOCKER=podman.
	BUILDAH_FORMAT=docker $(DOCKER) build -f deploy/Dockerfile --build-arg FILES=prebuilt -t mppd .

image-files:
	rm -rf bin/image
	mkdir -p $(addprefix bin/image/,root/etc/ssl/certs root/init writable/data writable/import)
	CGO_ENABLED=0 GOOS=linux go build $(BUILD_FLAGS) -o bin/image/root/bin/mppd ./cmd/mppd
	cp $(CERTIFICATES) bin/image/root/etc/ssl/certs/ca-certificates.crt
	chmod -R a+rX bin/image

test: ## Run the tests.
	go test ./...

test-integration: ## Run the tests against outside clients and servers, which they install.
	go test -tags integration -count 1 -timeout 60m ./test/integration/...

test-plain: ## Run the SQL tests without SIMD.
	GODEBUG=cpu.all=off go test ./test -count 1 -run '^TestSQL$$/default|Generated|Format'

test-arm64: ## Run the kernel tests and the SQL tests with NEON, which needs qemu-aarch64.
	CGO_ENABLED=0 GOARCH=arm64 go test -exec qemu-aarch64 ./internal/data/kernel
	CGO_ENABLED=0 GOARCH=arm64 go test -exec qemu-aarch64 ./test -run '^TestSQL$$/default'

test-invariants: ## Run the SQL tests with freed memory poisoned, and each rewritten plan checked.
	go test -tags invariants ./internal/data/vector ./internal/sql/... ./internal/compute/operator ./test -run 'Poison|Golden|Agree|TestSQL|Generated|EveryExpression|Loading'

race: ## Run the concurrency tests under the race detector, which needs a C compiler.
	go test -race ./test ./internal/control/materialized -run 'Deadlock|Conflict|Histories|Concurrent|Mover|RestorePoints|OfOneMoment|WorkersShareTasks|NodesJoin|Draining|LosesANode|Restarted'

fuzz: ## Run each fuzz target, generated queries and every fault, for hours. See docs/guarantees.md.
	set -e; grep -r --include='*_test.go' '^func Fuzz' internal test | sed 's|/[^/]*:func | |; s|(.*||' | while read -r folder target; do \
		go test ./$$folder -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x; \
	done
	go test ./test -timeout 0 -run Generated -seeds $(SEEDS) -queries $(QUERIES)
	go test ./test -timeout 0 -run 'PowerCut|FullDisk|FlippedBit' -fault-rounds $(ROUNDS)
	go test -C bench -timeout 0 -seeds $(SEEDS) -queries $(QUERIES)

soak: ## Check that long mixed work leaks nothing, and that 64 clients fit in 512 MiB.
	go test ./test -timeout 0 -v -run Soak -soak $(SOAKTIME)
	go test ./test -timeout 0 -v -run MixedWorkload -mixed $(SOAKTIME)

lint: $(LINTER) ## Run go vet and golangci-lint.
	go vet ./...
	$(LINTER) run ./...

$(LINTER):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

bench: build ## Race DuckDB, which needs a C compiler. For example: make bench SUITE=events FLAGS='-sf 2'
	go run -C bench . $(FLAGS) suites/$(SUITE)

generate: ## Rewrite the SIMD routines.
	go generate ./internal/data/kernel

clean: ## Remove what was built. Data directories stay.
	rm -rf bin dist

help: ## List these targets.
	@awk -F ':.*## ' 'NF == 2 && !/awk/ { printf "%-18s %s\n", $$1, $$2 }' Makefile
