package remote

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"mppd/internal/compute"
	"mppd/internal/data/marshal"
	"mppd/internal/data/sqlerr"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// rememberedSegments is how many a server keeps. A segment's cached description and columns hang on it.
const rememberedSegments = 1 << 16

// Server serves the calls for a node.
type Server struct {
	node     compute.Node
	segments *lru.Cache[uint64, *segment.Segment]
}

// NewServer returns the server of a node.
func NewServer(node compute.Node) *Server {
	segments, _ := lru.New[uint64, *segment.Segment](rememberedSegments) // only a size below one fails
	return &Server{node, segments}
}

// Call implements Transport.
func (s *Server) Call(ctx context.Context, data []byte, callback func([]byte) []byte) (_ []byte, err error) {
	defer sqlerr.Recover(&err)
	message, err := marshal.Decode[call](codec, data)
	if err != nil {
		return nil, err
	}
	return encodeReply(message.serve(ctx, s, callback)), nil
}

// callbacks sends them to the client that made a call.
type callbacks func(message []byte) (reply []byte)

func (send callbacks) ask(message callback) (reply, error) {
	data, err := marshal.Encode(codec, message)
	if err != nil {
		return reply{}, err
	}
	return decodeReply(send(data))
}

type runCall struct {
	Request  compute.Request
	Manifest []manifest.Change // in place of the request's
}

func (c runCall) serve(ctx context.Context, s *Server, back callbacks) reply {
	for i, change := range c.Manifest {
		if change.Segment == nil {
			continue
		}
		if known, ok := s.segments.Get(change.Segment.ID); ok && known.Equal(change.Segment) {
			c.Manifest[i].Segment = known
		} else {
			s.segments.Add(change.Segment.ID, change.Segment)
		}
	}
	c.Request.Manifest = manifest.EmptySnapshot().With(c.Manifest)
	report, err := s.node.Run(ctx, &c.Request, &controlProxy{callbacks: back, step: c.Request.Step})
	if err != nil {
		return reply{Err: failure(err)}
	}
	return reply{Report: report}
}

type fetchCall struct{ Partition compute.Partition }

func (c fetchCall) serve(ctx context.Context, s *Server, back callbacks) reply {
	return reply{Err: failure(s.node.Fetch(ctx, c.Partition, func(chunk []byte) error {
		_, err := back.ask(rowsCallback{chunk})
		return err
	}))}
}

type releaseCall struct{ Query compute.QueryID }

func (c releaseCall) serve(_ context.Context, s *Server, _ callbacks) reply {
	s.node.Release(c.Query)
	return reply{}
}
