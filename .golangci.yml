version: "2"
run:
  build-tags:
    - deploy
    - faults
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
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
  settings:
    # Imports go one way. Each rule keeps a stage from those before it, in the order of docs/architecture.md.
    depguard:
      rules:
        decode:
          files: ["${base-path}/internal/{domain,spool,demo,analysis}/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/internal/decode
        analysis:
          files: ["${base-path}/internal/{domain,spool,decode}/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/internal/analysis
        derive:
          files: ["${base-path}/internal/{domain,spool,demo,decode,analysis}/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/internal/derive
        store:
          files: ["${base-path}/internal/{domain,spool,demo,decode,analysis,derive}/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/internal/store
        warehouse:
          files: ["${base-path}/internal/{domain,spool,demo,decode,analysis,derive,store}/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/internal/warehouse
        query:
          files: ["${base-path}/internal/{domain,spool,demo,decode,analysis,derive,store,warehouse}/**", "${base-path}/ingest/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/internal/query
        review:
          files: ["${base-path}/internal/{domain,spool,demo,decode,analysis,derive,store,warehouse,query}/**", "${base-path}/ingest/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/internal/review
        jobs:
          files: ["${base-path}/internal/{domain,spool,demo,decode,analysis,derive,store,warehouse,query,review}/**", "${base-path}/ingest/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/internal/jobs
        server:
          files: ["${base-path}/internal/{domain,spool,demo,decode,analysis,derive,store,warehouse,query,review,jobs}/**", "${base-path}/ingest/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/internal/server
        sources:
          files: ["${base-path}/{internal,graph,web}/**", "!**/testkit/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/ingest
        presenters:
          files: ["${base-path}/{internal,ingest}/**", "!**/testkit/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/graph
            - pkg: github.com/inferencex/ixw/web
        api:
          files: ["${base-path}/{internal,ingest,graph,web}/**", "!**/testkit/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/api
        testkit:
          files: ["$all", "!**/testkit/**", "!$test"]
          deny:
            - pkg: github.com/inferencex/ixw/internal/testkit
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
