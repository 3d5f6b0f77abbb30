package scripting

import (
	"fmt"

	"mppd/internal/control/catalog"
	"mppd/internal/sql/schema"
)

// Sequence returns the statements that create one, with its comments. It goes on from a position that Counters gave.
func Sequence(c catalog.Catalog, q *schema.Sequence, position int64, isTaken bool) string {
	s, cycle := &Script{}, ""
	if q.Cycles {
		cycle = " CYCLE"
	}
	s.Add("CREATE SEQUENCE %s AS %s START WITH %d INCREMENT BY %d MINVALUE %d MAXVALUE %d%s",
		Name(q.Object), q.Type, q.Numbering.Seed, q.Numbering.Step, q.Min, q.Max, cycle)
	if isTaken || position != q.Numbering.Seed {
		s.Add("SELECT setval(%s, %d, %t)", Literal(q.QuotedName()), position, isTaken)
	}
	return s.String() + Properties(c, &schema.Entry{Sequence: q})
}

func identityOptions(i *schema.Identity) string {
	text := fmt.Sprintf("(START WITH %d INCREMENT BY %d", i.Seed, i.Step)
	switch {
	case i.Limit == nil:
	case i.Step > 0:
		text += fmt.Sprintf(" MAXVALUE %d", *i.Limit)
	default:
		text += fmt.Sprintf(" MINVALUE %d", *i.Limit)
	}
	if i.Sequence != "" {
		text += " SEQUENCE NAME " + Quote(i.Sequence)
	}
	return text + ")"
}
