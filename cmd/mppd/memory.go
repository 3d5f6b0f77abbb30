package main

import (
	"fmt"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
)

// byteSize is a flag such as 512MiB.
type byteSize int64

const leastMemory = 64 << 20

func (s *byteSize) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n < leastMemory || n > math.MaxInt64 {
		return fmt.Errorf("%q is not a size of at least 64MiB", text)
	}
	*s = byteSize(n)
	return nil
}

func (s *byteSize) String() string {
	if *s == 0 {
		return ""
	}
	return humanize.IBytes(uint64(*s))
}

func (*byteSize) Type() string { return "size" }

// orDefault returns the size or, if none was given, half of the container's or the machine's memory.
func (s *byteSize) orDefault() int64 {
	if *s != 0 {
		return int64(*s)
	}
	total, err := memlimit.FromSystem()
	if err != nil {
		total = 2 << 30
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return max(int64(total/2), leastMemory)
}
