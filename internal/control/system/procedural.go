package system

import (
	"maps"
	"slices"

	"mppd/internal/control/procedure"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
)

// Transaction is the state of a session's transaction.
type Transaction struct {
	Depth  int
	Failed bool
}

var routineKinds = map[schema.RoutineKind]objectKind{
	schema.Procedure: {"P", "SQL_STORED_PROCEDURE"}, schema.ScalarFunction: {"FN", "SQL_SCALAR_FUNCTION"},
	schema.TableFunction: {"IF", "SQL_INLINE_TABLE_VALUED_FUNCTION"},
}

var failedStates = [...]int{dialect.Mixed: -1, dialect.Synapse: -2, dialect.Postgres: -1}

// defineStatus adds a function of no arguments. idle is its value in a session that has done nothing.
func defineStatus(name string, t types.Type, idle, doc string, read func(*Context) types.Value) {
	call := name
	if name[0] != '@' {
		call += "()"
	}
	if idle == "" {
		call, idle = call+" >= 0", "t"
	}
	defineLookup(name, "", t, func(c *Context, _ []types.Value) types.Value { return read(c) }).Does(doc, call, idle)
}

func defineCaught(name string, t types.Type, what string, read func(*procedure.Failure) types.Value) {
	defineStatus(name, t, "NULL", "Gives "+what+" of the error that CATCH is handling.", func(c *Context) types.Value {
		if c.Procedural.Caught == nil {
			return types.Null
		}
		return read(c.Procedural.Caught)
	})
}

func init() {
	rowCount := func(c *Context) types.Value { return integer(c.Procedural.RowCount) }
	defineStatus("@@ROWCOUNT", types.BigInt, "", "Counts the rows of the last statement.", rowCount)
	defineStatus("ROWCOUNT_BIG", types.BigInt, "", "Counts the rows of the last statement.", rowCount)
	defineStatus("@@ERROR", types.Int, "0", "Gives the number of the last statement's error, or 0.",
		func(c *Context) types.Value { return integer(c.Procedural.LastError) })
	defineStatus("@@NESTLEVEL", types.Int, "0", "Counts the procedures that are running.",
		func(c *Context) types.Value { return integer(c.Procedural.Level) })
	defineStatus("@@PROCID", types.Int, "NULL", "Gives the object ID of the procedure that is running.", func(c *Context) types.Value {
		if c.Procedural.Routine == nil {
			return types.Null
		}
		return integer(c.Procedural.Routine.ID)
	})
	defineStatus("@@TRANCOUNT", types.Int, "0", "Counts the BEGIN TRANSACTIONs that have not ended.",
		func(c *Context) types.Value { return integer(c.Transaction.Depth) })
	defineStatus("XACT_STATE", types.SmallInt, "0", "Gives 1 in a transaction, -1 in one that has failed (-2 in `synapse`), and otherwise 0.",
		func(c *Context) types.Value {
			if c.Transaction.Failed {
				return integer(failedStates[c.Catalog.InDialect])
			}
			return integer(min(c.Transaction.Depth, 1))
		})

	defineCaught("ERROR_NUMBER", types.Int, "T-SQL's number", func(f *procedure.Failure) types.Value { return integer(f.Number) })
	defineCaught("ERROR_SEVERITY", types.Int, "the severity", func(f *procedure.Failure) types.Value { return integer(f.Severity) })
	defineCaught("ERROR_STATE", types.Int, "the state", func(f *procedure.Failure) types.Value { return integer(f.State) })
	defineCaught("ERROR_LINE", types.Int, "the line", func(f *procedure.Failure) types.Value { return integer(f.Line) })
	defineCaught("ERROR_MESSAGE", types.NationalText, "the message", func(f *procedure.Failure) types.Value { return text(f.Cause.Message) })
	defineCaught("ERROR_PROCEDURE", types.NationalText, "the procedure", func(f *procedure.Failure) types.Value { return optionalText(f.Procedure) })

	defineTable("sys.parameters", `object_id int NOT NULL, name sysname, parameter_id int NOT NULL, system_type_id tinyint NOT NULL,
		user_type_id int NOT NULL, max_length smallint NOT NULL, precision tinyint NOT NULL, scale tinyint NOT NULL,
		is_output bit NOT NULL`, parameterRows)
	defineTable("sys.procedures", objectColumns, func(c *Context, add func(...types.Value)) error {
		for o := range c.objects(routineKinds[schema.Procedure]) {
			add(c.objectRow(o)...)
		}
		return nil
	})
}

// parameterRows lists the result of a scalar function too, as number 0.
func parameterRows(c *Context, add func(...types.Value)) error {
	row := func(o object, number int, p schema.Parameter) {
		t := describeType(p.Type)
		add(integer(o.ID), text(p.Name), integer(number), integer(t.id), integer(t.id), integer(t.bytes), integer(t.precision),
			integer(t.scale), types.BoolValue(p.Output))
	}
	for o := range c.objects(slices.Collect(maps.Values(routineKinds))...) {
		routine := o.entry.Routine
		if routine.Kind == schema.ScalarFunction {
			row(o, 0, schema.Parameter{Type: routine.Returns, Output: true})
		}
		for i, p := range routine.Params {
			row(o, i+1, p)
		}
	}
	return nil
}
