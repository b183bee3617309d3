package export

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"

	"github.com/inferencex/ixw/internal/query/csvfile"
)

// A Format is a kind of file, and its extension.
type Format string

// The formats.
const (
	CSV     Format = "csv"
	NDJSON  Format = "ndjson"
	Parquet Format = "parquet"
)

// ContentType returns the format's media type, or "" if it is not one of the formats.
func (f Format) ContentType() string {
	return map[Format]string{CSV: csvfile.ContentType, NDJSON: "application/x-ndjson", Parquet: "application/vnd.apache.parquet"}[f]
}

// A rowWriter keeps no row. Close completes the file.
type rowWriter interface {
	Write(row []any) error
	Close() error
}

func (f Format) open(out io.Writer, header []field) rowWriter {
	switch f {
	case Parquet:
		return newParquetWriter(out, header)
	case NDJSON:
		return newLineWriter(out, header)
	}
	var names []string
	for _, column := range header {
		names = append(names, column.name)
	}
	return csvfile.NewWriter(out, names)
}

// A lineWriter gives every object all keys, since readers guess the columns from the first lines.
type lineWriter struct {
	out  *bufio.Writer
	keys [][]byte // each with the punctuation around it
	line []byte
}

func newLineWriter(out io.Writer, header []field) *lineWriter {
	w, before := &lineWriter{out: bufio.NewWriterSize(out, 64<<10)}, "{"
	for _, column := range header {
		name, _ := json.Marshal(column.name) // Text cannot fail.
		w.keys, before = append(w.keys, []byte(before+string(name)+":")), ","
	}
	return w
}

func (w *lineWriter) Write(row []any) error {
	line := w.line[:0]
	for i, value := range row {
		line = append(line, w.keys[i]...)
		switch value := value.(type) {
		case nil:
			line = append(line, "null"...)
		case int64:
			line = append(strconv.AppendInt(append(line, '"'), value, 10), '"')
		case int:
			line = strconv.AppendInt(line, int64(value), 10)
		case float64:
			line = strconv.AppendFloat(line, value, 'f', -1, 64)
		default:
			encoded, err := json.Marshal(value)
			if err != nil {
				return err
			}
			line = append(line, encoded...)
		}
	}
	line = append(line, "}\n"...)
	w.line = line
	_, err := w.out.Write(line)
	return err
}

func (w *lineWriter) Close() error { return w.out.Flush() }
