package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

type jsonLinesWriter struct {
	lines
	// keys are each column's name, quoted and with its colon.
	keys [][]byte
}

// newJSONLines writes an object for each row.
func newJSONLines(w io.Writer, columns []column) writer {
	writer := &jsonLinesWriter{lines: lines{w: w}}
	for _, name := range distinctNames(columns) {
		var key bytes.Buffer
		encoder := json.NewEncoder(&key)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(name) // A string always encodes.
		writer.keys = append(writer.keys, append(bytes.TrimSpace(key.Bytes()), ':'))
	}
	return writer
}

// distinctNames numbers repeats (id, id_2), since readers of JSON keep one value for each key.
func distinctNames(columns []column) []string {
	firstUse := map[string]int{}
	for i := len(columns) - 1; i >= 0; i-- {
		firstUse[columns[i].Name] = i
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		name := column.Name
		for suffix := 2; ; suffix++ {
			if user, taken := firstUse[name]; !taken || user == i {
				break
			}
			name = fmt.Sprintf("%s_%d", column.Name, suffix)
		}
		names[i], firstUse[name] = name, i
	}
	return names
}

func (j *jsonLinesWriter) Write(source batch) (err error) {
	for row := range source.Len() {
		j.buffer = append(j.buffer, '{')
		for column, key := range j.keys {
			if column > 0 {
				j.buffer = append(j.buffer, ',')
			}
			j.buffer = append(j.buffer, key...)
			if source.IsNull(row, column) {
				j.buffer = append(j.buffer, "null"...)
			} else if j.buffer, err = source.AppendJSON(j.buffer, row, column); err != nil {
				return err
			}
		}
		j.buffer = append(j.buffer, '}')
		if err := j.endLine(); err != nil {
			return err
		}
	}
	return j.Flush()
}

func (j *jsonLinesWriter) Finish() error { return nil }
