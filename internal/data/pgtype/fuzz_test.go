package pgtype

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// echo returns what the server would send for a parameter. A reference comes back as its name or number.
func echo(t Type, data []byte, from, to Format) ([]byte, error) {
	holds, value, err := t.Decode(append([]byte{}, data...), from, calendar.MDY, nil)
	if err != nil {
		return nil, err
	}
	return Encode(nil, vector.Repeat(nil, holds, value, 1), holds, to).Bytes(0), nil
}

// FuzzParameter wants a value of any type, in either format, to be refused or to come back in forms that read as themselves.
func FuzzParameter(f *testing.F) {
	all := slices.DeleteFunc(All(), func(t Type) bool { return t.Holds.IsUnknown() }) // those take the type that is inferred
	for kind, t := range all {
		for _, text := range []string{
			"1", "-12.50", "2024-02-29 23:59:59.123456+01", `{"a": [1]}`, "1 day 02:00:00", "6f9619ff-8b86-d011-b42d-00c04fc964ff",
		} {
			if t.Holds.IsArray() {
				text = `{"` + text + `",NULL}`
			}
			if binary, err := echo(t, []byte(text), Text, Binary); err == nil {
				f.Add(uint8(kind), false, []byte(text))
				f.Add(uint8(kind), true, binary)
			}
		}
	}
	f.Fuzz(func(t *testing.T, kind uint8, isBinary bool, data []byte) {
		of, from := all[int(kind)%len(all)], Text
		if isBinary {
			from = Binary
		}
		for _, to := range []Format{Text, Binary} {
			once, err := echo(of, data, from, to)
			if err != nil {
				if code := sqlerr.From(err).Code; !strings.HasPrefix(string(code), "22") && code != sqlerr.FeatureNotSupported {
					t.Fatalf("the error for %s does not blame the input: %v", of.Name, err)
				}
				return
			}
			// As in PostgreSQL, a binary "char" is only the first byte of a character.
			isChar := of.Holds == types.InternalChar || of.Element().Holds == types.InternalChar
			if to != from && of.Holds.IsReference() || to == Binary && isChar {
				continue
			}
			if twice, err := echo(of, once, to, to); err != nil || !bytes.Equal(once, twice) {
				t.Fatalf("the %s %q comes back as %q, and that as %q with the error %v", of.Name, data, once, twice, err)
			}
		}
	})
}
