// Package delimited reads and writes rows as lines of text: in PostgreSQL's
// text and CSV formats for COPY, and in those of external files.
//
// A Reader only cuts its input at line ends, which is quick. Workers then
// split each piece into fields and convert them a column at a time, in place.
// They find the end of a plain field from a bit mask, the same way in every
// format. Only quotes, escapes and long terminators are left to a syntax.
package delimited

import (
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
)

// Format says how COPY spells rows.
type Format struct {
	// CSV quotes special characters. The text format escapes them with a backslash.
	CSV           bool
	Delimiter     byte
	Quote, Escape byte // CSV only
	Null          string
	Header        bool
	DateOrder     calendar.Order // of input
	Zone          *time.Location // of input that has no offset
}

// Text is the default format of COPY.
var Text = Format{Delimiter: '\t', Null: `\N`}

// CSV is RFC 4180, with an empty unquoted field for NULL.
var CSV = Format{CSV: true, Delimiter: ',', Quote: '"', Escape: '"'}

// Check returns an error if text in the format could not be read back.
func (f Format) Check() error {
	isBreak := func(c byte) bool { return c == '\n' || c == '\r' }
	switch d := f.Delimiter; {
	case isBreak(d) || isBreak(f.Quote):
		return sqlerr.New(sqlerr.InvalidParameter, "the delimiter and the quote cannot be line breaks")
	case f.CSV && d == f.Quote:
		return sqlerr.New(sqlerr.InvalidParameter, "the delimiter and the quote must differ")
	case !f.CSV && (d == '\\' || d == '.' || 'a' <= d && d <= 'z' || '0' <= d && d <= '9'):
		return sqlerr.New(sqlerr.InvalidParameter, "the delimiter of the text format cannot be %q", string(d))
	}
	for _, c := range []byte(f.Null) {
		if isBreak(c) || c == f.Delimiter || f.CSV && c == f.Quote {
			return sqlerr.New(sqlerr.InvalidParameter, "the spelling of NULL cannot hold a line break, the delimiter or the quote")
		}
	}
	return nil
}

// special is the byte that makes a field need decoding.
func (f Format) special() byte {
	if f.CSV {
		return f.Quote
	}
	return '\\'
}
