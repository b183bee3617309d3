package domain

import "maps"

// lastResortThreshold is the producer's own for a task that nothing names.
const lastResortThreshold = 0.85

// Thresholds are the lowest accepted eval scores.
type Thresholds struct {
	Default map[string]float64            `json:"default" yaml:"default"` // by task
	Models  map[string]map[string]float64 `json:"models" yaml:"models"`   // by model key, then task
}

// For returns the threshold of a model and task.
func (t *Thresholds) For(model, task string) float64 {
	if value, named := t.Named(model, task); named {
		return value
	}
	return lastResortThreshold
}

// Judging returns the threshold that an eval must meet. A pull request can raise it at its commit, but not lower it.
func (t *Thresholds) Judging(e *Eval, atCommit *Thresholds) float64 {
	proposed, _ := atCommit.Named(e.Config.Model, e.Task)
	return max(t.For(e.Config.Model, e.Task), proposed)
}

// Named returns the threshold if the model or the defaults name the task.
func (t *Thresholds) Named(model, task string) (float64, bool) {
	if t == nil {
		return 0, false
	}
	if value, found := t.Models[model][task]; found {
		return value, true
	}
	value, found := t.Default[task]
	return value, found
}

// Updated returns a copy of t in which the entries of newer replace its own.
func (t *Thresholds) Updated(newer *Thresholds) *Thresholds {
	updated := &Thresholds{Default: map[string]float64{}, Models: map[string]map[string]float64{}}
	for _, from := range []*Thresholds{t, newer} {
		if from == nil {
			continue
		}
		maps.Copy(updated.Default, from.Default)
		for model, tasks := range from.Models {
			if updated.Models[model] == nil {
				updated.Models[model] = map[string]float64{}
			}
			maps.Copy(updated.Models[model], tasks)
		}
	}
	return updated
}
