// Package membership is how compute nodes in other processes join and leave a cluster. It has both ends.
//
// A node's stay is one long call to the control node:
//
//	compute node                    control node
//	join, with its address ───────►
//	    ◄────────────────────────── welcome: the storage, and the other nodes
//	ready, once it has reached them ►
//	    ◄────────────────────────── ping, and then steps, as calls of their own
//	cancel, to drain ─────────────►
//	    ◄────────────────────────── reply, once no statement uses the node
//
// If either end loses the other, the stay is over: the node forgets everything, and joins again. No list of
// members is kept anywhere else, so a new control node finds them by waiting.
package membership

import (
	"time"

	"mppd/internal/compute"
	"mppd/internal/data/marshal"
)

const joinService = "Join"

// cancelPatience is how long a node gets to stop a step. One that is frozen must not hold up a cancel for longer.
const cancelPatience = time.Second

// The messages are plain structs, which need no registering.
var codec = &marshal.Codec{}

type join struct {
	// Address is where the node listens. If its host is unspecified, that from which the call came is taken.
	Address string
}

// Welcome is what a node needs to know of the warehouse.
type Welcome struct {
	Storage       string // a URL
	Distributions int
	Peers         []string
}

type ready struct {
	Term    compute.Term
	Failure string
}

// farewell ends a stay.
type farewell struct{ Failure string }
