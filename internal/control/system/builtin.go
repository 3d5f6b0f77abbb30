package system

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"unicode"

	"mppd/internal/control/procedure"
	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/function"
	"mppd/internal/sql/schema"
)

// The objects that every database has: views, procedures and functions.

var (
	procedureNames = slices.Clone(procedure.BuiltIn)

	aggregateKind = objectKind{"AF", "AGGREGATE_FUNCTION"}
)

// ListProcedure adds a system procedure to the catalog. It is for init functions.
func ListProcedure(name string) { procedureNames = append(procedureNames, name) }

// builtIns lists them all, by schema and name. A view keeps its name from a function that has the same.
var builtIns = sync.OnceValue(func() (list []object) {
	for _, views := range []map[string]*schema.Entry{entries, tsqlEntries} {
		for _, key := range slices.Sorted(maps.Keys(views)) {
			list = append(list, objectsOf(views[key])[0])
		}
	}
	routine := func(name string, kind objectKind) {
		if entries[collate.FoldName("sys."+name)] == nil {
			o := newObject("sys." + name)
			list = append(list, object{Object: o, kind: kind, entry: &schema.Entry{Routine: &schema.Routine{Object: o}}})
		}
	}
	for _, name := range slices.Sorted(slices.Values(procedureNames)) {
		routine(name, routineKinds[schema.Procedure])
	}
	for name := range function.Names() {
		switch {
		case name[0] != '@' && !unicode.IsLetter(rune(name[0])): // an operator
		case function.LookupScalar(name) != nil:
			routine(name, routineKinds[schema.ScalarFunction])
		case function.LookupTable(name) != nil:
			routine(name, routineKinds[schema.TableFunction])
		default:
			routine(name, aggregateKind)
		}
	}
	return list
})

func builtInViews() []object {
	return slices.DeleteFunc(slices.Clone(builtIns()), func(o object) bool { return o.kind != userView })
}

// systemProcedure finds one by any name that EXEC takes for it.
func systemProcedure(name ast.Name) (object, bool) {
	for _, o := range builtIns() {
		if o.kind == routineKinds[schema.Procedure] && procedure.IsSystemName(name, o.Name) {
			return o, true
		}
	}
	return object{}, false
}

func init() {
	builtInRows := func(list func() []object, more ...types.Value) maker {
		return func(c *Context, add func(...types.Value)) error {
			for _, o := range list() {
				add(c.objectRow(o, more...)...)
			}
			return nil
		}
	}
	builtInColumns := func(c *Context, add func(...types.Value)) error {
		for _, o := range builtInViews() {
			for _, column := range c.columnsOf(o) {
				add(columnRow(o, column)...)
			}
		}
		return nil
	}
	// Each has a view of the built-in ones, and one of those together with the users'.
	define := func(name, columns string, builtIn, own maker) {
		defineTable("sys.system_"+name, columns, builtIn)
		defineWithTempDB("sys.all_"+name, columns, func(c *Context, add func(...types.Value)) error {
			return cmp.Or(own(c, add), builtIn(c, add))
		})
	}
	define("objects", objectColumns, builtInRows(builtIns), objectRows)
	define("views", viewColumns, builtInRows(builtInViews, types.BoolValue(false)), viewRows)
	define("columns", columnColumns, builtInColumns, columnRows)
}
