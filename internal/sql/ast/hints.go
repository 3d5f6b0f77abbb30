package ast

// Hints is the part of a statement's OPTION clause that has an effect.
type Hints struct {
	Label string
	// MaxRecursion, if set, is the most levels of a recursive CTE. Zero means no limit.
	MaxRecursion *int
}

// Hinted implements Statement.
func (h *Hints) Hinted() *Hints { return h }
