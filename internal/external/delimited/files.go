package delimited

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/codec"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Files is the format.Format of external text.
type Files struct{}

func openText(file *format.File, f schema.FileFormat) (*bufio.Reader, error) {
	stored := bufio.NewReaderSize(file.Section(0, file.Size), int(min(int64(file.ReadAhead), file.Size)))
	plain, err := codec.NewReader(codecOf(file.Name, peek(stored, headBytes), f.Codec), stored)
	if err != nil {
		return nil, err
	}
	return asUTF8(file.Name, plain, f.Text.UTF16)
}

// Read implements format.Format.
func (Files) Read(file *format.File, q *format.Request) (vector.Stream, error) {
	text, err := openText(file, q.Format)
	if err != nil {
		return nil, err
	}
	found, err := layoutOf(file, text, q.Files)
	if err != nil {
		return nil, err
	}
	q = new(*q)
	q.Files = found.Files
	s := syntaxOf(q.Format.Text, peek(text, lookahead))
	r := &Reader{source: text, pieceBytes: pieceBytes, input: input{Request: q, syntax: s, file: file.Name, habits: found.habits}}
	r.options = optionNames{"FIELDTERMINATOR", "FIELDQUOTE", "skip it with FIRSTROW", "DATEFORMAT"}
	if q.Match == plan.AllFields {
		r.options = optionNames{"FIELD_TERMINATOR", "STRING_DELIMITER", "skip it with FIRST_ROW", "DATE_FORMAT"}
	}
	if r.pattern, err = calendar.NewPattern(q.Format.Text.DatePattern); err != nil {
		return nil, err
	}
	if s.splitsCRLF(peek(text, lookahead)) {
		return nil, r.missingTerminator(s)
	}
	return r, r.skipLines(s, text)
}

const (
	// headBytes is enough to tell a format by.
	headBytes = 4
	// lookahead is how far to look for a line end, or for the closing quote in a header.
	lookahead = 16 << 10
)

// peek returns the next bytes of a stream, which are fewer only at its end.
func peek(r *bufio.Reader, size int) []byte {
	ahead, err := r.Peek(size)
	if !errors.Is(err, io.EOF) {
		format.Check(err)
	}
	return ahead
}

// syntaxOf returns the syntax of a file that starts with some text.
func syntaxOf(f schema.TextFormat, text []byte) *fileSyntax {
	s := newFileSyntax(f)
	if f.OrLF && s.lastBreak(text[:min(len(text), lookahead)]) == 0 {
		f.RowTerminator = "\n"
		return newFileSyntax(f)
	}
	return s
}

// codecOf goes by what a file shows of itself. Only gzip has a magic number, so the others need a name or a declaration too.
func codecOf(name string, head []byte, declared schema.Codec) schema.Codec {
	switch {
	case declared == schema.Uncompressed:
		return declared
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return schema.Gzip
	}
	for c, extension := range codec.Extensions {
		if path.Ext(name) == extension {
			return c
		}
	}
	isZlib := len(head) >= 2 && head[0] == 0x78 && (int(head[0])<<8|int(head[1]))%31 == 0
	if declared == schema.Zlib && isZlib || declared == schema.Snappy && bytes.HasPrefix(head, []byte{0}) {
		return declared
	}
	return schema.Uncompressed
}

var otherFormats = map[string]string{
	"PK\x03\x04": "a zip archive or a workbook", "\xd0\xcf\x11\xe0": "a workbook", "\x28\xb5\x2f\xfd": "compressed with zstd",
	"\x1f\x8b\x08": "compressed with gzip", "RCF\x01": "an RCFile", "\xff\xfe\x00\x00": "in UTF-32", "\x00\x00\xfe\xff": "in UTF-32",
}

func checkIsText(name string, head []byte) error {
	for magic, what := range otherFormats {
		if bytes.HasPrefix(head, []byte(magic)) {
			return sqlerr.New(sqlerr.BadCopyFormat, "file %q is %s, not delimited text", name, what)
		}
	}
	if len(head) == headBytes && (head[0] == 0) != (head[1] == 0) && (head[0] == 0) == (head[2] == 0) && (head[1] == 0) == (head[3] == 0) {
		return sqlerr.New(sqlerr.InvalidEncoding, "file %q seems to be UTF-16 text", name).Hint("Set ENCODING = 'UTF16'.")
	}
	return nil
}
