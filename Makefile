GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
ADDR ?= 127.0.0.1:8080

.PHONY: run test lint build postgres

run: postgres ## Serve the demo
	bin/ixw serve --demo --addr $(ADDR)

test: postgres ## Run all tests on a throwaway Postgres
	go test -count=1 ./...

lint: ## Type-check the source, and lint it with its tests
	go build ./...
	go run $(GOLANGCI_LINT) run

build: ## Build bin/ixw
	go build -o bin/ixw ./cmd/ixw

postgres: build ## Install Postgres if there is none
	@sh deploy/install-postgres.sh bin/ixw
