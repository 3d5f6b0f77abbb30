package step

import (
	"slices"
	"time"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Profile is what a run of a step measured.
type Profile struct {
	Elapsed   time.Duration
	Operators []Measure // in the order of plan.All
	Spilled   int64     // bytes, of its operators and its move
}

// Measure is the work of one operator.
type Measure struct {
	// Time is spent in the operator itself, summed over workers.
	Time           time.Duration
	ByDistribution []int64 // rows
	Spilled        int64   // bytes
	// Partitions has those of which a scan read a segment.
	Partitions kernel.Mask
}

// Add counts another node's share of the step.
func (p *Profile) Add(operators []Measure) {
	p.Operators = vector.GrowTo(nil, p.Operators, len(operators), Measure{})
	for i, other := range operators {
		p.Operators[i].Add(other)
	}
}

// Add counts more work of the same operator.
func (m *Measure) Add(other Measure) {
	m.Spilled += other.Spilled
	m.Time += other.Time
	m.ByDistribution = vector.GrowTo(nil, m.ByDistribution, len(other.ByDistribution), 0)
	for d, rows := range other.ByDistribution {
		m.ByDistribution[d] += rows
	}
	m.Partitions = vector.GrowTo(nil, m.Partitions, len(other.Partitions), 0)
	m.Partitions[:len(other.Partitions)].Or(other.Partitions)
}

// Rows counts the rows that the node gave.
func (m *Measure) Rows() (total int64) {
	for _, rows := range m.ByDistribution {
		total += rows
	}
	return total
}

// Skew is the rows of the fullest of so many distributions, over the mean.
func (m *Measure) Skew(distributions int) float64 {
	if m.Rows() == 0 {
		return 1
	}
	return float64(slices.Max(m.ByDistribution)) * float64(distributions) / float64(m.Rows())
}
