package compute

import "mppd/internal/data/vector"

// Client takes the rows of a result.
type Client interface {
	// Encode returns the bytes to send for a batch. Workers call it side by side.
	Encode(scratch *vector.Arena, rows *vector.Batch) []byte
	// Deliver sends the bytes of so many rows. It may block, and is never called concurrently.
	Deliver(encoded []byte, rows int) error
}

// Receiver is a Client that takes batches as they are. It may block, and is never called concurrently.
type Receiver func(scratch *vector.Arena, rows *vector.Batch) error

// Encode implements Client.
func (Receiver) Encode(*vector.Arena, *vector.Batch) []byte { return nil }

// Deliver implements Client.
func (Receiver) Deliver([]byte, int) error { return nil }
