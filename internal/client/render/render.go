// Package render prints query results, as their rows arrive.
package render

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
)

// Kind is what a format needs to know of a column's type.
type Kind uint8

// The kinds.
const (
	Text Kind = iota
	Number
	Boolean
	Document // JSON
)

// Column describes a column of a result.
type Column struct {
	Name string
	Kind Kind
}

// A Format appends the text of one result after another to out.
type Format interface {
	Start(out *bytes.Buffer, columns []Column)
	// Row takes values in PostgreSQL's text form, with nil for NULL. It does not keep them.
	Row(out *bytes.Buffer, values [][]byte)
	End(out *bytes.Buffer)
	// Break ends a result that an error has cut short, so that it does not pass for a whole one.
	Break(out *bytes.Buffer)
	// Done notes the command tag of a statement that has no result.
	Done(out *bytes.Buffer, tag string)
}

// Printable spells out the characters that a terminal would act on, except for line ends.
func Printable(text string) string {
	acts := func(r rune) bool { return unicode.IsControl(r) && r != '\n' }
	if !strings.ContainsFunc(text, acts) {
		return text
	}
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if acts(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
