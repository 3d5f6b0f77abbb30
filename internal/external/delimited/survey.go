package delimited

import (
	"bytes"
	"cmp"
	"io"
	"sort"

	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// How much of a file is looked at before it is read.
const (
	// surveyedRecords is enough to tell the separator and the header by.
	surveyedRecords = 64
	// sampleBytes is for inferring types, and for a file whose first lines do not settle something.
	sampleBytes = 1 << 20
)

// A head is the start of a file's text.
type head struct {
	file    string
	text    []byte
	isWhole bool
}

func readHead(file *format.File, f schema.FileFormat, size int) (head, error) {
	text, err := openText(file, f)
	if err != nil {
		return head{}, err
	}
	data, err := io.ReadAll(io.LimitReader(text, int64(size)))
	return head{file.Name, data, len(data) < size}, err
}

// A record is the fields of a line, or of several if quotes join them. A NULL is empty.
type record struct {
	line, lastLine int
	fields         [][]byte
	isMalformed    bool
	// isSpaced says that a space follows each separator.
	isSpaced bool
}

func (r *record) field(i int) []byte {
	if i >= len(r.fields) {
		return nil
	}
	return bytes.TrimSpace(r.fields[i])
}

// filled counts the fields that are not blank.
func (r *record) filled() (n int) {
	for i := range r.fields {
		n += kernel.Bit(len(r.field(i)) > 0)
	}
	return n
}

// A survey is the first records of a file that are not blank, as one separator splits them.
type survey struct {
	head
	schema.TextFormat
	records []record
	// hasSepLine says that the first line gives the separator, as Excel has it. It is not among the records.
	hasSepLine bool
}

// split reads at most so many records past the lines to skip.
func (s *survey) split(most int) {
	syntax, text := syntaxOf(s.TextFormat, s.text), bytes.Clone(bytes.TrimPrefix(s.text, []byte(byteOrderMark)))
	if s.isWhole {
		text = syntax.finished(text)
	} else {
		text = text[:cmp.Or(syntax.lastBreak(text), syntax.lastLineEnd(text))]
	}
	in := &input{Request: &format.Request{Files: &plan.Files{Format: schema.FileFormat{Text: s.TextFormat}}}}
	in.signs, _ = syntax.inspect(text) // which only the syntaxes of COPY can fail
	p := &piece{input: in, text: text, marked: make(kernel.Mask, kernel.MaskWords(len(text))), line: 1}
	kernel.AnyByte(p.marked, text, in.marks)
	s.records = nil
	for most > 0 && p.at < len(text) {
		r := syntax.nextRecord(p)
		if r.filled() > 0 && (r.line > 1 || !s.hasSepLine) {
			s.records, most = append(s.records, r), most-kernel.Bit(r.line > s.SkipLines)
		}
	}
}

func (s *fileSyntax) nextRecord(p *piece) record {
	r, spaced := record{line: p.line}, 0
	for ends := endOfField; ends == endOfField; {
		start, line := p.at, p.line
		spaced += kernel.Bit(len(r.fields) > 0 && p.text[start] == ' ')
		f := s.decodeField(p)
		r.isMalformed = r.isMalformed || f.fault != nil
		if f.ends == endOfNothing { // a quote that is left open is just text, as it may be in a title
			p.at, p.line, f.start = start, line, start
			f.end, f.ends = s.skipField(p)
		}
		if f.isNull {
			f.end = f.start
		}
		r.fields, ends = append(r.fields, p.text[f.start:f.end]), f.ends
	}
	r.lastLine, r.isSpaced = p.line, spaced > 0 && spaced == len(r.fields)-1
	p.line++
	return r
}

// after returns the records past a line.
func (s *survey) after(line int) []record {
	return s.records[sort.Search(len(s.records), func(i int) bool { return s.records[i].line > line }):]
}

// usualWidth returns the number of fields that most rows have, and how many records have it.
func (s *survey) usualWidth() (width, agreeing int) {
	rows := s.after(s.SkipLines)
	if len(rows) == 0 {
		rows = s.records
	}
	counts := map[int]int{}
	for _, r := range rows {
		n := len(r.fields)
		counts[n] += kernel.Bit(!r.isMalformed)
		if cmp.Or(cmp.Compare(counts[n], counts[width]), cmp.Compare(n, width)) > 0 {
			width = n
		}
	}
	for _, r := range s.records {
		agreeing += kernel.Bit(len(r.fields) == width && !r.isMalformed)
	}
	return width, agreeing
}

func (s *survey) errorAt(line int, code sqlerr.Code, format string, args ...any) *sqlerr.Error {
	return (&input{file: s.file}).errorAt(line, sqlerr.New(code, format, args...))
}
