schema: ["*.graphql"]
exec:
  filename: generated.go
  package: schema
  # One query reads through one connection, so resolving list items side by side would only cost memory.
  worker_limit: 1
omit_complexity: true
omit_root_models: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true
skip_validation: true
directives:
  cost: {skip_runtime: true}

# Each type is the Go type of its name in package resolve, but for these.
autobind: [github.com/inferencex/ixw/graph/internal/resolve]
models:
  ID: {model: github.com/99designs/gqlgen/graphql.ID}
  Date: &text {model: github.com/99designs/gqlgen/graphql.String}
  Int: {model: github.com/99designs/gqlgen/graphql.Int}
  PointFilter: &filter {model: "map[string]interface{}"}
  EvalFilter: *filter
  RunFilter: *filter
  AlertFilter: *filter
  RecipeFilter: *filter
  Status: {model: [github.com/99designs/gqlgen/graphql.String, github.com/inferencex/ixw/internal/domain.Status]}
  Verdict: {model: github.com/inferencex/ixw/internal/analysis.Verdict}
  Outcome: {model: github.com/inferencex/ixw/internal/domain.Outcome}
  AlertKind: *text
  AlertState: *text
  BenchmarkType: *text
  Better: *text
  ChangeKind: *text
  CheckResult: *text
  DigestSource: *text
  Dimension: *text
  Direction: *text
  EvalGate: *text
  EvalGateChoice: *text
  Factor: *text
  FlagKind: *text
  FlagLabel: *text
  Gate: *text
  JobDimension: *text
  KeySource: *text
  Match: *text
  PriceBasis: *text
  PriceTier: *text
  Scope: *text
  Statistic: *text
  StatusChoice: *text
