package delimited

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"

	"golang.org/x/text/encoding/unicode"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/dms"
	"mppd/internal/dms/codec"
	"mppd/internal/dms/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Files is the format.Format of external text.
type Files struct{}

// utf16 follows a byte-order mark, and writes one.
var utf16 = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)

// Read implements format.Format.
func (Files) Read(file *format.File, q *format.Request) (dms.Stream, error) {
	stored := bufio.NewReaderSize(file.Section(0, file.Size), int(min(int64(file.ReadAhead), file.Size)))
	plain, err := codec.NewReader(codecOf(file.Name, start(stored), q.Format.Codec), stored)
	if err != nil {
		return nil, err
	}
	text := bufio.NewReader(plain)
	if head := start(text); q.Format.Text.UTF16 && !bytes.HasPrefix(head, []byte(byteOrderMark)) || hasUTF16Mark(head) {
		text = bufio.NewReader(utf16.NewDecoder().Reader(text))
	} else if err := checkIsText(file.Name, head); err != nil {
		return nil, err
	}
	s := newFileSyntax(q.Format.Text)
	r := &Reader{source: text, pieceBytes: pieceBytes, lines: q.Format.Text.SkipLines, input: input{Request: q, syntax: s, file: file.Name}}
	r.options = optionNames{"FIELDTERMINATOR", "FIELDQUOTE", "skip it with FIRSTROW", "DATEFORMAT"}
	if q.Match == plan.AllFields {
		r.options = optionNames{"FIELD_TERMINATOR", "STRING_DELIMITER", "skip it with FIRST_ROW", "DATE_FORMAT"}
	}
	if r.pattern, err = calendar.NewPattern(q.Format.Text.DatePattern); err != nil {
		return nil, err
	}
	return r, s.skipLines(text, r.lines)
}

// headBytes is enough to tell a format by.
const headBytes = 4

// start returns the first few bytes of a stream.
func start(r *bufio.Reader) []byte {
	head, err := r.Peek(headBytes)
	if !errors.Is(err, io.EOF) {
		format.Check(err)
	}
	return head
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
	"\x1f\x8b\x08": "compressed with gzip", "RCF\x01": "an RCFile",
}

func checkIsText(name string, head []byte) error {
	for magic, what := range otherFormats {
		if bytes.HasPrefix(head, []byte(magic)) {
			return sqlerr.New(sqlerr.BadCopyFormat, "file %q is %s, not delimited text", name, what)
		}
	}
	if len(head) == headBytes && head[0] != 0 && head[1] == 0 && head[2] != 0 && head[3] == 0 {
		return sqlerr.New(sqlerr.InvalidEncoding, "file %q seems to be UTF-16 text", name).Hint("Set ENCODING = 'UTF16'.")
	}
	return nil
}

// skipLines passes over so many line ends, quoted or not.
func (s *fileSyntax) skipLines(text *bufio.Reader, lines int) error {
	for lines > 0 {
		ahead, err := text.Peek(max(len(s.terminator), 2))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if len(ahead) == 0 {
			return nil
		}
		size := 1
		if ends, length := s.terminatorAt(ahead); ends == endOfLine {
			size, lines = length, lines-1
		}
		if _, err := text.Discard(size); err != nil {
			return err
		}
	}
	return nil
}
