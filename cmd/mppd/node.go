package main

import (
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/pflag"

	"mppd/internal/control"
	"mppd/internal/external/location"
)

// nodeOptions are those of any process that computes: a server, or a compute node.
type nodeOptions struct {
	data                          string
	memory, spillLimit, diskCache byteSize
	externalRoots                 []string
	mappings                      location.Mappings
}

func (o *nodeOptions) addFlags(f *pflag.FlagSet) {
	f.Var(&o.diskCache, "disk-cache", "the most disk for the cache of --storage, such as 100GiB (default half of what is free)")
	f.Var(&o.memory, "memory", "memory for the cache and for queries, such as 512MiB (default half of what there is)")
	f.Var(&o.spillLimit, "spill-limit", "the most that one statement may spill to disk, such as 50GiB (default half of the free space)")
	f.StringArrayVar(&o.externalRoots, "external-root", nil, "a `directory` whose files SQL may read and write; repeatable")
	f.Var(&o.mappings, "map-url", "`URL=TARGET` sends the locations under a cloud URL to a local folder or another URL; repeatable")
}

func (o nodeOptions) check() error {
	for _, root := range o.externalRoots {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			return fmt.Errorf("--external-root %s is not a directory", root)
		}
	}
	return nil
}

func (o nodeOptions) config() control.Config {
	return control.Config{
		Memory: o.memory.orDefault(), SpillLimit: int64(o.spillLimit), Processors: runtime.GOMAXPROCS(0),
		Places: o.places(), Version: version, Log: newLogger(),
	}
}

// spareProcessor gives Go one more than there are workers. With none to spare, it would notice a message only every 10 ms.
func spareProcessor() { runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1) }
