package remote

import (
	"encoding/binary"
	"errors"
	"sync"
)

// A bundle is several chunks in one message. Each message wakes threads at both ends, which costs more than copying a chunk.
//
//	bundle   (distribution:4 length:4 chunk padding)*
const (
	bundleBytes = 250 << 10
	// chunkAlignment lets a chunk be read as integers where it lies. It is also the length of what goes before one.
	chunkAlignment = 8
)

var errMalformedBundle = errors.New("a bundle of chunks is malformed")

type bundler struct {
	send    func(tag int, bundle []byte) error
	pending []byte
}

// idleBundlers keep their buffers, since touching new memory costs more than filling it.
var idleBundlers = sync.Pool{New: func() any { return new(bundler) }}

func newBundler(send func(tag int, bundle []byte) error) *bundler {
	b, _ := idleBundlers.Get().(*bundler)
	b.send, b.pending = send, b.pending[:0]
	return b
}

func (b *bundler) release() {
	b.send = nil
	if cap(b.pending) <= 2*bundleBytes { // or else a very long row has swollen it
		idleBundlers.Put(b)
	}
}

func padded(length int) int { return (length + chunkAlignment - 1) &^ (chunkAlignment - 1) }

func (b *bundler) add(distribution int, chunk []byte) error {
	if len(b.pending)+len(chunk) > bundleBytes {
		if err := b.flush(); err != nil {
			return err
		}
	}
	b.pending = binary.LittleEndian.AppendUint32(b.pending, uint32(distribution))
	b.pending = binary.LittleEndian.AppendUint32(b.pending, uint32(len(chunk)))
	b.pending = append(b.pending, chunk...)
	b.pending = append(b.pending, make([]byte, padded(len(chunk))-len(chunk))...)
	return nil
}

func (b *bundler) flush() error {
	bundle := b.pending
	if len(bundle) == 0 {
		return nil
	}
	b.pending = bundle[:0]
	return b.send(0, bundle)
}

// unbundle passes on the chunks of a bundle.
func unbundle(bundle []byte, receive func(distribution int, chunk []byte) error) error {
	for len(bundle) >= chunkAlignment {
		distribution, length := binary.LittleEndian.Uint32(bundle), int(binary.LittleEndian.Uint32(bundle[4:]))
		bundle = bundle[chunkAlignment:]
		if padded(length) > len(bundle) {
			return errMalformedBundle
		}
		if err := receive(int(distribution), bundle[:length:length]); err != nil {
			return err
		}
		bundle = bundle[padded(length):]
	}
	if len(bundle) > 0 {
		return errMalformedBundle
	}
	return nil
}
