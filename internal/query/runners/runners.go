// Package runners tells how each cluster and node has done: its jobs, and its results against those of other machines.
package runners

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// The kinds of Runner.
const (
	Cluster = "cluster"
	Node    = "node"
)

// A Runner is a cluster or a node.
type Runner struct {
	Kind     string  `json:"kind" enum:"cluster,node"`
	Name     string  `json:"name"`
	Cluster  *string `json:"cluster" doc:"A node's cluster, or a cluster's own name"`
	Hardware *string `json:"hardware"`
	Jobs     *Jobs   `json:"jobs" doc:"A cluster's are from the run stats. A node's are the benchmark jobs that left a row or a log. Null if there are none"`

	Results     int           `json:"results" doc:"Its published points"`
	Compared    int           `json:"compared" doc:"Those that have a level on other machines"`
	Runs        int           `json:"runs" doc:"How many runs the compared points are from"`
	TypicalPct  *float64      `json:"typical_pct" doc:"How far their throughput lies from that level: the median over the runs"`
	IntervalPct []float64     `json:"interval_pct" doc:"An interval of about 95% around typical_pct"`
	Verdict     analysis.Pace `json:"verdict" enum:"slow,not_slow,unclear"`
	Reason      string        `json:"reason"`

	tally analysis.MachineTally
}

// Jobs counts a runner's.
type Jobs struct {
	Succeeded  int     `json:"succeeded"`
	Total      int     `json:"total"`
	SuccessPct float64 `json:"success_pct"`
}

// List returns the runners of the official runs in the filter's days. They are by cluster, each before its nodes.
func List(ctx context.Context, s *store.Snapshot, filter query.Filter) ([]*Runner, error) {
	sel, err := filter.Results(ctx, s, query.Scope{})
	if err != nil {
		return nil, err
	}
	all := fleet{}
	if err := all.countJobs(ctx, s, sel); err != nil {
		return nil, err
	}
	if err := all.compareResults(ctx, s, sel); err != nil {
		return nil, err
	}
	list := make([]*Runner, 0, len(all))
	for _, r := range all {
		r.judge()
		list = append(list, r)
	}
	slices.SortFunc(list, func(a, b *Runner) int {
		return cmp.Or(cmp.Compare(a.group(), b.group()), cmp.Compare(a.Kind, b.Kind), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return list, nil
}

// group lets a node with no cluster stand by itself.
func (r *Runner) group() string { return *cmp.Or(r.Cluster, &r.Name) }

// A fleet holds runners by kind and name.
type fleet map[[2]string]*Runner

// of returns the machine's cluster or node.
func (f fleet) of(kind string, m domain.Machine, hardware string) *Runner {
	key := [2]string{kind, nameOf(kind, m)}
	if f[key] == nil {
		f[key] = &Runner{Kind: kind, Name: key[1], tally: analysis.MachineTally{}}
	}
	r := f[key]
	keepGreatest(&r.Cluster, m.Cluster)
	keepGreatest(&r.Hardware, hardware)
	return r
}

// keepGreatest settles between rows that disagree, whatever their order.
func keepGreatest(kept **string, name string) {
	if *kept == nil || name > **kept {
		*kept = view.Optional(name)
	}
}

func nameOf(kind string, m domain.Machine) string {
	if kind == Node {
		return m.Node
	}
	return m.Cluster
}

func (f fleet) countJobs(ctx context.Context, s *store.Snapshot, sel store.Selection) error {
	clusters, err := s.ClusterJobs(ctx, sel)
	if err != nil {
		return err
	}
	for _, jobs := range clusters {
		f.of(Cluster, domain.Machine{Cluster: jobs.Cluster}, jobs.Hardware).addJobs(jobs.Succeeded, jobs.Total)
	}
	return s.EachNamedJob(ctx, sel, func(job store.NamedJob) {
		m := domain.MachineOf(job.Name, job.Runner)
		switch {
		case m.Node == "":
		case job.Succeeded:
			f.of(Node, m, job.Hardware).addJobs(1, 1)
		default:
			f.of(Node, m, job.Hardware).addJobs(0, 1)
		}
	})
}

func (r *Runner) addJobs(succeeded, total int) {
	r.Jobs = cmp.Or(r.Jobs, &Jobs{})
	r.Jobs.Succeeded += succeeded
	r.Jobs.Total += total
	r.Jobs.SuccessPct = 100 * float64(r.Jobs.Succeeded) / float64(r.Jobs.Total)
}

// A result's level comes from up to levelRepeats on each side of it, within levelReach.
const (
	levelRepeats = 6
	levelReach   = 30 * 24 * time.Hour
)

// compareResults reads beyond the selection's days, so that a result's level does not depend on them.
func (f fleet) compareResults(ctx context.Context, s *store.Snapshot, sel store.Selection) error {
	wider := sel
	if !sel.From.IsZero() {
		wider.From = sel.From.Add(-levelReach)
	}
	if !sel.To.IsZero() {
		wider.To = sel.To.Add(levelReach)
	}
	return s.EachSeries(ctx, wider, func(series []store.Repeat) {
		for i, result := range series {
			if result.Day.Before(sel.From) || !sel.To.IsZero() && result.Day.After(sel.To) {
				continue
			}
			near := series[max(0, i-levelRepeats):min(len(series), i+1+levelRepeats)]
			f.compare(Cluster, result, near)
			f.compare(Node, result, near)
		}
	})
}

func (f fleet) compare(kind string, result store.Repeat, near []store.Repeat) {
	name := nameOf(kind, result.Machine)
	if name == "" {
		return
	}
	var elsewhere []float64
	for _, other := range near {
		if nameOf(kind, other.Machine) != name && other.Day.Sub(result.Day).Abs() <= levelReach {
			elsewhere = append(elsewhere, other.Throughput)
		}
	}
	r := f.of(kind, result.Machine, result.Hardware)
	r.Results++
	r.tally.Add(result.RunID, result.Throughput, elsewhere)
}

func (r *Runner) judge() {
	j := r.tally.Judge()
	r.Verdict, r.Compared, r.Runs, r.IntervalPct = j.Pace, j.Results, j.Runs, []float64{}
	if j.Results > 0 {
		r.TypicalPct, r.IntervalPct = &j.TypicalPct, []float64{j.LowPct, j.HighPct}
	}
	switch {
	case r.Results == 0:
		r.Reason = "No published result is known to be from here."
	case j.Results == 0:
		r.Reason = "None of its points was also measured elsewhere."
	case !j.Enough():
		r.Reason = fmt.Sprintf("Too few to judge, which takes %d compared results from %d runs.", analysis.PaceResults, analysis.PaceRuns)
	case j.Pace == analysis.Slow:
		r.Reason = fmt.Sprintf("Typically %.1f%% slower than the same points elsewhere.", -j.TypicalPct)
	case j.Pace == analysis.NotSlow:
		r.Reason = "Not markedly slower than the same points elsewhere."
	default:
		r.Reason = "Slower than the same points elsewhere, but that may be chance."
	}
}
