package pgtype

import (
	"fmt"
	"math"
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/data/wide"
)

// A binary numeric is digits of base 10,000, aligned on the decimal point:
//
//	count:i16 weight:i16 sign:u16 scale:u16 { digit:i16 }
//
// where weight is the power of 10,000 of the first digit.
const (
	numericHeader = 8
	negativeSign  = 0x4000
	groupDigits   = 4
	groupBase     = 10_000
)

func appendNumeric(dst []byte, x wide.Int, scale int) []byte {
	var buf [12]uint16
	groups := appendGroups(buf[:0], x.Abs(), scale)
	weight, sign := len(groups)-1-(scale+groupDigits-1)/groupDigits, 0
	for len(groups) > 0 && groups[0] == 0 {
		groups = groups[1:]
	}
	if x.IsZero() {
		weight = 0
	} else if x.Sign() < 0 {
		sign = negativeSign
	}
	for _, field := range [...]int{len(groups), weight, sign, scale} {
		dst = order.AppendUint16(dst, uint16(field))
	}
	for _, group := range slices.Backward(groups) {
		dst = order.AppendUint16(dst, group)
	}
	return dst
}

// appendGroups gives the digits of base 10,000, the lowest first. Most numbers fit a word, and so need no division instruction.
func appendGroups(groups []uint16, x wide.Int, scale int) []uint16 {
	const roomy = math.MaxUint64 / groupBase
	padding := -scale & (groupDigits - 1) // zeros that fill the last group after the point
	for x.Hi != 0 || x.Lo > roomy {
		var group wide.Int
		x, group = x.QuoRem(wide.Pow10(groupDigits - padding))
		groups, padding = append(groups, uint16(group.Lo*wide.Pow10(padding).Lo)), 0
	}
	for rest := x.Lo * wide.Pow10(padding).Lo; rest != 0; rest /= groupBase {
		groups = append(groups, uint16(rest%groupBase))
	}
	return groups
}

// decodeShortNumeric reads the usual numeric, whose digits fit a word, at a scale. Any other is for decodeNumeric.
func decodeShortNumeric(data []byte, scale int) (_ wide.Int, ok bool) {
	const mostGroups = 4
	count := (len(data) - numericHeader) / 2
	if len(data) < numericHeader || len(data)%2 != 0 || count > mostGroups || int(order.Uint16(data)) != count {
		return wide.Int{}, false
	}
	var digits int64
	for i := range count {
		digits = digits*groupBase + int64(order.Uint16(data[numericHeader+2*i:]))
	}
	weight, sign := int(int16(order.Uint16(data[2:]))), order.Uint16(data[4:])
	if sign == negativeSign {
		digits = -digits
	}
	shifted, ok := wide.From(digits).Shift(scale - groupDigits*(count-1-weight))
	return shifted, ok && sign&^negativeSign == 0
}

func decodeNumeric(data []byte) (types.Type, types.Value, error) {
	field := func(i int) int { return int(readInt(data[2*i : 2*i+2])) }
	if len(data) < numericHeader || len(data) != numericHeader+2*field(0) || field(2)&^negativeSign != 0 {
		return types.Unknown, types.Null, badBinary(numericType.Holds)
	}
	text := []byte("0")
	for i := range field(0) {
		text = fmt.Appendf(text, "%04d", field(numericHeader/2+i))
	}
	digits, scale, ok := wide.Parse(text)
	if !ok {
		return types.Unknown, types.Null, badBinary(numericType.Holds)
	}
	scale += groupDigits * (field(0) - 1 - field(1))
	if field(2) == negativeSign {
		digits = digits.Neg()
	}
	if written, ok := digits.Shift(field(3) - scale); ok && written.FitsDigits(wide.MaxDigits) {
		digits, scale = written, field(3)
	}
	return types.DecimalOf(digits, scale)
}
