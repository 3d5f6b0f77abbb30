package transport

import (
	"net"
	"slices"
	"testing"
)

// A recorder is a socket that keeps each write.
type recorder struct {
	net.Conn
	writes []string
}

func (r *recorder) Write(data []byte) (int, error) {
	r.writes = append(r.writes, string(data))
	return len(data), nil
}

func TestCorkedWritesLeaveTogether(t *testing.T) {
	socket := &recorder{}
	conn := &corkedConn{Conn: socket}
	write := func(text string) {
		if n, err := conn.Write([]byte(text)); n != len(text) || err != nil {
			t.Fatalf("wrote %d bytes of %q: %v", n, text, err)
		}
	}
	write("handshake")
	for range 2 {
		conn.cork()
		write("one ")
		write("two")
		if err := conn.uncork(); err != nil {
			t.Fatal(err)
		}
	}
	write("alert")
	if want := []string{"handshake", "one two", "one two", "alert"}; !slices.Equal(socket.writes, want) {
		t.Errorf("got %q, want %q", socket.writes, want)
	}
}
