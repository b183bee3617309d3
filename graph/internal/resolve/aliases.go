package resolve

import (
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/review/recipes"
	"github.com/inferencex/ixw/internal/review/signoff"
)

// The schema's names for what /api/v2 presents in the same shape.
//
//nolint:revive // one comment serves the group
type (
	Acknowledgement    = alerts.Acknowledgement
	GateCounts         = domain.GateCounts
	GateReason         = domain.GateReason
	Release            = recipes.Release
	Baseline           = review.Baseline
	Check              = signoff.Check
	Checks             = signoff.SignOff
	Clue               = review.Clue
	Difference         = review.Difference
	Differences        = review.Differences
	Evidence           = review.Evidence
	Coverage           = review.Coverage
	Drift              = review.Drift
	OtherWork          = review.OtherWork
	Loss               = review.Loss
	UsualLevel         = review.Usual
	FrontierComparison = review.FrontierComparison
	Problem            = domain.Problem
	Report             = domain.Report
	RunRef             = view.RunRef
	ScoreComparison    = review.ScoreComparison
	Source             = view.Source
	StateChange        = view.StateChange
	Topology           = view.Topology
)

// The schema's names for connections and edges.
//
//nolint:revive // one comment serves the group
type (
	RunConnection             = Connection[*Run]
	RunEdge                   = Edge[*Run]
	ChangelogEntryConnection  = Connection[*ChangelogEntry]
	ChangelogEntryEdge        = Edge[*ChangelogEntry]
	PointConnection           = Connection[*Point]
	PointEdge                 = Edge[*Point]
	EvalConnection            = Connection[*Eval]
	EvalEdge                  = Edge[*Eval]
	FlagConnection            = Connection[*Flag]
	FlagEdge                  = Edge[*Flag]
	CurveConnection           = Connection[*Curve]
	CurveEdge                 = Edge[*Curve]
	ConfigConnection          = Connection[*Config]
	ConfigEdge                = Edge[*Config]
	ImageConnection           = Connection[*Image]
	ImageEdge                 = Edge[*Image]
	AggregateConnection       = Connection[*Aggregate]
	AggregateEdge             = Edge[*Aggregate]
	FrontierConnection        = Connection[*Frontier]
	FrontierEdge              = Edge[*Frontier]
	TrendConnection           = Connection[*Trend]
	TrendEdge                 = Edge[*Trend]
	EvalAggregateConnection   = Connection[*EvalAggregate]
	EvalAggregateEdge         = Edge[*EvalAggregate]
	ReliabilityConnection     = Connection[*Reliability]
	ReliabilityEdge           = Edge[*Reliability]
	ReadingConnection         = Connection[*Reading]
	ReadingEdge               = Edge[*Reading]
	EffectConnection          = Connection[*Effect]
	EffectEdge                = Edge[*Effect]
	SeriesConnection          = Connection[*Series]
	SeriesEdge                = Edge[*Series]
	CurveComparisonConnection = Connection[*CurveComparison]
	CurveComparisonEdge       = Edge[*CurveComparison]
	AlertConnection           = Connection[*Alert]
	AlertEdge                 = Edge[*Alert]
	RecipeEdge                = Edge[*Recipe]
)
