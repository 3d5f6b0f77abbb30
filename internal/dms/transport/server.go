package transport

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
)

// A server pings a quiet connection, and either end gives up on one that then stays silent.
const (
	pingInterval = time.Second
	silence      = 5 * time.Second
)

// Serve takes calls for some services, by name, until the returned function is called. That cuts off the calls, and waits for them.
func (id *Identity) Serve(listener net.Listener, services map[string]Service) (stop func()) {
	const warmGoroutines = 16 // whose stacks have grown already
	server := grpc.NewServer(
		grpc.Creds(coalescing{credentials.NewTLS(id.tlsConfig(nil))}), grpc.ConnectionTimeout(silence),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingInterval, Timeout: silence}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingInterval, PermitWithoutStream: true}),
		grpc.StaticStreamWindowSize(windowBytes), grpc.StaticConnWindowSize(allWindowsBytes),
		grpc.ReadBufferSize(bufferBytes), grpc.WriteBufferSize(bufferBytes), grpc.NumStreamWorkers(warmGoroutines),
		grpc.ForceServerCodecV2(frameCodec{}), grpc.MaxRecvMsgSize(maxFrameBytes), grpc.WaitForHandlers(true),
	)
	description := &grpc.ServiceDesc{ServiceName: "mppd"}
	for name, service := range services {
		d := bidirectional
		d.StreamName, d.Handler = name, func(_ any, s grpc.ServerStream) error { return id.handle(service, s) }
		description.Streams = append(description.Streams, d)
	}
	server.RegisterService(description, nil)
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // it ends only when it is stopped
	return func() {
		server.Stop()
		serving.Wait()
	}
}

type callerHost struct{}

// CallerHost returns the IP address that a call came from, or nothing if it came from this process.
func CallerHost(ctx context.Context) string {
	host, _ := ctx.Value(callerHost{}).(string)
	return host
}

func (id *Identity) handle(service Service, s grpc.ServerStream) error {
	if theirs := strings.Join(metadata.ValueFromIncomingContext(s.Context(), versionHeader), ","); theirs != id.version {
		return status.Errorf(codes.FailedPrecondition, "it runs version %s, and this node runs version %s", id.version, theirs)
	}
	from, _ := peer.FromContext(s.Context())
	host, _, _ := net.SplitHostPort(from.Addr.String())
	ctx, cancel := context.WithCancelCause(context.WithValue(context.Background(), callerHost{}, host))
	defer cancel(nil)
	call := &incoming{stream: stream{grpc: s}, ctx: ctx, spent: make(chan struct{}, windowCredits), waiting: map[uint32]chan []byte{}}
	first, err := call.receive()
	if err != nil || first.kind != request {
		return errMalformed
	}
	go func() { cancel(call.listen()) }()
	replied, err := service.Call(ctx, first.payload, call)
	if err != nil {
		return err
	}
	return call.send(reply, 0, replied)
}

// incoming is the callee's end of a call. It implements Caller.
type incoming struct {
	stream
	ctx context.Context

	telling sync.Mutex
	spent   chan struct{} // has an element for each credit that the caller has yet to give back

	mu      sync.Mutex
	last    uint32
	waiting map[uint32]chan []byte
}

// listen passes on the answers and credits, and returns why there will be no more.
func (c *incoming) listen() error {
	for {
		f, err := c.receive()
		if errors.Is(err, io.EOF) {
			return context.Canceled
		}
		if err != nil || !c.accept(f) {
			return ErrCallerLost
		}
	}
}

// accept reports whether a frame is one that the caller may send.
func (c *incoming) accept(f frame) bool {
	if f.kind == credit && int(f.number) <= len(c.spent) {
		for range f.number {
			<-c.spent
		}
		return true
	}
	c.mu.Lock()
	asker := c.waiting[f.number]
	delete(c.waiting, f.number)
	c.mu.Unlock()
	if f.kind != answer || asker == nil {
		return false
	}
	asker <- f.payload
	return true
}

func (c *incoming) Tell(tag int, message []byte) error {
	c.telling.Lock()
	defer c.telling.Unlock()
	if err := c.ctx.Err(); err != nil {
		return err
	}
	for range cost(message) {
		select {
		case c.spent <- struct{}{}:
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
	}
	return c.send(tell, uint32(tag), message)
}

func (c *incoming) Ask(question []byte) ([]byte, error) {
	answered := make(chan []byte, 1)
	c.mu.Lock()
	c.last++
	number := c.last
	c.waiting[number] = answered
	c.mu.Unlock()
	if err := c.send(ask, number, question); err != nil {
		return nil, err
	}
	select {
	case payload := <-answered:
		return payload, nil
	case <-c.ctx.Done():
		return nil, c.ctx.Err()
	}
}
