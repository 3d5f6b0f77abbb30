package codec

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"mppd/internal/sql/schema"
)

func decompress(c schema.Codec, stored []byte) ([]byte, error) {
	r, err := NewReader(c, bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

func TestOnlyAWholeStreamIsRead(t *testing.T) {
	plain := bytes.Repeat([]byte("one line of many\n"), snappyBlock/4)
	for c := range Extensions {
		var out bytes.Buffer
		w := NewWriter(c, &out)
		if _, err := w.Write(plain); errors.Join(err, w.Close()) != nil {
			t.Fatalf("%s could not be written", c)
		}
		stored := out.Bytes()
		if got, err := decompress(c, stored); err != nil || !bytes.Equal(got, plain) {
			t.Errorf("%s gave %d of %d bytes: %v", c, len(got), len(plain), err)
		}
		if _, err := decompress(c, stored[:len(stored)-1]); err == nil {
			t.Errorf("%s that ends early was read", c)
		}
		if _, err := decompress(c, append(stored, "more"...)); err == nil {
			t.Errorf("%s with bytes after it was read", c)
		}
	}
}
