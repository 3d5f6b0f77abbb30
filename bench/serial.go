package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"time"
)

// A usage is the processor time of a run, and the part of it during which the other processors had nothing to do.
type usage struct{ work, serial time.Duration }

// usageOf solves Amdahl's law: a run takes serial + (work - serial) / processors.
func usageOf(took, work time.Duration, processors int) usage {
	n := time.Duration(processors)
	return usage{work, max(n*took-work, 0) / (n - 1)}
}

func (u usage) print(name string) {
	fmt.Printf("%-22s %10.1f %10.1f %7.1f%%\n", name, u.work.Seconds()*1e3, u.serial.Seconds()*1e3, 100*u.serial.Seconds()/u.work.Seconds())
}

// serialShares prints how much of each query's work the server does on one processor alone.
func (r *racers) serialShares(s *suite) error {
	if runtime.NumCPU() == 1 {
		return errors.New("-serial needs two processors")
	}
	fmt.Printf("%-22s %10s %10s %8s\n", "", "work ms", "serial ms", "share")
	var total usage
	filter := regexp.MustCompile(*only)
	for _, q := range s.queries {
		if !filter.MatchString(q.name) {
			continue
		}
		u, err := r.ours.medianUsage(q)
		if err != nil {
			return err
		}
		u.print(q.name)
		total.work, total.serial = total.work+u.work, total.serial+u.serial
	}
	total.print("all")
	return nil
}

func (s *server) medianUsage(q query) (usage, error) {
	usages := make([]usage, max(*runs, 1))
	for i := range usages {
		if _, _, err := s.run(q.before); err != nil {
			return usage{}, err
		}
		s.settle()
		before := s.cpu()
		_, took, err := s.run(q.text)
		if err != nil {
			return usage{}, err
		}
		s.settle()
		usages[i] = usageOf(took, s.cpu()-before, runtime.NumCPU())
	}
	slices.SortFunc(usages, func(a, b usage) int { return cmp.Compare(a.serial, b.serial) })
	return usages[len(usages)/2], nil
}
