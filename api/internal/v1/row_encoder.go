package v1

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain"
)

// A rowEncoder writes benchmark rows by hand. These are the largest and most
// requested replies, and nearly all of a row's text repeats an earlier row's.
type rowEncoder struct {
	view        rowView
	out         []byte
	lastConfig  domain.Config
	configText  []byte // nil before the first row
	configs     map[domain.Config][]byte
	lastSetting setting
	settingText [2]string
	metricKeys  map[*string][]string // for each shared list of names: `"name":`, or "" if left out
	origins     map[origin][]byte
}

// A setting is the fields on both sides of a row's conc, which mostly repeat the row before.
type setting struct {
	workload                        domain.Workload
	offloadMode, image, fingerprint string
}

func (s setting) text() [2]string {
	return [2]string{
		`,"benchmark_type":"` + s.workload.BenchmarkType() + `","offload_mode":` + quoted(s.offloadMode) +
			`,"isl":` + numberOrNull(s.workload.ISL) + `,"osl":` + numberOrNull(s.workload.OSL) + `,"conc":`,
		`,"image":` + textOrNull(s.image) + `,"recipe_fingerprint":` + textOrNull(s.fingerprint) + `,"metrics":`}
}

type origin struct {
	run, winner *domain.Run
	agentic     bool
}

func newRowEncoder(view rowView, rows int) *rowEncoder {
	const typicalRowBytes = 1700
	return &rowEncoder{view: view, out: append(make([]byte, 0, 2+rows*typicalRowBytes), '['),
		configs: map[domain.Config][]byte{}, metricKeys: map[*string][]string{}, origins: map[origin][]byte{}}
}

func encodeRows(rows []benchmarkRow, view rowView) json.RawMessage {
	e := newRowEncoder(view, len(rows))
	e.stored(rows)
	return e.finish()
}

// streamRows is encodeRows for a whole reply.
func streamRows(rows []benchmarkRow, view rowView) streamed {
	const rowsAtOnce = 16
	return func(w *echo.Response) error {
		e := newRowEncoder(view, rowsAtOnce)
		for some := range slices.Chunk(rows, rowsAtOnce) {
			e.stored(some)
			if _, err := w.Write(e.out); err != nil {
				return err
			}
			e.out = e.out[:0]
		}
		_, err := w.Write(e.finish())
		return err
	}
}

func (e *rowEncoder) stored(rows []benchmarkRow) {
	for _, row := range rows {
		key := origin{row.Run, row.winner, row.Workload.Agentic()}
		text := e.origins[key]
		if text == nil {
			text = members(storedOrigin(key.run, key.winner, key.agentic))
			e.origins[key] = text
		}
		e.row(`"`+strconv.FormatInt(row.ID, 10)+`"`, row.Point, text)
	}
}

// storedOrigin returns the fields that say which run measured a point and which decides its curve.
func storedOrigin(run, winner *domain.Run, agentic bool) map[string]any {
	pgTime := func(r *domain.Run) any {
		if r.RankedAt.IsZero() {
			return nil
		}
		return r.RankedAt.UTC().Format("2006-01-02 15:04:05+00")
	}
	fields := map[string]any{"date": run.Day(), "run_url": nil, "curve_date": winner.Day(),
		"curve_workflow_run_id": strconv.FormatInt(winner.AttemptID, 10), "curve_run_started_at": pgTime(winner)}
	if run.URL != "" {
		fields["run_url"] = run.URL + "/attempts/" + strconv.Itoa(run.Attempt)
	}
	if agentic {
		fields["workflow_run_id"], fields["run_started_at"] = strconv.FormatInt(run.AttemptID, 10), pgTime(run)
	}
	return fields
}

// members encodes an object of text, integers and booleans, without its braces.
func members(object any) []byte {
	encoded, _ := json.Marshal(object)
	return encoded[1 : len(encoded)-1]
}

func quoted(text string) string {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			encoded, _ := json.Marshal(text)
			return string(encoded)
		}
	}
	return `"` + text + `"`
}

// row appends one row. id is JSON, and origin is the row's last members.
func (e *rowEncoder) row(id string, p *domain.Point, origin []byte) {
	if e.configText != nil {
		e.write(",")
	}
	if e.configText == nil || e.lastConfig != p.Config {
		if e.lastConfig, e.configText = p.Config, e.configs[p.Config]; e.configText == nil {
			e.configText = members(configOf(&p.Config))
			e.configs[p.Config] = e.configText
		}
	}
	e.write(`{"id":`, id, ",")
	e.out = append(e.out, e.configText...)
	if setting := (setting{p.Workload, p.OffloadMode, p.Image.Ref, p.Fingerprint}); e.settingText[0] == "" || setting != e.lastSetting {
		e.lastSetting, e.settingText = setting, setting.text()
	}
	e.write(e.settingText[0])
	e.out = append(strconv.AppendInt(e.out, int64(p.Conc), 10), e.settingText[1]...)
	e.metrics(p.Metrics)
	e.power(`,"workers":`, p.Power.Workers)
	e.power(`,"power_invalid_reasons":`, p.Power.InvalidReasons)
	e.power(`,"power_audit":`, p.Power.Audit)
	e.out = append(append(append(e.out, ','), origin...), '}')
}

func (e *rowEncoder) finish() json.RawMessage { return append(e.out, ']') }

func (e *rowEncoder) write(parts ...string) {
	for _, part := range parts {
		e.out = append(e.out, part...)
	}
}

func numberOrNull(n int) string {
	if n == 0 {
		return "null"
	}
	return strconv.Itoa(n)
}

func textOrNull(text string) string {
	if text == "" {
		return "null"
	}
	return quoted(text)
}

func (e *rowEncoder) power(key string, value json.RawMessage) {
	switch {
	case value != nil && e.view.power != noPower:
		e.write(key, string(value))
	case e.view.power == powerOrNull:
		e.write(key, "null")
	}
}

// metrics relies on every point having a throughput, which every view keeps.
func (e *rowEncoder) metrics(m domain.Metrics) {
	keys := e.metricKeys[&m.Names[0]]
	if keys == nil {
		keys = make([]string, len(m.Names))
		for i, name := range m.Names {
			if e.view.keeps(name) {
				keys[i] = "," + quoted(name) + ":"
			}
		}
		e.metricKeys[&m.Names[0]] = keys
	}
	start := len(e.out)
	for i, key := range keys {
		if key == "" {
			continue
		}
		value, format := m.Values[i], byte('f')
		if size := math.Abs(value); size != 0 && (size < 1e-6 || size >= 1e21) {
			format = 'e'
		}
		e.out = strconv.AppendFloat(append(e.out, key...), value, format, -1, 64)
	}
	if len(m.Labels) > 0 {
		for _, name := range slices.Sorted(maps.Keys(m.Labels)) {
			if e.view.keeps(name) {
				e.write(",", quoted(name), ":", quoted(m.Labels[name]))
			}
		}
	}
	e.out[start] = '{' // in place of the first comma
	e.write("}")
}
