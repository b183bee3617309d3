package decode

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// damagedField stands in a stored file for a record that could not be read, and so could not be cleared of secrets.
const damagedField = "ixw_unreadable"

// StoredClientFile returns a load client's file in the one form in which it is kept or sent, with a line for each record.
// It reports false for any other file.
func StoredClientFile(data []byte, labels loadclient.Labels) (stored []byte, isClients bool) {
	if len(data) > 0 && data[0] >= 0xEF { // Only a byte-order mark is worth a copy.
		data = asUTF8(data)
	}
	if !hasClientMark(data) {
		return nil, false
	}
	mayBeDamaged := !bytes.Contains(data, []byte(domain.Throughput))
	records := newSplitter(nil, data)
	for count := 0; records.more() && limits.Rows.Check(count-1) == nil; count++ {
		raw, record, err := records.nextRecord()
		line := []byte(raw)
		switch {
		case err != nil:
			isClients = isClients || mayBeDamaged
			line = canonical(map[string]any{damagedField: err.Error()})
		case record[damagedField] != nil:
			isClients = true
		case record[domain.Throughput] == nil:
			isClients = isClients || record.Recognised()
			line = canonical(record.Stored(labels))
		}
		stored = append(append(stored, line...), '\n')
	}
	return stored, isClients
}

// StartsWithClientRecord reports whether a load client wrote the first object of a file.
func StartsWithClientRecord(data []byte) bool {
	records := newSplitter(nil, asUTF8(data))
	if !records.more() {
		return false
	}
	_, record, _ := records.nextRecord()
	return record.Recognised()
}

func hasClientMark(data []byte) bool {
	const headBytes = 16 << 10
	head := bytes.ToLower(data[:min(len(data), headBytes)])
	return bytes.Contains(head, []byte(damagedField)) || slices.ContainsFunc(loadclient.Marks, func(mark string) bool {
		return bytes.Contains(head, []byte(mark)) || bytes.Contains(data, []byte(mark))
	})
}

// nextRecord is next without the limits of a row, and with errors that quote no value.
func (s *splitter) nextRecord() (value, loadclient.Record, error) {
	start := s.rest
	scan := scanner{data: start}
	raw := scan.value()
	switch {
	case errors.Is(scan.err, errEndsEarly):
		s.rest, s.lists = nil, 0
		return nil, nil, errCutShort
	case scan.err != nil || !raw.isObject():
		s.rest, s.lists = fromNextRow(start), 0
		return nil, nil, s.lines.locate(syntaxError("invalid JSON"+likelyCause(start, scan.pos)), start[scan.pos:])
	}
	s.rest = start[len(raw):]
	record, err := clientRecord(raw)
	return raw, record, err
}

func clientRecord(raw value) (loadclient.Record, error) {
	members := slices.DeleteFunc(raw.members(), func(m member) bool { return slices.Contains(loadclient.Bulk, plainName(m.name)) })
	size := 0
	for _, m := range members {
		size += len(m.name) + len(m.value)
	}
	if err := limits.JSONObject.Check(size); err != nil {
		return nil, err
	}
	record, written := loadclient.Record{}, map[string]value{}
	for _, m := range members {
		name := plainName(m.name)
		if first, repeated := written[name]; repeated && !bytes.Equal(first, m.value) {
			return nil, fmt.Errorf("%.60s is given twice, with different values", name)
		}
		written[name] = m.value
		record[name] = withPlainNames(m.value.native())
	}
	return record, nil
}

func withPlainNames(content any) any {
	switch content := content.(type) {
	case map[string]any:
		plain := make(map[string]any, len(content))
		for name, field := range content {
			if _, hasOwnField := content[plainName(name)]; !hasOwnField || name == plainName(name) {
				plain[plainName(name)] = withPlainNames(field)
			}
		}
		return plain
	case []any:
		for i, item := range content {
			content[i] = withPlainNames(item)
		}
	}
	return content
}
