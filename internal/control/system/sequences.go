package system

import (
	"encoding/binary"
	"slices"

	"mppd/internal/control/catalog"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/function"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

func init() {
	define := func(name, signature string, kernel function.Kernel, answer answerer) *function.Scalar {
		answerers[name] = answer
		return function.SequenceTopic.Define(name).Varies(function.Volatile).On(signature, function.Returns(types.BigInt), kernel)
	}
	define("NEXTVAL", "text", function.TakeValues, nextValues).
		Does("Takes the next value of a sequence, as `NEXT VALUE FOR name` does.", "nextval(NULL)", "NULL")
	define("SETVAL", "text, integer, [bit]", function.AskControl, setValue).
		Does("Makes a value the last that was taken or, if the third argument is false, the next.", "setval(NULL, 7)", "NULL")
	define("CURRVAL", "text", function.AskControl, ofSequence(func(c *Context, s *schema.Sequence) (types.Value, error) { return c.lastTaken(s.ID) })).
		Does("Gives the value that the session last took from a sequence.", "currval(NULL)", "NULL")
	define("LASTVAL", "", function.AskControl, func(c *Context, _ []types.Value) (types.Value, error) { return c.lastTaken(0) }).
		Does("Gives the value that the session last took from any sequence or IDENTITY column.", "CASE WHEN 1 = 0 THEN lastval() END", "NULL")
	define("PG_SEQUENCE_LAST_VALUE", "text", function.AskControl, ofSequence(func(c *Context, s *schema.Sequence) (types.Value, error) {
		value, isTaken := c.position(s)
		return types.Value{Null: !isTaken, Number: integer(value).Number}, nil
	})).Does("Gives the last value that any session took, or NULL.", "pg_sequence_last_value(NULL)", "NULL")
	define("PG_SEQUENCE_POSITION", "text", function.AskControl, ofSequence(func(c *Context, s *schema.Sequence) (types.Value, error) {
		value, _ := c.position(s)
		return integer(value), nil
	})).Does("Gives that or, if there is none, the next. It is `last_value` of a sequence in `FROM`.", "pg_sequence_position(NULL)", "NULL")

	defineTable("sys.sequences", objectColumns+`, start_value bigint NOT NULL, increment bigint NOT NULL, minimum_value bigint NOT NULL,
		maximum_value bigint NOT NULL, is_cycling bit, current_value bigint NOT NULL, last_used_value bigint,
		system_type_id tinyint NOT NULL, user_type_id int NOT NULL`,
		func(c *Context, add func(...types.Value)) error {
			for o := range c.objects(sequenceObject) {
				s := o.entry.Sequence
				value, isTaken := c.position(s)
				typeID := integer(describeType(s.Type).id)
				add(c.objectRow(o, integer(s.Numbering.Seed), integer(s.Numbering.Step), integer(s.Min), integer(s.Max), types.BoolValue(s.Cycles),
					integer(value), types.Value{Null: !isTaken, Number: integer(value).Number}, typeID, typeID)...)
			}
			return nil
		})
}

// sequence finds one on which the user has any of some permissions. Those on an identity are those on its table.
func (c *Context) sequence(name types.Value, permissions ...schema.Permission) (*schema.Sequence, error) {
	var s *schema.Sequence
	if parts := token.ObjectName(name.Bytes); parts != nil {
		s = c.Catalog.Sequence(parts)
	}
	if s == nil {
		return nil, sqlerr.New(sqlerr.UndefinedTable, "sequence %q does not exist", sqlerr.Excerpt(name.Bytes))
	}
	guarded := s.Object
	if s.Of != nil {
		guarded = s.Of.Object
	}
	if !slices.ContainsFunc(permissions, func(p schema.Permission) bool { return c.Catalog.Allowance(p, guarded).All() }) {
		return nil, catalog.Refusal(permissions[0], c.Catalog.ObjectSecurable(guarded))
	}
	return s, nil
}

// changedSequence is sequence for a function that moves it.
func (c *Context) changedSequence(name types.Value, p schema.Permission) (*schema.Sequence, error) {
	if c.Settings.Effect().ReadOnly {
		return nil, sqlerr.New(sqlerr.ReadOnlyTransaction, "the transaction is read-only")
	}
	return c.sequence(name, p)
}

func ofSequence(answer func(*Context, *schema.Sequence) (types.Value, error)) answerer {
	return func(c *Context, args []types.Value) (types.Value, error) {
		s, err := c.sequence(args[0], schema.Select, schema.Update, schema.Insert)
		if err != nil {
			return types.Null, err
		}
		return answer(c, s)
	}
}

// take hands out values, and remembers the last for the session.
func (c *Context) take(s *schema.Sequence, view *manifest.Snapshot, count int, each func(value int64)) error {
	var last int64
	err := c.Counters.Take(c.Store, view, s, count, func(value int64) {
		last = value
		each(value)
	})
	if err == nil {
		c.Taken.Note(s.ID, last)
	}
	return err
}

// Identities returns a function that takes the values for so many rows of a table, and returns the first.
func (c *Context) Identities(table *schema.Table, view *manifest.Snapshot) func(rows int) (int64, error) {
	s := table.IdentitySequence()
	return func(rows int) (int64, error) {
		var last int64
		err := c.take(s, view, rows, func(value int64) { last = value })
		return last - int64(rows-1)*s.Numbering.Step, err
	}
}

func nextValues(c *Context, args []types.Value) (types.Value, error) {
	s, err := c.changedSequence(args[0], schema.Update)
	if err != nil {
		return types.Null, err
	}
	var values []byte
	err = c.take(s, c.Catalog.Snapshot, int(args[1].Int()), func(value int64) { values = binary.LittleEndian.AppendUint64(values, uint64(value)) })
	return text(string(values)), err
}

func setValue(c *Context, args []types.Value) (types.Value, error) {
	s, err := c.changedSequence(args[0], schema.Alter)
	if err != nil {
		return types.Null, err
	}
	value, isTaken := args[1].Int(), len(args) < 3 || args[2].Int() == 1
	if err := c.Counters.SetPosition(c.Store, s, value, isTaken); err != nil {
		return types.Null, err
	}
	if isTaken {
		c.Taken.Note(s.ID, value)
	}
	return integer(value), nil
}

func (c *Context) lastTaken(sequence schema.ID) (types.Value, error) {
	value, ok := c.Taken.Last(sequence)
	if !ok {
		return types.Null, sqlerr.New(sqlerr.WrongState, "the session has not yet taken a value of the sequence")
	}
	return integer(value), nil
}

func (c *Context) position(s *schema.Sequence) (value int64, isTaken bool) {
	return c.Counters.Position(c.Store, c.Catalog.Snapshot, s)
}
