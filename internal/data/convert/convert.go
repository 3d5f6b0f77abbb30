// Package convert turns vectors of one type into another: for CAST, for
// storing in a column, and for the text that clients send and receive.
package convert

import (
	"time"

	"mppd/internal/data/arith"
	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Mode says what becomes of a value that does not fit.
type Mode uint8

// The modes.
const (
	Explicit Mode = iota // text is cut short; anything else is an error
	Try                  // text is cut short; anything else becomes NULL
	Store                // an error
	Input                // as Store, from a client: text is checked to be UTF-8, binary data is in hex, and a float may be NaN or infinite
	Saturate             // a number or binary value too large for the type stays larger, for comparing
	Postgres             // as Input, but text, floats and intervals convert as in PostgreSQL's casts
)

// Cast is a conversion between types for which types.Castable holds.
type Cast struct {
	From, To types.Type
	Mode     Mode
	Rules    Rules
	Column   string // names the destination in errors
	Order    calendar.Order
	Zone     *time.Location // of text that has no offset; nil is UTC
	// IsUTF8 says that input text is known to be valid.
	IsUTF8 bool
}

// RowError is the failure of one row of a vector.
type RowError struct {
	Row int
	Err *sqlerr.Error
}

func (e *RowError) Error() string { return e.Err.Error() }
func (e *RowError) Unwrap() error { return e.Err }

// A failure is why one row does not convert. It costs nothing until it is made an error.
type failure uint8

const (
	converted failure = iota
	malformed
	outOfRange
	tooLong
	notUTF8
	notHeld // PostgreSQL has the value, and the type here does not
)

// Apply converts a flat vector. An error is a *RowError.
func (c Cast) Apply(a *vector.Arena, v *vector.Vector) (*vector.Vector, error) {
	j := &job{Cast: c, arena: a, in: v, nulls: v.Nulls}
	var out *vector.Vector
	switch {
	case c.From.IsUnknown():
		return vector.Repeat(a, c.To, types.Null, v.Len), nil
	case c.From.IsVariant() || c.To.IsVariant():
		return c.applyToVariant(a, v)
	case c.From.IsReference() && c.To.IsReference() || c.To.IsRecord():
		return v, nil
	case c.To.IsReference():
		return nil, &RowError{0, sqlerr.Unsupported("converting %s to %s here", c.From, c.To)}
	case c.From.IsReference() && c.To.IsInteger():
		return c.fromReference(a, v)
	case c.To.IsArray():
		out = j.toArray()
	case c.Mode == Postgres:
		return j.asPostgres()
	case c.To.IsText():
		out = j.toText()
	case c.To.IsBinary():
		out = j.toBinary()
	case c.To.Kind == types.KindUUID:
		out = j.toUUID()
	case c.To.IsExact():
		out = j.toExact()
	case c.To.IsFloat():
		out = j.toFloat()
	case c.To.IsTemporal():
		out = j.toTemporal()
	default:
		out = j.toInterval()
	}
	return j.finish(out)
}

func (j *job) finish(out *vector.Vector) (*vector.Vector, error) {
	if j.err != nil {
		return nil, j.err
	}
	if out != j.in || j.ownNulls {
		out = j.arena.New(*out)
		out.Nulls = j.nulls
	}
	return out, nil
}

// Value converts one value.
func (c Cast) Value(value types.Value) (types.Value, error) {
	v, err := c.Apply(nil, vector.Repeat(nil, c.From, value, 1))
	if err != nil {
		return types.Null, err
	}
	return v.Value(0), nil
}

// A job is one Cast of one vector. After a failure it carries on, and reports the first.
type job struct {
	Cast
	arena    *vector.Arena
	in       *vector.Vector
	nulls    []bool
	ownNulls bool
	err      *RowError
}

// check notes the outcome of a row. NULL rows hold arbitrary values, so their failures do not count.
func (j *job) check(row int, f failure) {
	if f != converted {
		j.fail(row, f)
	}
}

func (j *job) fail(row int, f failure) {
	switch {
	case j.in.IsNull(row):
	case j.Mode == Try:
		if !j.ownNulls {
			j.nulls, j.ownNulls = vector.Zeroed[bool](j.arena, j.in.Len), true
			copy(j.nulls, j.in.Nulls)
		}
		j.nulls[row] = true
	case j.err == nil || row < j.err.Row:
		j.err = &RowError{row, j.describe(row, f)}
	}
}

func (j *job) describe(row int, f failure) *sqlerr.Error {
	value := sqlerr.Excerpt(Display(j.arena, j.in.Slice(j.arena, row, row+1), j.From).Bytes(0))
	target := j.To.String()
	if j.Column != "" {
		target += ` in column "` + j.Column + `"`
	}
	switch {
	case f == notUTF8:
		return sqlerr.New(sqlerr.InvalidEncoding, "the value %q for %s is not valid UTF-8 text", value, target)
	case f == notHeld:
		return sqlerr.Unsupported("the value %q for %s", value, target)
	case f == tooLong:
		return sqlerr.New(sqlerr.StringTooLong, "the value %q is too long for %s", value, target)
	case f == outOfRange && j.To.IsTemporal():
		return sqlerr.New(sqlerr.DatetimeOverflow, "the value %q is out of range for %s", value, target).
			Hint("Dates are read as year-month-day, or in the order %s (SET DATEFORMAT).", j.Order)
	case f == outOfRange && (j.To.Elastic || j.To.Trimmed):
		return sqlerr.New(sqlerr.OutOfRange, "the value %s is out of range for %s", value, target).PastLimit(arith.DigitLimit(j.To))
	case f == outOfRange:
		return sqlerr.New(sqlerr.OutOfRange, "the value %s is out of range for %s", value, target)
	case j.To.IsTemporal() || j.To.Kind == types.KindInterval:
		return sqlerr.New(sqlerr.InvalidDatetime, "the value %q is not valid for %s", value, target)
	}
	return sqlerr.New(sqlerr.InvalidText, "the value %q is not valid for %s", value, target)
}

// IsNoOp reports whether c leaves every value as it is stored.
func (c Cast) IsNoOp() bool {
	if c.Mode == Try {
		c.Mode = Explicit // giving NULL is a change too
	}
	from, to := c.From, c.To
	switch {
	case c.has(RoundsDateTime) && to.Kind == types.KindDateTime, c.Mode == Input && from.IsText(), to.IsJSON() && from.Domain != to.Domain:
		return false
	case from.IsText() && to.IsText() || from.IsBinary() && to.IsBinary():
		if to.Kind == types.KindChar || to.Kind == types.KindBinary {
			return from.Kind == to.Kind && from.Length == to.Length
		}
		return to.Length == 0 || 0 < from.Length && from.Length <= to.Length
	case from.IsExact() && to.IsExact():
		return from.Scale == to.Scale && c.NeverFails() && (to.Kind != types.KindBit || from.Kind == types.KindBit)
	case from.IsTimestamp() && to.Kind == types.KindDateTime2:
		return from.Scale <= to.Scale
	}
	return from == to || from.Kind == types.KindReal && to.Kind == types.KindFloat
}

// NeverFails reports whether every value converts.
func (c Cast) NeverFails() bool {
	from, to := c.From, c.To
	switch {
	case c.Mode == Try || from.IsUnknown() || from == to && c.Mode != Input && c.Rules == 0:
		return true
	case from.IsExact() && to.Kind == types.KindDecimal:
		return c.Mode == Saturate || from.Scale <= to.Scale && from.Precision-from.Scale <= to.Precision-to.Scale
	case from.IsInteger() && to.IsInteger():
		return from.Kind <= to.Kind && to.Domain == types.NoDomain
	case from.IsBinary() && to.IsBinary():
		return c.Mode == Saturate
	case from.IsText() && to.IsText():
		return c.Mode == Explicit && !to.IsJSON()
	}
	return from.IsNumber() && to.Kind == types.KindFloat || from.IsTemporal() && to == types.DateTime2
}
