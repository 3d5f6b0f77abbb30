package transport

import (
	"bytes"
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

var identity = sync.OnceValue(func() *Identity {
	id, _ := NewIdentity("the secret of the tests", "1") // only a short secret fails
	return id
})

type serviceFunc func(ctx context.Context, request []byte, caller Caller) ([]byte, error)

func (f serviceFunc) Call(ctx context.Context, request []byte, caller Caller) ([]byte, error) {
	return f(ctx, request, caller)
}

// hearer is a Caller that answers each question with itself.
type hearer func(tag int, message []byte) error

func (h hearer) Tell(tag int, message []byte) error { return h(tag, message) }
func (hearer) Ask(question []byte) ([]byte, error)  { return question, nil }

// connect serves f, and dials it with an identity.
func connect(t *testing.T, as *Identity, f serviceFunc) *Conn {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(identity().Serve(listener, map[string]Service{"Test": f}))
	conn, err := as.Dial(listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

func call(ctx context.Context, conn *Conn, h hearer) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	reply, err := conn.Service("Test", time.Minute).Call(ctx, nil, h)
	return string(reply), err
}

func TestAllThatIsToldIsHeardInOrderBeforeTheReply(t *testing.T) {
	const messages = 4 * windowCredits
	message := func(tag int) []byte { // some are larger than the window
		return bytes.Repeat([]byte{byte(tag)}, max(tag%7, (tag%100-98)*3<<20))
	}
	conn := connect(t, identity(), func(_ context.Context, _ []byte, caller Caller) ([]byte, error) {
		for tag := range messages {
			if err := caller.Tell(tag, message(tag)); err != nil {
				return nil, err
			}
		}
		return []byte("done"), nil
	})
	heard := 0
	reply, err := call(t.Context(), conn, func(tag int, got []byte) error {
		if tag != heard || !bytes.Equal(got, message(tag)) {
			t.Errorf("message %d came with the tag %d and %d bytes", heard, tag, len(got))
		}
		heard++
		return nil
	})
	if reply != "done" || err != nil || heard != messages {
		t.Errorf("got %q and %v after %d messages", reply, err, heard)
	}
}

func TestQuestionsPassACallerThatIsSlowToHear(t *testing.T) {
	answered := make(chan struct{})
	conn := connect(t, identity(), func(_ context.Context, _ []byte, caller Caller) ([]byte, error) {
		defer close(answered)
		for range windowCredits {
			if err := caller.Tell(0, make([]byte, 16<<10-1)); err != nil {
				return nil, err
			}
		}
		var askers errgroup.Group
		for i := range byte(20) {
			askers.Go(func() error {
				answer, err := caller.Ask([]byte{i})
				if err == nil && answer[0] != i {
					t.Errorf("question %d got the answer %d", i, answer[0])
				}
				return err
			})
		}
		return nil, askers.Wait()
	})
	_, err := call(t.Context(), conn, func(int, []byte) error {
		<-answered
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestCallerThatFailsStopsTheCallee(t *testing.T) {
	conn := connect(t, identity(), func(_ context.Context, _ []byte, caller Caller) (_ []byte, err error) {
		for err == nil {
			err = caller.Tell(0, nil)
		}
		return []byte("stopped"), nil
	})
	failure := errors.New("the client has gone")
	if reply, err := call(t.Context(), conn, func(int, []byte) error { return failure }); reply != "stopped" || !errors.Is(err, failure) {
		t.Errorf("got %q and %v", reply, err)
	}
}

func TestCalleeCanTellACancelFromALoss(t *testing.T) {
	causes := make(chan error, 1)
	conn := connect(t, identity(), func(ctx context.Context, _ []byte, caller Caller) ([]byte, error) {
		err := caller.Tell(0, nil)
		<-ctx.Done()
		causes <- context.Cause(ctx)
		return []byte("stopped"), err
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reply, err := call(ctx, conn, func(int, []byte) error {
		cancel()
		return nil
	})
	if cause := <-causes; reply != "stopped" || err != nil || !errors.Is(cause, context.Canceled) {
		t.Errorf("a cancel gave %q and %v, and the callee saw %v", reply, err, cause)
	}
	_, err = call(t.Context(), conn, func(int, []byte) error {
		conn.Close()
		return nil
	})
	if _, ok := errors.AsType[*UnreachableError](err); !ok || !errors.Is(<-causes, ErrCallerLost) {
		t.Errorf("a loss gave %v", err)
	}
}

func TestStrangersReachNoService(t *testing.T) {
	otherSecret, err := NewIdentity("not the secret of the tests", "1")
	if err != nil {
		t.Fatal(err)
	}
	otherVersion := *identity()
	otherVersion.version = "2"
	for want, stranger := range map[string]*Identity{"another secret": otherSecret, "runs version 2": &otherVersion} {
		conn := connect(t, stranger, func(context.Context, []byte, Caller) ([]byte, error) {
			t.Error("a stranger was served")
			return nil, nil
		})
		_, err := call(t.Context(), conn, nil)
		if refusal, ok := errors.AsType[*RefusedError](err); !ok || !strings.Contains(refusal.Reason, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
