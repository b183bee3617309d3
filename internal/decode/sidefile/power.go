package sidefile

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/decode"
)

// noReading is the least of the values by which NVIDIA's exporter says that it has none.
const noReading = 2_147_483_632

// A PowerSample is one GPU of one host at one moment. What was not collected is nil.
type PowerSample struct {
	At                       time.Time
	Host, UUID               string
	Index                    int
	Power, Util, Temperature *float64
}

// EachPowerSample reads the samples.csv of a power audit, and passes over bad lines.
func EachPowerSample(file io.Reader, use func(PowerSample)) error {
	lines := bufio.NewReader(decode.Text(file))
	var columns map[string]int
	width := 0
	for {
		line, err := lines.ReadString('\n')
		cells := splitCells(line)
		if columns == nil && len(cells) > 1 {
			columns, width = map[string]int{}, len(cells)
			for i, name := range cells {
				columns[strings.ToLower(strings.TrimSpace(name))] = i
			}
		} else if len(cells) == width {
			if sample, isGood := powerSampleOf(columns, cells); isGood {
				use(sample)
			}
		}
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// splitCells reads a line by itself, so that a stray quote costs no other.
func splitCells(line string) []string {
	if !strings.Contains(line, `"`) {
		return strings.Split(line, ",")
	}
	cells, _ := csv.NewReader(strings.NewReader(line)).Read() // A bad line has too few cells.
	return cells
}

func powerSampleOf(columns map[string]int, cells []string) (PowerSample, bool) {
	text := func(column string) string {
		if i, found := columns[column]; found {
			return strings.TrimSpace(cells[i])
		}
		return ""
	}
	number := func(column string, below float64) *float64 {
		value, err := strconv.ParseFloat(text(column), 64)
		if err != nil || math.IsNaN(value) || math.Abs(value) >= below {
			return nil
		}
		return &value
	}
	seconds, power := number("timestamp_unix", math.MaxUint32), number("power_w", noReading)
	index, err := strconv.Atoi(text("gpu_index"))
	if seconds == nil || power == nil || err != nil || index < 0 || text("hostname") == "" {
		return PowerSample{}, false
	}
	return PowerSample{
		At:          unixTime(*seconds),
		Host:        text("hostname"),
		UUID:        text("gpu_uuid"),
		Index:       index,
		Power:       power,
		Util:        number("gpu_util_pct", noReading),
		Temperature: number("temperature_c", noReading),
	}, true
}

func unixTime(seconds float64) time.Time { return time.UnixMilli(int64(math.Round(seconds * 1000))) }

// The vendors of GPUs.
const (
	NVIDIA = "nvidia"
	AMD    = "amd"
)

// A Context is what a JSON file beside GPU readings says of them. Each kind of file has some of the fields.
type Context struct {
	// These are of a power audit's manifest.json.
	SourceMetric string `json:"source_metric"`
	Producer     string `json:"producer"`
	Devices      []struct {
		Host        string `json:"hostname"`
		Index       int    `json:"gpu_index"`
		Assignments []struct {
			Role string `json:"worker_role"`
		} `json:"assignments"`
	} `json:"expected_devices"`

	// These are of a power_validation_*.json. Roles go by "<host>/<uuid>".
	Selected  *window           `json:"selected_window"`
	Benchmark *window           `json:"benchmark_window"`
	Roles     map[string]string `json:"per_gpu_role"`

	// Zone is that of the times in a CSV, such as "+08:00".
	Zone string `json:"timestamp_timezone"`

	ImportedSeries
}

// ImportedSeries is what the incumbent's gpu_metric_series says of a series, beside its readings.
type ImportedSeries struct {
	FileName string          `json:"file_name"`
	Vendor   string          `json:"vendor"`
	Sidecars json.RawMessage `json:"sidecars"`
}

// ImportedFolder holds, in their artifact, the imported series: each is a CSV, and JSON of the same name.
const ImportedFolder = "imported/"

type window struct {
	Start *float64 `json:"start_time_unix"`
	End   *float64 `json:"end_time_unix"`
}

// ReadContext takes what it can from JSON. A field of another type is missing.
func ReadContext(text []byte) *Context {
	var c Context
	_ = json.Unmarshal(text, &c)
	return &c
}

// Window returns when a validation's point was measured, if it says.
func (c *Context) Window() (start, end time.Time, stated bool) {
	for _, w := range []*window{c.Selected, c.Benchmark} {
		if w != nil && w.Start != nil && w.End != nil {
			return unixTime(*w.Start), unixTime(*w.End), true
		}
	}
	return start, end, false
}

// VendorOfManifest tells the vendor by the exporter that took the readings.
func (c *Context) VendorOfManifest() string {
	words := strings.ToLower(c.SourceMetric + " " + c.Producer)
	if c.SourceMetric == "gpu_power_usage" || strings.Contains(words, AMD) || strings.Contains(words, "rocm") {
		return AMD
	}
	return NVIDIA
}

// RoleOf returns the role that a manifest gives a GPU, or "".
func (c *Context) RoleOf(host string, index int) string {
	for _, device := range c.Devices {
		if device.Host == host && device.Index == index && len(device.Assignments) > 0 {
			return device.Assignments[0].Role
		}
	}
	return ""
}

// TimeOfReading reads a GPUReading's Timestamp. One without a zone is in that of a Context, or else in UTC.
func TimeOfReading(timestamp, zone string) (time.Time, error) {
	if at, err := time.Parse(time.RFC3339, timestamp); err == nil {
		return at, nil
	}
	if seconds, err := strconv.ParseFloat(timestamp, 64); err == nil && seconds > 0 && seconds < math.MaxUint32 {
		return unixTime(seconds), nil
	}
	local := strings.Replace(strings.ReplaceAll(timestamp, "/", "-"), "T", " ", 1)
	offset := strings.ReplaceAll(strings.TrimPrefix(zone, "UTC"), ":", "")
	if at, err := time.Parse(time.DateTime+"Z0700", local+cmp.Or(offset, "Z")); err == nil {
		return at, nil
	}
	return time.Parse(time.DateTime, local)
}

// VendorOfCSV tells by a CSV's start which tool wrote it.
func VendorOfCSV(start []byte) string {
	if strings.Contains(string(start), "power.draw") {
		return NVIDIA
	}
	return AMD
}
