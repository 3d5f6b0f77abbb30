package delimited

import (
	"bufio"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// A layout is how to read one file: the statement's options and columns, as the start of the file amends them.
type layout struct {
	*plan.Files
	habits
}

// habits is what the start of a file shows of how the rest is written.
type habits struct {
	headerWidth              int // zero unless it settles how many fields a row has
	isSpaced, skipsEmptyRows bool
	// hasMarkedNumbers says that they have decimal commas, or marks between thousands.
	hasMarkedNumbers bool
}

// layoutOf looks at the text that a reader of a file is at the start of.
func layoutOf(file *format.File, text *bufio.Reader, files *plan.Files) (*layout, error) {
	const enoughLines = 8
	h := head{file: file.Name, text: peek(text, text.Size())}
	h.isWhole = len(h.text) < text.Size()
	var err error
	if !h.isWhole && syntaxOf(files.Format.Text, h.text).countLines(h.text) < enoughLines {
		if h, err = readHead(file, files.Format, sampleBytes); err != nil {
			return nil, err
		}
	}
	s, err := surveyOf(h, files.Format.Text, files.Columns)
	if err != nil {
		return nil, err
	}
	l, err := s.layOut(files)
	if err != nil || s.Detect.Types {
		return l, err
	}
	if s.Detect.Separator {
		err = s.findNumberMarks(l)
	}
	if err == nil && s.Detect.DateOrder {
		err = s.findDateOrder(file, l)
	}
	return l, err
}

// names returns a name for each field of a header, and makes one up where it is blank or taken.
func (r *record) names() []string {
	names, taken := make([]string, len(r.fields)), map[string]bool{}
	for i := range names {
		name := strings.Join(strings.Fields(strings.ToValidUTF8(string(r.fields[i]), "\ufffd")), " ")
		name = cmp.Or(strings.ReplaceAll(name, "\x00", ""), positionalName(i))
		for taken[collate.FoldName(name)] {
			name += "_" + strconv.Itoa(i+1)
		}
		names[i], taken[collate.FoldName(name)] = name, true
	}
	return names
}

func positionalName(field int) string { return "C" + strconv.Itoa(field+1) }

// namedWidth leaves out the blank fields at the end, which a separator after each row makes.
func (r *record) namedWidth() int {
	width := len(r.fields)
	for len(r.field(width-1)) == 0 {
		width--
	}
	return width
}

// fieldsOf returns the field of a header that names each column, or -1.
func (r *record) fieldsOf(columns []plan.FileColumn) []int {
	named, isFull := map[string]int{}, r.filled() > len(r.fields)/2
	for i, name := range r.names() {
		if len(r.field(i)) > 0 || isFull || i == 0 { // the blanks of a title name nothing
			named[collate.FoldName(name)] = i + 1
		}
	}
	return list.Map(columns, func(c plan.FileColumn) int { return named[collate.FoldName(c.Name)] - 1 })
}

// findHeader returns the record that names all of some columns, if only skipped lines and titles come before it.
func (s *survey) findHeader(columns []plan.FileColumn) (*record, []int) {
	if len(columns) == 0 || s.Detect.Header == schema.HeaderAbsent || plan.AnyNumbered(columns) {
		return nil, nil
	}
	widestTitle := 0
	for i := range s.records[:min(len(s.records), surveyedRecords)] {
		r := &s.records[i]
		if filled := r.filled(); filled > widestTitle && len(r.fields) >= len(columns) {
			if fields := r.fieldsOf(columns); !slices.Contains(fields, -1) {
				return r, fields
			}
		}
		if r.line > s.SkipLines {
			widestTitle = max(widestTitle, r.filled())
		}
	}
	return nil, nil
}

func (s *survey) layOut(files *plan.Files) (*layout, error) {
	l := &layout{Files: new(*files)}
	l.Columns = slices.Clone(files.Columns)
	l.Format.Text, l.skipsEmptyRows = s.TextFormat, s.Detect.Types
	skip := &l.Format.Text.SkipLines
	*skip = max(*skip, kernel.Bit(s.hasSepLine))
	header, fields := s.findHeader(files.Columns)
	isMoved := !slices.EqualFunc(fields, files.Columns, func(field int, c plan.FileColumn) bool { return field == c.Field })
	// Unless lines are to be skipped, one that has the names in order is a row, as it is in Synapse.
	isExpected := s.Detect.Types || s.SkipLines > 0 && (len(fields) > 1 || s.hasSepLine || header != nil && header.line <= s.SkipLines)
	if header == nil || !isExpected && (!isMoved || len(fields) == 1) {
		if s.Detect.Header == schema.HeaderPresent && len(s.records) > 0 {
			*skip = max(*skip, s.records[0].lastLine)
		}
		return l, s.checkUnmatched(files.Columns, *skip)
	}
	*skip = max(*skip, header.lastLine)
	l.isSpaced, l.skipsEmptyRows = header.isSpaced && s.Detect.Separator, files.Match != plan.AllFields || s.Detect.Separator
	for i, field := range fields {
		l.Columns[i].Field = field
	}
	if files.Match == plan.AllFields && len(s.after(*skip)) > 0 && len(s.after(*skip)[0].fields) == len(header.fields) {
		l.headerWidth = len(header.fields)
	} else if isMoved || s.Detect.Types {
		l.headerWidth = header.namedWidth()
	}
	return l, nil
}

// checkUnmatched refuses to read by position a file whose header, which lacks some column, has another in a different place.
func (s *survey) checkUnmatched(columns []plan.FileColumn, skipped int) error {
	if plan.AnyNumbered(columns) || len(columns) == 0 || len(s.records) == 0 || s.Detect.Header == schema.HeaderAbsent {
		return nil
	}
	last := len(s.records) - len(s.after(skipped)) - 1
	header := &s.records[max(last, 0)]
	fields := header.fieldsOf(columns)
	missing := slices.Index(fields, -1)
	if s.Detect.Types {
		return s.errorAt(header.line, sqlerr.BadCopyFormat, "no header has the column %q, which another file has", columns[max(missing, 0)].Name)
	}
	for i, field := range fields {
		if last >= 0 && missing >= 0 && field >= 0 && field != columns[i].Field {
			return s.errorAt(header.line, sqlerr.BadCopyFormat, "the header has no column %q, and has %q as field %d, not %d",
				columns[missing].Name, columns[i].Name, field+1, columns[i].Field+1).
				Hint("Give the columns the names of the header, or the numbers of their fields.")
		}
	}
	return nil
}

// FieldNames returns the fields of the header of a file, or else of its first row, as names.
func FieldNames(file *format.File, files *plan.Files) ([]string, error) {
	h, err := readHead(file, files.Format, 4*lookahead)
	if err != nil {
		return nil, err
	}
	s, err := surveyOf(h, files.Format.Text, nil)
	if err != nil || len(s.records) == 0 {
		return nil, err
	}
	return s.likelyHeader().names(), nil
}
