package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

const (
	magic, encryptedMagic = "PAR1", "PARE"
	// The IDs of fields, from parquet.thrift.
	footerSchema, elementChildren = 2, 5
)

// parsedGain is about how many bytes a byte of Thrift takes once it is parsed.
const parsedGain = 12

// readFooter also returns the memory that the footer takes.
func readFooter(a *vector.Arena, f *format.File) (*metadata.FileMetaData, int) {
	const tailSize = 8
	format.Expect(f.Size > tailSize, "it is too short")
	tail := f.Bytes(nil, f.Size-tailSize, tailSize)
	if string(tail[4:]) == encryptedMagic {
		panic(sqlerr.Unsupported("the encryption of Parquet file %q", f.Name))
	}
	format.Expect(string(tail[4:]) == magic, "it does not end with "+magic)
	size := int64(binary.LittleEndian.Uint32(tail))
	footer := f.Bytes(a, f.Size-tailSize-size, size)
	format.Charge(a, parsedGain*len(footer))
	s := newStructs(bytes.NewReader(footer))
	s.each(func(id int16, kind thrift.TType) bool {
		if id != footerSchema || kind != thrift.LIST {
			return false
		}
		checkSchema(s)
		return true
	})
	return must(metadata.NewFileMetaData(slices.Clone(footer), nil)), parsedGain * len(footer)
}

// checkSchema goes before Arrow, which takes memory for as many children as an element claims, and recurses to any depth.
func checkSchema(s structs) {
	_, elements, err := s.ReadListBegin(context.Background())
	format.Check(err)
	awaited := []int32{1} // by each group that is open
	for range elements {
		format.Expect(len(awaited) > 0, "its schema has a field outside its root")
		format.Expect(len(awaited) <= format.MaxDepth+1, "its columns are nested too deep")
		awaited[len(awaited)-1]--
		awaited = append(awaited, s.numbers().of[elementChildren])
		for len(awaited) > 0 && awaited[len(awaited)-1] == 0 {
			awaited = awaited[:len(awaited)-1]
		}
	}
	format.Expect(len(awaited) == 0, "its schema is cut short")
}
