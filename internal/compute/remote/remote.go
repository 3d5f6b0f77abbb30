// Package remote reaches a compute node through bytes alone.
//
// A Client is a compute.Node that encodes each call, and a Server decodes it for a real one.
// While a call lasts, the server sends rows, and asks the client what only control knows:
//
//	client                          server
//	run ──────────────────────────►
//	    ◄────────────────────────── a table's segments, a function's answer, identities, numbers; or progress and reports
//	reply ────────────────────────►
//	    ◄────────────────────────── chunks of rows, which get no reply
//	    ◄────────────────────────── reply, with the reports that it has yet to send
//
// A Server is a transport.Service, so a Client may also call one in its own process.
package remote

import (
	"context"
	"errors"

	"mppd/internal/compute"
	"mppd/internal/data/marshal"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/store/manifest"
	"mppd/internal/store/writer"
)

// Service is the name under which a process serves its node.
const Service = "Node"

// A call is a message to a server, and a callback one to the client that made a call.
type (
	call interface {
		serve(ctx context.Context, s *Server, back callbacks) reply
	}
	callback interface {
		answer(c *caller) reply
	}
)

// A reply answers either. It has the fields that its message asked for.
type reply struct {
	Err *sqlerr.Error
	// Lost is the address of a node that could not be reached, which caused Err. IsGone says that it is the server's own.
	Lost   string
	IsGone bool

	Events  []event
	Written writer.Result
	Values  []types.Value
	Number  int64
	Patch   manifest.Patch // from the copy that has the number Number, or with zero from nothing
}

// failed returns the reply for an error, which may be nil.
func failed(err error) reply {
	if err == nil {
		return reply{}
	}
	if lost, ok := errors.AsType[*compute.LostError](err); ok {
		return reply{Err: sqlerr.From(lost.Cause), Lost: lost.Address}
	}
	return reply{Err: sqlerr.From(err), IsGone: errors.Is(err, compute.ErrGone)}
}

func encodeReply(r reply) []byte {
	data, err := marshal.Encode(codec, r)
	if err != nil {
		return encodeReply(failed(err))
	}
	return data
}

func decodeReply(data []byte) (reply, error) {
	r, err := marshal.Decode[reply](codec, data)
	switch {
	case err != nil || r.Err == nil:
		return r, err
	case r.IsGone:
		return r, compute.ErrGone
	case r.Lost != "":
		return r, &compute.LostError{Address: r.Lost, Cause: r.Err}
	}
	return r, r.Err
}
