package recipe

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/limits"
)

const plainMaster = `key:
  model-prefix: 3.50
  multinode: true
  scenarios:
    fixed-seq-len:
    - isl: 1024
      search-space:
      - { tp: 8, dp-attn: false, spec-decoding: mtp, conc-list: [4, 8] }
`

const aliasedMaster = `key:
  x-old: &old { tp: 2, spec-decoding: none }
  x-new: &new { tp: 8, conc-list: [4, 8] }
  <<: { model-prefix: 3.50, multinode: false }
  multinode: true
  scenarios: { fixed-seq-len: [{ isl: 1024, search-space: [{ spec-decoding: mtp, <<: [*new, *old] }] }] }
`

func TestUntidyMasterFilesGiveTheSameRecipes(t *testing.T) {
	want, err := ParseMaster([]byte(plainMaster))
	if err != nil || want[0].Prefix != "3.50" || !want[0].Scenarios.Fixed[0].Entries[0].hasConc(8) {
		t.Fatalf("the clean file gives %+v, %v", want, err)
	}
	respell := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plainMaster) }
	for name, text := range map[string]string{
		"CRLF":              respell("\n", "\r\n"),
		"document marks":    "---\n" + plainMaster + "...\n---\n",
		"quoted values":     respell("1024", `"1024"`, "true", "'True'", "3.50", `"3.50"`, "[4,", `[" 4 ",`),
		"YAML 1.1 booleans": respell("true", "yes", "false", "off"),
		"case and spaces":   respell("spec-decoding: mtp", `Spec_Decoding: " MTP "`, "tp: 8", "TP: 8", "key:", `" key ":`),
		"a repeated key":    "key: {runner: old}\n" + plainMaster,
		"empty values":      plainMaster + "  image:\nother:\n",
		"aliases":           aliasedMaster,
	} {
		got, err := ParseMaster([]byte(text))
		if name == "aliases" && err == nil {
			got[0].Others = nil // the two fields that hold the anchors
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestBadMasterFilesNameTheCauseOrLimit(t *testing.T) {
	laughs, keys := "a0: &a0 [x, x]\n", ""
	for i := 1; i < 20; i++ {
		laughs += fmt.Sprintf("a%d: &a%d [*a%d, *a%[3]d, *a%[3]d]\n", i, i, i-1)
	}
	for i := range limits.YAMLKeys.Max + 1 {
		keys += fmt.Sprintf("k%d: {}\n", i)
	}
	for text, want := range map[string]string{
		plainMaster + "---\n" + plainMaster:              "line 9: expected one document",
		strings.Replace(plainMaster, "1024", "1k", 1):    "line 6: expected a whole number, found str `1k`",
		strings.Replace(plainMaster, "1024", "1.024", 1): "line 6: expected a whole number",
		"a:\n\timage: x": "such as a tab",
		"a: {<<: 1}":     "only mappings can be merged",
		laughs:           limits.YAMLValues.String(),
		"a: [" + strings.Repeat("1,", 900_000) + "]": limits.YAMLValues.String(),
		"a: &a [*a]":                 limits.YAMLDepth.String(),
		"a: &a {<<: *a}":             limits.YAMLDepth.String(),
		strings.Repeat("[", 100_000): limits.YAMLDepth.String(),
		strings.Repeat(" ", int(limits.YAMLFile.Max)+1): limits.YAMLFile.String(),
		keys: limits.YAMLKeys.String(),
		"a: {image: " + strings.Repeat("x", 513) + "}":                                 limits.Text.String(),
		"a: {seq-len-configs: [{search-space: [" + strings.Repeat("{},", 501) + "]}]}": limits.RivalEntries.String(),
	} {
		if _, err := ParseMaster([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzAMasterFileIsRefusedInOneLineOrCanBePlanned(f *testing.F) {
	f.Add(plainMaster)
	f.Add(aliasedMaster)
	f.Add("a: {scenarios: {agentic-coding: [{search-space: [{prefill: {tp: 1}, conc-start: 1, conc-end: 9223372036854775807}]}]}}")
	f.Fuzz(func(t *testing.T, text string) {
		recipes, err := ParseMaster([]byte(text))
		if err != nil && strings.Contains(err.Error(), "\n") {
			t.Errorf("the error is %q", err)
		}
		plan := NewPlan(catalog.Builtin(), recipes, &domain.Changelog{Entries: []domain.ChangelogEntry{{ConfigKeys: []string{"*"}}}})
		if len(plan.Points) > maxPlanned {
			t.Errorf("%d points are planned", len(plan.Points))
		}
		if key := NewMatcher(catalog.Builtin(), recipes, nil).ForPoint(&domain.Point{}); key.Source == "" {
			t.Errorf("the key %+v has no source", key)
		}
	})
}
