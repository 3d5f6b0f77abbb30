package delimited

import (
	"bytes"
	"cmp"
	"math"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
)

// findNumberMarks learns how a file spells the numbers of declared columns, if they have commas in them.
func (s *survey) findNumberMarks(l *layout) error {
	profiles := make([]profile, len(l.Columns))
	for i, c := range l.Columns {
		if !c.Type.IsNumber() {
			continue
		}
		for _, r := range s.after(l.Format.Text.SkipLines) {
			profiles[i].add(spot{s, r.line, c.Name, r.field(c.Field)})
		}
		l.hasMarkedNumbers = l.hasMarkedNumbers || profiles[i].hasComma
	}
	shared := conventionsOf(profiles)
	for i := range profiles {
		if !l.hasMarkedNumbers || !l.Columns[i].Type.IsNumber() {
			continue
		}
		if err := profiles[i].checkMarks(shared); err != nil {
			return err
		}
		l.Columns[i].DecimalComma = profiles[i].hasDecimalComma(shared)
	}
	return nil
}

// findDateOrder refuses dates that could be read two ways, unless another of the file's shows the order.
func (s *survey) findDateOrder(file *format.File, l *layout) (err error) {
	var dates dateEvidence
	look := func() {
		for _, r := range s.after(l.Format.Text.SkipLines) {
			for _, c := range l.Columns {
				if c.Type.IsTemporal() && c.Type.Kind != types.KindTime {
					dates.add(spot{s, r.line, c.Name, r.field(c.Field)})
				}
			}
		}
	}
	look()
	if dates.isNumeric && dates.monthFirst == nil && dates.dayFirst == nil {
		if s.head, err = readHead(file, l.Format, 4*sampleBytes); err != nil {
			return err
		}
		s.split(math.MaxInt)
		look()
	}
	switch {
	case dates.monthFirst != nil:
	case dates.dayFirst != nil && s.Detect.Separator && dates.hasFullYears:
		l.Format.Text.DateOrder = calendar.DMY.String()
	case dates.dayFirst != nil:
		return dates.dayFirst.fail(sqlerr.InvalidDatetime, "does not have its month first").Hint("Set DATEFORMAT, as to 'dmy'.")
	case dates.twoWays != nil:
		return dates.ambiguity()
	}
	return nil
}

// dropMarks makes plain the numbers of a declared column. Where commas start fractions, a point must not.
func dropMarks(text *vector.Vector, decimalComma bool, reject format.Rejecter) {
	for row := range text.Len {
		value := text.Bytes(row)
		switch _, ok := parseNumber(bytes.TrimSpace(value), decimalComma); {
		case text.IsNull(row):
		case ok:
			text.Ends[row] = text.Starts[row] + uint32(makePlain(value, decimalComma))
		case decimalComma && bytes.ContainsAny(value, ".,"):
			reject(row, sqlerr.New(sqlerr.InvalidText, "the value %q is not a number with a decimal comma, as the first rows have", sqlerr.Excerpt(value)))
		}
	}
}

// A spot is one value of a file.
type spot struct {
	*survey
	line   int
	column string
	text   []byte
}

func (s *spot) fail(code sqlerr.Code, why string) *sqlerr.Error {
	return s.errorAt(s.line, code, "the value %q of column %q %s", sqlerr.Excerpt(s.text), s.column, why)
}

// dateEvidence has the first date of each sort that bears on the order of day and month.
type dateEvidence struct {
	isNumeric                     bool // some date has the form 01/02/2003
	hasFullYears                  bool // so the first field cannot be the year
	monthFirst, dayFirst, twoWays *spot
}

func (e *dateEvidence) add(at spot) {
	if countDigits(at.text) > 2 || !yearLast.Match(at.text) {
		return
	}
	e.isNumeric, e.hasFullYears = true, fullDate.Match(at.text)
	mdy, notMDY := calendar.MDY.Parse(at.text)
	dmy, notDMY := calendar.DMY.Parse(at.text)
	switch {
	case notMDY == nil && notDMY != nil:
		e.monthFirst = cmp.Or(e.monthFirst, new(at))
	case notMDY != nil && notDMY == nil:
		e.dayFirst = cmp.Or(e.dayFirst, new(at))
	case notMDY == nil && mdy != dmy:
		e.twoWays = cmp.Or(e.twoWays, new(at))
	}
}

func (e *dateEvidence) ambiguity() error {
	return e.twoWays.fail(sqlerr.InvalidDatetime, "is ambiguous: its day may come before its month, or after it").
		Hint("Set DATEFORMAT = 'dmy' or 'mdy'.")
}

const inferredAdvice = "The type was inferred from the first rows. Declare the columns, or list a spelling of NULL in NULL_VALUES."

// checkInferred rejects the values that the type of a column would change, and makes its numbers plain.
func checkInferred(text *vector.Vector, c *plan.FileColumn, reject format.Rejecter) {
	t := c.Type
	for row := range text.Len {
		if text.IsNull(row) {
			continue
		}
		value, fits := bytes.TrimSpace(text.Bytes(row)), true
		switch {
		case t.Kind == types.KindBit:
			fits = isBoolean(value) || string(value) == "0" || string(value) == "1"
		case t.IsNumber():
			n, ok := parseNumber(value, c.DecimalComma)
			fits = ok && (t.IsFloat() && n.fitsFloat(value) || t.IsExact() && !n.isFloat && n.places <= t.Scale)
			if fits && (n.hasGroups || c.DecimalComma) {
				text.Ends[row] = text.Starts[row] + uint32(makePlain(text.Bytes(row), c.DecimalComma))
			}
		case t.IsTemporal():
			kind, ok := temporalKind(value)
			fits = ok && (kind == t.Kind || t.IsTimestamp() && (kind == types.KindDate || kind == types.KindDateTime2))
			fits = fits && (c.DateOrder != "" || countDigits(value) > 2 || !yearLast.Match(value))
		}
		if !fits {
			reject(row, sqlerr.New(sqlerr.InvalidText, "the value %q does not fit %s", sqlerr.Excerpt(value), t).Hint(inferredAdvice))
		}
	}
}
