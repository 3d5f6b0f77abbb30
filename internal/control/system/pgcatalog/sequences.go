package pgcatalog

import (
	"strconv"

	"mppd/internal/data/compound"
	"mppd/internal/data/pgtype"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

func init() {
	defineView(2224, "pg_catalog.pg_sequence", `seqrelid oid, seqtypid oid, seqstart int8, seqincrement int8, seqmax int8, seqmin int8,
		seqcache int8 = 1, seqcycle bool`, func(c *Context, add adder) {
		for r := range c.ofKind(sequenceKind) {
			s := r.sequence
			add(number(r.oid), number(pgtype.Of(s.Type).OID), number(s.Numbering.Seed), number(s.Numbering.Step), number(s.Max), number(s.Min), flag(s.Cycles))
		}
	})
	defineView(12010, "pg_catalog.pg_sequences", `schemaname name, sequencename name, sequenceowner name, data_type regtype, start_value int8,
		min_value int8, max_value int8, increment_by int8, cycle bool, cache_size int8 = 1, last_value int8`, func(c *Context, add adder) {
		for r := range c.ofKind(sequenceKind) {
			s, t, last := r.sequence, pgtype.Of(r.sequence.Type), null
			if value, isTaken := c.Counters.Position(c.Store, c.Catalog.Snapshot, s); isTaken && c.Catalog.Allowance(schema.Select, r.object()).All() {
				last = number(value)
			}
			add(text(r.in.name), text(r.name), c.roleName(ownerOID), compound.Reference(t.OID, t.SQLName), number(s.Numbering.Seed),
				number(s.Min), number(s.Max), number(s.Numbering.Step), flag(s.Cycles), last)
		}
	}).withLive("last_value")
	defineView(13020, "information_schema.sequences", `sequence_catalog name, sequence_schema name, sequence_name name, data_type text,
		numeric_precision int4, numeric_precision_radix int4 = 2, numeric_scale int4 = 0, start_value text, minimum_value text,
		maximum_value text, increment text, cycle_option text`, func(c *Context, add adder) {
		digits := func(n int64) types.Value { return text(strconv.FormatInt(n, 10)) }
		for r := range c.each(func(r *relation) bool { return r.sequence != nil && r.sequence.Of == nil }) {
			s := r.sequence
			add(c.database(), text(r.in.name), text(r.name), text(pgtype.Of(s.Type).SQLName), measure(s.Type).precision,
				digits(s.Numbering.Seed), digits(s.Min), digits(s.Max), digits(s.Numbering.Step), yesOrNo(s.Cycles))
		}
	})
	defineLookup("PG_GET_SERIAL_SEQUENCE", "text, text", types.Text, serialSequence).
		Does("Names the sequence of an IDENTITY column, or the one that a column owns.", "pg_get_serial_sequence('pg_class', 'oid')", "NULL")
}

var sequenceColumns = []schema.Column{
	{Name: "last_value", Type: types.BigInt, NotNull: true}, {Name: "log_cnt", Type: types.BigInt, NotNull: true},
	{Name: "is_called", Type: types.Bit, NotNull: true},
}

func (m *model) addSequence(s *schema.Sequence, in namespace) {
	if s != nil {
		m.add(&relation{oid: s.ID.OID(), name: s.Name, in: in, kind: sequenceKind, sequence: s, columns: func() []schema.Column { return sequenceColumns }})
	}
}

// ownedBy returns the sequence of a column, or nil.
func (c *Context) ownedBy(column schema.Column) *relation {
	switch {
	case column.Identity != nil:
		return c.model().byOID[column.Identity.Counter.OID()]
	case column.Owns != 0:
		return c.model().byOID[column.Owns.OID()]
	}
	return nil
}

func serialSequence(c *Context, args []types.Value) types.Value {
	if r := c.model().byOID[findClass(c, args[0].Bytes)]; r != nil && r.isStored() {
		if i := r.table.Find(args[1].Bytes); i >= 0 && c.ownedBy(r.table.Columns[i]) != nil {
			return text(c.ownedBy(r.table.Columns[i]).qualifiedName())
		}
	}
	return null
}

func sequenceDependRows(c *Context, add adder) {
	byDefault := map[string]*relation{}
	for r := range c.ofKind(sequenceKind) {
		byDefault[r.sequence.NextValue()] = r
	}
	for r := range c.each((*relation).isStored) {
		for i, column := range r.table.Columns {
			if owned := c.ownedBy(column); owned != nil {
				kind := map[bool]byte{true: 'i', false: 'a'}[column.Identity != nil]
				add(number(pgClassOID), number(owned.oid), number(pgClassOID), number(r.oid), number(i+1), char(kind))
			}
			if used := byDefault[column.Default]; used != nil {
				add(number(pgAttrdefOID), number(column.DefaultID.OID()), number(pgClassOID), number(used.oid), number(0), char('n'))
			}
		}
	}
}
