package importer

import (
	"context"
	"fmt"

	"mppd/internal/data/list"
)

// Sequence is one that is not a column's identity.
type Sequence struct {
	Object
	// position is the last value that was taken or, if none has been, the next.
	position string
	isTaken  bool
}

// addSequence takes its options under the names that sys.sequences has for them.
func (c *catalogReader) addSequence(r record, position string, isTaken bool) {
	sql := fmt.Sprintf("CREATE SEQUENCE %s AS %s START WITH %s INCREMENT BY %s MINVALUE %s MAXVALUE %s",
		r.name().quoted(), r["type"], r["start_value"], r["increment"], r["minimum_value"], r["maximum_value"])
	if r.is("is_cycling") {
		sql += " CYCLE"
	}
	c.Sequences = append(c.Sequences, Sequence{Object{Kind: "sequence", Name: r.name(), SQL: sql}, position, isTaken})
}

// bringSequences also moves each that exists up to its source, so that it gives out no value that a copied row has.
func (t *target) bringSequences(ctx context.Context, sequences []Sequence) ([]Omission, error) {
	omissions, err := t.createAll(ctx, list.Map(sequences, func(s Sequence) Object { return s.Object }))
	if err != nil {
		return nil, err
	}
	for _, s := range sequences {
		if err := t.advance(ctx, s); err != nil {
			return nil, fmt.Errorf("advancing sequence %s: %w", s.Name, err)
		}
	}
	return omissions, nil
}

// advance never moves a sequence back, since the warehouse may have taken values of its own.
func (t *target) advance(ctx context.Context, s Sequence) error {
	name := literal(s.quoted())
	isBehind, err := t.finds(ctx, fmt.Sprintf(`SELECT 1 FROM sys.sequences WHERE object_id = OBJECT_ID(%s) AND CASE
		WHEN current_value = %[2]s THEN last_used_value IS NULL WHEN increment > 0 THEN current_value < %[2]s ELSE current_value > %[2]s END`,
		name, s.position))
	if !isBehind || err != nil {
		return err
	}
	return t.run(ctx, fmt.Sprintf("SELECT setval(%s, %s, %t)", name, s.position, s.isTaken))
}
