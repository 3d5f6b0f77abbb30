// Package pgtype maps the warehouse's types to PostgreSQL's, and values to and from its binary forms.
package pgtype

import (
	"bytes"
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// Format is how a value is sent.
type Format = int16

// The formats.
const (
	Text   Format = 0
	Binary Format = 1
)

// Encode returns each row of a vector in a format, as flat bytes.
func Encode(a *vector.Arena, v *vector.Vector, t types.Type, format Format) *vector.Vector {
	if format == Text || t.IsVariant() {
		return convert.Display(a, v, t)
	}
	v = v.Flat(a)
	if t.IsText() && t.Domain != types.DomainChar && t.Domain != types.DomainJSONB || t.IsBinary() {
		return v
	}
	return convert.Print(a, v, binaryPrinter(a, v, t))
}

// Decode reads a value of t, where nil data is NULL. A numeric gets the precision and scale it was written with.
func (t Type) Decode(data []byte, format Format, dates calendar.Order, zone *time.Location) (types.Type, types.Value, error) {
	switch {
	case data == nil:
		return t.Holds, types.Null, nil
	case t.Holds.IsReference() && format == Binary:
		return oidType.Decode(data, format, dates, zone)
	case t.Holds.IsReference(): // the statement looks the name up
		return textType.Decode(data, format, dates, zone)
	case t.Holds.IsRecord() || t.Element() == recordType:
		return t.Holds, types.Null, sqlerr.Unsupported("a parameter that is a record")
	case t == jsonbType && format == Binary:
		data = bytes.TrimPrefix(data, jsonbVersion)
	case t == numericType && format == Binary:
		return decodeNumeric(data)
	case t == numericType:
		if digits, scale, ok := wide.Parse(bytes.TrimSpace(data)); ok {
			return types.DecimalOf(digits, scale)
		}
	case format == Binary && !t.Holds.IsText():
		value, err := t.decodeBinary(data)
		return t.Holds, value, err
	}
	value, err := convert.Cast{From: types.Text, To: t.Holds, Mode: convert.Input, Order: dates, Zone: zone}.Value(types.Value{Bytes: string(data)})
	return t.Holds, value, err
}
