package alerts

import (
	"cmp"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// A score is news if it lies below an alert's by both of these.
const (
	furtherFall   = 0.05
	furtherErrors = 4 // standard errors
)

// A failure is the alert on a task, while it stands.
type failure struct {
	alert  *domain.Alert
	lowest domain.FailedScore
	shapes map[string]bool // those that have not passed since
}

// failedEvals opens an alert when a task fails, and another when it falls much further.
func failedEvals(findings []*domain.Finding) (alerts []domain.Alert) {
	var opened []*failure
	standing := map[string][]*failure{} // by task, oldest first
	for _, f := range findings {
		for _, task := range f.Tasks {
			fresh := newFailure(f, task, standing[task.Task])
			if fresh != nil {
				opened = append(opened, fresh)
			}
			if f.Withdrawn {
				continue
			}
			if fresh != nil {
				standing[task.Task] = append(standing[task.Task], fresh)
			}
			for _, earlier := range standing[task.Task] {
				earlier.follow(f, task)
			}
			standing[task.Task] = slices.DeleteFunc(standing[task.Task], func(earlier *failure) bool { return earlier.alert.Resolution != "" })
		}
	}
	for _, failure := range opened {
		alerts = append(alerts, *failure.alert)
	}
	return alerts
}

// newFailure returns nil if the task passes, or a standing alert covers it.
func newFailure(f *domain.Finding, task domain.TaskFinding, standing []*failure) *failure {
	if len(task.Failed) == 0 {
		return nil
	}
	lowest := slices.MinFunc(task.Failed, func(a, b domain.FailedScore) int { return cmp.Compare(a.Score, b.Score) })
	margin := max(furtherFall, furtherErrors*lowest.SE)
	if slices.ContainsFunc(standing, func(earlier *failure) bool { return lowest.Score >= earlier.lowest.Score-margin }) {
		return nil
	}
	alert := newAlert(f, domain.FailedEval)
	alert.Task, alert.ConfigKeys, alert.Text = task.Task, []string{lowest.ConfigKey}, lowest.Text
	fresh := &failure{alert: &alert, lowest: lowest, shapes: map[string]bool{}}
	fresh.add(task.Failed)
	return fresh
}

func (f *failure) add(scores []domain.FailedScore) {
	for _, score := range scores {
		f.shapes[score.Shape] = true
		f.alert.ConfigKeys = withKey(f.alert.ConfigKeys, score.ConfigKey)
	}
}

// follow resolves the alert once each shape that failed has passed, or has made way for others that pass.
func (f *failure) follow(later *domain.Finding, task domain.TaskFinding) {
	for _, shape := range task.Passed {
		delete(f.shapes, shape)
	}
	resolution := domain.Recovered
	if len(f.shapes) > 0 && len(task.Passed) > 0 && later.Points > 0 && !later.Inherits {
		lines := indexLines(later)
		maps.DeleteFunc(f.shapes, func(shape string, _ bool) bool { return lines[shape] == nil })
		resolution = domain.Replaced
	}
	f.add(task.Failed)
	if len(f.shapes) == 0 {
		f.alert.Resolution, f.alert.ResolvedBy = resolution, later.RunID
	}
}
