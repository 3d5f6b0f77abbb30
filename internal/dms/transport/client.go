package transport

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// Conn is a connection to another process. It is made at the first call, and again if it breaks.
type Conn struct {
	address, version string
	grpc             *grpc.ClientConn
	hasOtherSecret   atomic.Bool
}

// Dial returns a connection, which the caller must close.
func (id *Identity) Dial(address string) (_ *Conn, err error) {
	const leastPingInterval = 10 * time.Second // that gRPC lets a client have
	c := &Conn{address: address, version: id.version}
	retries := backoff.DefaultConfig
	retries.BaseDelay, retries.MaxDelay = 100*time.Millisecond, time.Second
	c.grpc, err = grpc.NewClient("passthrough:///"+address,
		grpc.WithTransportCredentials(coalescing{credentials.NewTLS(id.tlsConfig(func() { c.hasOtherSecret.Store(true) }))}),
		grpc.WithNoProxy(), grpc.WithDisableRetry(), grpc.WithIdleTimeout(time.Minute),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: retries, MinConnectTimeout: silence}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: leastPingInterval, Timeout: silence}),
		grpc.WithStaticStreamWindowSize(windowBytes), grpc.WithStaticConnWindowSize(allWindowsBytes),
		grpc.WithReadBufferSize(bufferBytes), grpc.WithWriteBufferSize(bufferBytes),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(frameCodec{}), grpc.MaxCallRecvMsgSize(maxFrameBytes)),
	)
	return c, err
}

// Close cuts off the calls that are running.
func (c *Conn) Close() { _ = c.grpc.Close() } // it fails only if it is closed already

// IsBroken reports whether the last try to connect failed. Until the next, calls fail at once.
func (c *Conn) IsBroken() bool { return c.grpc.GetState() == connectivity.TransientFailure }

// Service returns one of those at the other end. A call that is cancelled waits for its reply no longer than patience.
func (c *Conn) Service(name string, patience time.Duration) Service {
	return remoteService{c, method(name), patience}
}

type remoteService struct {
	*Conn
	method   string
	patience time.Duration
}

// Call implements Service.
func (s remoteService) Call(ctx context.Context, message []byte, caller Caller) ([]byte, error) {
	streamCtx, cutOff := context.WithCancel(metadata.AppendToOutgoingContext(context.Background(), versionHeader, s.version))
	defer cutOff()
	cancelled, cancel := context.WithCancel(ctx)
	defer cancel()
	opening := context.AfterFunc(ctx, cutOff)
	opened, err := s.grpc.NewStream(streamCtx, &bidirectional, s.method)
	opening()
	if err != nil {
		return nil, cmp.Or(ctx.Err(), s.explain(err))
	}
	call := &outgoing{stream: stream{grpc: opened}, caller: caller, cancel: cancel}
	_ = call.send(request, 0, message) // a failure shows in what is received
	defer context.AfterFunc(cancelled, func() {
		timer := time.AfterFunc(s.patience, cutOff)
		context.AfterFunc(streamCtx, func() { timer.Stop() })
		call.closeWith(opened.CloseSend)
	})()
	replied, err := call.await()
	if err != nil {
		cutOff()
		err = cmp.Or(ctx.Err(), s.explain(err))
	}
	call.finish()
	return replied, cmp.Or(call.failure, err)
}

func (c *Conn) explain(err error) error {
	s := status.Convert(err)
	switch {
	case s.Code() == codes.FailedPrecondition:
		return &RefusedError{c.address, s.Message()}
	case c.hasOtherSecret.Load():
		return &RefusedError{c.address, errOtherSecret.Error()}
	}
	return &UnreachableError{c.address, errors.New(s.Message())}
}

// outgoing is the caller's end of a call.
type outgoing struct {
	stream
	caller    Caller
	cancel    context.CancelFunc
	closed    bool
	told      chan frame     // nil until the callee first tells something
	attending sync.WaitGroup // to what the callee tells and asks
	failure   error          // of being told something
}

// await passes on what the callee sends, until it replies.
func (c *outgoing) await() ([]byte, error) {
	for {
		f, err := c.receive()
		switch {
		case err != nil:
			return nil, err
		case f.kind == reply:
			_, _ = c.receive() // the end of the stream, so that it need not be reset
			return f.payload, nil
		case f.kind == tell:
			c.enqueue(f)
		case f.kind == ask:
			c.attending.Go(func() { c.answer(f) })
		default:
			return nil, errMalformed
		}
	}
}

// finish returns once the caller has heard and answered everything.
func (c *outgoing) finish() {
	if c.told != nil {
		close(c.told)
	}
	c.attending.Wait()
}

// enqueue does not wait, since a whole window fits in the queue.
func (c *outgoing) enqueue(f frame) {
	if c.told == nil {
		c.told = make(chan frame, windowCredits)
		c.attending.Go(c.hearAll)
	}
	c.told <- f
}

func (c *outgoing) hearAll() {
	owed := 0
	for f := range c.told {
		owed += cost(f.payload)
		c.hear(f)
		if owed >= windowCredits/4 {
			c.respond(frame{kind: credit, number: uint32(owed)})
			owed = 0
		}
	}
}

func (c *outgoing) hear(f frame) {
	defer f.buffer.Free()
	if c.failure != nil {
		return
	}
	c.failure = c.caller.Tell(int(f.number), f.payload)
	if c.failure != nil {
		c.cancel()
	}
}

func (c *outgoing) answer(question frame) {
	payload, err := c.caller.Ask(question.payload)
	if err != nil {
		c.cancel()
		return
	}
	c.respond(frame{kind: answer, number: question.number, payload: payload})
}

// respond sends a frame, unless the call has been cancelled.
func (c *outgoing) respond(f frame) {
	c.sending.Lock()
	defer c.sending.Unlock()
	if !c.closed {
		_ = c.grpc.SendMsg(&f) // a failure shows in what is received
	}
}

func (c *outgoing) closeWith(closeSend func() error) {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.closed = true
	_ = closeSend() // it never fails
}
