package tds

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"net"

	"mppd/internal/control/system"
	"mppd/internal/data/sqlerr"
	"mppd/internal/wire/server"
	"mppd/internal/wire/tds/packet"
)

// The options of a pre-login. Each is listed with the offset and length of its value.
const (
	versionOption    = 0
	encryptionOption = 1
	instanceOption   = 2
	threadOption     = 3
	marsOption       = 4
	lastOption       = 0xff
)

// encryption is what one side of a pre-login says of TLS.
type encryption byte

const (
	encryptLogin encryption = iota // and nothing after it
	encryptAll
	encryptNothing
	encryptRequired
)

// tlsHandshake is the first byte that a client of TDS 8 sends, and no type of packet.
const tlsHandshake packet.Type = 0x16

// negotiate takes a new connection as far as its login message, and returns that.
func (c *conn) negotiate(ctx context.Context) (login []byte, _ error) {
	if err := c.acceptStrict(ctx); err != nil {
		return nil, err
	}
	kind, message, err := c.receiveBeforeLogin()
	if err != nil || kind == packet.Login { // which clients of TDS 7.1 may start with
		return message, err
	}
	agreed, err := c.answerPreLogin(ctx, message)
	if err != nil {
		return nil, err
	}
	kind, message, err = c.receiveBeforeLogin()
	switch {
	case err != nil:
		return nil, err
	case kind != packet.Login:
		return nil, packet.Malformed("a pre-login must be followed by a login")
	case agreed == encryptLogin:
		return message, c.use(c.Socket)
	}
	return message, nil
}

func (c *conn) receiveBeforeLogin() (packet.Type, []byte, error) {
	kind, err := c.in.Peek()
	if err != nil {
		return 0, nil, err
	}
	if kind != packet.PreLogin && kind != packet.Login {
		return 0, nil, packet.Malformed("this port speaks SQL Server's protocol, from TDS 7.1 on")
	}
	if _, _, err := c.in.Next(); err != nil {
		return 0, nil, err
	}
	message, err := c.in.ReadAll(server.MaxLoginMessage)
	return kind, message, err
}

// acceptStrict starts TLS if that is what the client starts with.
func (c *conn) acceptStrict(ctx context.Context) error {
	var first [1]byte
	if _, err := io.ReadFull(c.Socket, first[:]); err != nil {
		return err
	}
	whole := &redirected{Conn: c.Socket, from: io.MultiReader(bytes.NewReader(first[:]), c.Socket), to: c.Socket}
	if packet.Type(first[0]) != tlsHandshake || c.protocol.strict == nil {
		return c.in.Switch(whole)
	}
	return c.shakeHands(ctx, tls.Server(whole, c.protocol.strict))
}

func (c *conn) shakeHands(ctx context.Context, encrypted *tls.Conn) error {
	if err := encrypted.HandshakeContext(ctx); err != nil {
		c.out.To = io.Discard
		return sqlerr.New(sqlerr.ConnectionFailure, "the TLS handshake failed: %v", err)
	}
	c.loginIsEncrypted = true
	return c.use(encrypted)
}

func (c *conn) use(stream io.ReadWriter) error {
	c.out.To = stream
	return c.in.Switch(stream)
}

// answerPreLogin declines MARS, and starts TLS if the two sides agree on that.
func (c *conn) answerPreLogin(ctx context.Context, message []byte) (encryption, error) {
	asked := askedEncryption(message)
	agreed := c.agree(asked)
	version := binary.BigEndian.AppendUint16([]byte{system.MajorVersion, 0}, system.BuildNumber)
	values := [][]byte{
		versionOption: append(version, 0, 0), encryptionOption: {byte(agreed)}, instanceOption: {0}, threadOption: nil, marsOption: {0},
	}
	var list, data []byte
	for option, value := range values {
		list = binary.BigEndian.AppendUint16(append(list, byte(option)), uint16(5*len(values)+1+len(data)))
		list, data = binary.BigEndian.AppendUint16(list, uint16(len(value))), append(data, value...)
	}
	c.out.Add(append(append(list, lastOption), data...))
	if err := c.out.End(); err != nil || agreed == encryptNothing || asked == encryptNothing {
		return agreed, err
	}
	inside := &handshakePackets{c.in, packet.Writer{To: c.Socket, Type: packet.PreLogin, Size: packet.DefaultSize}}
	carrier := &redirected{Conn: c.Socket, from: inside, to: inside}
	err := c.shakeHands(ctx, tls.Server(carrier, c.protocol.wrapped))
	carrier.from, carrier.to = c.Socket, c.Socket
	return agreed, err
}

func askedEncryption(message []byte) encryption {
	const clientCertificate = 0x80
	for list := packet.Fields(message); ; {
		option := list.Byte()
		if option == lastOption {
			return encryptNothing
		}
		offset := binary.BigEndian.Uint16(list.Bytes(4))
		if option == encryptionOption {
			value := packet.Fields(message)
			value.Bytes(int(offset))
			return encryption(value.Byte() &^ clientCertificate)
		}
	}
}

func (c *conn) agree(asked encryption) encryption {
	switch {
	case c.loginIsEncrypted || c.protocol.wrapped == nil:
		return encryptNothing
	case asked == encryptNothing && !c.mayLogInUnencrypted(), asked == encryptLogin && c.protocol.required:
		return encryptRequired
	case asked == encryptNothing || asked == encryptLogin:
		return asked
	}
	return encryptAll
}

// mayLogInUnencrypted is true only where nobody else can listen: a login holds the password itself.
func (c *conn) mayLogInUnencrypted() bool {
	from, _ := c.Socket.RemoteAddr().(*net.TCPAddr)
	return !c.protocol.required && from != nil && from.IP.IsLoopback()
}

// redirected is a socket whose bytes go another way.
type redirected struct {
	net.Conn
	from io.Reader
	to   io.Writer
}

func (r *redirected) Read(p []byte) (int, error)  { return r.from.Read(p) }
func (r *redirected) Write(p []byte) (int, error) { return r.to.Write(p) }

// handshakePackets carries the handshake of TLS in pre-login messages.
type handshakePackets struct {
	in  *packet.Reader
	out packet.Writer
}

func (h *handshakePackets) Read(p []byte) (int, error) {
	for {
		if n, err := h.in.Read(p); !errors.Is(err, io.EOF) {
			return n, err
		}
		if kind, _, err := h.in.Next(); err != nil {
			return 0, err
		} else if kind != packet.PreLogin {
			return 0, packet.Malformed("a message of type %d came during the handshake", kind)
		}
	}
}

func (h *handshakePackets) Write(p []byte) (int, error) {
	h.out.Add(p)
	return len(p), h.out.End()
}
