package ddl

import (
	"cmp"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/schema"
)

// Sequence applies the options of CREATE or ALTER SEQUENCE to a definition. A new one has no type yet.
func Sequence(catalog bind.Catalog, s schema.Sequence, o ast.SequenceOptions) (*schema.Sequence, error) {
	return run(catalog, nil, func(b *binder) *schema.Sequence {
		isNew := s.Type.IsUnknown()
		if isNew {
			s.Type, s.Numbering.Step = types.BigInt, 1
		}
		if o.Type != nil {
			retype(&s, b.TypeNamed(*o.Type))
		}
		step := *cmp.Or(o.Step, &s.Numbering.Step)
		least, most := s.Type.Range()
		usualMin, usualMax := int64(1), most
		if step < 0 {
			usualMin, usualMax = least, -1
		}
		if isNew || o.NoMin {
			s.Min = usualMin
		}
		if isNew || o.NoMax {
			s.Max = usualMax
		}
		s.Min, s.Max, s.Cycles = *cmp.Or(o.Min, &s.Min), *cmp.Or(o.Max, &s.Max), *cmp.Or(o.Cycle, &s.Cycles)
		if isNew {
			s.Numbering.Seed = s.FirstOfCycle(step)
		}
		s.Numbering.Step, s.Numbering.Seed = step, *cmp.Or(o.Start, &s.Numbering.Seed)
		checkSequence(&s, o)
		return &s
	})
}

// retype gives a sequence another type. A limit that was the old type's becomes the new one's.
func retype(s *schema.Sequence, to types.Type) {
	oldLeast, oldMost := s.Type.Range()
	least, most := to.Range()
	if s.Min == oldLeast {
		s.Min = least
	}
	if s.Max == oldMost {
		s.Max = most
	}
	s.Type = to
}

func checkSequence(s *schema.Sequence, o ast.SequenceOptions) {
	refuse := func(rule string) { panic(ast.ErrorAt(o, sqlerr.InvalidParameter, "sequence %q %s", s.Name, rule)) }
	within := func(value int64) bool { return s.Min <= value && value <= s.Max }
	switch least, most := s.Type.Range(); {
	case !s.Type.IsInteger() || s.Type == types.Bit:
		refuse("must have an integer type")
	case s.Numbering.Step == 0:
		refuse("cannot have an increment of zero")
	case s.Min < least || s.Max > most || s.Min >= s.Max:
		refuse("needs a MINVALUE below its MAXVALUE, and both must fit its type")
	case !within(s.Numbering.Seed) || o.RestartAt != nil && !within(*o.RestartAt):
		refuse("must start from its MINVALUE to its MAXVALUE")
	}
}
