package delimited

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"regexp"
	"slices"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
)

// convert turns fields into values. Every column is converted, so that which rows are rejected does not depend on the query.
func (p *piece) convert(a *vector.Arena, split *fields) *format.Rows {
	n := len(split.rows)
	rows := p.NewRows(a, n)
	rows.IsUTF8 = p.isUTF8
	for _, fault := range split.faults {
		rows.Reject(fault.Row, -1, fault.Cause)
	}
	if p.isSpaced {
		p.dropSpaces(split)
	}
	for i, column := range p.Columns {
		v, from := split.columns[column.Field].Slice(a, 0, n), types.Text
		v.Nulls = vector.TrimNulls(v.Nulls)
		if p.file != "" {
			v, from = p.fileValues(a, v, &p.Columns[i], func(row int, cause *sqlerr.Error) { rows.Reject(row, i, cause) })
		}
		rows.Set(i, v, from)
	}
	p.advise(split, rows.Rejects())
	return rows
}

// dropSpaces takes from each unquoted field the space after its separator.
func (p *piece) dropSpaces(split *fields) {
	for _, v := range split.columns[1:] {
		for row, start := range v.Starts[:len(split.rows)] {
			if start < v.Ends[row] && p.text[start] == ' ' && p.text[start-1] == p.delimiter[0] {
				v.Starts[row]++
				v.Nulls[row] = len(v.Bytes(row)) == 0 || p.isOtherNull(v.Bytes(row))
			}
		}
	}
}

// fileValues reads what files spell in a way of their own, and leaves the rest as text for a cast.
func (in *input) fileValues(a *vector.Arena, text *vector.Vector, c *plan.FileColumn, reject format.Rejecter) (*vector.Vector, types.Type) {
	f, t := &in.Format.Text, c.Type
	order, _ := calendar.LookupOrder(cmp.Or(c.DateOrder, f.DateOrder))
	if !t.IsText() && !t.IsBinary() || t.IsJSON() {
		text.Nulls = slices.Clone(text.Nulls) // another column may read the same field
		text = nullIfBlank(a, text)
	}
	if f.Detect.Types && !t.IsText() {
		checkInferred(text, c, reject)
	} else if in.hasMarkedNumbers && t.IsNumber() {
		dropMarks(text, c.DecimalComma, reject)
	}
	if f.UseTypeDefault && text.Nulls != nil {
		text = withDefault(a, text, typeDefault(t))
	}
	switch {
	case t.IsBinary():
		return fromHex(a, text, reject), types.Varbinary
	case t.IsMoney():
		checkCommas(text, reject)
	case t.IsTemporal() && (in.pattern != nil || order != calendar.MDY):
		return in.moments(a, text, t, order, reject), t
	}
	return text, types.Text
}

// nullIfBlank is for programs that quote or pad every field: "" is a string only in a column of strings.
func nullIfBlank(a *vector.Arena, text *vector.Vector) *vector.Vector {
	for i, start := range text.Starts {
		if end := text.Ends[i]; start == end || text.Data[start] == ' ' && len(bytes.TrimLeft(text.Data[start:end], " ")) == 0 {
			if text.Nulls == nil {
				text.Nulls = vector.Zeroed[bool](a, text.Len)
			}
			text.Nulls[i] = true
		}
	}
	return text
}

func typeDefault(t types.Type) string {
	switch {
	case t.IsNumber():
		return "0"
	case t.IsTemporal():
		return "1900-01-01"
	case t.Kind == types.KindUUID:
		return "00000000-0000-0000-0000-000000000000"
	}
	return ""
}

func withDefault(a *vector.Arena, text *vector.Vector, value string) *vector.Vector {
	w, fill := vector.NewTextWriter(a, text.Len, 16*text.Len), []byte(value)
	for i, isNull := range text.Nulls {
		if isNull {
			w.Add(fill)
		} else {
			w.Add(text.Bytes(i))
		}
	}
	return w.Vector()
}

func fromHex(a *vector.Arena, text *vector.Vector, reject format.Rejecter) *vector.Vector {
	return convert.Print(a, text, func(dst []byte, i int) []byte {
		digits := bytes.TrimSpace(text.Bytes(i))
		if len(digits) >= 2 && (digits[0] == '0' || digits[0] == '\\') && digits[1]|' ' == 'x' {
			digits = digits[2:]
		}
		dst, err := hex.AppendDecode(dst, digits)
		if err != nil {
			reject(i, sqlerr.New(sqlerr.InvalidText, "the value %q is not bytes in hexadecimal", sqlerr.Excerpt(text.Bytes(i))))
		}
		return dst
	})
}

var thousands = regexp.MustCompile(`^[^\d,.]*[1-9]\d{0,2}(,\d{3})+(\.\d*)?\s*$`)

// checkCommas keeps 19,99 from becoming 1999, as a cast to money would have it.
func checkCommas(text *vector.Vector, reject format.Rejecter) {
	for i := range text.Len {
		if value := text.Bytes(i); !text.IsNull(i) && bytes.IndexByte(value, ',') >= 0 && !thousands.Match(value) {
			reject(i, sqlerr.New(sqlerr.InvalidText, "the value %q is not valid for money", sqlerr.Excerpt(value)))
		}
	}
}

func (in *input) moments(a *vector.Arena, text *vector.Vector, t types.Type, order calendar.Order, reject format.Rejecter) *vector.Vector {
	w := convert.NewMomentWriter(a, t, text.Len)
	zone := calendar.NewClock(in.Zone)
	for i := range text.Len {
		m, err := in.parseMoment(text.Bytes(i), t, order)
		if err == nil && t.Kind == types.KindDateTimeOffset && m.Offset == 0 && !calendar.HasOffset(text.Bytes(i)) {
			m = zone.PlaceLast(m.Ticks())
		}
		if fits := w.Set(i, m); (err != nil || !fits) && !text.IsNull(i) {
			reject(i, sqlerr.New(sqlerr.InvalidDatetime, "the value %q is not valid for %s, read as %s",
				sqlerr.Excerpt(text.Bytes(i)), t, cmp.Or(in.Format.Text.DatePattern, order.String())))
		}
	}
	w.Vector.Nulls = text.Nulls
	return w.Vector
}

func (in *input) parseMoment(text []byte, t types.Type, order calendar.Order) (calendar.Moment, error) {
	if in.pattern == nil {
		return order.Parse(text)
	}
	m, err := in.pattern.Parse(text)
	// One pattern serves all the columns, so what plainly is ISO 8601 passes too.
	if isISO := len(text) >= 10 && text[4] == '-' && text[7] == '-'; errors.Is(err, calendar.ErrSyntax) && (isISO || t.Kind == types.KindTime) {
		return calendar.Parse(text)
	}
	return m, err
}
