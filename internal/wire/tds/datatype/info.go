// Package datatype is SQL types and values in the forms that TDS gives them.
//
// A column or parameter is described by an Info. Each of its values is then a
// cell: the value's bytes after a length, whose form depends on the type.
//
//	byte      length, or 0 for NULL                     numbers, times, uniqueidentifier
//	short     length in 2 bytes, or all ones for NULL   text and binary of up to 8,000 bytes
//	parts     whole length in 8 bytes, then each part after its length in 4, then an empty one
//	pointer   a pointer after its length, a timestamp, then the length in 4: the long types of TDS 7.1
//
// Values are converted a vector at a time, in both directions.
package datatype

import (
	"encoding/binary"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/wire/tds/packet"
)

type typeID byte

const (
	nullID           typeID = 0x1f
	imageID          typeID = 0x22
	textID           typeID = 0x23
	uuidID           typeID = 0x24
	integerID        typeID = 0x26
	dateID           typeID = 0x28
	timeID           typeID = 0x29
	dateTime2ID      typeID = 0x2a
	dateTimeOffsetID typeID = 0x2b
	variantID        typeID = 0x62
	ntextID          typeID = 0x63
	bitID            typeID = 0x68
	decimalID        typeID = 0x6a
	numericID        typeID = 0x6c
	floatID          typeID = 0x6d
	moneyID          typeID = 0x6e
	dateTimeID       typeID = 0x6f
	varbinaryID      typeID = 0xa5
	varcharID        typeID = 0xa7
	binaryID         typeID = 0xad
	charID           typeID = 0xaf
	nvarcharID       typeID = 0xe7
	ncharID          typeID = 0xef
	userTypeID       typeID = 0xf0
	xmlID            typeID = 0xf1
	tableID          typeID = 0xf3
)

// framing is the form of a cell's length.
type framing uint8

const (
	byteLength framing = iota
	noLength
	shortLength
	longLength // 4 bytes: a parameter of one of the types that have a pointer in a row
	inParts
	withPointer
)

const (
	maxShortBytes = 8000
	unlimited     = 0xffff // in place of a size
)

// Info describes a column or a parameter.
type Info struct {
	// Type is that of the values, as they cross the wire.
	Type    types.Type
	id      typeID
	size    int // the most bytes of a value
	framing framing
}

// A sized is a type of the protocol whose size says which SQL type it is.
type sized struct {
	id   typeID
	size int
}

var (
	sizedTypes = map[sized]types.Type{
		{bitID, 1}: types.Bit, {integerID, 1}: types.TinyInt, {integerID, 2}: types.SmallInt, {integerID, 4}: types.Int,
		{integerID, 8}: types.BigInt, {moneyID, 4}: types.SmallMoney, {moneyID, 8}: types.Money, {floatID, 4}: types.Real,
		{floatID, 8}: types.Float, {dateTimeID, 4}: types.SmallDateTime, {dateTimeID, 8}: types.DateTime, {uuidID, 16}: types.UUID,
	}
	// unframed has the types whose values have no length, and so are never NULL.
	unframed = map[typeID]sized{
		0x30: {integerID, 1}, 0x32: {bitID, 1}, 0x34: {integerID, 2}, 0x38: {integerID, 4}, 0x3a: {dateTimeID, 4}, 0x3b: {floatID, 4},
		0x3c: {moneyID, 8}, 0x3d: {dateTimeID, 8}, 0x3e: {floatID, 8}, 0x7a: {moneyID, 4}, 0x7f: {integerID, 8}, nullID: {nullID, 0},
	}
	timeTypes = map[typeID]types.Type{
		dateID: types.Date, timeID: types.Time, dateTime2ID: types.DateTime2, dateTimeOffsetID: types.DateTimeOffset,
	}
	stringTypes = map[typeID]types.Type{
		varbinaryID: types.Varbinary, binaryID: types.Varbinary, imageID: types.Varbinary,
		varcharID: types.Text, charID: types.Text, textID: types.Text,
		nvarcharID: types.NationalText, ncharID: types.NationalText, ntextID: types.NationalText, xmlID: types.NationalText,
	}
	unbuilt = map[typeID]string{tableID: "a table-valued parameter", variantID: "a sql_variant value", userTypeID: "a value of a CLR type"}
)

// Place is where an Info stands, which changes the form of some cells.
type Place uint8

// The places.
const (
	InRow Place = iota
	InCall
)

// Read reads an Info. A varchar that names no collation is in that of the database. An error is a panic, for sqlerr.Recover.
func (p Peer) Read(f *packet.Fields, place Place) Info {
	i := Info{id: typeID(f.Byte())}
	if s, ok := unframed[i.id]; ok {
		return Info{Type: sizedTypes[s], id: s.id, size: s.size, framing: noLength}
	}
	if what, ok := unbuilt[i.id]; ok {
		panic(sqlerr.Unsupported("%s", what))
	}
	if t, ok := stringTypes[i.id]; ok {
		i.Type = t
		p.readString(f, &i, place)
		return i
	}
	if t, ok := timeTypes[i.id]; ok {
		if i.id != dateID {
			t.Scale = int(f.Byte())
		}
		if t.Scale > types.Time.Scale {
			panic(packet.Malformed("a time has %d digits after the point", t.Scale))
		}
		return Info{Type: t, id: i.id, size: timeSize(t)}
	}
	i.size = int(f.Byte())
	i.Type = sizedTypes[sized{i.id, i.size}]
	if i.id == decimalID || i.id == numericID {
		precision, scale := int(f.Byte()), int(f.Byte())
		if precision <= wide.MaxDigits && scale <= wide.MaxDigits { // some drivers understate the precision
			i.Type = types.Decimal(wide.MaxDigits, scale)
		}
	}
	if i.Type.IsUnknown() {
		panic(packet.Malformed("type %#x of size %d is not valid", byte(i.id), i.size))
	}
	return i
}

func (p Peer) readString(f *packet.Fields, i *Info, place Place) {
	switch {
	case i.id == xmlID:
		if hasSchema := f.Byte() != 0; hasSchema {
			panic(sqlerr.Unsupported("XML with a schema"))
		}
		i.framing = inParts
		return
	case i.isLong() && place == InRow:
		i.size, i.framing = int(f.Uint32()), withPointer
	case i.isLong():
		i.size, i.framing = int(f.Uint32()), longLength
	default:
		i.size, i.framing = int(f.Uint16()), shortLength
		if i.size == unlimited {
			i.framing = inParts
		}
	}
	if i.Type.IsText() {
		i.Type.Collation = p.Collation.WithPageOf(collate.Descriptor(f.Bytes(len(collate.Descriptor{}))))
	}
	if i.framing == withPointer {
		f.Text(int(f.Uint16())) // the name of its table
	}
}

func (i *Info) isLong() bool { return i.id == textID || i.id == ntextID || i.id == imageID }

// Append writes an Info that Describe made.
func (p Peer) Append(dst []byte, i Info, place Place) []byte {
	order := binary.LittleEndian
	dst = append(dst, byte(i.id))
	switch {
	case i.framing == withPointer:
		dst = order.AppendUint32(dst, uint32(i.size))
	case i.framing != byteLength:
		dst = order.AppendUint16(dst, uint16(i.size))
	case i.id == dateID:
	case i.id == timeID || i.id == dateTime2ID || i.id == dateTimeOffsetID:
		dst = append(dst, byte(i.Type.Scale))
	case i.id == decimalID:
		dst = append(dst, byte(i.size), byte(i.Type.Precision), byte(i.Type.Scale))
	default:
		dst = append(dst, byte(i.size))
	}
	if i.Type.IsText() {
		dst = p.AppendCollation(dst, i.Type.Collation)
	}
	if i.framing == withPointer && place == InRow {
		dst = order.AppendUint16(dst, 0) // the name of its table is empty
	}
	return dst
}

// AppendCollation writes a collation. A client that does not know UTF-8 is told the western code page, which agrees with it on ASCII.
func (p Peer) AppendCollation(dst []byte, c collate.Collation) []byte {
	if c.CodePage().IsUTF8() && !p.UTF8 {
		c = c.Rules()
	}
	descriptor := c.Descriptor()
	return append(dst, descriptor[:]...)
}

// clockSize is the bytes of a time of day with so many digits after the point.
func clockSize(scale int) int { return 3 + min(max(scale-1, 0)/2, 2) }

const dateSize, offsetSize = 3, 2

func timeSize(t types.Type) int {
	switch t.Kind {
	case types.KindDate:
		return dateSize
	case types.KindTime:
		return clockSize(t.Scale)
	case types.KindDateTime2:
		return clockSize(t.Scale) + dateSize
	}
	return clockSize(t.Scale) + dateSize + offsetSize
}
