package graph_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// These work the answers out from the producer's files, with none of the warehouse's code.

// A raw is one row of a results file. It also has its place, under "run", "day", "rank" and "row".
type raw J

func (r raw) number(name string) float64 { n, _ := r[name].(float64); return n }
func (r raw) text(name string) string    { return strings.ToLower(fmt.Sprint(r[name])) }
func (r raw) tput() float64              { return r.number("tput_per_gpu") }

func (r raw) key(names ...string) string {
	return strings.Join(each(names, r.text), " ")
}

func (r raw) curve() string {
	return r.key("hw", "framework", "precision", "spec_decoding", "disagg", "isl", "osl")
}

func (r raw) topology() string {
	return r.key("tp", "ep", "dp_attention", "prefill_tp", "prefill_ep", "prefill_dp_attention", "prefill_num_workers",
		"decode_tp", "decode_ep", "decode_dp_attention", "decode_num_workers")
}

func (r raw) setup() string { return r.topology() + r.key("conc", "num_prefill_gpu", "num_decode_gpu") }

func (r raw) gpus() float64 {
	return cmp.Or(r.number("tp"), r.number("num_prefill_gpu")+r.number("num_decode_gpu"))
}

func readRaws(t *testing.T, runs, file string) (rows []raw) {
	folders, err := os.ReadDir(runs)
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		text, err := os.ReadFile(filepath.Join(runs, folder.Name(), file))
		if err != nil {
			continue
		}
		record := raw(parse(t, []byte(readText(t, filepath.Join(runs, folder.Name(), "run.json")))).(J))
		for i, item := range list(parse(t, text)) {
			r := raw(item.(J))
			r["run"], r["day"], r["row"], r["record"] = fmt.Sprintf("%.0f", record["id"]), record.text("created_at")[:10], i+1, record
			r["rank"] = fmt.Sprintf("%s %020.0f", record["run_started_at"], record["id"])
			r["framework"] = strings.Replace(r.text("framework"), "sglang-disagg", "mori-sglang", 1)
			rows = append(rows, r)
		}
	}
	return rows
}

func each[From, To any](from []From, convert func(From) To) (to []To) {
	for _, value := range from {
		to = append(to, convert(value))
	}
	return to
}

func where(rows []raw, keep func(raw) bool) []raw {
	return slices.DeleteFunc(slices.Clone(rows), func(r raw) bool { return !keep(r) })
}

// having takes names and values in turn.
func having(rows []raw, fields ...string) []raw {
	for i := 0; i < len(fields); i += 2 {
		rows = where(rows, func(r raw) bool { return r.text(fields[i]) == fields[i+1] })
	}
	return rows
}

func split(rows []raw, key func(raw) string) map[string][]raw {
	groups := map[string][]raw{}
	for _, r := range rows {
		groups[key(r)] = append(groups[key(r)], r)
	}
	return groups
}

func splitBy(rows []raw, names ...string) map[string][]raw {
	return split(rows, func(r raw) string { return r.key(names...) })
}

// publishedOn keeps each curve's newest run until a day.
func publishedOn(rows []raw, day string) []raw {
	newest := map[string]string{}
	for _, r := range where(rows, func(r raw) bool { return r.text("day") <= day }) {
		newest[r.curve()] = max(newest[r.curve()], r.text("rank"))
	}
	return where(rows, func(r raw) bool { return r.text("rank") == newest[r.curve()] })
}

func sortedBy(rows []raw, name string, sign float64) []raw {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b raw) int { return cmp.Compare(sign*a.number(name), sign*b.number(name)) })
}

func middle(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func column(rows []raw, name string) []float64 {
	return each(rows, func(r raw) float64 { return r.number(name) })
}

// typicalPct is the median of ratios, taken between their logs.
func typicalPct(ratios []float64) float64 {
	return 100 * (math.Exp(middle(each(ratios, math.Log))) - 1)
}

// unbeaten holds every row against every other. sign is -1 where less of x is better.
func unbeaten(rows []raw, x string, sign float64) []raw {
	return sortedBy(where(rows, func(r raw) bool {
		return !slices.ContainsFunc(rows, func(o raw) bool {
			return sign*o.number(x) >= sign*r.number(x) && o.tput() >= r.tput() && (o.number(x) != r.number(x) || o.tput() != r.tput())
		})
	}), x, 1)
}

// steffen reads a falling frontier by the polynomial of Steffen's paper. It returns the index of the point on the left, or -1 outside.
func steffen(frontier []raw, at float64) (y float64, left int) {
	xs, ys, n := column(frontier, "median_intvty"), column(frontier, "tput_per_gpu"), len(frontier)
	if n < 2 || at < xs[0] || at > xs[n-1] {
		return 0, -1
	}
	h, s, m := make([]float64, n-1), make([]float64, n-1), make([]float64, n)
	for i := range h {
		h[i], s[i] = xs[i+1]-xs[i], (ys[i+1]-ys[i])/(xs[i+1]-xs[i])
		if i > 0 {
			m[i] = max(2*s[i-1], 2*s[i], (s[i-1]*h[i]+s[i]*h[i-1])/(h[i-1]+h[i]))
		}
		if xs[i] <= at {
			left = i
		}
	}
	if m[0], m[n-1] = 1.5*s[0]-m[1]/2, 1.5*s[n-2]-m[n-2]/2; n == 2 {
		m[0], m[1] = s[0], s[0]
	}
	i, d := left, at-xs[left]
	return (m[i]+m[i+1]-2*s[i])/(h[i]*h[i])*d*d*d + (3*s[i]-2*m[i]-m[i+1])/h[i]*d*d + m[i]*d + ys[i], left
}

// frontierPct is the typical change at equal interactivity, or nil without an overlap.
func frontierPct(from, to []raw) any {
	a, b := unbeaten(from, "median_intvty", 1), unbeaten(to, "median_intvty", 1)
	xa, xb := column(a, "median_intvty"), column(b, "median_intvty")
	lo, hi := max(xa[0], xb[0]), min(slices.Max(xa), slices.Max(xb))
	if lo >= hi {
		return nil
	}
	var ratios []float64
	for k := range 9 {
		x := min(hi, lo*math.Pow(hi/lo, float64(k)/8))
		before, _ := steffen(a, x)
		after, _ := steffen(b, x)
		ratios = append(ratios, after/before)
	}
	return J{"typicalPct": typicalPct(ratios), "overlap": []any{lo, hi}}
}

// ratios pairs the rows of equal topology and concurrency.
func ratios(from, to []raw) (all []float64) {
	after := split(to, raw.setup)
	for setup, before := range split(from, raw.setup) {
		if len(before) == 1 && len(after[setup]) == 1 {
			all = append(all, after[setup][0].tput()/before[0].tput())
		}
	}
	return all
}
