package harness

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"net"
	"testing"

	"mppd/internal/control"
	"mppd/internal/data/convert"
	"mppd/internal/wire/tds/packet"
)

// RawTDS is a connection that sends whatever it is given, for what no driver would send, and to time the server alone.
type RawTDS struct {
	net.Conn
	in *packet.Reader
}

// DialTDS connects, until the end of the test, and does not log in.
func (s *Server) DialTDS(t testing.TB) RawTDS {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.TDSAddress)
	Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return RawTDS{conn, packet.NewReader(conn)}
}

// LogInTDS connects as the admin.
func (s *Server) LogInTDS(t testing.TB) RawTDS {
	t.Helper()
	c := s.DialTDS(t)
	_, err := c.Ask(packet.Login, LoginMessage())
	Must(t, err)
	return c
}

// LoginMessage returns that of the admin, in TDS 7.4.
func LoginMessage() []byte {
	const fixedSize, versionAt, packetSizeAt, userAt, passwordAt, mask = 94, 4, 8, 40, 44, 0xa5
	order, message := binary.LittleEndian, make([]byte, fixedSize)
	order.PutUint32(message[versionAt:], uint32(packet.TDS74))
	order.PutUint32(message[packetSizeAt:], packet.MaxSize)
	add := func(at int, text []byte) {
		order.PutUint16(message[at:], uint16(len(message)))
		order.PutUint16(message[at+2:], uint16(len(text)/2))
		message = append(message, text...)
	}
	password := UTF16(Password)
	for i, b := range password {
		password[i] = bits.RotateLeft8(b, 4) ^ mask
	}
	add(userAt, UTF16(control.Admin))
	add(passwordAt, password)
	return message
}

// UTF16 encodes text as TDS does.
func UTF16(text string) []byte { return convert.AppendUTF16(nil, []byte(text)) }

// NoHeaders starts a request.
const NoHeaders = "\x04\x00\x00\x00"

// BatchMessage returns the request that runs some SQL.
func BatchMessage(sql string) []byte { return append([]byte(NoHeaders), UTF16(sql)...) }

// Send sends some pieces as one message.
func (c RawTDS) Send(kind packet.Type, pieces ...[]byte) error {
	out := packet.Writer{To: c.Conn, Type: kind, Size: packet.MaxSize}
	for _, piece := range pieces {
		out.Add(piece)
	}
	return out.End()
}

// Receive copies the next message.
func (c RawTDS) Receive(to io.Writer) error {
	if _, _, err := c.in.Next(); err != nil {
		return err
	}
	_, err := io.Copy(to, c.in)
	return err
}

// Ask sends a message, and returns the response.
func (c RawTDS) Ask(kind packet.Type, pieces ...[]byte) ([]byte, error) {
	if err := c.Send(kind, pieces...); err != nil {
		return nil, err
	}
	var response bytes.Buffer
	err := c.Receive(&response)
	return response.Bytes(), err
}
