package transport

import (
	"encoding/binary"
	"errors"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
)

// A frame is one message of a stream.
//
//	frame   kind:4 number:4 payload
type frame struct {
	kind    kind
	number  uint32 // a tag, some credits, or what pairs an answer with its question
	payload []byte
	buffer  mem.Buffer // that a received payload lies in
}

type kind uint32

const (
	request kind = iota
	tell
	ask
	answer
	reply
	credit
)

// headerBytes leaves a payload where it can be read as integers.
const headerBytes = 8

var errMalformed = errors.New("a frame is malformed")

// buffers has more sizes than gRPC's own pool, which would clear a megabyte for each frame of over 32 KiB.
var buffers = mem.NewTieredBufferPool(1<<10, 4<<10, 16<<10, 64<<10, 128<<10, 256<<10, 1<<20)

// frameCodec lets gRPC carry frames as they are. The messages in them have a codec of their own.
type frameCodec struct{}

func (frameCodec) Name() string { return "mppd" }

// Marshal copies the payload, since gRPC writes it after the sender has gone on.
func (frameCodec) Marshal(message any) (mem.BufferSlice, error) {
	f, _ := message.(*frame)
	data := buffers.Get(headerBytes + len(f.payload))
	binary.LittleEndian.PutUint32(*data, uint32(f.kind))
	binary.LittleEndian.PutUint32((*data)[4:], f.number)
	copy((*data)[headerBytes:], f.payload)
	return mem.BufferSlice{mem.NewBuffer(data, buffers)}, nil
}

func (frameCodec) Unmarshal(pieces mem.BufferSlice, message any) error {
	if pieces.Len() < headerBytes {
		return errMalformed
	}
	f, _ := message.(*frame)
	f.buffer = pieces.MaterializeToBuffer(buffers)
	data := f.buffer.ReadOnlyData()
	f.kind, f.number, f.payload = kind(binary.LittleEndian.Uint32(data)), binary.LittleEndian.Uint32(data[4:]), data[headerBytes:]
	return nil
}

// A stream is either end of a call. One goroutine receives, and any may send.
type stream struct {
	grpc interface {
		SendMsg(message any) error
		RecvMsg(message any) error
	}
	sending sync.Mutex
}

func (s *stream) send(kind kind, number uint32, payload []byte) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	return s.grpc.SendMsg(&frame{kind: kind, number: number, payload: payload})
}

// receive returns the next frame. Unless the caller frees its buffer, the collector does.
func (s *stream) receive() (f frame, err error) {
	err = s.grpc.RecvMsg(&f)
	return f, err
}

var bidirectional = grpc.StreamDesc{ServerStreams: true, ClientStreams: true}

// Both ends use these. A window is large enough for a fast link, and a frame for the longest value.
const (
	windowBytes     = 1 << 20
	allWindowsBytes = 16 << 20
	bufferBytes     = 256 << 10
	maxFrameBytes   = 1<<31 - 1
)

// windowCredits is how much a callee may tell that the caller has yet to hear.
const windowCredits = 128

// cost returns the credits that it takes to tell a message. Even the longest must fit beside those that the caller has yet to give back.
func cost(message []byte) int {
	const creditBytes = 16 << 10
	return min(1+len(message)/creditBytes, windowCredits/2)
}

const versionHeader = "mppd-version"

func method(service string) string { return "/mppd/" + service }
