package review

import (
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// A Movement is how one metric moved along a line, over the points that are not excluded.
type Movement struct {
	Verdict        analysis.Verdict `json:"verdict" doc:"Against the line's usual level where it has one, and else against the baseline"`
	TypicalPct     *float64         `json:"typical_pct" doc:"The median change from the baseline"`
	IntervalPct    []float64        `json:"interval_pct" doc:"An interval of about 95% around typical_pct"`
	MinPct         *float64         `json:"min_pct"`
	MaxPct         *float64         `json:"max_pct"`
	Band           float64          `json:"band" doc:"The log ratio within which a change counts as noise"`
	BandSource     string           `json:"band_source" enum:"default,config,hardware,repeats" doc:"config when the band comes from the line's earlier runs, and repeats when from the spread of its points' measurements"`
	BandRepeats    int              `json:"band_repeats" doc:"How many changes from run to run the band was learned from, or with repeats how often the lesser side was measured"`
	Reason         string           `json:"reason" doc:"The verdict, with the band that decided it"`
	ComparedPoints int              `json:"compared_points" doc:"How many points the figures rest on"`
	Usual          *Usual           `json:"usual,omitempty" doc:"Absent when the verdict rests on the baseline alone"`
	Drift          *Drift           `json:"drift,omitempty" doc:"Present when a slow decline makes the verdict regressed"`
	Losses         []Loss           `json:"losses,omitempty" doc:"The points that are far worse than their level, on a line that did not regress as a whole"`
	OtherWork      *OtherWork       `json:"other_work,omitempty" doc:"Present when a change of input length makes an agentic line's throughput inconclusive"`

	severe bool
}

// Usual says where both sides stand against the level of the line's recent runs.
type Usual struct {
	NewPct      float64 `json:"new_pct"`
	BaselinePct float64 `json:"baseline_pct"`
	Decides     bool    `json:"decides" doc:"The change from the baseline alone would give another verdict, or a milder one"`
}

// A Drift is a change that built up over several runs, this one included.
type Drift struct {
	Runs int     `json:"runs"`
	Pct  float64 `json:"pct"`
}

// A Loss is a point's change from its level.
type Loss struct {
	Conc int     `json:"conc"`
	Pct  float64 `json:"pct"`
}

// latencies are judged along each line, beside throughput.
var latencies = []string{"ttft", "tpot", "itl", "e2el"}

// A lineJudge judges the metrics of one line.
type lineJudge struct {
	matched   []pair // by concurrency, without those of other lengths
	selection analysis.Selection
	past      past
	bands     map[string]namedBand
}

// A namedBand is a band with the words that each point's reason has for it.
type namedBand struct {
	analysis.Band
	name string
}

func newLineJudge(m *lineMatch, flags lineFlags, earlier past) *lineJudge {
	j := &lineJudge{past: earlier, bands: map[string]namedBand{}}
	var shared []int
	for _, p := range m.pairs {
		if p.status == Matched && !p.hasOtherLengths() {
			j.matched = append(j.matched, p)
			shared = append(shared, p.conc())
		}
	}
	j.selection = analysis.Select(shared, flags.baseline, flags.latest.Flags)
	return j
}

func (j *lineJudge) excludes(p pair) bool {
	_, found := slices.BinarySearch(j.selection.Excluded, p.conc())
	return found && p.status == Matched
}

// band returns the band of a metric's single points.
func (j *lineJudge) band(metric string) namedBand {
	named, known := j.bands[metric]
	if known {
		return named
	}
	if band := analysis.DefaultBand(metric); band.Width > 0 {
		named.Band = band.Learned(j.past.of(j.matched, metric))
		named.name = describeBand(named.Band)
	}
	j.bands[metric] = named
	return named
}

func (j *lineJudge) movement(metric string) Movement {
	judged := j.judge(metric, analysis.DefaultBand(metric))
	band := namedBand{Band: judged.Band, name: describeBand(judged.Band)}
	if band.Kind != analysis.Tail { // The line's table then agrees with the band that is printed above it.
		j.bands[metric] = band
	}
	m := movementOf(judged)
	if metric == domain.Throughput {
		j.allowForOtherWork(&m)
	}
	m.Reason = m.explain(band.name)
	return m
}

func (j *lineJudge) judge(metric string, standard analysis.Band) analysis.Judgement {
	line := analysis.Line{Points: make([]analysis.LinePoint, len(j.matched)), Past: j.past.of(j.matched, metric), Chosen: j.past.chosen}
	finder := domain.MetricFinder{Name: metric}
	for i, p := range j.matched {
		point := analysis.LinePoint{Conc: p.conc(), Excluded: j.excludes(p)}
		point.Baseline, _ = finder.In(p.baseline.Metrics)
		point.New, _ = finder.In(p.latest.Metrics)
		point.BaselineRepeats, point.NewRepeats = repeatsOf(&p.baseline.Result, metric), repeatsOf(&p.latest.Result, metric)
		_, point.Kink = slices.BinarySearch(j.selection.StableKinks, p.conc())
		line.Points[i] = point
		line.NewImage = line.NewImage || imageChanged(p.baseline, p.latest)
	}
	return analysis.JudgeLine(line, standard)
}

func movementOf(j analysis.Judgement) Movement {
	m := Movement{Verdict: j.Verdict, Band: j.Band.Width, BandSource: j.Band.Source, BandRepeats: j.Band.Repeats,
		ComparedPoints: j.Points, Usual: (*Usual)(j.Usual), Drift: (*Drift)(j.Drift), severe: j.Severe}
	if j.Points > 0 {
		m.TypicalPct, m.MinPct, m.MaxPct = new(j.TypicalPct), new(j.MinPct), new(j.MaxPct)
		m.IntervalPct = []float64{j.LowPct, j.HighPct}
	}
	for _, loss := range j.Losses {
		m.Losses = append(m.Losses, Loss(loss))
	}
	return m
}

// latencies judges each latency by its median or, where the two sides share none, by its mean.
func (j *lineJudge) latencies() map[string]Movement {
	all := map[string]Movement{}
	for _, latency := range latencies {
		for _, metric := range centresOf(latency) {
			moved := j.movement(metric)
			if moved.Verdict != analysis.NotComparable {
				all[metric] = moved
				break
			}
		}
	}
	return all
}

func centresOf(latency string) []string { return []string{"median_" + latency, "mean_" + latency} }

// tailPercentiles are those that the producer reports from the 90th up.
var tailPercentiles = []string{"p90", "p95", "p99", "p99.9"}

func (j *lineJudge) tails() map[string]Movement {
	all := map[string]Movement{}
	for _, latency := range latencies {
		for _, percentile := range tailPercentiles {
			metric := percentile + "_" + latency
			if !j.measured(metric) {
				continue
			}
			if moved := j.movement(metric); moved.Verdict != analysis.NotComparable {
				all[metric] = moved
			}
		}
	}
	return all
}

func (j *lineJudge) measured(metric string) bool {
	finder := domain.MetricFinder{Name: metric}
	return slices.ContainsFunc(j.matched, func(p pair) bool {
		_, found := finder.In(p.latest.Metrics)
		return found
	})
}

// worstTail returns the percentile of a latency that regressed most, or "". One that only follows a regressed median is no news.
func (line LineComparison) worstTail(latency string) (worst string) {
	for _, percentile := range tailPercentiles {
		metric := percentile + "_" + latency
		tail := line.Tails[metric]
		if tail.Verdict == analysis.Regressed && (worst == "" || *tail.TypicalPct > *line.Tails[worst].TypicalPct) {
			worst = metric
		}
	}
	for _, metric := range centresOf(latency) {
		centre := line.Latencies[metric]
		if worst == "" || centre.Verdict != analysis.Regressed {
			continue
		}
		tail := line.Tails[worst]
		beyondCentre, _ := analysis.ComparePoint(100+*centre.TypicalPct, 100+*tail.TypicalPct, analysis.Band{Width: tail.Band, LowerIsBetter: true})
		if beyondCentre != analysis.Regressed {
			return ""
		}
	}
	return worst
}

// figures returns the changes that a verdict rests on, which need not be the typical one.
func (m Movement) figures() []float64 {
	switch {
	case m.Verdict == analysis.Mixed:
		return m.lossPcts()
	case m.Drift != nil:
		return []float64{m.Drift.Pct}
	case m.Usual != nil && m.Usual.Decides:
		return []float64{m.Usual.NewPct}
	}
	return []float64{*m.TypicalPct}
}

func (m Movement) lossPcts() (pcts []float64) {
	for _, loss := range m.Losses {
		pcts = append(pcts, loss.Pct)
	}
	return pcts
}
