package parquet

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/parquet/compress"

	"mppd/internal/dms/format"
)

func init() {
	known := compress.Codecs
	compress.RegisterCodec(known.Lz4, hadoopLZ4{codec(known.Lz4Raw)})
	for _, kind := range []compress.Compression{known.Snappy, known.Gzip, known.Brotli, known.Zstd, known.Lz4, known.Lz4Raw} {
		compress.RegisterCodec(kind, mayBeEmpty{codec(kind)})
	}
}

func codec(kind compress.Compression) compress.Codec {
	c, err := compress.GetCodec(kind)
	format.Check(err)
	return c
}

// mayBeEmpty is for pages of version 2, whose values may take no bytes at all.
type mayBeEmpty struct{ compress.Codec }

func (c mayBeEmpty) DecodeWithError(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return compress.Decode(c.Codec, dst, src)
}

// hadoopLZ4 reads the older LZ4 codec, which Arrow does not. Some writers took it to mean blocks
// that each start with their plain and stored lengths, and some a single raw block.
type hadoopLZ4 struct{ compress.Codec }

func (c hadoopLZ4) Decode(dst, src []byte) []byte {
	const header = 8
	rest, size := src, 0
	for len(rest) >= header {
		plain, stored := int(binary.BigEndian.Uint32(rest)), int(binary.BigEndian.Uint32(rest[4:]))
		if stored > len(rest)-header || plain > len(dst)-size {
			break
		}
		block, err := compress.Decode(c.Codec, dst[size:size+plain], rest[header:header+stored])
		if err != nil || len(block) != plain {
			break
		}
		rest, size = rest[header+stored:], size+plain
	}
	if len(rest) == 0 {
		return dst[:size]
	}
	return c.Codec.Decode(dst, src)
}
