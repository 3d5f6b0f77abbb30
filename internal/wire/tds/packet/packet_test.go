package packet

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

func TestMessagesSurvivePackets(t *testing.T) {
	const payload = MinSize - HeaderSize
	var wire bytes.Buffer
	w, r := Writer{To: &wire, Type: Batch, Size: MinSize}, NewReader(&wire)
	for _, size := range []int{0, 1, payload - 1, payload, payload + 1, 3 * payload, 3 * flushAt} {
		message := bytes.Repeat([]byte("abcdefg"), size)[:size]
		w.Add(message[:size/2])
		w.Add(message[size/2:])
		sendErr := w.End()
		kind, _, nextErr := r.Next()
		got, err := r.ReadAll(size)
		if err := errors.Join(sendErr, nextErr, err); err != nil || kind != Batch || !bytes.Equal(got, message) {
			t.Fatalf("a message of %d bytes comes back as %d: %v", size, len(got), err)
		}
	}
}

func TestReaderEnds(t *testing.T) {
	const unfinished = "\x01\x00\x00\x09\x00\x00\x01\x00a"
	for rest, isWithdrawn := range map[string]bool{
		"":                                   false,
		"\x03\x01\x00\x08\x00\x00\x01\x00":   false, // another type
		"\x01\x01\x00\x0a\x00\x00\x01\x00bc": false, // too long
		"\x06\x01\x00\x08\x00\x00\x01\x00":   true,
		"\x01\x03\x00\x09\x00\x00\x01\x00b":  true,
	} {
		r := NewReader(strings.NewReader(unfinished + rest))
		_, _, _ = r.Next() // ReadAll gives its error too
		if _, err := r.ReadAll(2); err == nil || errors.Is(err, ErrWithdrawn) != isWithdrawn || (r.Err() == nil) != isWithdrawn {
			t.Errorf("%q gives %v", rest, err)
		}
	}
}

func TestNamesAreNotCutInsideACharacter(t *testing.T) {
	f := Fields(AppendName(nil, strings.Repeat("😀", 200)))
	if got := f.Name(); got != strings.Repeat("😀", 127) {
		t.Errorf("got %q", got)
	}
}
