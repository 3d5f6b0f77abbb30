// Package packet cuts the messages of TDS into packets, and reads and writes their plain fields.
//
//	type | status | length, 2 bytes | session, 2 bytes | sequence | 0 | payload
//
// A message is packets of one type, of which the last is marked. The header is
// big-endian, and nearly all else in the protocol is little-endian.
package packet

import "mppd/internal/data/sqlerr"

// Type is what a message holds.
type Type byte

// The types.
const (
	Batch       Type = 0x01
	RemoteCall  Type = 0x03
	Response    Type = 0x04
	Attention   Type = 0x06
	BulkLoad    Type = 0x07
	Transaction Type = 0x0e
	Login       Type = 0x10
	PreLogin    Type = 0x12
)

// Status is the flags of a packet.
type Status byte

// The flags. A client sets those that reset on the first packet of a request.
const (
	EndOfMessage         Status = 0x01
	Ignore               Status = 0x02
	Reset                Status = 0x08
	ResetKeepTransaction Status = 0x10
)

// The sizes of a packet, with its header.
const (
	HeaderSize  = 8
	MinSize     = 512
	DefaultSize = 4096
	MaxSize     = 32767
)

// Version is that of the protocol, as a login spells it.
type Version uint32

// The versions that change what is sent. TDS 8 is 7.4 inside TLS.
const (
	TDS71 Version = 0x71000000
	TDS72 Version = 0x72000000
	TDS73 Version = 0x73000000
	TDS74 Version = 0x74000004
)

// Malformed returns the error for bytes that break the protocol. It ends the connection.
func Malformed(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.ProtocolViolation, format, args...)
}
