package control

import (
	"fmt"
	"slices"

	"mppd/internal/compute"
	"mppd/internal/compute/node"
	"mppd/internal/compute/remote"
	"mppd/internal/control/dispatch"
	"mppd/internal/data/memory"
	"mppd/internal/external/filescan"
	"mppd/internal/store"
	"mppd/internal/store/blob"
	"mppd/internal/store/cache"
	"mppd/internal/store/object"
)

// The rest of a process's memory is for the collector's slack and for what is not counted.
const countedShare, queryShare = 0.8, 0.75

// budget is the bytes for the cache and the queries together.
func (c Config) budget() int64 { return int64(float64(c.Memory) * countedShare) }

// hideStorage keeps SQL out of the storage at a URL, which may be a folder under an external root.
func (c *Config) hideStorage(address string) {
	if folder, ok := object.LocalFolder(address); ok {
		c.Places.Private = append(slices.Clone(c.Places.Private), folder)
	}
}

func (c Config) newPool() *memory.Pool {
	pool := memory.NewPool(int64(float64(c.Memory) * queryShare))
	pool.ForceSpill = c.AlwaysSpill
	return pool
}

func (c Config) newNode(config node.Config) *node.Node {
	config.Processors, config.Poller = c.Processors, c.Poller
	config.Files = &filescan.Reader{Places: &c.Places, Cache: config.Cache, Memory: config.Memory}
	return node.New(config)
}

// newSeparateNode returns one with its own memory and cache.
func (c Config) newSeparateNode(blobs *blob.Folder, distributions int, peer func(compute.Peer) compute.Node) *node.Node {
	pool := c.newPool()
	return c.newNode(node.Config{
		Pools: 1, Distributions: distributions, Memory: pool, Cache: cache.New(blobs, pool, c.budget()), Blobs: blobs, Reach: peer,
	})
}

// newCluster also returns the function that stops it.
func (c Config) newCluster(s *store.Store) (_ *dispatch.Cluster, stop func()) {
	newLocal := func(peer func(compute.Peer) compute.Node) compute.Node {
		return c.newNode(node.Config{Pools: c.Nodes, Distributions: s.Distributions(), Memory: s.Memory(), Cache: s.Cache(), Blobs: s.Blobs(), Reach: peer})
	}
	switch {
	case c.Host != nil:
		return c.Host.Start(c.Log, c.Nodes, s.Distributions(), newLocal), c.Host.Close
	case c.ShareNothing:
		return c.newSeparateCluster(s, newLocal)
	}
	return dispatch.NewCluster(newLocal(nil), c.Nodes, s.Distributions(), false), func() {}
}

// newSeparateCluster returns one whose nodes call each other as processes do, but with no network between.
func (c Config) newSeparateCluster(s *store.Store, newLocal func(peer func(compute.Peer) compute.Node) compute.Node) (*dispatch.Cluster, func()) {
	servers := map[string]*remote.Server{}
	peer := func(p compute.Peer) compute.Node { return remote.NewClient(p, servers[p.Address]) }
	servers[compute.ControlAddress] = remote.NewServer(newLocal(peer))
	cluster := dispatch.NewCluster(servers[compute.ControlAddress].Direct(), c.Nodes, s.Distributions(), true)
	nodes := make([]*node.Node, c.Nodes)
	for i := range nodes {
		nodes[i] = c.newSeparateNode(s.Blobs(), s.Distributions(), peer)
		p := compute.Peer{Address: fmt.Sprint("node ", i+1)}
		servers[p.Address] = remote.NewServer(nodes[i])
		cluster.Join(&dispatch.Member{Node: peer(p), Peer: p, Evict: func() {}})
	}
	return cluster, func() {
		for _, n := range nodes {
			n.Close()
		}
	}
}
