package review

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/words"
)

// A setUp changes the points of one side, and returns the files of each one's job.
type setUp func(p *domain.Point) []*domain.JobFile

func explained(throughput float64, before, after setUp, concs ...int) LineComparison {
	baseline := sweep("a", 8, nil, concs...)
	latest := sweep("a", 8, map[string]float64{domain.Throughput: throughput}, concs...)
	var files []*domain.JobFile
	for i, p := range slices.Concat(baseline, latest) {
		p.ID = int64(i + 1)
		change := before
		if i >= len(baseline) {
			change = after
		}
		for _, file := range change(p) {
			file.PointIDs = []int64{p.ID}
			files = append(files, file)
		}
	}
	in := inputOf(baseline, latest)
	in.JobFiles = func(context.Context, []int64) ([]*domain.JobFile, error) { return files, nil }
	return judged(in).Curves[0].Lines[0]
}

func having(change func(*domain.Point)) setUp {
	return func(p *domain.Point) []*domain.JobFile {
		change(p)
		return nil
	}
}

func launched(files ...domain.JobFile) setUp {
	return func(*domain.Point) (copies []*domain.JobFile) {
		for _, file := range files {
			copies = append(copies, &file)
		}
		return copies
	}
}

func options(list string) domain.Options { return domain.Options(strings.ReplaceAll(list, " ", "\n")) }

func TestALineSaysWhatChanged(t *testing.T) {
	image := func(ref string) setUp { return having(func(p *domain.Point) { p.Image = domain.ParseImage(ref) }) }
	weights := func(name string) setUp { return having(func(p *domain.Point) { p.Checkpoint = name }) }
	recipe := func(list string) setUp { return having(func(p *domain.Point) { p.Recipe = options(list) }) }
	fingerprinted := func(fingerprint, ref string) setUp {
		return having(func(p *domain.Point) { p.Fingerprint, p.Image = fingerprint, domain.ParseImage(ref) })
	}
	command := func(path, list string) domain.JobFile {
		return domain.JobFile{Kind: domain.LaunchCommand, Path: path, Arguments: domain.Arguments{Options: options(list)}}
	}
	log := func(list string) domain.JobFile {
		return domain.JobFile{Kind: domain.ServerLog, Path: "server.log", Arguments: domain.Arguments{Options: options(list), Exhaustive: true}}
	}
	for name, c := range map[string]struct {
		before, after setUp
		want          string
	}{
		"nothing stated":   {launched(), image("a/b:v1"), "There is no evidence of what changed."},
		"another spelling": {image("a/b:v1"), image("docker.io/a/b:v1"), "Nothing is known to differ. The same: image. No evidence on digest, checkpoint, recipe, launch arguments, cluster and node."},
		"a tag":            {image("a/b:v1"), image("a/b:v2"), "What changed: image v1 → v2. No"},
		"a repository":     {image("a/b:v1"), image("a/c:v1"), "What changed: image a/b:v1 → a/c:v1. No"},
		"a moved tag": {image("a/b:v1@sha256:" + strings.Repeat("a", 64)), image("a/b:v1@sha256:" + strings.Repeat("b", 64)),
			"What changed: digest aaaaaaaaaaaa → bbbbbbbbbbbb. The same: image."},
		"weights on disk":       {weights("org/M-FP8"), weights("/data/org--m-fp8"), "Nothing is known to differ. The same: checkpoint."},
		"another's weights":     {weights("org/M-FP8"), weights("other/M-FP8"), "What changed: checkpoint org/M-FP8 → other/M-FP8."},
		"a recipe":              {recipe("runner=a x=1"), recipe("runner=a x=2"), "What changed: the recipe's x 1 → 2."},
		"a fingerprint":         {fingerprinted("f1", "a:1"), fingerprinted("f2", "a:1"), "What changed: the recipe's fingerprint f1 → f2."},
		"that of another image": {fingerprinted("f1", "a:1"), fingerprinted("f2", "a:2"), "What changed: image 1 → 2. No evidence on digest, checkpoint, recipe,"},
		"commands before logs": {launched(command("vllm_command.txt", "--a=1 --b=true"), log("--a=1")), launched(command("server_command.txt", "--a=2 --c=x"), log("--a=3")),
			"What changed: --a 1 → 2; --b removed; --c added as x. No"},
		"a flag of a new version": {launched(log("--a=1")), launched(log("--a=1 --new=0"), command("vllm_command.txt", "--a=1")), "Nothing is known to differ. The same: launch arguments."},
		"the client":              {launched(command("benchmark_command.txt", "--seed=1")), launched(command("benchmark_command.txt", "--seed=2")), "What changed: client --seed 1 → 2."},
		"only the client known":   {launched(command("benchmark_command.txt", "--seed=1")), launched(command("benchmark_command.txt", "--seed=1")), "There is no evidence"},
		"a node": {launched(domain.JobFile{Job: "x_conc4_h100-cw_00"}), launched(domain.JobFile{Job: "x_conc4_h100-cw_01"}),
			"What changed: node h100-cw_00 → h100-cw_01. The same: cluster."},
	} {
		line := explained(1, c.before, c.after, 4, 8)
		if !strings.HasPrefix(line.Differences.Summary, c.want) || line.Evidence != nil {
			t.Errorf("%s: got %q with the evidence %v, want %q", name, line.Differences.Summary, line.Evidence, c.want)
		}
	}
}

func TestAFlagThatFollowsTheConcurrencyIsNoDifference(t *testing.T) {
	p := jobPair{baseline: job{Point: sweep("a", 8, nil, 4)[0]}, latest: job{Point: sweep("a", 8, nil, 16)[0]}}
	if !p.followsConc(change{before: "8", after: "32"}) || p.followsConc(change{before: "4", after: "32"}) {
		t.Error("only the same multiple of the concurrency follows it")
	}
}

func TestOnlyWhatMovedClearlyAlongTheLineIsEvidence(t *testing.T) {
	measured := func(name string, values ...float64) setUp {
		return func(p *domain.Point) []*domain.JobFile {
			return []*domain.JobFile{{Measured: domain.Measurements{name: values[p.Conc/8%len(values)]}}}
		}
	}
	both := func(a, b setUp) setUp {
		return func(p *domain.Point) []*domain.JobFile { return slices.Concat(a(p), b(p)) }
	}
	slower := having(func(p *domain.Point) {
		p.Metrics = p.Metrics.With(domain.NewMetrics(map[string]float64{"median_ttft": 2}, nil))
	})
	for name, c := range map[string]struct {
		before, after setUp
		want          string
	}{
		"nothing measured": {launched(), measured(domain.GPUClock, 1000), ""},
		"too little":       {measured(domain.GPUClock, 1980), measured(domain.GPUClock, 1965), "No clear change in GPU clock came with it."},
		"one point":        {measured(domain.GPUClock, 1980), measured(domain.GPUClock, 1000, 1980, 1980), "No clear change in GPU clock came with it."},
		"both ways":        {measured(domain.GPUClock, 1500), measured(domain.GPUClock, 1000, 1500, 2000), "No clear change in GPU clock came with it."},
		"a phase":          {launched(), slower, "Queueing or prefill is slower (median TTFT +100.0%)."},
		"ranked": {both(measured(domain.GPUClock, 2000), measured(domain.GPUTemperature, 60)), both(measured(domain.GPUClock, 1700, 1600, 1500), measured(domain.GPUTemperature, 70)),
			"Moved with it, clearest first: the GPU clock fell from 2,000 to 1,600 MHz (-20.0%) at conc 8; the GPU temperature rose from 60 to 70 °C at conc 8. " +
				"This is evidence, and no proof of a cause."},
	} {
		line := explained(0.8, c.before, c.after, 4, 8, 16)
		if line.Evidence.Summary != c.want {
			t.Errorf("%s: got %q, want %q", name, line.Evidence.Summary, c.want)
		}
		if chinese := words.Sentences(line.Explanation()...).Chinese; strings.Contains(chinese, "%!") {
			t.Errorf("%s: the Chinese is %q", name, chinese)
		}
	}
}

func TestUncoveredCurvesAreToldOnce(t *testing.T) {
	c := &Comparison{}
	for _, label := range []string{"a", "b", "c", "d", "e"} {
		c.note(About{Curve: label}.Note(curveNotCovered, "x", "x"))
	}
	const want = "5 curves of this run's config keys are published, but not covered by it: a, b, c and 2 more."
	if notes := c.OtherNotes(); len(notes) != 1 || notes[0].Text != want {
		t.Errorf("got %v, want %q", notes, want)
	}
}
