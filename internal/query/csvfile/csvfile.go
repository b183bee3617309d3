// Package csvfile writes CSV that is safe to open in a spreadsheet.
package csvfile

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// ContentType is that of an HTTP reply.
const ContentType = "text/csv; charset=utf-8"

// A Writer writes one row at a time.
type Writer struct {
	csv   *csv.Writer
	cells []string
}

// NewWriter begins a file with its header.
func NewWriter(out io.Writer, header []string) *Writer {
	w := &Writer{csv: csv.NewWriter(out)}
	for _, name := range header {
		w.cells = append(w.cells, asText(name))
	}
	_ = w.csv.Write(w.cells) // The error stays, for the next Write or Close.
	return w
}

// Write adds a row. A value is nil for an empty cell, a whole number, a float64, a time, or anything that prints as text.
func (w *Writer) Write(row []any) error {
	w.cells = w.cells[:0]
	for _, value := range row {
		w.cells = append(w.cells, cell(value))
	}
	return w.csv.Write(w.cells)
}

// Close writes what is buffered.
func (w *Writer) Close() error {
	w.csv.Flush()
	return w.csv.Error()
}

// Write writes a whole file.
func Write(out io.Writer, header []string, rows [][]any) error {
	w := NewWriter(out, header)
	for _, row := range rows {
		if err := w.Write(row); err != nil {
			return err
		}
	}
	return w.Close()
}

func cell(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return asText(value)
	case int:
		return strconv.Itoa(value)
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return number(value)
	case time.Time:
		return value.UTC().Format(time.RFC3339)
	}
	return asText(fmt.Sprint(value))
}

// number is the shortest spelling that reads back exactly.
func number(value float64) string {
	switch size := math.Abs(value); {
	case math.IsNaN(size) || math.IsInf(size, 0):
		return ""
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.FormatFloat(value, 'e', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// asText puts an apostrophe before what a spreadsheet would run as a formula. Some trim a cell first.
func asText(text string) string {
	trimmed := strings.TrimLeftFunc(text, unicode.IsSpace)
	if trimmed != "" && strings.ContainsAny(trimmed[:1], "=+-@") {
		return "'" + text
	}
	return text
}
