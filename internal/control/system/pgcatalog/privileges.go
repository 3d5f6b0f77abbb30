package pgcatalog

import (
	"strings"

	"mppd/internal/data/types"
)

// A privilegeTest answers for the session's user, given the arguments that name the object. It gives NULL if there is none.
type privilegeTest func(c *Context, object []types.Value, privilege string) types.Value

func init() {
	definePrivilege("TABLE", "relation", "'pg_class', 'SELECT'", onRelation)
	definePrivilege("ANY_COLUMN", "relation", "'pg_class', 'SELECT'", onRelation)
	definePrivilege("COLUMN", "relation, text|relation, integer", "'pg_class', 'oid', 'SELECT'", onRelation)
	definePrivilege("SCHEMA", "schema", "'dbo', 'USAGE'", func(c *Context, object []types.Value, _ string) types.Value {
		return types.Value{Null: namespaceName(c, oidIn(object[0])) == "", Number: flag(true).Number}
	})
}

func onRelation(c *Context, object []types.Value, privilege string) types.Value {
	r := c.relation(object[0])
	if r == nil {
		return null
	}
	return flag(r.isUsers() || privilege == "SELECT")
}

// definePrivilege adds has_KIND_privilege([user,] object, privileges), which is true if the user has any of them.
func definePrivilege(kind, objects, example string, test privilegeTest) {
	var signatures []string
	for object := range strings.SplitSeq(objects, "|") {
		signatures = append(signatures, object+", text", "text, "+object+", text")
	}
	name, count := "HAS_"+kind+"_PRIVILEGE", strings.Count(signatures[0], ",")
	defineLookup(name, strings.Join(signatures, "|"), types.Bit, func(c *Context, args []types.Value) (has types.Value) {
		last := len(args) - 1
		for privilege := range strings.SplitSeq(strings.ToUpper(args[last].Bytes), ",") {
			if has = test(c, args[last-count:last], strings.TrimSpace(privilege)); has != flag(false) {
				break
			}
		}
		return has
	}).Does("Says whether the user has a privilege.", strings.ToLower(name)+"("+example+")", "t")
}
