package domain

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
)

// Options are named settings, such as launch arguments, as sorted lines of
// name=value. Equal settings are equal text. Empty stands for no knowledge.
type Options string

const (
	// MostOptions is well above SGLang's list, which is the longest.
	MostOptions   = 1000
	longestOption = 300 // characters. A checksum stands for the rest, so that a difference there still shows.
)

// OptionsOf spells settings by name. A name must not hold "=".
func OptionsOf(values map[string]string) Options {
	lines := []string{""} // so that knowing of no setting is not empty
	for _, name := range slices.Sorted(maps.Keys(values)) {
		line := Plain(strings.ToValidUTF8(name+"="+values[name], ""))
		if runes := []rune(line); len(runes) > longestOption {
			line = fmt.Sprintf("%s… (%08x)", string(runes[:longestOption]), crc32.ChecksumIEEE([]byte(line)))
		}
		lines = append(lines, line)
	}
	return Options(strings.Join(lines, "\n") + "\n")
}

// Map is the inverse of OptionsOf.
func (o Options) Map() map[string]string {
	values := map[string]string{}
	for line := range strings.SplitSeq(string(o), "\n") {
		if name, value, found := strings.Cut(line, "="); found {
			values[name] = value
		}
	}
	return values
}

// Arguments are those that one program was launched with, without ports, paths and secrets.
type Arguments struct {
	Options
	// Exhaustive says that defaults are listed too, so that a name comes and goes with the program's version.
	Exhaustive bool
}

// FileFacts are what a comparison needs of a log, a launch command or GPU readings.
type FileFacts struct {
	Arguments Arguments
	GPULoad   Measurements
}

// Measurements are numbers about a job that its row lacks, by name.
type Measurements map[string]float64

// The names of Measurements. Those of GPUs are means over the readings of GPUs at work.
const (
	GPUClock       = "gpu_clock_mhz"
	GPUTemperature = "gpu_temperature_c"
	GPUPower       = "gpu_power_w"
	TraceWaiting   = "trace_requests_waiting"
)

// A JobFile is one of a job's attachments, as far as a comparison looks at it.
type JobFile struct {
	PointIDs  []int64
	Kind      AttachmentKind
	Job, Path string
	Arguments Arguments
	Measured  Measurements
}
