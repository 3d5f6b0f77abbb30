// Package tds speaks SQL Server's protocol, the Tabular Data Stream, in versions 7.1 to 7.4 and 8.
//
// A client sends one request, and reads its response to the end before it sends
// another. The one exception is an attention, which cancels the request that is running.
//
//	pre-login   agree on encryption, and shake hands for TLS inside packets
//	login       name, password and database
//	requests    a batch of SQL, remote calls, a change of transaction, or the rows of a bulk load
//
// A response is a series of tokens. Each statement ends with a DONE token, and
// all but the last of those say that more follows.
//
// Each connection is one goroutine. Rows are encoded by the workers that
// produce them, and those of a bulk load are decoded by the workers that store them.
package tds

import (
	"crypto/tls"
	"time"

	"mppd/internal/control"
	"mppd/internal/wire/server"
	"mppd/internal/wire/tds/datatype"
	"mppd/internal/wire/tds/packet"
)

// Protocol serves one warehouse. It implements server.Protocol.
type Protocol struct {
	warehouse *control.Warehouse
	// strict is for TDS 8, and wrapped for a handshake inside packets. Both are nil without a certificate.
	strict, wrapped *tls.Config
	required        bool
}

// New returns the protocol for a warehouse. Without a certificate, it takes logins only over loopback.
func New(w *control.Warehouse, encryption server.Encryption) *Protocol {
	p := &Protocol{warehouse: w, required: encryption.Required}
	if encryption.Config == nil {
		return p
	}
	p.strict, p.wrapped = encryption.Config.Clone(), encryption.Config.Clone()
	p.strict.NextProtos, p.wrapped.NextProtos = []string{"tds/8.0"}, nil
	p.wrapped.MaxVersion = tls.VersionTLS12 // clients do not agree on how the handshake of 1.3 ends inside packets
	return p
}

// Serve implements server.Protocol.
func (p *Protocol) Serve(client *server.Conn) {
	c := &conn{
		Conn: client, protocol: p, in: packet.NewReader(client.Socket), peer: datatype.Peer{Version: packet.TDS74},
		out: packet.Writer{To: client.Socket, Type: packet.Response, Size: packet.DefaultSize},
	}
	err := c.converse()
	if c.session != nil {
		c.session.Close()
	}
	if err := c.LastWords(err); err != nil {
		_ = c.Socket.SetWriteDeadline(time.Now().Add(time.Second))
		c.sendFatal(err)
	}
}
