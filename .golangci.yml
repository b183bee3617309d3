version: "2"
run:
  build-tags:
    - deploy
    - faults
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - noctx
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/inferencex/ixw
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
