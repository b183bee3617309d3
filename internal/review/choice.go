package review

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/store"
)

// A Choice picks one side of a comparison. At most one field is set. As a run's
// baseline, the zero Choice is what was published when the run was created.
type Choice struct {
	Current bool      // what is published now
	RunID   int64     // any stored run
	Attempt int       // of that run; 0 for the one that it is read as
	Date    time.Time // what was published at the end of this UTC day
	Image   string    // the newest official points with this reference or digest
}

// Check refuses a choice of several things at once.
func (c Choice) Check() error {
	if countIf(c.Current)+countIf(c.RunID != 0)+countIf(!c.Date.IsZero())+countIf(c.Image != "") > 1 {
		return domain.Invalidf("choose one baseline: the current one, or a run, a date or an image")
	}
	return nil
}

// picked reports whether the choice is of a run, a day or an image, and not of whatever is published.
func (c Choice) picked() bool { return c != Choice{} && !c.Current }

// Kind names the choice in replies.
func (c Choice) Kind() string {
	switch {
	case c.Current:
		return "current"
	case c.RunID != 0:
		return "run"
	case !c.Date.IsZero():
		return "date"
	case c.Image != "":
		return "image"
	}
	return "at_creation"
}

// moment is the choice among published runs. judged, which may be nil, is never its own baseline.
func (c Choice) moment(judged *domain.Run) store.Moment {
	m := store.Moment{Day: c.Date, Image: domain.ParseImageChoice(c.Image)}
	switch {
	case judged == nil:
	case c == Choice{}:
		m.Before = judged
	default:
		m.Without = judged.RunID
	}
	return m
}

// stacks returns the chosen side's curves within a set, with their flags labelled.
func (c Choice) stacks(ctx context.Context, s *store.Snapshot, set store.CurveSet, judged *domain.Run) (stacks map[domain.Curve]domain.Stack, err error) {
	if c.RunID != 0 {
		stacks, err = c.runStacks(ctx, s, set, judged)
	} else {
		stacks, err = s.Stacks(ctx, set, c.moment(judged))
	}
	if err != nil {
		return nil, err
	}
	var all []*domain.Point
	image := domain.ParseImageChoice(c.Image)
	for curve, stack := range stacks {
		if c.Image != "" { // The curve's other config keys may have run other images.
			stack = domain.NewStack(slices.DeleteFunc(stack.Points(), func(p *domain.Point) bool { return !image.Matches(p.Image) }))
			stacks[curve] = stack
		}
		all = append(all, stack.Points()...)
	}
	return stacks, s.LabelKinks(ctx, all)
}

// run returns the chosen run as read through the chosen attempt. A merge run stands for the attempt that it publishes.
func (c Choice) run(ctx context.Context, s *store.Snapshot) (run *domain.Run, inUse bool, err error) {
	run, err = s.MeasuringRun(ctx, c.RunID)
	if err != nil {
		return nil, false, s.ExplainAbsence(ctx, c.RunID, err)
	}
	if c.Attempt == 0 || c.Attempt == run.Attempt || run.RunID != c.RunID {
		return run, true, nil
	}
	earlier := *run
	earlier.Attempt = c.Attempt
	_, err = s.Attempt(ctx, run.RunID, c.Attempt)
	return &earlier, false, err
}

func isSame(run, judged *domain.Run) bool {
	return judged != nil && run.RunID == judged.RunID && run.Attempt == judged.Attempt
}

// runStacks returns the curves of the chosen run, whatever its status.
func (c Choice) runStacks(ctx context.Context, s *store.Snapshot, set store.CurveSet, judged *domain.Run) (map[domain.Curve]domain.Stack, error) {
	run, inUse, err := c.run(ctx, s)
	if err != nil || isSame(run, judged) {
		return nil, err
	}
	if run.Status == domain.Official && run.AppendOnly && inUse {
		return s.Stacks(ctx, set, store.Moment{RunID: run.RunID})
	}
	points, _, err := s.Results(ctx, run.RunID, run.Attempt)
	for _, p := range points {
		p.Run = run
	}
	stacks := map[domain.Curve]domain.Stack{}
	for curve, points := range domain.ByCurve(points) {
		if set.Has(curve, points) {
			stacks[curve] = domain.NewStack(points)
		}
	}
	return stacks, err
}

// evals returns the chosen side's candidates for the baselines of a run's evals.
func (c Choice) evals(ctx context.Context, s *store.Snapshot, judged *domain.Run, own []*domain.Eval) ([]*domain.Eval, error) {
	if c.RunID == 0 {
		return s.EvalsAt(ctx, c.moment(judged), own)
	}
	run, _, err := c.run(ctx, s)
	if err != nil || isSame(run, judged) {
		return nil, err
	}
	_, evals, err := s.Results(ctx, run.RunID, run.Attempt)
	for _, e := range evals {
		e.Run = run
	}
	return evals, err
}

// checkExists returns an ErrNotFound for a run or an image that the warehouse does not have.
func (c Choice) checkExists(ctx context.Context, s *store.Snapshot) error {
	switch {
	case c.RunID != 0:
		_, _, err := c.run(ctx, s)
		return err
	case c.Image != "":
		return s.CheckImage(ctx, domain.ParseImageChoice(c.Image))
	}
	return nil
}

// ParseChoice reads the baseline of Request.Parameters.
func ParseChoice(values url.Values) (c Choice, err error) {
	get := func(name string) string { return strings.TrimSpace(values.Get(name)) }
	c = Choice{Current: get("baseline") != "", Image: get("baseline_image")}
	if c.Current && !strings.EqualFold(get("baseline"), "current") {
		return c, domain.Invalidf("baseline: expected current, got %.200q", get("baseline"))
	}
	if reference := get("baseline_run"); reference != "" {
		c.RunID, c.Attempt, err = domain.ParseRunReference(reference)
		if err != nil {
			return c, domain.Invalidf("baseline_run: %v", err)
		}
	}
	c.Date, err = query.Day("baseline_date", get("baseline_date"))
	if err == nil && c.Check() != nil {
		err = domain.Invalidf("give only one of baseline, baseline_run, baseline_date and baseline_image")
	}
	return c, err
}

// Parameters spells the request's choices as the routes and the pages take them.
func (r Request) Parameters() url.Values {
	values := url.Values{}
	set := func(chosen bool, name string, value any) {
		if chosen {
			values.Set(name, fmt.Sprint(value))
		}
	}
	set(r.Attempt != 0, "attempt", r.Attempt)
	set(r.Baseline.Current, "baseline", "current")
	set(r.Baseline.RunID != 0, "baseline_run", r.Baseline.RunID)
	set(r.Baseline.Attempt != 0, "baseline_run", fmt.Sprintf("/actions/runs/%d/attempts/%d", r.Baseline.RunID, r.Baseline.Attempt))
	set(!r.Baseline.Date.IsZero(), "baseline_date", r.Baseline.Date.Format(time.DateOnly))
	set(r.Baseline.Image != "", "baseline_image", r.Baseline.Image)
	set(r.ConfigKey != "", "config_key", r.ConfigKey)
	return values
}
