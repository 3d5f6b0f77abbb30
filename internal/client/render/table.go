package render

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"
)

const (
	// pageRows is how many rows are held back to find the columns' widths.
	pageRows = 1000
	// maxPadding keeps one long value from widening every row.
	maxPadding = 120
)

// Table lines values up for people.
type Table struct {
	columns []Column
	widths  []int
	page    [][]string
	rows    int
	headed  bool
}

// Start implements Format.
func (t *Table) Start(_ *bytes.Buffer, columns []Column) {
	*t = Table{columns: columns, widths: make([]int, len(columns))}
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	t.hold(names)
}

// Row implements Format.
func (t *Table) Row(out *bytes.Buffer, values [][]byte) {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = string(value)
		if value == nil {
			cells[i] = "NULL"
		}
	}
	t.hold(cells)
	t.rows++
	if t.rows%pageRows == 0 {
		t.print(out)
	}
}

func (t *Table) hold(cells []string) {
	for i := range cells {
		cells[i] = Printable(cells[i])
		for line := range strings.SplitSeq(cells[i], "\n") {
			t.widths[i] = max(t.widths[i], min(uniseg.StringWidth(line), maxPadding))
		}
	}
	t.page = append(t.page, cells)
}

func (t *Table) print(out *bytes.Buffer) {
	for _, cells := range t.page {
		for more := true; more; {
			more = t.printLine(out, cells)
		}
		if !t.headed {
			rules := make([]string, len(t.widths))
			for i, width := range t.widths {
				rules[i] = strings.Repeat("-", width)
			}
			out.WriteString(strings.Join(rules, "-+-") + "\n")
			t.headed = true
		}
	}
	t.page = t.page[:0]
}

// printLine takes the first line from each cell, and reports whether any has another.
func (t *Table) printLine(out *bytes.Buffer, cells []string) (more bool) {
	parts := make([]string, len(cells))
	for i := range cells {
		line, rest, cut := strings.Cut(cells[i], "\n")
		cells[i], more = rest, more || cut
		padding := strings.Repeat(" ", max(t.widths[i]-uniseg.StringWidth(line), 0))
		parts[i] = line + padding
		if t.columns[i].Kind == Number {
			parts[i] = padding + line
		}
	}
	out.WriteString(strings.TrimRight(strings.Join(parts, " | "), " ") + "\n")
	return more
}

// End implements Format.
func (t *Table) End(out *bytes.Buffer) {
	t.print(out)
	fmt.Fprintf(out, "(%s)\n\n", english.Plural(t.rows, "row", ""))
}

// Break implements Format.
func (t *Table) Break(out *bytes.Buffer) {
	if t.rows > 0 {
		t.print(out)
	}
}

// Done implements Format.
func (*Table) Done(out *bytes.Buffer, tag string) {
	if tag != "DO" { // the tag of PRINT, IF and their kin, which says nothing
		out.WriteString(tag + "\n")
	}
}
