package tds

import (
	"crypto/tls"
	"net"
	"testing"

	"mppd/internal/wire/server"
	"mppd/internal/wire/tds/packet"
)

type socketFrom struct {
	net.Conn
	ip net.IP
}

func (s socketFrom) RemoteAddr() net.Addr { return &net.TCPAddr{IP: s.ip} }

func TestOnlyLoopbackLogsInUnencrypted(t *testing.T) {
	near, far := net.IPv6loopback, net.IPv4(192, 0, 2, 1)
	for _, test := range []struct {
		from        net.IP
		isRequired  bool
		asked, want encryption
	}{
		{near, false, encryptNothing, encryptNothing},
		{near, true, encryptNothing, encryptRequired},
		{far, false, encryptNothing, encryptRequired},
		{far, false, encryptLogin, encryptLogin},
		{far, true, encryptLogin, encryptRequired},
		{far, false, encryptAll, encryptAll},
	} {
		protocol := New(nil, server.Encryption{Config: &tls.Config{}, Required: test.isRequired})
		c := &conn{Conn: &server.Conn{Socket: socketFrom{ip: test.from}}, protocol: protocol}
		if got := c.agree(test.asked); got != test.want {
			t.Errorf("%+v gives %d", test, got)
		}
		if err := c.checkMethod(login{version: packet.TDS74}); (err == nil) != (test.want == encryptNothing) {
			t.Errorf("%+v: a login in the clear gives %v", test, err)
		}
	}
}
