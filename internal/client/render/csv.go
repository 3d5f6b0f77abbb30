package render

import (
	"bytes"
	"strings"
)

// CSV is RFC 4180 with a header, and an empty line between results. NULL is an
// empty field and the empty string is "", which encoding/csv cannot tell apart.
type CSV struct {
	// Verbatim leaves out the apostrophe that keeps a spreadsheet from taking text for a formula.
	Verbatim bool
	columns  []Column
}

// Start implements Format.
func (c *CSV) Start(out *bytes.Buffer, columns []Column) {
	if c.columns != nil {
		out.WriteByte('\n')
	}
	c.columns = columns
	for i, column := range columns {
		c.field(out, i, []byte(column.Name), Text)
	}
	out.WriteByte('\n')
}

// Row implements Format.
func (c *CSV) Row(out *bytes.Buffer, values [][]byte) {
	for i, value := range values {
		c.field(out, i, value, c.columns[i].Kind)
	}
	out.WriteByte('\n')
}

func (c *CSV) field(out *bytes.Buffer, i int, value []byte, kind Kind) {
	if i > 0 {
		out.WriteByte(',')
	}
	if kind == Text && !c.Verbatim && len(value) > 0 && strings.IndexByte("=+-@\t\r", value[0]) >= 0 {
		value = append([]byte{'\''}, value...)
	}
	if value == nil || len(value) > 0 && !bytes.ContainsAny(value, "\",\r\n") {
		out.Write(value)
		return
	}
	out.WriteByte('"')
	out.Write(bytes.ReplaceAll(value, []byte(`"`), []byte(`""`)))
	out.WriteByte('"')
}

// End implements Format.
func (*CSV) End(*bytes.Buffer) {}

// Break implements Format.
func (*CSV) Break(*bytes.Buffer) {}

// Done implements Format.
func (*CSV) Done(*bytes.Buffer, string) {}
