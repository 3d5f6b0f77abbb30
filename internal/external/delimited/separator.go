package delimited

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// separators is those that a file may turn out to have. The first is the default.
var separators = []string{",", ";", "\t", "|"}

// sepLine matches Excel's way to name the separator. A spreadsheet may have padded it with more.
var sepLine = regexp.MustCompile(`^\x{feff}?"?(?i:sep)=([^\pL\pN"\r\n])"?[,;\t]*(?:[\r\n]|$)`)

// surveyOf splits the start of a file, whose columns may be unknown, by the separator that it has.
func surveyOf(h head, f schema.TextFormat, columns []plan.FileColumn) (*survey, error) {
	s := &survey{head: h, TextFormat: f}
	if named := sepLine.FindSubmatch(h.text); named != nil && (f.Detect.Separator || string(named[1]) == f.FieldTerminator) {
		s.FieldTerminator, s.hasSepLine = string(named[1]), true
	}
	s.split(surveyedRecords)
	if s.hasSepLine || !f.Detect.Separator || len(columns) == 1 && columns[0].Field == 0 && !f.Detect.Types {
		return s, nil
	}
	var fitting []candidate
	for _, separator := range separators {
		if !bytes.Contains(h.text, []byte(separator)) || strings.Contains(f.RowTerminator+f.Quote, separator) {
			continue
		}
		other := s
		if separator != s.FieldTerminator {
			other = &survey{head: h, TextFormat: f}
			other.FieldTerminator = separator
			other.split(surveyedRecords)
		}
		if c, fits := other.asCandidate(columns); fits {
			fitting = append(fitting, c)
		}
	}
	if fitting == nil {
		return s, nil
	}
	if f.Detect.Types { // the choice must be the one that inference made, which had no columns
		columns = nil
	}
	return choose(fitting, columns)
}

// A candidate is a separator that gives enough fields, with the evidence for it.
type candidate struct {
	*survey
	namesColumns    int // 1 if a header does
	agreeing, typed int // records of the usual width, and fields that are numbers or dates
}

func (s *survey) asCandidate(columns []plan.FileColumn) (c candidate, fits bool) {
	width, agreeing := s.usualWidth()
	header, _ := s.findHeader(columns)
	c = candidate{survey: s, namesColumns: kernel.Bit(header != nil), agreeing: agreeing}
	if header != nil && len(header.fields) > 1 {
		return c, true
	}
	// Text is full of bars, so they split declared columns only if a header says so.
	mayBe := s.FieldTerminator != "|" || columns == nil || s.Detect.Types
	return c, mayBe && width > 1 && !slices.ContainsFunc(columns, func(c plan.FileColumn) bool { return c.Field >= width })
}

// countTyped counts the numbers and dates, but for those in columns that are declared as text.
func (s *survey) countTyped(columns []plan.FileColumn) (n int) {
	for _, r := range s.records {
		for i := range r.fields {
			n += kernel.Bit(columns == nil && isTyped(r.field(i)))
		}
		for _, c := range columns {
			n += kernel.Bit(!c.Type.IsText() && isTyped(r.field(c.Field)))
		}
	}
	return n
}

// choose goes by the header, then by how regular the rows are, and then by their values.
func choose(fitting []candidate, columns []plan.FileColumn) (*survey, error) {
	byShape := func(x, y candidate) int {
		return cmp.Or(cmp.Compare(y.namesColumns, x.namesColumns), cmp.Compare(y.agreeing, x.agreeing))
	}
	slices.SortStableFunc(fitting, byShape)
	leader := fitting[0]
	tied := slices.DeleteFunc(fitting, func(c candidate) bool { return byShape(c, leader) != 0 })
	if len(tied) == 1 {
		return leader.survey, nil
	}
	for i := range tied {
		tied[i].typed = tied[i].countTyped(columns)
	}
	slices.SortStableFunc(tied, func(x, y candidate) int { return cmp.Compare(y.typed, x.typed) })
	best, next := tied[0], tied[1]
	if best.typed > next.typed {
		return best.survey, nil
	}
	return nil, sqlerr.New(sqlerr.BadCopyFormat, "the fields of file %q may be separated by %q or by %q", best.file, best.FieldTerminator, next.FieldTerminator).
		Hint("Set FIELDTERMINATOR.")
}
