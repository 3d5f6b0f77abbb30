package delimited

import (
	"bytes"
	"math"
	"regexp"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// mostFields bounds the work of inference. It is as far as a field number reaches.
const mostFields = 10_000

// Inference works out the names and types of columns from the start of some files.
type Inference struct {
	files     *plan.Files
	headBytes int
	heads     []head
}

// NewInference starts one that will be given so many files.
func NewInference(files *plan.Files, count int) *Inference {
	const leastBytes = 128 << 10
	return &Inference{files: files, headBytes: max(sampleBytes/max(count, 1), leastBytes)}
}

// Add reads the start of a file.
func (n *Inference) Add(file *format.File) error {
	h, err := readHead(file, n.files.Format, n.headBytes)
	n.heads = append(n.heads, h)
	return err
}

// Columns returns nil if the files are empty. If they have no header, the columns are numbered.
func (n *Inference) Columns() (_ []plan.FileColumn, err error) {
	files := *n.files
	files.Format.Text.Detect.Types = true
	if files.Columns, err = n.name(files.Format.Text); files.Columns == nil {
		return nil, err
	}
	profiles := make([]profile, len(files.Columns))
	for _, h := range n.heads {
		if err := addValues(profiles, h, &files); err != nil {
			return nil, err
		}
	}
	shared := conventionsOf(profiles)
	for i := range profiles {
		files.Columns[i].DateOrder = files.Format.Text.DateOrder
		if err := profiles[i].settle(&files.Columns[i], shared); err != nil {
			return nil, err
		}
	}
	return files.Columns, nil
}

// name returns the columns of the first file that has rows, with no types yet.
func (n *Inference) name(f schema.TextFormat) (columns []plan.FileColumn, _ error) {
	var s *survey
	for _, h := range n.heads {
		other, err := surveyOf(h, f, nil)
		if err != nil {
			return nil, err
		}
		if s == nil || len(other.records) > len(s.records) {
			s = other
		}
		if len(s.records) > 1 {
			break
		}
	}
	if len(s.records) == 0 {
		return nil, nil
	}
	first := s.likelyHeader()
	if len(first.fields) > mostFields {
		return nil, s.errorAt(first.line, sqlerr.TooManyColumns, "the line has more than %d fields", mostFields)
	}
	isHeader, err := s.isHeader(first)
	if err != nil {
		return nil, err
	}
	width, names := first.namedWidth(), first.names()
	for _, r := range s.after(first.lastLine) {
		if len(r.fields) == len(first.fields) {
			width = max(width, r.namedWidth())
		}
	}
	if !isHeader {
		width = len(first.fields)
	}
	for i, name := range names[:width] {
		if !isHeader {
			name = positionalName(i)
		}
		columns = append(columns, plan.FileColumn{Column: schema.Column{Name: name}, Field: i, IsNumbered: !isHeader})
	}
	return columns, nil
}

// likelyHeader returns the first record that is not a title. It is the header, if there is one.
func (s *survey) likelyHeader() *record {
	width, _ := s.usualWidth()
	full := slices.IndexFunc(s.records, func(r record) bool { return len(r.fields) >= width && r.filled() > width/2 })
	if full >= 0 && s.records[full].mayBeNames() {
		return &s.records[full]
	}
	// A row may end with a separator that its header lacks.
	if first := &s.records[0]; len(first.fields) == width-1 && first.filled() == width-1 && width > 2 {
		return first
	}
	return &s.records[max(slices.IndexFunc(s.records, func(r record) bool { return len(r.fields) >= width }), 0)]
}

func (r *record) mayBeNames() bool {
	for i := range r.fields {
		if text := r.field(i); isTyped(text) || len(text) > 0 && countDigits(text) == len(text) {
			return false
		}
	}
	return true
}

// contrast compares a record with some rows. Of the columns that have a type in those, it counts the ones
// in which the record has text, a value or nothing.
type contrast struct {
	text, values, blanks int
	// lacksDigits counts the columns in which only the record has no digit, and recurs those in which a row has its value.
	lacksDigits, recurs int
}

func (s *survey) contrast(r *record, rows []record) (c contrast) {
	for i := range r.fields {
		var p profile
		own, recurs := r.field(i), false
		for _, row := range rows[:min(len(rows), surveyedRecords)] {
			p.add(spot{survey: s, text: row.field(i)})
			recurs = recurs || len(own) > 0 && bytes.Equal(own, row.field(i))
		}
		c.recurs += kernel.Bit(recurs)
		c.lacksDigits += kernel.Bit(len(own) > 0 && p.values > 0 && p.withDigits == p.values && !bytes.ContainsAny(own, "0123456789"))
		switch {
		case !p.isTyped():
		case len(own) == 0:
			c.blanks++
		case isTyped(own):
			c.values++
		default:
			c.text++
		}
	}
	return c
}

func (s *survey) isHeader(r *record) (bool, error) {
	switch {
	case s.Detect.Header != schema.HeaderUnstated:
		return s.Detect.Header == schema.HeaderPresent, nil
	case r.line <= s.SkipLines:
		return r.mayBeNames(), nil
	}
	switch c, mayBeNames := s.contrast(r, s.after(r.lastLine)), r.mayBeNames(); {
	case mayBeNames && c.text+c.lacksDigits > 0:
		return true, nil
	case c.text == 0 && (!mayBeNames || c.recurs > 0):
		return false, nil
	}
	return false, s.errorAt(r.line, sqlerr.BadCopyFormat, "the line may name the columns, or may be a row").Hint("Set HEADER_ROW = TRUE or FALSE.")
}

func addValues(profiles []profile, h head, files *plan.Files) error {
	s, err := surveyOf(h, files.Format.Text, files.Columns)
	if err != nil {
		return err
	}
	l, err := s.layOut(files)
	if err != nil {
		return err
	}
	s.split(math.MaxInt)
	// Rows that will be rejected have no say.
	rows := slices.DeleteFunc(s.after(l.Format.Text.SkipLines), func(r record) bool {
		return r.isMalformed || len(r.fields) < l.headerWidth || r.namedWidth() > max(l.headerWidth, len(l.Columns))
	})
	if err := s.checkEnds(rows); err != nil {
		return err
	}
	for i, c := range l.Columns {
		profiles[i].isSample = profiles[i].isSample || !h.isWhole
		for _, r := range rows {
			profiles[i].add(spot{s, r.line, c.Name, r.field(c.Field)})
		}
	}
	return nil
}

var totalLabel = regexp.MustCompile(`^(?i:(?:grand |sub)?totals?|sum):?$`)

// checkEnds refuses a first or last line that is plainly no row, and that would turn columns into text and be counted with the rest.
func (s *survey) checkEnds(rows []record) error {
	if len(rows) < 3 {
		return nil
	}
	first, last, middle := &rows[0], &rows[len(rows)-1], rows[1:len(rows)-1]
	if c := s.contrast(first, rows[1:]); c.text > 0 && c.values == 0 && c.text+c.blanks > 1 {
		return s.errorAt(first.line, sqlerr.BadCopyFormat, "the line seems to be a second header, or to give units").
			Hint("Skip it with FIRSTROW = %d, or declare the columns.", first.lastLine+1)
	}
	if s.isWhole && slices.ContainsFunc(last.fields, totalLabel.Match) && s.contrast(last, middle).text > 0 {
		return s.errorAt(last.line, sqlerr.BadCopyFormat, "the line seems to give totals").Hint("Remove it, or declare the columns.")
	}
	return nil
}
