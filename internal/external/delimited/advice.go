package delimited

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
)

// optionNames is how the statement in hand spells the options that hints point to.
type optionNames struct{ delimiter, quote, header, dates string }

// titleLines is how far into a file a title or a header may be.
const titleLines = 4

func (p *piece) countError(found, line int, text []byte) *sqlerr.Error {
	width := p.width()
	err := sqlerr.New(sqlerr.BadCopyFormat, "the row has %d fields, but %d are expected", found, width)
	if i := slices.IndexFunc(p.Columns, func(c plan.FileColumn) bool { return c.Field >= found }); i >= 0 {
		err = err.Detail("There is no data for column %q.", p.Columns[i].Name)
	}
	for _, other := range []string{",", ";", "|", "\t", "\x01"} {
		if other != p.delimiter && bytes.Count(text, []byte(other)) >= max(width-1, 1) {
			return err.Hint("The fields seem to be separated by %q. If so, set %s.", other, p.options.delimiter)
		}
	}
	switch isFile := p.file != ""; {
	case isFile && p.Format.Text.Quote == "" && bytes.IndexByte(text, '"') >= 0:
		return err.Hint("The fields seem to be quoted. If so, set %s.", p.options.quote)
	case isFile && line < p.firstLine+titleLines && found < width:
		return err.Hint("If this line is a title, %s.", p.options.header)
	case line < titleLines && found == 1:
		return err.Hint("If this line is a title, remove it.")
	}
	return err
}

func (in *input) missingTerminator(s *fileSyntax) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFormat, "the lines of file %q do not end with the ROWTERMINATOR %q", in.file, s.terminator).
		Hint("Leave the option out, and LF, CRLF and CR all end a row.")
}

// surplusFault deals with a row that has values past its last column. Inferred columns lose none.
func (p *piece) surplusFault(count int, row rowSpan) *sqlerr.Error {
	const hint = "A value may hold %q without quotes."
	if p.Format.Text.Detect.Types {
		return sqlerr.New(sqlerr.BadCopyFormat, "the row has %d fields, but %d are expected", count, p.width()).Hint(hint, p.delimiter)
	}
	if p.Match == plan.LeadingFields && !p.warned {
		warning := sqlerr.New(sqlerr.BadCopyFormat, "the row has more than %d fields, and the rest were ignored", p.width())
		p.Tally.Warn("surplus", p.errorAt(row.line, warning.Hint(hint, p.delimiter)))
	}
	p.warned = true
	return nil
}

var (
	numericDate  = regexp.MustCompile(`^\s*\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}`)
	commaNumber  = regexp.MustCompile(`^\s*[-+]?[\d.]+,[\d,.]+\s*$`)
	columnName   = regexp.MustCompile(`^\s*"?[\pL_]`)
	nullSpelling = regexp.MustCompile(`^(?i:NULL|NA|N/A|#N/A|NaN|None|\\N|-)$`)
)

// advise gives rejected rows their likely cause, and warns of a header that converts like any row.
func (p *piece) advise(split *fields, rejects []format.Reject) {
	if len(split.rows) > 0 && split.rows[0].line == p.firstLine && (rejects == nil || rejects[0].Cause == nil) && p.namesColumns(split) {
		warning := sqlerr.New(sqlerr.BadCopyFormat, "the names of the columns were read as a row")
		p.Tally.Warn("header", p.errorAt(p.firstLine, warning.Hint("To skip them, %s.", p.options.header)))
	}
	p.warnOfEmptyRows(split)
	for row, reject := range rejects {
		i := slices.IndexFunc(p.Columns, func(c plan.FileColumn) bool { return c.Name == reject.Column })
		if i < 0 || reject.Cause.Code == sqlerr.NotNullViolation {
			continue
		}
		column := p.Columns[i]
		switch value, isFile := split.columns[column.Field].Bytes(row), p.file != ""; {
		case reject.Cause.Advice == inferredAdvice:
		case reject.Cause.Code == sqlerr.InvalidEncoding:
			reject.Cause.Advice = "The text seems to be in another encoding, such as Windows-1252. Save it as UTF-8."
		case column.Type.IsNumber() && commaNumber.Match(value):
			reject.Cause.Advice = "A number must have a decimal point, not a comma, and no thousands separator."
		case isFile && column.Type.IsTemporal() && numericDate.Match(value):
			reject.Cause.Advice = "If day, month and year are in another order, set " + p.options.dates + "."
		case isFile && nullSpelling.Match(value):
			reject.Cause.Advice = "If this stands for NULL, list it in NULL_VALUES."
		case isFile && p.Format.Text.Quote == "" && bytes.HasPrefix(value, []byte(`"`)):
			reject.Cause.Advice = "The fields seem to be quoted. If so, set " + p.options.quote + "."
		case reject.Cause.Advice == "" && (split.rows[row].line == p.firstLine && columnName.Match(value) || collate.SameName(string(value), column.Name)):
			reject.Cause.Advice = "If this line names the columns, " + p.options.header + "."
		}
	}
}

// warnOfEmptyRows looks for lines of only terminators, which are rows of NULLs, but are also how spreadsheets save empty rows.
func (p *piece) warnOfEmptyRows(split *fields) {
	for _, row := range split.rows {
		if len(split.columns) > 1 && p.isEmptyRow(row, len(split.columns)) {
			p.warnOfEmptyRow(row, "read as a row of NULLs")
			return
		}
	}
}

func (p *piece) warnOfEmptyRow(row rowSpan, outcome string) {
	p.Tally.Warn("empty", p.errorAt(row.line, sqlerr.New(sqlerr.BadCopyFormat, "a line with only empty fields was %s", outcome)))
}

func (p *piece) namesColumns(split *fields) bool {
	return len(p.Columns) > 0 && !slices.ContainsFunc(p.Columns, func(c plan.FileColumn) bool {
		return !strings.EqualFold(string(split.columns[c.Field].Bytes(0)), c.Name)
	})
}
