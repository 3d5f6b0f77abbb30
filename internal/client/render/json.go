package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
)

// JSON gives an array of objects for each result. Numbers keep all their digits.
type JSON struct {
	columns []Column
	keys    [][]byte
	rows    int
}

// Start implements Format.
func (j *JSON) Start(out *bytes.Buffer, columns []Column) {
	*j = JSON{columns: columns}
	taken := map[string]bool{}
	for _, column := range columns {
		key := column.Name
		for n := 2; taken[key]; n++ { // a reader would keep only one of two equal keys
			key = fmt.Sprintf("%s_%d", column.Name, n)
		}
		taken[key] = true
		j.keys = append(j.keys, append(quote(key), ':'))
	}
	out.WriteByte('[')
}

// Row implements Format.
func (j *JSON) Row(out *bytes.Buffer, values [][]byte) {
	if j.rows > 0 {
		out.WriteByte(',')
	}
	j.rows++
	out.WriteString("\n{")
	for i, value := range values {
		if i > 0 {
			out.WriteByte(',')
		}
		out.Write(j.keys[i])
		switch kind := j.columns[i].Kind; {
		case value == nil:
			out.WriteString("null")
		case kind == Boolean:
			out.WriteString(strconv.FormatBool(string(value) == "t"))
		case kind != Text && json.Valid(value): // NaN and Infinity are not
			out.Write(value)
		default:
			out.Write(quote(string(value)))
		}
	}
	out.WriteByte('}')
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string never fails
	return quoted
}

// End implements Format.
func (*JSON) End(out *bytes.Buffer) { out.WriteString("\n]\n") }

// Break implements Format. It leaves the array open.
func (*JSON) Break(out *bytes.Buffer) { out.WriteByte('\n') }

// Done implements Format.
func (*JSON) Done(*bytes.Buffer, string) {}
