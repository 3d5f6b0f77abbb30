package pgcatalog

import (
	"maps"
	"slices"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/compound"
	"mppd/internal/data/pgtype"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	defineView(1247, "pg_catalog.pg_type", `oid oid, typname name, typnamespace oid = 11, typowner oid = 10, typlen int2,
		typbyval bool, typtype "char", typcategory "char", typispreferred bool = f, typisdefined bool = t, typdelim "char",
		typrelid oid = 0, typsubscript regproc, typelem oid, typarray oid, typinput regproc, typoutput regproc,
		typreceive regproc, typsend regproc, typmodin regproc, typmodout regproc, typanalyze regproc, typalign "char" = i,
		typstorage "char", typnotnull bool = f, typbasetype oid = 0, typtypmod int4 = -1, typndims int4 = 0, typcollation oid,
		typdefaultbin pg_node_tree = NULL, typdefault text = NULL, typacl aclitem[] = NULL`, typeRows)
	defineView(3456, "pg_catalog.pg_collation", `oid oid, collname name, collnamespace oid = 11, collowner oid = 10,
		collprovider "char" = d, collisdeterministic bool, collencoding int4 = -1, collcollate text = NULL, collctype text = NULL,
		colliculocale text = NULL, collicurules text = NULL, collversion text = NULL`, collationRows)
	topic.Define("PG_TYPEOF").Does("Gives the type that a value is sent as.", "pg_typeof(1.5)", "numeric").
		On("any", function.Returns(types.RegType), func(c *function.Call) (*vector.Vector, error) {
			t := pgtype.Of(c.Types[0])
			return vector.Repeat(c.Arena, types.RegType, compound.Reference(t.OID, t.SQLName), c.Len), nil
		}).SeeingNulls()
	defineLookup("FORMAT_TYPE", "regtype, integer", types.Text,
		func(_ *Context, args []types.Value) types.Value {
			t, err := pgtype.Lookup(oidIn(args[0]))
			switch {
			case args[0].Null:
				return null
			case oidIn(args[0]) == 0:
				return text("-")
			case err != nil:
				return text("???")
			case args[1].Null:
				return text(t.SQLName)
			}
			return text(t.Format(int32(args[1].Int())))
		}).Does("Spells a type, with a modifier that may be NULL.", "format_type(1043, 24)", "character varying(20)").SeeingNulls()
}

const firstCollationOID = 9100

func collationRows(c *Context, add adder) {
	isExact := func(collation collate.Collation) types.Value {
		return flag(!collation.IgnoresCase() && !collation.IgnoresAccents())
	}
	listed := map[collate.Collation]bool{c.Catalog.Of.Collation: true, collate.C: true, types.Text.Collation: true}
	for _, name := range []string{"BIN2", "CI_AS", "CI_AI", "CS_AS", "CS_AI"} {
		collation, _ := collate.Lookup("Latin1_General_" + name)
		listed[collation] = true
	}
	for r := range c.each((*relation).isStored) {
		for _, column := range r.table.Columns {
			if column.Type.IsText() {
				listed[column.Type.Collation] = true
			}
		}
	}
	add(number(defaultCollationOID), text("default"), isExact(c.defaultCollation()))
	for _, collation := range slices.Sorted(maps.Keys(listed)) {
		add(number(firstCollationOID+int(collation)), text(collation.String()), isExact(collation))
	}
}

// defaultCollation is the one that "default" stands for.
func (c *Context) defaultCollation() collate.Collation {
	if c.model().key.portable {
		return collate.C
	}
	return c.Catalog.Of.Collation
}

// collationOID is that of "default" for text of the default collation, and zero for a type that has none.
func (c *Context) collationOID(t types.Type) uint32 {
	if t.IsArray() {
		t = t.Element()
	}
	switch {
	case !t.IsText() || t.Domain != types.NoDomain && t.Domain != types.DomainName:
		return 0
	case t.Collation == c.defaultCollation() || t.Collation == collate.C && c.model().key.exactText || t.Domain == types.DomainName:
		return defaultCollationOID
	}
	return firstCollationOID + uint32(t.Collation)
}

// transferFunctions names the input, output, receive and send functions of a type, as PostgreSQL does.
func transferFunctions(t pgtype.Type) [4]string {
	stem := t.Name
	switch {
	case strings.HasPrefix(stem, "_"):
		stem = "array_"
	case t.Holds.IsTemporal() || strings.Contains(" interval numeric uuid json record void trigger pg_node_tree ", " "+stem+" "):
		stem += "_"
	}
	return [...]string{stem + "in", stem + "out", stem + "recv", stem + "send"}
}

func typeRows(c *Context, add adder) {
	none := procedureReference(0)
	for _, t := range pgtype.All() {
		kind, collation := byte('b'), min(c.collationOID(t.Holds), defaultCollationOID)
		if t.Category == 'P' || t.Category == 'X' {
			kind = 'p'
		}
		var transfer [4]types.Value
		for i, name := range transferFunctions(t) {
			transfer[i] = procedureReference(procedures().byName[name].oid)
		}
		add(number(t.OID), text(t.Name), number(t.Size), flag(isByValue(t)), char(kind), char(t.Category), char(','), none,
			number(t.Element().OID), number(t.ArrayOID), transfer[0], transfer[1], transfer[2], transfer[3], none, none, none,
			storage(t), number(collation))
	}
}
