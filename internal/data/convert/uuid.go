package convert

import (
	"bytes"
	"encoding/hex"

	"mppd/internal/data/vector"
)

// A uniqueidentifier is stored with its bytes in the order that T-SQL compares
// them, last group first. These give the stored place of each byte of its
// other two forms.
var (
	uuidTextOrder   = [16]int{15, 14, 13, 12, 11, 10, 9, 8, 6, 7, 0, 1, 2, 3, 4, 5}
	uuidBinaryOrder = [16]int{12, 13, 14, 15, 10, 11, 8, 9, 6, 7, 0, 1, 2, 3, 4, 5}
)

func permute(dst, stored []byte, order *[16]int) []byte {
	for _, place := range order {
		dst = append(dst, stored[place])
	}
	return dst
}

func unpermute(dst, form []byte, order *[16]int) []byte {
	var stored [16]byte
	for i, b := range form[:min(len(form), len(stored))] {
		stored[order[i]] = b
	}
	return append(dst, stored[:]...)
}

// AppendUUID writes a stored uniqueidentifier as the 16 bytes of RFC 9562.
func AppendUUID(dst, stored []byte) []byte { return permute(dst, stored, &uuidTextOrder) }

// StoredUUID is the inverse of AppendUUID.
func StoredUUID(standard []byte) []byte { return unpermute(nil, standard, &uuidTextOrder) }

func (j *job) toUUID() *vector.Vector {
	switch {
	case j.From.IsBinary():
		return Print(j.arena, j.in, func(dst []byte, i int) []byte { return unpermute(dst, j.in.Bytes(i), &uuidBinaryOrder) })
	case !j.From.IsText():
		return j.in
	}
	return Print(j.arena, j.in, func(dst []byte, i int) []byte {
		var digits, standard [32]byte
		text := digits[:0]
		for group := range bytes.SplitSeq(bytes.Trim(j.in.Bytes(i), " {}"), []byte("-")) {
			text = append(text, group...)
		}
		id, err := hex.AppendDecode(standard[:0], text)
		if err != nil || len(id) != 16 {
			j.fail(i, malformed)
		}
		return unpermute(dst, id, &uuidTextOrder)
	})
}

func appendUUIDText(dst, stored []byte, digits string) []byte {
	for i, place := range uuidTextOrder {
		if i == 4 || i == 6 || i == 8 || i == 10 {
			dst = append(dst, '-')
		}
		dst = append(dst, digits[stored[place]>>4], digits[stored[place]&15])
	}
	return dst
}
