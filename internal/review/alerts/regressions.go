package alerts

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// A fall is one line's part in a regression.
type fall struct {
	*domain.LineFinding
	depth float64 // as a log ratio
	// before is the line in the run before, or else the fallen line itself.
	before *domain.LineFinding
	// level is the line as it fell, or as it has since come back most of the way. A fall below that is news.
	level *domain.LineFinding
	// resolution is not final if it is domain.Replaced: the line may come back as slow as it went.
	resolution string
	resolvedBy int64
	resolvedAt int // that run's place among the findings
}

// regressions opens one alert for the lines of a run that fell to a level which no alert stands for.
// It is resolved once each of them has recovered or is not published any more.
func regressions(findings []*domain.Finding) (alerts []domain.Alert) {
	var standing []*fall
	var previous lineIndex
	opened := make([][]*fall, len(findings))
	for at, f := range findings {
		if f.Points == 0 {
			continue
		}
		lines := indexLines(f)
		known := map[*domain.LineFinding]bool{}
		for _, earlier := range standing {
			line := lines.continuing(earlier.LineFinding)
			if line != nil && earlier.covers(line) {
				known[line] = true
			}
			if !f.Withdrawn {
				earlier.follow(line, f, at)
			}
		}
		standing = slices.DeleteFunc(standing, func(earlier *fall) bool { return earlier.resolution == domain.Recovered })
		for i := range f.Lines {
			line := &f.Lines[i]
			if len(line.Falls) > 0 && !known[line] {
				opened[at] = append(opened[at], newFall(line, previous.continuing(line)))
			}
		}
		if !f.Withdrawn {
			standing = append(standing, opened[at]...)
			previous = lines
		}
	}
	for at, falls := range opened {
		if len(falls) > 0 {
			alerts = append(alerts, regressionOf(findings[at], falls))
		}
	}
	return alerts
}

func newFall(line, before *domain.LineFinding) *fall {
	if before == nil || math.IsNaN(gainAt(line.Falls, before, line)) {
		before = line
	}
	return &fall{LineFinding: line, before: before, level: line, depth: analysis.Median(slices.Collect(maps.Values(line.Falls)))}
}

// shortfall is how far a later line lies below the earlier level, or NaN. It goes by
// the line before, since points seldom fall alike and medians do not add up.
func (f *fall) shortfall(line *domain.LineFinding) float64 {
	if line == nil {
		return math.NaN()
	}
	return f.depth + gainAt(f.Falls, f.before, f.LineFinding) - gainAt(f.Falls, f.before, line)
}

// follow updates a fall by a later run, which may lack its line.
// A recovery must come within the noise of the earlier level, and at least half of the way.
func (f *fall) follow(line *domain.LineFinding, later *domain.Finding, at int) {
	left := f.shortfall(line)
	if left <= f.shortfall(f.level)/2 {
		f.level = line
	}
	switch {
	case math.IsNaN(left) && (later.Inherits || f.resolution == domain.Replaced):
	case math.IsNaN(left):
		f.resolution, f.resolvedBy, f.resolvedAt = domain.Replaced, later.RunID, at
	case left <= min(f.Band, f.depth/2):
		f.resolution, f.resolvedBy, f.resolvedAt = domain.Recovered, later.RunID, at
	default:
		f.resolution, f.resolvedBy = "", 0
	}
}

// covers reports whether a later line is, where it fell, no lower than the level, give or take the noise.
func (f *fall) covers(line *domain.LineFinding) bool {
	return gainAt(line.Falls, f.level, line) >= -line.Band
}

// gainAt returns the median log ratio of two lines over the concurrencies of a fall. It is NaN if they share none.
func gainAt(falls map[int]float64, before, after *domain.LineFinding) float64 {
	var gains []float64
	for conc := range falls {
		if before.Throughputs[conc] > 0 && after.Throughputs[conc] > 0 {
			gains = append(gains, math.Log(after.Throughputs[conc]/before.Throughputs[conc]))
		}
	}
	return analysis.Median(gains)
}

func regressionOf(f *domain.Finding, falls []*fall) domain.Alert {
	slices.SortStableFunc(falls, func(a, b *fall) int { return cmp.Compare(b.depth, a.depth) })
	alert := newAlert(f, domain.Regression)
	alert.Text = falls[0].Text
	if len(falls) > 1 {
		alert.Text += " It also fell on " + domain.Count(len(falls)-1, "other line") + "."
	}
	for _, fall := range falls {
		alert.ConfigKeys = withKey(alert.ConfigKeys, fall.ConfigKey)
	}
	if !slices.ContainsFunc(falls, func(f *fall) bool { return f.resolution == "" }) {
		last := slices.MaxFunc(falls, func(a, b *fall) int { return cmp.Compare(a.resolvedAt, b.resolvedAt) })
		alert.Resolution, alert.ResolvedBy = last.resolution, last.resolvedBy
	}
	return alert
}
