package gpus

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis/telemetry"
	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain/redact"
	"github.com/inferencex/ixw/internal/store"
)

// mostHosts keeps the ids of two files' series apart.
const mostHosts = 1 << 12

// A Series is the readings of one CSV, or of one host of a bundle. It has at least one. Its texts are masked.
type Series struct {
	telemetry.Series
	ID               int64
	FileName, Vendor string
	// Sidecars is a JSON object of the files that describe it, by their names.
	Sidecars json.RawMessage

	host  string // not masked, since the manifest names it
	uuids map[int]string
}

// Readings is all that an artifact holds.
type Readings struct {
	Series []*Series

	artifact *Artifact
	contexts map[string]*sidefile.Context // by path
	manifest *sidefile.Context
}

// Read parses the artifact's files.
func (a *Artifact) Read(ctx context.Context, from store.Contents) (*Readings, error) {
	r := &Readings{artifact: a, contexts: map[string]*sidefile.Context{}, manifest: &sidefile.Context{}}
	sidecars := map[string]json.RawMessage{}
	zone := ""
	for _, file := range a.contexts {
		text, err := io.ReadAll(decode.Text(from.ReadContent(ctx, file.Content).From(0)))
		if err != nil {
			return nil, err
		}
		described := sidefile.ReadContext(text)
		r.contexts[file.Path] = described
		zone = cmp.Or(zone, described.Zone)
		if a.Bundle != nil && file.Path == path.Join(path.Dir(a.Bundle.Path), "manifest.json") {
			r.manifest = described
		}
		if masked := redact.Bytes(text); json.Valid(masked) && !isImported(file) {
			sidecars[path.Base(file.Path)] = masked
		}
	}
	if a.Bundle != nil {
		if err := r.readBundle(from.ReadContent(ctx, a.Bundle.Content).From(0)); err != nil {
			return nil, err
		}
	}
	for _, file := range a.CSVs {
		if err := r.readCSV(file, from.ReadContent(ctx, file.Content).From(0), zone); err != nil {
			return nil, err
		}
	}
	shared, err := json.Marshal(sidecars)
	for _, series := range r.Series {
		if series.Sidecars == nil {
			series.Sidecars = shared
		}
	}
	return r, err
}

func (r *Readings) readCSV(file *store.StoredAttachment, content io.Reader, zone string) error {
	buffered := bufio.NewReader(content)
	start, _ := buffered.Peek(buffered.Size()) // A failure comes again with the first read.
	series := &Series{ID: file.Content.ID * mostHosts, FileName: file.Path, Vendor: sidefile.VendorOfCSV(start)}
	if imported := r.contexts[strings.TrimSuffix(file.Path, ".csv")+".json"]; imported != nil && isImported(file) {
		series.FileName, series.Vendor = imported.FileName, imported.Vendor
		if masked := redact.Bytes(imported.Sidecars); json.Valid(masked) && masked[0] == '{' {
			series.Sidecars = masked
		}
	}
	series.FileName = redact.Text(series.FileName)
	err := sidefile.EachGPUReading(buffered, func(line *sidefile.GPUReading) error {
		if at, err := sidefile.TimeOfReading(line.Timestamp, zone); err == nil {
			reading := telemetry.Reading{At: at, GPU: int(*line.Index)}
			for metric, field := range fieldsOf(line) {
				reading.Values[metric] = *field
			}
			series.Add(reading)
		}
		return nil
	})
	if series.Len() > 0 {
		r.Series = append(r.Series, series)
	}
	return err
}

// fieldsOf lists a line's fields in the order of the telemetry.Metric constants.
func fieldsOf(r *sidefile.GPUReading) []**float64 {
	return []**float64{&r.Power, &r.Temperature, &r.SMClock, &r.MemClock, &r.GPUUtil, &r.MemUtil,
		&r.EdgeTemp, &r.MemTemp, &r.GFXVoltage, &r.SoCVoltage, &r.MemVoltage, &r.FClk, &r.SoCClk, &r.MMActivity}
}

// TimeLayout spells the times of readings.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// Line returns a reading as the dashboard shows it.
func Line(reading telemetry.Reading) *sidefile.GPUReading {
	line := &sidefile.GPUReading{Timestamp: reading.At.Format(TimeLayout), Index: new(float64(reading.GPU))}
	for metric, field := range fieldsOf(line) {
		*field = reading.Values[metric]
	}
	return line
}

func (r *Readings) readBundle(content io.Reader) error {
	byHost := map[string]*Series{}
	err := sidefile.EachPowerSample(content, func(sample sidefile.PowerSample) {
		series := byHost[sample.Host]
		if series == nil && len(byHost) == mostHosts {
			return
		}
		if series == nil {
			series = &Series{Vendor: r.manifest.VendorOfManifest(), host: sample.Host, uuids: map[int]string{}}
			byHost[sample.Host] = series
		}
		series.uuids[sample.Index] = sample.UUID
		reading := telemetry.Reading{At: sample.At, GPU: sample.Index}
		reading.Values[telemetry.Power] = sample.Power
		reading.Values[telemetry.GPUUtil] = sample.Util
		reading.Values[telemetry.Temperature] = sample.Temperature
		series.Add(reading)
	})
	bundle := r.artifact.Bundle
	for i, host := range slices.Sorted(maps.Keys(byHost)) {
		series := byHost[host]
		series.ID = bundle.Content.ID*mostHosts + int64(i)
		series.FileName = bundle.Path + "#" + redact.Text(host)
		r.Series = append(r.Series, series)
	}
	return err
}
