package convert

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"strconv"

	"mppd/internal/data/calendar"
	"mppd/internal/data/compound"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// variantLayout is how a variant is held. Its key is a family, then bytes that order the values of that family.
var variantLayout = types.RecordOf(
	types.Field{Name: "key", Type: types.Varbinary}, types.Field{Name: "text", Type: types.Text}, types.Field{Name: "type", Type: types.Text},
)

// The families, in the order in which SQL Server sorts them. Numbers are split by their sign.
const (
	uuidFamily byte = iota
	binaryFamily
	textFamily
	negativeFamily
	positiveFamily
	timeFamily
)

// VariantOf returns a value of some type as a variant.
func VariantOf(value types.Value, t types.Type) types.Value {
	if value.Null {
		return value
	}
	return variantsOf(nil, vector.Repeat(nil, t, value, 1).Flat(nil), t).Value(0)
}

func variantsOf(a *vector.Arena, v *vector.Vector, t types.Type) *vector.Vector {
	texts := Display(a, v, t)
	if t.IsTemporal() && t.Kind != types.KindDateTime {
		rounded, whole := displayPrinter(v, t), castPrinter(v, t, types.Text)
		texts = Print(a, v, func(dst []byte, i int) []byte {
			if MomentAt(v, t, i).Ticks()%calendar.Microsecond != 0 {
				return whole(dst, i)
			}
			return rounded(dst, i)
		})
	}
	spec, _ := json.Marshal(t) // no type fails
	specs := vector.Repeat(a, types.Text, types.Value{Bytes: string(spec)}, v.Len).Flat(a)
	parts := []*vector.Vector{Print(a, v, variantKeyPrinter(v, t)), texts, specs}
	out := compound.Rows(a, v.Len, parts, []types.Type{types.Varbinary, types.Text, types.Text})
	out.Nulls = v.Nulls
	return out
}

// VariantText returns a variant as its text, which is empty for NULL or no value.
func VariantText(variant types.Value) string {
	if variant.Bytes == "" {
		return ""
	}
	return DisplayValue(variant, types.Variant)
}

// VariantType returns the type of the value that a variant holds.
func VariantType(variant []byte) (t types.Type, err error) {
	v := vector.Repeat(nil, types.Variant, types.Value{Bytes: string(variant)}, 1).Flat(nil)
	err = json.Unmarshal(compound.Fields(nil, v, variantLayout)[2].Bytes(0), &t)
	return t, err
}

// variantParts returns the keys and the texts of some variants.
func variantParts(a *vector.Arena, v *vector.Vector) (keys, texts *vector.Vector) {
	parts := compound.Fields(a, v, variantLayout)
	return parts[0], parts[1]
}

// applyToVariant is Apply from or to a variant.
func (c Cast) applyToVariant(a *vector.Arena, v *vector.Vector) (*vector.Vector, error) {
	switch {
	case c.From == c.To:
		return v, nil
	case c.To == types.Variant:
		return variantsOf(a, v, c.From), nil
	case !c.From.IsVariant():
		return Print(a, v, variantKeyPrinter(v, c.From)), nil
	}
	keys, texts := variantParts(a, v)
	if c.To == types.VariantKey {
		return keys, nil
	}
	c.From = c.From.Spelled()
	return c.Apply(a, texts)
}

func variantKeyPrinter(v *vector.Vector, t types.Type) Printer {
	return func(dst []byte, i int) []byte {
		var digits [48]byte
		switch {
		case t.IsExact():
			return appendNumberKey(dst, v.Wide(i).Append(digits[:0], t.Scale))
		case t.IsFloat() && v.Floats()[i] < -math.MaxFloat64:
			return append(dst, negativeFamily)
		case t.IsFloat() && !kernel.IsFinite(v.Floats()[i]): // no number has so many digits
			return AppendNotFinite(append(dst, positiveFamily, 0xff), v.Floats()[i])
		case t.IsFloat():
			return appendNumberKey(dst, strconv.AppendFloat(digits[:0], v.Floats()[i], 'f', -1, floatBits(t)))
		case t.IsTemporal():
			return binary.BigEndian.AppendUint64(append(dst, timeFamily), uint64(MomentAt(v, t, i).UTC())^1<<63)
		case t.IsText():
			return t.Collation.AppendSortKey(append(dst, textFamily), v.Bytes(i))
		case t.IsBinary():
			return append(append(dst, binaryFamily), v.Bytes(i)...)
		}
		return append(append(dst, uuidFamily), v.Bytes(i)...)
	}
}

// appendNumberKey writes how many digits a number has before its point, then all its digits, inverted if it is negative.
func appendNumberKey(dst, number []byte) []byte {
	number, negative := bytes.CutPrefix(number, []byte("-"))
	whole, fraction, _ := bytes.Cut(number, []byte("."))
	whole, fraction = bytes.TrimLeft(whole, "0"), bytes.TrimRight(fraction, "0")
	start := len(dst)
	dst = binary.BigEndian.AppendUint16(append(dst, positiveFamily), uint16(len(whole)))
	dst = append(append(append(dst, whole...), fraction...), 0)
	if negative && len(whole)+len(fraction) > 0 {
		dst[start] = negativeFamily
		for i := start + 1; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}
