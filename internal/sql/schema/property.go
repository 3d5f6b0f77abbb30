package schema

import (
	"iter"
	"maps"
	"slices"
)

// Description names the Property that PostgreSQL calls a comment.
const Description = "MS_Description"

// Property is an extended property of a database, a schema or a relation, or of a part of one.
type Property struct {
	Part        Part `json:",omitzero"`
	Name, Value string
}

// Part is a column, an index or a constraint. The zero Part is the whole.
type Part struct {
	Column     ColumnKey `json:",omitzero"`
	Index      int       `json:",omitempty"` // its number
	Constraint ID        `json:",omitempty"`
}

// Has reports whether a part is still one of the table's.
func (t *Table) Has(p Part) bool {
	switch {
	case p.Column.ID != 0:
		return t.Position(p.Column.ID) >= 0
	case p.Index != 0:
		return slices.ContainsFunc(t.AllIndexes(), func(x Index) bool { return x.Number == p.Index })
	}
	return p.Constraint == 0 || t.ConstraintName(p.Constraint) != ""
}

// ConstraintIDs yields the name and ID of each key, check and default.
func (t *Table) ConstraintIDs() iter.Seq2[string, ID] {
	ids := map[string]ID{}
	for _, key := range t.Constraints {
		ids[key.Name] = key.ID
	}
	for _, check := range t.Checks {
		ids[check.Name] = check.ID
	}
	for _, column := range t.Columns {
		if column.Default != "" {
			ids[column.DefaultName] = column.DefaultID
		}
	}
	return maps.All(ids)
}

// ConstraintName names the constraint with an ID, or returns "".
func (t *Table) ConstraintName(id ID) string {
	for name, other := range t.ConstraintIDs() {
		if other == id {
			return name
		}
	}
	return ""
}
