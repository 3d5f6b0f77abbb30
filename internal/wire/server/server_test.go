package server

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"go.uber.org/zap"

	"mppd/internal/control/session"
	"mppd/internal/control/settings"
	"mppd/internal/data/sqlerr"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// echo sends back each byte. From a B to a C, as in a transaction, its connection is not idle.
type echo struct{}

func (echo) Serve(c *Conn) {
	message := make([]byte, 1)
	for isIdle := true; c.SetIdle(isIdle); {
		if _, err := c.Socket.Read(message); err != nil {
			return
		}
		isIdle = message[0] == 'C'
		c.SetIdle(false)
		_, _ = c.Socket.Write(message) // the next read fails too
	}
}

// serve returns a client that is idle and one that is not, and a function that starts to stop the server.
func serve(t *testing.T, grace time.Duration) (idle, busy net.Conn, stop func()) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { New(zap.NewNop()).Serve(ctx, grace, Port{listener, echo{}}) })
	t.Cleanup(serving.Wait)
	connect := func(first string) net.Conn {
		client, err := new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = client.Close() })
		expectEcho(t, client, first)
		return client
	}
	return connect("C"), connect("B"), stop
}

func expectEcho(t *testing.T, client net.Conn, message string) {
	t.Helper()
	_, writeErr := io.WriteString(client, message)
	_, readErr := client.Read(make([]byte, 1))
	if err := errors.Join(writeErr, readErr); err != nil {
		t.Fatalf("%s gets no answer: %v", message, err)
	}
}

func expectClosed(t *testing.T, client net.Conn) {
	t.Helper()
	if _, err := client.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Fatalf("got %v, want the end of the connection", err)
	}
}

func TestStopClosesEachConnectionOnceItIsIdle(t *testing.T) {
	idle, busy, stop := serve(t, time.Hour)
	stop()
	expectClosed(t, idle)
	expectEcho(t, busy, "B")
	expectEcho(t, busy, "C")
	expectClosed(t, busy)
}

func TestStopClosesAllAfterTheGracePeriod(t *testing.T) {
	_, busy, stop := serve(t, 0)
	stop()
	expectClosed(t, busy)
}

func TestLastWords(t *testing.T) {
	violation, killed := sqlerr.New(sqlerr.ProtocolViolation, "malformed"), sqlerr.New(sqlerr.QueryCanceled, "killed")
	idleIn := func(status session.Status) func(*Conn) {
		return func(c *Conn) {
			c.StartIdleTimer(&settings.Effect{IdleSessionTimeout: 1, IdleTransactionTimeout: 1}, status)
			<-c.Context().Done()
		}
	}
	for name, test := range map[string]struct {
		end  func(*Conn)
		err  error
		want sqlerr.Code
	}{
		"the client left":       {(*Conn).Kill, io.ErrUnexpectedEOF, ""},
		"the network failed":    {(*Conn).Kill, &net.OpError{Err: io.ErrClosedPipe}, ""},
		"a bad message":         {(*Conn).Cancel, violation, violation.Code},
		"a stop":                {(*Conn).drain, io.EOF, sqlerr.AdminShutdown},
		"KILL":                  {func(c *Conn) { c.Terminate(killed) }, io.EOF, killed.Code},
		"idle":                  {idleIn(session.Idle), io.EOF, sqlerr.IdleSessionTimeout},
		"idle in a transaction": {idleIn(session.Failed), io.EOF, sqlerr.IdleTransactionTimeout},
	} {
		socket, _ := net.Pipe()
		c := newConn(New(zap.NewNop()), socket)
		test.end(c)
		if err := c.LastWords(test.err); (err == nil) != (test.want == "") || err != nil && sqlerr.From(err).Code != test.want {
			t.Errorf("%s gives %v, want SQLSTATE %q", name, err, test.want)
		}
	}
}

func TestCancelReachesOnlyARunningStatement(t *testing.T) {
	var c Conn
	cancels := 0
	done := c.Cancellable(func() { cancels++ })
	c.Cancel()
	done()
	c.Cancel()
	if cancels != 1 {
		t.Errorf("the statement was cancelled %d times", cancels)
	}
}
