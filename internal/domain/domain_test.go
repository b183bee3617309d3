package domain

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestImageSpellings(t *testing.T) {
	hex := strings.Repeat("5a", 32)
	for text, want := range map[string][2]string{
		"lmsysorg/sglang:v0.5.14-CU130":           {"docker.io/lmsysorg/sglang:v0.5.14-CU130"},
		"docker.io/lmsysorg/sglang\n":             {"docker.io/lmsysorg/sglang:latest"},
		"nvcr.io#nvidia/tensorrt-llm/release:1.3": {"nvcr.io/nvidia/tensorrt-llm/release:1.3"},
		"localhost:5000/engine":                   {"localhost:5000/engine:latest"},
		"vllm_disagg_pd:v1.2":                     {"docker.io/library/vllm_disagg_pd:v1.2"},
		"a/b:v1@sha256:" + hex:                    {"docker.io/a/b:v1@sha256:" + hex, "sha256:" + hex},
		"a/b@sha256:" + hex:                       {"docker.io/a/b@sha256:" + hex, "sha256:" + hex},
		"a/b@sha256:abc":                          {"docker.io/a/b@sha256:abc"},
		"/data/squash/a_b_v1.sqsh":                {"/data/squash/a_b_v1.sqsh"},
		"":                                        {},
	} {
		if image := ParseImage(text); [2]string{image.Canonical, image.Digest.Value} != want {
			t.Errorf("ParseImage(%q) = %+v, want %q", text, image, want)
		}
	}
}

func TestWhichRunsAreOfficialByThemselves(t *testing.T) {
	for _, c := range []struct {
		workflow, event, branch string
		want                    bool
	}{
		{"run-sweep.yml", "push", "main", true},
		{"run-sweep.yml@refs/heads/main", "push", "main", true},
		{"merge-ingest.yml", "push", "main", true},
		{"workflow-scheduler.yml", "schedule", "main", true},
		{"full-sweep-8k1k-scheduler.yml", "workflow_dispatch", "main", true},
		{"full-sweep-8k1k-scheduler.yml", "workflow_dispatch", "topic", false},
		{"run-sweep.yml", "pull_request", "main", false},
		{"e2e-tests.yml", "workflow_dispatch", "main", false},
		{"recover-reused-ingest.yml", "workflow_dispatch", "main", false},
		{"tests.yml", "push", "main", false},
	} {
		record := Record{Workflow: ".github/workflows/" + c.workflow, Event: c.event, Branch: c.branch}
		if got := record.OfficialByItself(); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestRunReferences(t *testing.T) {
	const url = "https://github.com/o/r/actions/runs/"
	for text, want := range map[string]string{
		"200\n": "200 0", url + "200": "200 0", url + "200/attempts/2": "200 2", url + "200/job/9?pr=7": "200 0",
		"0": "", "-1": "", "2e3": "", "9007199254740992": "", "2026/runs": "", "https://github.com/o/r/pull/200": "",
	} {
		id, attempt, err := ParseRunReference(text)
		if got := fmt.Sprint(id, attempt); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("ParseRunReference(%q) = %s, %v; want %q", text, got, err, want)
		}
	}
}

func TestInheritance(t *testing.T) {
	point := func(conc int, image, offload string) *Point {
		return &Point{Result: Result{Conc: conc}, Image: ParseImage(image), OffloadMode: offload}
	}
	plain := func(points ...*Point) Layer { return Layer{&Run{}, points} }
	extending := func(points ...*Point) Layer { return Layer{&Run{AppendOnly: true}, points} }
	one, other := point(1, "a", "off"), point(1, "a", "off")
	one.Fingerprint, other.Fingerprint = "f1", "f2"

	for name, c := range map[string]struct {
		stack Stack
		concs []int
	}{
		"an ordinary run replaces":             {Stack{plain(point(1, "a", "off")), plain(point(2, "a", "off"))}, []int{1}},
		"the first ordinary run ends it":       {Stack{extending(point(1, "a", "off")), extending(point(2, "a", "off")), plain(point(3, "a", "off")), plain(point(4, "a", "off"))}, []int{1, 2, 3}},
		"no run is skipped":                    {Stack{extending(point(1, "a", "off")), extending(point(2, "b", "off")), plain(point(3, "a", "off"))}, []int{1}},
		"spellings of one image agree":         {Stack{extending(point(1, "a", "off")), plain(point(1, "docker.io/library/a", "off"), point(2, "a:latest", "off"))}, []int{1, 2}},
		"another fingerprint is another point": {Stack{extending(one), plain(other)}, []int{1, 1}},
		"no image inherits nothing":            {Stack{extending(point(1, "", "off")), plain(point(2, "", "off"))}, []int{1}},
		"two images on a part are refused":     {Stack{extending(point(1, "a", "off")), plain(point(2, "b", "on"), point(3, "c", "on"))}, []int{1}},
		"a part on one side is no obstacle":    {Stack{extending(point(1, "a", "off")), plain(point(2, "b", "on"))}, []int{1, 2}},
		"parts of all taken runs must agree":   {Stack{extending(point(1, "a", "off")), extending(point(2, "b", "on")), plain(point(3, "c", "on"))}, []int{1, 2}},
	} {
		var concs []int
		for _, p := range c.stack.Points() {
			concs = append(concs, p.Conc)
		}
		if !slices.Equal(concs, c.concs) {
			t.Errorf("%s: got conc %v, want %v", name, concs, c.concs)
		}
	}
}
