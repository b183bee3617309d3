GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
ADDR ?= 127.0.0.1:8080
VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: run test test-faults test-race lint check-promises promises check-deploy check-skills bench build dist postgres chromium pgbouncer help

run: postgres ## Serve the demo
	bin/ixw serve --demo --addr $(ADDR)

test: postgres chromium ## Run the tests on a throwaway Postgres, and the pages in a browser
	go test -count=1 -parallel 4 ./...

test-faults: postgres pgbouncer ## Run the slow tests: crashes, full disks, large inputs
	sh .ci/tagged-tests faults

# In GOFLAGS, the detector also reaches the binary that the tests build and drive.
test-race: postgres chromium ## Run the tests with the race detector, which needs a C compiler
	GOFLAGS="$$(go env GOFLAGS) -race" go test -count=1 -timeout 60m ./...

lint: ## Type-check and lint the Go and the JavaScript, which needs npm
	go build ./...
	go run $(GOLANGCI_LINT) run
	cd web && npm ci --no-audit --no-fund && npm run lint

check-promises: postgres ## Compare the Go API, the flags and the routes with the last release's
	go run ./internal/testkit/promises

promises: postgres ## At a release: make its Go API, flags, routes, GraphQL schema and database the baselines
	go run ./internal/testkit/promises -record
	go test -count=1 ./graph -run Promise -promise
	go test -count=1 ./internal/testkit/e2e -run KeptDumps -record-dump

check-deploy: postgres ## Check the files of deploy/ with their own tools; Linux only
	sh deploy/check.sh

check-skills: postgres ## Run the command line of InferenceX, from npm, against the demo
	sh internal/testkit/skills/check.sh bin/ixw

bench: postgres ## Measure ixw against its baselines; BENCH_FLAGS=-help lists the options
	@. deploy/tools.sh; has wrk || with_apt wrk || with_brew wrk || true
	go run ./internal/testkit/bench $(BENCH_FLAGS)

build: ## Build bin/ixw
	go build -o bin/ixw ./cmd/ixw

dist: ## Build release archives in dist/
	sh deploy/dist.sh $(VERSION) $(PLATFORMS)

postgres: build ## Install Postgres if there is none
	@sh deploy/install-postgres.sh bin/ixw

chromium: ## Install Chromium if there is no such browser
	@sh deploy/install-chromium.sh

pgbouncer: ## Install PgBouncer, which a slow test puts before Postgres, if there is none
	@. deploy/tools.sh; PATH="$$PATH:/usr/sbin"; has pgbouncer || with_apt pgbouncer || with_brew pgbouncer

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s%s\n", $$1, $$2 }' Makefile
