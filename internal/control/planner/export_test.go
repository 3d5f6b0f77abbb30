package planner

// Kept returns the plan that the statement last ran with.
func (s *Statement) Kept() *Plan { return s.plan }
