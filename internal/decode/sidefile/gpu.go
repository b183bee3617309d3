package sidefile

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/decode"
)

// A GPUReading is one GPU at one moment, as the dashboard shows it. What the tool did not report is nil.
type GPUReading struct {
	Timestamp   string   `json:"timestamp"`
	Index       *float64 `json:"index"`
	Power       *float64 `json:"power,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	SMClock     *float64 `json:"smClock,omitempty"`
	MemClock    *float64 `json:"memClock,omitempty"`
	GPUUtil     *float64 `json:"gpuUtil,omitempty"`
	MemUtil     *float64 `json:"memUtil,omitempty"`

	EdgeTemp   *float64 `json:"edgeTemp,omitempty"`
	MemTemp    *float64 `json:"memTemp,omitempty"`
	GFXVoltage *float64 `json:"gfxVoltage,omitempty"`
	SoCVoltage *float64 `json:"socVoltage,omitempty"`
	MemVoltage *float64 `json:"memVoltage,omitempty"`
	FClk       *float64 `json:"fclk,omitempty"`
	SoCClk     *float64 `json:"socClk,omitempty"`
	MMActivity *float64 `json:"mmActivity,omitempty"`
}

// EachGPUReading reads the CSV of nvidia-smi or amd-smi. It passes over lines that are no reading:
// warnings, repeated headers, and the last one where the tool was stopped within it.
func EachGPUReading(file io.Reader, use func(*GPUReading) error) error {
	lines := csv.NewReader(decode.Text(file))
	lines.FieldsPerRecord, lines.TrimLeadingSpace, lines.LazyQuotes, lines.ReuseRecord = -1, true, true, true
	var line gpuLine
	for {
		cells, err := lines.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if line.cells = cells; cells[0] == "timestamp" {
			line.readHeader()
		} else if len(cells) == line.width {
			if r := line.reading(); r.Index != nil {
				err = use(r)
			}
		}
		if err != nil {
			return err
		}
	}
}

type gpuLine struct {
	columns map[string]int
	width   int
	cells   []string
}

func (l *gpuLine) readHeader() {
	l.columns, l.width = map[string]int{}, len(l.cells)
	for i, cell := range l.cells {
		name, _, _ := strings.Cut(strings.ToLower(cell), " ") // without its unit
		l.columns[name] = cmp.Or(l.columns[name], i)
	}
}

// number returns the first of the columns that has a number, before any unit.
func (l *gpuLine) number(names ...string) *float64 {
	for _, name := range names {
		if i, found := l.columns[name]; found {
			text, _, _ := strings.Cut(l.cells[i], " ")
			if value, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
				return &value
			}
		}
	}
	return nil
}

func (l *gpuLine) reading() *GPUReading {
	r := &GPUReading{Timestamp: l.cells[0], Index: l.number("index", "gpu"),
		Power: l.number("power.draw", "socket_power", "power"), Temperature: l.number("temperature.gpu", "hotspot", "edge"),
		SMClock: l.number("clocks.current.sm", "gfx_0_clk"), MemClock: l.number("clocks.current.memory", "mem_0_clk"),
		GPUUtil: l.number("utilization.gpu", "gfx_activity"), MemUtil: l.number("utilization.memory", "umc_activity"),
		EdgeTemp: l.number("edge"), MemTemp: l.number("mem"), MMActivity: l.number("mm_activity"),
		GFXVoltage: l.number("gfx_voltage"), SoCVoltage: l.number("soc_voltage"), MemVoltage: l.number("mem_voltage"),
		FClk: l.number("fclk_0_clk"), SoCClk: l.number("socclk_0_clk")}
	if seconds, err := strconv.ParseUint(r.Timestamp, 10, 32); err == nil { // amd-smi's, which a browser cannot read as a time
		r.Timestamp = time.Unix(int64(seconds), 0).UTC().Format(time.RFC3339)
	}
	return r
}
