package domain

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestTypedRunReferences(t *testing.T) {
	const url = "github.com/o/r/actions/runs/200"
	for text, want := range map[string]string{
		url: "200 0", "<https://" + url + ">": "200 0", `"https://` + url + `/attempts/3"`: "200 3", "HTTPS://" + strings.ToUpper(url): "200 0",
		url + "/attempts/2/jobs": "200 2", url + "/attempts/2#summary-1": "200 2", url + "/job/9#step:4:1": "200 0", url + "/": "200 0",
		"https://api.github.com/repos/o/r/actions/runs/200": "200 0",
		url + "/attempts/0": "", url + "/attempts/two": "", url + "/attempts/99999": "", url + "x": "", "200 201": "", "github.com/o/r/runs/200": "",
	} {
		id, attempt, err := ParseRunReference(text)
		if got := fmt.Sprint(id, attempt); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("ParseRunReference(%q) = %s, %v; want %q", text, got, err, want)
		}
	}
}

func TestTypedMoments(t *testing.T) {
	want := time.Date(2026, 9, 10, 2, 20, 0, 0, time.UTC)
	for _, text := range []string{"2026-09-10T02:20:00Z", " 2026-09-10 02:20:00Z", "2026-09-10t02:20:00.5z", "2026-09-10T04:20:00+0200", "2026-09-10 02:20:00+00", "2026-09-09T19:20-07:00"} {
		if got, err := ParseMoment(text); !got.Equal(want) {
			t.Errorf("ParseMoment(%q) = %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"2026-09-10T02:20:00", "09/10/2026", "2026-02-30", "1969-12-31", "9999-12-31T23:59:59-23:59"} {
		if got, err := ParseMoment(text); !errors.Is(err, ErrInvalid) {
			t.Errorf("ParseMoment(%q) = %v, want it refused", text, got)
		}
	}
}

func TestTypedDigestsAndImages(t *testing.T) {
	hex := strings.Repeat("ab", 32)
	for _, text := range []string{hex, "sha256:" + hex, " SHA256:" + strings.ToUpper(hex) + "\r\n", "vllm/vllm-openai@sha256:" + hex} {
		if got, err := ParseDigest(text); got != "sha256:"+hex {
			t.Errorf("ParseDigest(%q) = %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"a/b:v1", " docker.io/a/b:v1", "docker://a/b:v1", "index.docker.io/a/b:v1", "Docker.io#a/b:v1"} {
		if got := ParseImage(text).Canonical; got != "docker.io/a/b:v1" {
			t.Errorf("ParseImage(%q) is %q", text, got)
		}
	}
}

func FuzzTypedTextIsRefusedOrReadsBackTheSame(f *testing.F) {
	for _, seed := range []string{"200", "https://github.com/o/r/actions/runs/200/attempts/2", "2026-09-10 02:20:00+00", "nvcr.io#a/b:1@sha256:" + strings.Repeat("0", 64)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if id, attempt, err := ParseRunReference(text); err == nil && (id < 1 || id > MaxID || attempt < 0 || attempt > 9999 || !strings.Contains(text, fmt.Sprint(id))) {
			t.Errorf("run %d, attempt %d", id, attempt)
		}
		if moment, err := ParseMoment(text); err == nil {
			encoded, _ := json.Marshal(moment)
			if again, err := ParseMoment(strings.Trim(string(encoded), `"`)); !again.Equal(moment) {
				t.Errorf("%v reads back as %v, %v", moment, again, err)
			}
		}
		if digest, err := ParseDigest(text); err == nil && ParseImage("a@"+digest).Digest.Value != digest {
			t.Errorf("%s does not pin an image", digest)
		}
		if image := ParseImage(text); !ParseImageChoice(text).Matches(image) && ParseImageChoice(text).Digest == "" {
			t.Errorf("%+v is not chosen by its own name", image)
		}
	})
}
