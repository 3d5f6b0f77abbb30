package control

import (
	"context"
	"sync"
	"time"

	"mppd/internal/compute"
	"mppd/internal/control/membership"
	"mppd/internal/store/blob"
)

// Compute is how to run a compute node in a process of its own. Of the Config it takes the memory, the processors and the places.
type Compute struct {
	Config
	// Data is the directory for the cache of data files, and for spill.
	Data string
	// DiskCache is the most bytes for that cache. Zero is half of what is free.
	DiskCache int64
}

// Open is a membership.Opener. Nothing is kept from an earlier stay, since the storage may now hold another warehouse.
func (c Compute) Open(ctx context.Context, w membership.Welcome, peer func(compute.Peer) compute.Node) (compute.Node, func(), error) {
	blobs, err := blob.OpenShared(ctx, w.Storage, c.Data, c.DiskCache)
	if err != nil {
		return nil, nil, err
	}
	blobs.SpillLimit = c.SpillLimit
	c.hideStorage(w.Storage)
	node := c.newSeparateNode(blobs, w.Distributions, peer)
	stop := make(chan struct{})
	var trimming sync.WaitGroup
	trimming.Go(func() {
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-stop:
				return
			case now := <-ticks:
				node.Memory.Trim(now)
			}
		}
	})
	return node, func() {
		close(stop)
		trimming.Wait()
		node.Close()
		_ = blobs.Close() // it holds only a cache
	}, nil
}
