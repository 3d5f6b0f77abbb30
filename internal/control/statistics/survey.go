package statistics

import (
	"strings"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
)

const maxSteps, maxKeyBytes = 200, 900

// A Collector takes values with their counts, and sums them up in bounded memory.
type Collector struct {
	// Ordered says that the values come in order, NULL first, and so make a histogram.
	Ordered bool
	// Type is that of the values, if they are Ordered.
	Type types.Type

	rows, values, singles, bytes, nulls float64
	steps                               []schema.Step
	// open is the step under way, whose key is the last value so far. It closes once it has width rows.
	open  schema.Step
	width float64
}

// Add takes a batch of two columns: values and counts.
func (s *Collector) Add(a *vector.Arena, b *vector.Batch) error {
	values, counts := b.Flat(a, 0), b.Flat(a, 1).Ints
	for i, count := range counts[:b.Len] {
		rows := float64(count)
		s.rows, s.values = s.rows+rows, s.values+1
		if count == 1 {
			s.singles++
		}
		if values.IsNull(i) {
			s.nulls += rows
			continue
		}
		if values.Class == types.ClassBytes {
			s.bytes += rows * float64(len(values.Bytes(i)))
		}
		if s.Ordered {
			s.extend(values, i, rows)
		}
	}
	if s.open.Equal > 0 {
		s.open.Key = s.keyOf(values.Value(b.Len - 1))
	}
	return nil
}

func (s *Collector) extend(values *vector.Vector, i int, rows float64) {
	s.open = joined(s.open, schema.Step{Equal: rows})
	if s.open.Below+s.open.Equal >= s.width {
		s.open.Key = s.keyOf(values.Value(i))
		s.closeStep()
	}
}

// keyOf keeps only the start of a long value, since a histogram is held in memory and written to the log.
func (s *Collector) keyOf(v types.Value) schema.Boundary {
	switch {
	case len(v.Bytes) <= maxKeyBytes:
	case s.Type.IsText():
		v.Bytes = strings.Clone(strings.ToValidUTF8(v.Bytes[:maxKeyBytes], ""))
	case s.Type.IsBinary():
		v.Bytes = strings.Clone(v.Bytes[:maxKeyBytes])
	}
	return schema.BoundaryAt(v)
}

// joined returns a step that also has the rows of the one before it.
func joined(before, step schema.Step) schema.Step {
	if before.Equal > 0 {
		step.Below, step.Distinct = step.Below+before.Below+before.Equal, step.Distinct+before.Distinct+1
	}
	return step
}

// closeStep widens the steps while there are too many. The first keeps the least value, and a common value keeps its own.
func (s *Collector) closeStep() {
	s.steps, s.open = append(s.steps, s.open), schema.Step{}
	for len(s.steps) > maxSteps {
		s.width = max(s.width*1.25, 2)
		kept := s.steps[:2]
		for _, step := range s.steps[2:] {
			if last := &kept[len(kept)-1]; last.Below+last.Equal < s.width {
				*last = joined(*last, step)
			} else {
				kept = append(kept, step)
			}
		}
		s.steps = kept
	}
}

// Rows counts the rows that were read.
func (s *Collector) Rows() float64 { return s.rows }

// Prefix describes the values, given how many rows each one that was read stands for.
// The number of values is Haas and Stokes's estimator Duj1.
func (s *Collector) Prefix(scale float64) schema.Prefix {
	if s.rows == 0 {
		return schema.Prefix{}
	}
	return schema.Prefix{Distinct: s.rows * s.values / (s.rows - s.singles + s.singles/scale), Length: s.bytes / s.rows}
}

// Histogram ends an ordered survey.
func (s *Collector) Histogram(scale float64) (nulls float64, steps []schema.Step) {
	if s.open.Equal > 0 {
		s.closeStep()
	}
	unseen := s.Prefix(scale).Distinct / max(s.values, 1)
	for _, step := range s.steps {
		// A key stands for fewer rows when the sample has missed values like it.
		equal := step.Equal * scale
		if step.Equal == 1 {
			equal = max(equal/unseen, 1)
		}
		below := (step.Below+step.Equal)*scale - equal
		steps = append(steps, schema.Step{Key: step.Key, Equal: equal, Below: below, Distinct: min(step.Distinct*unseen+unseen-1, below)})
	}
	return s.nulls * scale, steps
}
