package system

import (
	"mppd/internal/data/types"
	"mppd/internal/sql/function"
)

func init() {
	defineTable("sys.schemas", "name sysname NOT NULL, schema_id int NOT NULL", func(c *Context, add func(...types.Value)) error {
		for _, entry := range c.Catalog.Schemas() {
			add(text(entry.Schema.Name), integer(entry.Schema.ID))
		}
		return nil
	})
	defineFunction(&function.Scalar{
		Name: "SCHEMA_ID", Doc: "Gives the number of a schema, or NULL.",
		Example:   function.Example{SQL: "SCHEMA_ID('dbo') > 0", Want: "t"},
		Overloads: []function.Overload{{Params: []function.Param{function.TextParam}, Result: function.Returns(types.Int)}},
	}, func(c *Context, args []types.Value) (types.Value, error) {
		if entry := c.Catalog.Snapshot.Entry(c.Catalog.SchemaKey(args[0].Bytes)); entry != nil {
			return integer(entry.Schema.ID), nil
		}
		return types.Null, nil
	})
}
