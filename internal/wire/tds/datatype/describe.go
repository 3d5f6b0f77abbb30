package datatype

import (
	"math"
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/wire/tds/packet"
)

// Peer is what a client can read, and what it takes for granted.
type Peer struct {
	Version packet.Version
	UTF8    bool // it knows the collations that end in _UTF8
	// Collation is the database's.
	Collation collate.Collation
	// TextSize, unless it is zero, is the bytes to send of a value whose type has no limit.
	TextSize int
}

// Column is how the values of some type are sent.
type Column struct {
	Info
	from types.Type
	// ofVariants says that each value is to be taken out of a sql_variant.
	ofVariants bool
	textSize   int
}

var sizedKinds = func() map[types.Kind]sized {
	kinds := map[types.Kind]sized{}
	for s, t := range sizedTypes {
		kinds[t.Kind] = s
	}
	return kinds
}()

// DependsOnValues reports whether Describe does better for a type if it is given the values.
func DependsOnValues(t types.Type) bool { return t.IsText() || t.IsVariant() }

// Describe returns how to send a column. If all of its values are at hand, they are given as a flat vector, and otherwise that is nil.
//
// A varchar holds any character here, but in TDS only those of its code page. So it
// is sent as a varchar only if its values are known to fit, and else as an nvarchar.
func (p Peer) Describe(t types.Type, all *vector.Vector) Column {
	if held, values := commonType(t, all); values != nil {
		c := p.Describe(held, values)
		c.ofVariants = true
		return c
	}
	c := Column{from: t, textSize: p.TextSize}
	s, isSized := sizedKinds[t.Kind]
	switch {
	case t.IsUnknown():
		c.Info = Info{Type: types.Int, id: integerID, size: 4}
	case isSized:
		c.Info = Info{Type: t, id: s.id, size: s.size}
	case t.Kind == types.KindDecimal:
		words, _ := slices.BinarySearch([]int{9, 19, 28}, t.Precision)
		c.Info = Info{Type: t, id: decimalID, size: 1 + 4*(words+1)}
	case t.IsTemporal() && p.Version >= packet.TDS73:
		c.Info = Info{Type: t, id: timeKinds[t.Kind], size: timeSize(t)}
	case t.IsTemporal(): // SQL Server too sends these to older clients as text
		const longest = len("2000-01-01 00:00:00.0000000 +00:00")
		c.Info = p.describeString(types.Type{Kind: types.KindVarchar, National: true, Length: longest, Collation: p.Collation})
	case t.IsBinary():
		c.Info = p.describeString(t)
	case t.IsText():
		c.Info = p.describeString(p.holder(t, all))
	default:
		c.Info = p.describeString(types.NationalText)
	}
	return c
}

// commonType takes some variants out, if they all hold one type. Otherwise it returns nil, and they are sent
// as text. Many drivers cannot read a sql_variant.
func commonType(t types.Type, variants *vector.Vector) (held types.Type, values *vector.Vector) {
	if t != types.Variant || variants == nil {
		return held, nil
	}
	for row := range variants.Len {
		if variants.IsNull(row) {
			continue
		}
		next, err := convert.VariantType(variants.Bytes(row))
		if err != nil || !held.IsUnknown() && next != held {
			return held, nil
		}
		held = next
	}
	if held.IsUnknown() {
		return held, nil
	}
	values, _ = outOfVariants(nil, variants, held) // nil if it fails
	return held, values
}

func outOfVariants(a *vector.Arena, variants *vector.Vector, held types.Type) (*vector.Vector, error) {
	return convert.Cast{From: types.Variant, To: held, Mode: convert.Input}.Apply(a, variants.Flat(a))
}

var timeKinds = map[types.Kind]typeID{
	types.KindDate: dateID, types.KindTime: timeID, types.KindDateTime2: dateTime2ID, types.KindDateTimeOffset: dateTimeOffsetID,
}

// holder returns the type nearest to a text type in which some values can be sent.
func (p Peer) holder(t types.Type, all *vector.Vector) types.Type {
	if all == nil || !p.inCodePage(t.Collation, all) {
		t.National = true
	}
	if all == nil || t.Length == 0 {
		return t
	}
	// A length counts characters here, and in TDS bytes or units of UTF-16.
	encoded := convert.Encode(nil, all, t)
	for row := range all.Len {
		if units := len(encoded.Bytes(row)) / unitSize(t); units > t.Length && !all.IsNull(row) {
			t.Kind, t.Length = types.KindVarchar, units
		}
	}
	return t
}

func (p Peer) inCodePage(c collate.Collation, text *vector.Vector) bool {
	page := c.CodePage()
	switch {
	case text.ASCII:
		return true
	case page.IsUTF8() && p.UTF8:
		return true
	}
	for row := range text.Len {
		value := text.Bytes(row)
		if !text.IsNull(row) && !collate.IsASCII(value) && (page.IsUTF8() || !page.Has(value)) {
			return false
		}
	}
	return true
}

func unitSize(t types.Type) int {
	if t.National {
		return 2
	}
	return 1
}

func (p Peer) describeString(t types.Type) Info {
	varying, fixed, long := varcharID, charID, textID
	if t.National {
		varying, fixed, long = nvarcharID, ncharID, ntextID
	} else if t.IsBinary() {
		varying, fixed, long = varbinaryID, binaryID, imageID
	}
	size := t.Length * unitSize(t)
	isShort := 0 < size && size <= maxShortBytes
	switch {
	case isShort && (t.Kind == types.KindChar || t.Kind == types.KindBinary):
		return Info{t, fixed, size, shortLength}
	case isShort:
		return Info{t, varying, size, shortLength}
	case p.Version >= packet.TDS72:
		return Info{t, varying, unlimited, inParts}
	}
	return Info{t, long, math.MaxInt32 / unitSize(t) * unitSize(t), withPointer}
}
