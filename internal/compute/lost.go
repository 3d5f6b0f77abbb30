package compute

import (
	"errors"
	"fmt"
)

// ControlAddress is the address by which compute nodes know the node in the control node's process.
const ControlAddress = "control"

// ErrGone is a node's answer when it no longer has what it is asked about, because it has left the cluster meanwhile.
var ErrGone = errors.New("it has left the cluster")

// LostError says that a node could not be reached, or has lost a query's rows. The query may be run again without it.
type LostError struct {
	Address string
	Cause   error
}

func (e *LostError) Error() string { return fmt.Sprintf("node %s was lost: %v", e.Address, e.Cause) }
