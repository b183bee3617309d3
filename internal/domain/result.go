package domain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// Throughput is the metric that every point has and that verdicts rest on.
const Throughput = "tput_per_gpu"

// Interactivity is the metric that throughput is traded against: tokens per second and user.
const Interactivity = "median_intvty"

// A Result is what points and evals have in common.
type Result struct {
	ID  int64
	Run *Run
	// VisibleIn lists the attempts that have this result, as their own or inherited. Ascending.
	VisibleIn []int
	Config    Config
	Workload  Workload
	Conc      int // 0 on an eval that does not say
	Key       ConfigKey
	Runner    string
	Metrics   Metrics
	Held      bool // the catalog lacks its model or hardware
	Withdrawn bool
	Source    Source
}

// A Source is the place of a row in a run's artifacts.
type Source struct {
	Attempt int
	File    string // artifact name, then the path inside it
	Row     int    // from 1
}

func (s Source) String() string { return fmt.Sprintf("%s row %d", s.File, s.Row) }

// Where a config key came from, best evidence first.
const (
	KeyFromMaster    = "master"
	KeyFromChangelog = "changelog"
	KeyDerived       = "derived"
)

// A ConfigKey is the name of the recipe that produced a result.
type ConfigKey struct {
	Name   string
	Source string
	// Candidates lists every recipe that fits, Name among them, when several do.
	Candidates []string
	// Loose marks a recipe that lacks the result's topology or concurrency.
	Loose bool
}

// Fits reports whether name is the key, or one of its candidates.
func (k ConfigKey) Fits(name string) bool {
	return k.Name == name || slices.Contains(k.Candidates, name)
}

// A Point is one benchmark measurement.
type Point struct {
	Result
	OffloadMode string
	Fingerprint string
	Image       Image
	Dataset     string
	Checkpoint  string
	// Recipe is what the master file says of the point beyond the fields above.
	Recipe Options
	Power  PowerDetail
	Flags  []Flag
	// GPUUse sums up each file of its job's GPU readings. Only a comparison loads it.
	GPUUse []GPUUse
	// Files are those of its job, on a point that is not stored.
	Files []*JobFile
}

// PowerDetail is the structured telemetry that is served beside the metrics.
type PowerDetail struct {
	Workers        json.RawMessage `json:"workers,omitempty"`
	InvalidReasons json.RawMessage `json:"power_invalid_reasons,omitempty"`
	Audit          json.RawMessage `json:"power_audit,omitempty"`
}

// An Eval is one accuracy measurement.
type Eval struct {
	Result
	Task string
	// Fingerprint is the start of the recipe fingerprint, which is all that an artifact's name shows of it.
	Fingerprint string
}

// An Identity is what a row itself says about what it measured. An attempt
// holds one result per identity.
type Identity struct {
	Config      Config
	Workload    Workload
	Conc        int
	OffloadMode string
	Settings    Settings
	Details     string
	Fingerprint string
	Image       string
	Task        string
}

// Identity returns the point's identity.
func (p *Point) Identity() Identity {
	return Identity{Config: p.Config, Workload: p.Workload, Conc: p.Conc, OffloadMode: p.OffloadMode,
		Settings: p.Settings(), Details: p.Details(), Fingerprint: p.Fingerprint, Image: p.Image.Canonical}
}

// Identity returns the eval's identity.
func (e *Eval) Identity() Identity {
	return Identity{Config: e.Config, Workload: e.Workload, Conc: e.Conc, Fingerprint: e.Fingerprint, Task: e.Task}
}

// Curve returns the curve that the point lies on.
func (p *Point) Curve() Curve { return curveOf(&p.Config, p.Workload, p.OffloadMode) }

// Curve returns the curve whose accuracy the eval checks.
func (e *Eval) Curve() Curve { return curveOf(&e.Config, e.Workload, "off") }

// Shape returns the point's topology, serving and settings.
func (p *Point) Shape() Shape {
	serving := Serving{SpecMethod: p.Config.SpecMethod, Disagg: p.Config.Disagg, OffloadMode: p.OffloadMode}
	return Shape{Topology: p.Config.Topology, Serving: serving, Settings: p.Settings()}
}

// Shape returns the eval's topology and serving. An eval does not say whether it offloaded.
func (e *Eval) Shape() Shape {
	serving := Serving{SpecMethod: e.Config.SpecMethod, Disagg: e.Config.Disagg}
	return Shape{Topology: e.Config.Topology, Serving: serving, Settings: e.Settings()}
}

// Throughput returns total tokens per second and GPU.
func (p *Point) Throughput() float64 {
	value, _ := p.Metrics.Get(Throughput)
	return value
}

// Compare orders points by their own fields, so that no reply depends on the
// order in which they were stored.
func (p *Point) Compare(o *Point) int {
	if c := p.compare(&o.Result); c != 0 {
		return c
	}
	own, other := p.Settings(), o.Settings()
	return cmp.Or(cmp.Compare(p.OffloadMode, o.OffloadMode), slices.Compare(own[:], other[:]), cmp.Compare(p.Fingerprint, o.Fingerprint),
		cmp.Compare(p.Image.Canonical, o.Image.Canonical), cmp.Compare(p.Details(), o.Details()), slices.Compare(p.VisibleIn, o.VisibleIn))
}

// Compare orders evals by their own fields.
func (e *Eval) Compare(o *Eval) int {
	return cmp.Or(e.compare(&o.Result), cmp.Compare(e.Task, o.Task), cmp.Compare(e.Fingerprint, o.Fingerprint), slices.Compare(e.VisibleIn, o.VisibleIn))
}

func (r *Result) compare(o *Result) int {
	if c := cmp.Or(r.Config.Compare(&o.Config), cmp.Compare(r.Conc, o.Conc)); c != 0 {
		return c
	}
	return r.Workload.Compare(o.Workload)
}
