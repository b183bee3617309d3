package web_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"html"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/demo"
	"github.com/inferencex/ixw/internal/review"
)

type reply struct {
	http.Header
	url *url.URL // after redirects
}

// get asks as a browser does, for what needs none to be read.
func (b *browser) get(want int, path string) (reply, string) {
	b.Helper()
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, b.base+path, nil)
	if err != nil {
		b.Fatal(err)
	}
	request.Header.Set("Accept", "text/html,*/*")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.Fatal(err)
	}
	body, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil || response.StatusCode != want {
		b.Fatalf("%s: status %d, want %d: %v\n%.3000s", path, response.StatusCode, want, err, body)
	}
	return reply{response.Header, response.Request.URL}, string(body)
}

func (b *browser) refuses(status int, path, explanation string) {
	b.Helper()
	_, body := b.get(status, path)
	if _, notice, _ := strings.Cut(html.UnescapeString(body), "<main"); !strings.Contains(notice, explanation) {
		b.Errorf("%s does not say %q:\n%s", path, explanation, notice)
	}
}

func (b *browser) records(path string) (records []map[string]string) {
	b.Helper()
	header, body := b.get(http.StatusOK, path)
	rows, err := csv.NewReader(strings.NewReader(body)).ReadAll()
	if err != nil || len(rows) < 2 || !strings.HasPrefix(header.Get("Content-Type"), "text/csv") {
		b.Fatalf("%s is no CSV with rows: %v\n%.500s", path, err, body)
	}
	for _, row := range rows[1:] {
		record := map[string]string{}
		for i, name := range rows[0] {
			record[name] = row[i]
		}
		records = append(records, record)
	}
	return records
}

func (b *browser) linksToData() {
	kinds, paths := b.texts(".data a"), b.attributes(".data a", "href")
	if !slices.Contains(kinds, "CSV") || len(kinds) < 2 {
		b.Errorf("%s links to %q", b.address(), kinds)
	}
	for i, path := range paths {
		if kinds[i] == "CSV" {
			b.records(path)
		} else if _, body := b.get(http.StatusOK, path); !json.Valid([]byte(body)) {
			b.Errorf("%s is no JSON: %.200s", path, body)
		}
	}
}

func csvFiles(b *browser) {
	var c review.Comparison
	_, body := b.get(http.StatusOK, "/api/v2/runs/"+demo.ImageBump+"/comparison")
	if err := json.Unmarshal([]byte(body), &c); err != nil {
		b.Fatal(err)
	}
	exact := func(value *float64) string { return strconv.FormatFloat(*value, 'f', -1, 64) }
	want := c.Curves[0].Lines[0].Points[1].Metrics["tput_per_gpu"]
	records := slices.DeleteFunc(b.records(bump+"&format=csv"), func(r map[string]string) bool { return r["conc"] != "8" || r["metric"] != "tput_per_gpu" })
	r := records[0]
	b.same("conc 8 in the CSV", []string{r["baseline"], r["new"], r["delta_pct"], r["excluded"], r["run_status"], r["isl"]},
		exact(want.Baseline), exact(want.New), exact(want.DeltaPct), "true", "unofficial", "8192")

	if got := len(b.records(inference(bigSweep) + "&hardware=h200&page=2&format=csv")); got != 50*3*2 {
		b.Errorf("the CSV of 50 curves has %d rows, want all their 3 points and 2 metrics", got)
	}
}
