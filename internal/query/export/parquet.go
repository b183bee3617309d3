package export

import (
	"io"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
)

// cellsPerGroup bounds the memory, since a row group is held until it is complete.
const cellsPerGroup = 1 << 20

type parquetWriter struct {
	file   *parquet.GenericWriter[any]
	header []field
	row    parquet.Row
}

// An orderedGroup keeps its fields in the header's order. A parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return slices.Clone(g.fields) }

func newParquetWriter(out io.Writer, header []field) *parquetWriter {
	repeating := func(node parquet.Node) parquet.Node { return parquet.Encoded(node, &parquet.RLEDictionary) }
	types := map[kind]parquet.Node{text: repeating(parquet.String()), identifier: parquet.Int(64), integer: repeating(parquet.Int(32)),
		number: parquet.Leaf(parquet.DoubleType), boolean: parquet.Leaf(parquet.BooleanType), day: parquet.Date()}
	root := orderedGroup{Group: parquet.Group{}}
	for _, column := range header {
		node := parquet.Optional(types[column.kind])
		root.Group[column.name], root.fields = node, append(root.fields, parquet.Group{column.name: node}.Fields()...)
	}
	return &parquetWriter{header: header, file: parquet.NewGenericWriter[any](out, parquet.NewSchema("ixw", root), parquet.Compression(&parquet.Zstd),
		parquet.MaxRowsPerRowGroup(int64(cellsPerGroup/len(header))), parquet.PageBufferSize(64<<10))}
}

func (w *parquetWriter) Write(row []any) error {
	w.row = w.row[:0]
	for i, value := range row {
		if value == nil {
			w.row = append(w.row, parquet.NullValue().Level(0, 0, i))
		} else {
			w.row = append(w.row, parquetValue(w.header[i].kind, value).Level(0, 1, i))
		}
	}
	_, err := w.file.WriteRows([]parquet.Row{w.row})
	return err
}

func parquetValue(of kind, value any) parquet.Value {
	switch value := value.(type) {
	case float64:
		return parquet.DoubleValue(value)
	case int:
		return parquet.Int32Value(int32(value)) // All come from columns of that size.
	case string:
		if of == day {
			midnight, _ := time.Parse(time.DateOnly, value)
			return parquet.Int32Value(int32(midnight.Unix() / (24 * 60 * 60)))
		}
	}
	return parquet.ValueOf(value)
}

func (w *parquetWriter) Close() error { return w.file.Close() }
