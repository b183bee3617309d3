package review

import (
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

// The aspects in which the two sides of a line can differ.
const (
	imageAspect      = "image"
	digestAspect     = "digest"
	checkpointAspect = "checkpoint"
	recipeAspect     = "recipe"
	argumentsAspect  = "arguments"
	datasetAspect    = "dataset"
	clusterAspect    = "cluster"
	nodeAspect       = "node"
)

// Differences says how the two sides of a line were set up.
type Differences struct {
	Changed []Difference `json:"changed"`
	Same    []string     `json:"same" doc:"The aspects that are the same wherever both sides state them"`
	Unknown []string     `json:"unknown" doc:"The aspects that a side does not state"`
	Summary string       `json:"summary"`
}

// A Difference is one thing that differs.
type Difference struct {
	Aspect   string   `json:"aspect" enum:"image,digest,checkpoint,recipe,arguments,dataset,cluster,node"`
	Name     string   `json:"name" doc:"The flag or the recipe's field, after its program unless that is the server. Empty for other aspects"`
	Baseline []string `json:"baseline" doc:"The values by concurrency, without repeats. Empty if it is not set"`
	New      []string `json:"new"`
}

// A change is a Difference on one pair. An empty value is not set.
type change struct{ name, before, after string }

// An aspect finds its changes on one pair. known is false if a side does not state it.
type aspect struct {
	name    string
	changes func(p jobPair) (changes []change, known bool)
}

var aspects = []aspect{
	{name: imageAspect, changes: stated(func(j job) string { return j.Image.Ref }, sameImage)},
	{name: digestAspect, changes: stated(func(j job) string { return j.Image.Digest.Value }, strings.EqualFold)},
	{name: checkpointAspect, changes: stated(func(j job) string { return j.Checkpoint }, sameCheckpoint)},
	{name: recipeAspect, changes: recipeChanges},
	{name: argumentsAspect, changes: argumentChanges},
	{name: datasetAspect, changes: stated(func(j job) string { return j.Dataset }, sameDataset)},
	{name: clusterAspect, changes: stated(func(j job) string { return j.machine.Cluster }, strings.EqualFold)},
	{name: nodeAspect, changes: stated(func(j job) string { return j.machine.Node }, strings.EqualFold)},
}

func differencesOf(ctx context.Context, pairs []jobPair) (*Differences, error) {
	d := &Differences{Changed: []Difference{}, Same: []string{}, Unknown: []string{}}
	agentic := len(pairs) > 0 && pairs[0].latest.Workload.Agentic()
	for _, a := range aspects {
		if a.name == datasetAspect && !agentic {
			continue
		}
		var all []change
		seen := map[change]bool{} // Most pairs repeat the changes of the one before.
		known := false
		for _, p := range pairs {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			changes, knownHere := a.changes(p)
			for _, c := range changes {
				if !seen[c] {
					all = append(all, c)
				}
				seen[c] = true
			}
			known = known || knownHere
		}
		switch {
		case len(all) > 0:
			d.Changed = append(d.Changed, gather(a.name, all)...)
		case known:
			d.Same = append(d.Same, a.name)
		default:
			d.Unknown = append(d.Unknown, a.name)
		}
	}
	return d, nil
}

// gather joins the changes of one name along a line.
func gather(aspect string, changes []change) []Difference {
	before, after := map[string][]string{}, map[string][]string{}
	for _, c := range changes {
		before[c.name] = append(before[c.name], c.before)
		after[c.name] = append(after[c.name], c.after)
	}
	var differences []Difference
	for _, name := range slices.Sorted(maps.Keys(before)) {
		differences = append(differences, Difference{Aspect: aspect, Name: name, Baseline: distinct(before[name]), New: distinct(after[name])})
	}
	return differences
}

// distinct keeps the order, and leaves out empty values.
func distinct(values []string) []string {
	return view.List(slices.DeleteFunc(domain.Distinct(values), func(value string) bool { return value == "" }))
}

// stated compares an aspect that is one text.
func stated(valueOf func(job) string, same func(a, b string) bool) func(jobPair) ([]change, bool) {
	return func(p jobPair) ([]change, bool) {
		before, after := valueOf(p.baseline), valueOf(p.latest)
		if before == "" || after == "" {
			return nil, false
		}
		if before == after || same(before, after) {
			return nil, true
		}
		return []change{{before: before, after: after}}, true
	}
}

// sameImage leaves a pinned digest to its own aspect.
func sameImage(a, b string) bool {
	tagA, _, _ := strings.Cut(domain.ParseImage(a).Canonical, "@")
	tagB, _, _ := strings.Cut(domain.ParseImage(b).Canonical, "@")
	return tagA == tagB
}

// sameCheckpoint takes a folder for the weights that it is named after, since each cluster keeps them elsewhere.
func sameCheckpoint(a, b string) bool {
	if !path.IsAbs(a) && !path.IsAbs(b) {
		return strings.EqualFold(a, b)
	}
	name := func(checkpoint string) string { return path.Base(strings.ReplaceAll(checkpoint, "--", "/")) }
	return strings.EqualFold(name(a), name(b))
}

// recipeChanges falls back on the fingerprint, which hashes the image too, and so tells nothing when that changed.
func recipeChanges(p jobPair) ([]change, bool) {
	before, after := p.baseline, p.latest
	hasRecipes := before.Recipe != "" && after.Recipe != ""
	if hasRecipes && before.Recipe != after.Recipe {
		return optionChanges(before.Recipe, after.Recipe), true
	}
	if before.Fingerprint == "" || after.Fingerprint == "" {
		return nil, hasRecipes
	}
	if before.Fingerprint == after.Fingerprint {
		return nil, true
	}
	if before.Image.Canonical != after.Image.Canonical || before.Checkpoint != after.Checkpoint {
		return nil, hasRecipes
	}
	return []change{{name: "fingerprint", before: before.Fingerprint, after: after.Fingerprint}}, true
}

func optionChanges(baseline, latest domain.Options) []change {
	if baseline == latest {
		return nil
	}
	before, after := baseline.Map(), latest.Map()
	names := maps.Clone(before)
	maps.Copy(names, after)
	var changes []change
	for name := range names {
		if before[name] != after[name] {
			changes = append(changes, change{name: name, before: before[name], after: after[name]})
		}
	}
	return changes
}

// argumentChanges compares a program's command with a command, or else its log with a log, which lists more.
// The arguments are known only with those of a server.
func argumentChanges(p jobPair) (changes []change, known bool) {
	for l, after := range p.latest.launches {
		before, shared := p.baseline.launches[l]
		if !shared || l.source != domain.LaunchCommand && p.sharesCommand(l.program) {
			continue
		}
		known = known || slices.Contains([]string{"", "prefill", "decode"}, l.program)
		for _, c := range optionChanges(before.Options, after.Options) {
			ofAnotherVersion := c.before == "" && before.Exhaustive || c.after == "" && after.Exhaustive
			if !ofAnotherVersion && !p.followsConc(c) {
				c.name = strings.TrimSpace(l.program + " " + c.name)
				changes = append(changes, c)
			}
		}
	}
	return changes, known
}

func (p jobPair) sharesCommand(program string) bool {
	command := launch{program: program, source: domain.LaunchCommand}
	return p.baseline.launches[command].Options != "" && p.latest.launches[command].Options != ""
}

// followsConc reports whether a value is the same multiple of the concurrency on both sides.
func (p jobPair) followsConc(c change) bool {
	before, beforeErr := strconv.Atoi(c.before)
	after, afterErr := strconv.Atoi(c.after)
	return beforeErr == nil && afterErr == nil && before*p.latest.Conc == after*p.baseline.Conc
}

// sameDataset lets an imported name, which lacks its owner, stand for the full one.
func sameDataset(a, b string) bool { return a == b || a == path.Base(b) || b == path.Base(a) }
