package datatype

import (
	"encoding/hex"
	"slices"
	"testing"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/wire/tds/packet"
)

var peer = Peer{Version: packet.TDS74}

// cells has a value of each form, and its description and cell as the specification lays them out.
var cells = []struct {
	t          types.Type
	text, wire string
}{
	{types.Bit, "1", "6801" + "0101"},
	{types.SmallInt, "-2", "2602" + "02feff"},
	{types.Money, "1", "6e08" + "080000000010270000"},
	{types.Real, "1.5", "6d04" + "040000c03f"},
	{types.Decimal(9, 2), "-2.56", "6a050902" + "050000010000"},
	{types.Date, "0001-01-02", "28" + "03010000"},
	{types.Time, "00:00:00.0000001", "2907" + "050100000000"},
	{types.SmallDateTime, "1900-01-02 00:03", "6f04" + "0401000300"},
	{types.DateTime, "1899-12-31 00:00:01", "6f08" + "08ffffffff2c010000"},
	{types.DateTimeOffset, "0001-01-02 00:01 +00:01", "2b07" + "0a00000000000100000100"},
	{types.UUID, "00112233-4455-6677-8899-aabbccddeeff", "2410" + "1033221100554477668899aabbccddeeff"},
}

func read(wire []byte, place Place) (info Info, value types.Value, err error) {
	defer sqlerr.Recover(&err)
	f := packet.Fields(wire)
	info = peer.Read(&f, place)
	value, err = info.ReadValue(&f)
	return info, value, err
}

func write(t types.Type, value types.Value) ([]byte, error) {
	v := vector.Repeat(nil, t, value, 1)
	column := peer.Describe(t, v)
	cell, err := column.Encode(nil, v)
	if err != nil {
		return nil, err
	}
	return append(peer.Append(nil, column.Info, InCall), cell.Bytes(0)...), nil
}

func TestCells(t *testing.T) {
	for _, c := range cells {
		v, err := convert.Cast{From: types.Text, To: c.t}.Apply(nil, vector.Repeat(nil, types.Text, types.Value{Bytes: c.text}, 1))
		if err != nil {
			t.Fatal(err)
		}
		wire, err := write(c.t, v.Value(0))
		if err != nil || hex.EncodeToString(wire) != c.wire {
			t.Errorf("%s %s is written as %x, not %s: %v", c.t, c.text, wire, c.wire, err)
		}
		if _, got, err := read(wire, InCall); err != nil || got != v.Value(0) {
			t.Errorf("%s %s is read as %v: %v", c.t, c.text, got, err)
		}
	}
}

// FuzzCell wants any bytes to be refused cleanly, or to give a value that makes a round trip.
func FuzzCell(f *testing.F) {
	const collation, inTwoParts = "0904d00034", "feffffffffffffff" + "0100000061" + "0100000000" + "00000000"
	seeds := []string{"e7ffff" + collation + inTwoParts, "a70800" + collation + "0100e9", "22ffffff7f0100000007"}
	for _, c := range cells {
		seeds = append(seeds, c.wire)
	}
	for _, seed := range seeds {
		wire, _ := hex.DecodeString(seed)
		f.Add(wire, uint8(InCall))
		f.Add(wire[:len(wire)-1], uint8(InRow))
	}
	f.Fuzz(func(t *testing.T, wire []byte, place uint8) {
		info, value, err := read(slices.Clone(wire), Place(place%2))
		if err != nil {
			if sqlerr.From(err).Code == sqlerr.Internal {
				t.Fatal(err)
			}
			return
		}
		written, err := write(info.Type, value)
		if _, again, readErr := read(written, InCall); err != nil || readErr != nil || again != value && (!again.Null || !value.Null) {
			t.Fatalf("%s %v comes back as %v: %v, %v", info.Type, value, again, err, readErr)
		}
	})
}
