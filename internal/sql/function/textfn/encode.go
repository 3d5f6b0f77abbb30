package textfn

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	binaries.Define("COMPRESS").Does("Compresses with gzip.", "LEN(COMPRESS(SPACE(8000))) < 100", "t").
		On("binary", aBytes, compress).On("text", aBytes, compress)
	binaries.Define("DECOMPRESS").Does("Undoes COMPRESS, up to 64 MiB.", "CAST(DECOMPRESS(COMPRESS('pool')) AS varchar)", "pool").
		On("binary", aBytes, decompress)
	binaries.Define("ENCODE").Does("Writes bytes as hex or base64.", "ENCODE(0x4F4B, 'base64')", "T0s=").
		On("binary, text", aText, encode).On("text, text", aText, encode)
	binaries.Define("DECODE").Does("Reads hex or base64.", "DECODE('T0s=', 'base64')", `\x4f4b`).On("text, text", aBytes, decode)
	binaries.Define("TO_HEX").Does("Writes an integer in hexadecimal.", "TO_HEX(255)", "ff").On("integer", aText, toHex)
}

// rowWriter adds to the open row of a call's result.
type rowWriter struct {
	*vector.TextWriter
}

func (w rowWriter) Write(data []byte) (int, error) {
	w.TextWriter.Write(data)
	return len(data), nil
}

func compress(c *function.Call) (*vector.Vector, error) {
	in, z := asBytes(c, 0), function.State[*gzip.Writer](c)
	if *z == nil {
		*z = gzip.NewWriter(nil)
	}
	return c.Texts(func(w *vector.TextWriter, i int) {
		(*z).Reset(rowWriter{w})
		_, err := (*z).Write(in.Bytes(i))
		c.Fail(err)
		c.Fail((*z).Close())
		w.Add(nil)
	})
}

func decompress(c *function.Call) (*vector.Vector, error) {
	z, buffer := function.State[gzip.Reader](c), vector.Make[byte](c.Arena, 4096)
	var source bytes.Reader
	return c.Texts(func(w *vector.TextWriter, i int) {
		source.Reset(c.Args[0].Bytes(i))
		err := z.Reset(&source)
		for size := 0; err == nil && c.Allows(int64(size)); {
			var n int
			n, err = z.Read(buffer)
			size += n
			w.Write(buffer[:n])
		}
		if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF would be a truncation
			c.Fail(sqlerr.New(sqlerr.InvalidBinary, "the argument of DECOMPRESS is not valid gzip data"))
		}
		w.Add(nil)
	})
}

type encoding struct {
	encode func(dst, data []byte) []byte
	decode func(dst, text []byte) ([]byte, error)
}

func encodingNamed(name []byte) (encoding, error) {
	switch strings.ToLower(string(name)) {
	case "hex":
		return encoding{hex.AppendEncode, hex.AppendDecode}, nil
	case "base64":
		return encoding{appendBase64Lines, base64.StdEncoding.AppendDecode}, nil
	}
	return encoding{}, sqlerr.Unsupported("the encoding %q", sqlerr.Excerpt(name)).Hint("There are hex and base64.")
}

// appendBase64Lines breaks lines at 76 characters, as PostgreSQL does.
func appendBase64Lines(dst, data []byte) []byte {
	const perLine = 57
	for ; len(data) >= perLine; data = data[perLine:] {
		dst = append(base64.StdEncoding.AppendEncode(dst, data[:perLine]), '\n')
	}
	return base64.StdEncoding.AppendEncode(dst, data)
}

func encode(c *function.Call) (*vector.Vector, error) {
	encodings := function.Compiler(c, 1, encodingNamed)
	return c.Texts(func(w *vector.TextWriter, i int) {
		dst := w.Room(2*len(c.Args[0].Bytes(i)) + 4)
		if e, ok := encodings.At(i); ok {
			dst = e.encode(dst, c.Args[0].Bytes(i))
		}
		w.End(dst)
	})
}

func decode(c *function.Call) (*vector.Vector, error) {
	encodings := function.Compiler(c, 1, encodingNamed)
	return c.Texts(func(w *vector.TextWriter, i int) {
		text := c.Args[0].Bytes(i)
		dst := w.Room(len(text))
		if e, ok := encodings.At(i); ok {
			var err error
			if dst, err = e.decode(dst, text); err != nil {
				c.Fail(sqlerr.New(sqlerr.InvalidParameter, "the value %q is not valid %s", sqlerr.Excerpt(text), c.Args[1].Bytes(i)))
			}
		}
		w.End(dst)
	})
}

func toHex(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		x := uint64(c.Args[0].Ints[i])
		if c.Types[0].Kind != types.KindBigInt {
			x = uint64(uint32(x))
		}
		w.End(strconv.AppendUint(w.Room(16), x, 16))
	})
}
