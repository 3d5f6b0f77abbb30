// Package transport carries calls between the processes of a cluster, over gRPC and TLS.
//
// A call is one gRPC stream. While it lasts, the callee may tell the caller things, or ask it questions:
//
//	caller                          callee
//	request ──────────────────────►
//	        ◄────────────────────── tell       not answered, and held back once a window of them is unheard
//	credit ───────────────────────►            reopens the window
//	        ◄────────────────────── ask        any number at once
//	answer ───────────────────────►
//	        ◄────────────────────── reply
//
// The window is the call's own, and not gRPC's, so that questions pass a caller that is slow to hear.
// A worker keeps its processor while it asks, and a stalled client would otherwise stop the node.
//
// A caller cancels by closing its half of the stream, and then still waits for the reply. So
// a call between processes ends as one within a process does: after the callee has stopped.
//
// Both ends prove that they know the cluster's secret before any message is read.
package transport

import (
	"context"
	"errors"
	"fmt"
)

// Service takes calls. Those of another process are made through a Conn.
type Service interface {
	Call(ctx context.Context, request []byte, caller Caller) (reply []byte, err error)
}

// Caller is whoever made a call, for as long as that lasts. Any goroutine may use it.
type Caller interface {
	// Tell passes a message, which the caller must not keep, with a number that says what it is.
	Tell(tag int, message []byte) error
	Ask(question []byte) (answer []byte, err error)
}

// ErrCallerLost is the cause with which a callee's context ends if the call was cut off, and not cancelled.
var ErrCallerLost = errors.New("the connection to the caller was lost")

// UnreachableError is that of a call which got no reply.
type UnreachableError struct {
	Address string
	Cause   error
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("%s cannot be reached: %v", e.Address, e.Cause)
}

// RefusedError is that of a call to a process which is not of this cluster. Trying again will not help.
type RefusedError struct{ Address, Reason string }

func (e *RefusedError) Error() string {
	return fmt.Sprintf("%s refuses this node: %s", e.Address, e.Reason)
}
