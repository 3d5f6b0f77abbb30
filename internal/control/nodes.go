package control

import (
	"fmt"

	"mppd/internal/compute"
	"mppd/internal/compute/node"
	"mppd/internal/compute/remote"
	"mppd/internal/control/dispatch"
	"mppd/internal/data/memory"
	"mppd/internal/external/filescan"
	"mppd/internal/store"
	"mppd/internal/store/cache"
)

// The rest of a process's memory is for the collector's slack and for what is not counted.
const countedShare, queryShare = 0.8, 0.75

// budget is the bytes for the cache and the queries together.
func (c Config) budget() int64 { return int64(float64(c.Memory) * countedShare) }

func (c Config) newPool() *memory.Pool {
	pool := memory.NewPool(int64(float64(c.Memory) * queryShare))
	pool.ForceSpill = c.AlwaysSpill
	return pool
}

func (c Config) newCluster(s *store.Store) *dispatch.Cluster {
	if c.ShareNothing {
		return c.newSeparateCluster(s)
	}
	local := node.New(node.Config{
		Pools: c.Nodes, Distributions: s.Distributions(), Memory: s.Memory(), Cache: s.Cache(), Blobs: s.Blobs(),
		Files: &filescan.Reader{Places: &c.Places, Cache: s.Cache(), Memory: s.Memory()},
	})
	return dispatch.Embedded(local, c.Nodes, s.Distributions())
}

func (c Config) newSeparateCluster(s *store.Store) *dispatch.Cluster {
	byAddress := map[string]compute.Node{}
	members := make([]dispatch.Member, c.Nodes+1)
	for i := range members {
		pool := c.newPool()
		own := cache.New(s.Blobs(), pool, c.budget())
		server := remote.NewServer(node.New(node.Config{
			Pools: 1, Distributions: s.Distributions(), Memory: pool, Cache: own, Blobs: s.Blobs(),
			Files: &filescan.Reader{Places: &c.Places, Cache: own, Memory: pool},
			Peer:  func(address string) compute.Node { return byAddress[address] },
		}))
		members[i] = dispatch.Member{Address: fmt.Sprint("node ", i), Node: remote.Client{Transport: server}}
		byAddress[members[i].Address] = members[i].Node
	}
	return dispatch.Separate(members[0], members[1:], s.Distributions())
}
