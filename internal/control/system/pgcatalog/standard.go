package pgcatalog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/data/pgtype"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

// This file is information_schema. It lists only what users made, as T-SQL scripts expect and PostgreSQL's tools filter for.

// nulls spells columns of one type that are always NULL.
func nulls(t, names string) string {
	return strings.Join(strings.Fields(names), " "+t+" = NULL, ") + " " + t + " = NULL"
}

const (
	tableNames      = "table_catalog name, table_schema name, table_name name, "
	constraintNames = "constraint_catalog name, constraint_schema name, constraint_name name, "
)

func init() {
	defineView(13010, "information_schema.schemata", "catalog_name name, schema_name name, schema_owner name, "+
		nulls("name", "default_character_set_catalog default_character_set_schema default_character_set_name")+", sql_path text = NULL",
		func(c *Context, add adder) {
			for _, n := range c.model().namespaces {
				add(c.database(), text(n.name), c.roleName(ownerOID))
			}
		})
	defineView(13011, "information_schema.tables", tableNames+`table_type text, self_referencing_column_name name = NULL,
		reference_generation text = NULL, `+nulls("name", "user_defined_type_catalog user_defined_type_schema user_defined_type_name")+
		", is_insertable_into text, is_typed text = NO, commit_action text = NULL", tableRows)
	defineView(13012, "information_schema.views", tableNames+`view_definition text, check_option text = NONE, is_updatable text = NO,
		is_insertable_into text = NO, is_trigger_updatable text = NO, is_trigger_deletable text = NO,
		is_trigger_insertable_into text = NO`, func(c *Context, add adder) {
		for r := range c.each(func(r *relation) bool { return r.view != nil }) {
			add(c.database(), text(r.in.name), text(r.name), r.viewText())
		}
	})
	defineView(13013, "information_schema.columns", tableNames+`column_name name, ordinal_position int4, column_default text,
		is_nullable text, data_type text, character_maximum_length int4, character_octet_length int4, numeric_precision int4,
		numeric_precision_radix int4, numeric_scale int4, datetime_precision int4, interval_type text = NULL,
		interval_precision int4 = NULL, `+
		nulls("name", "character_set_catalog character_set_schema character_set_name collation_catalog collation_schema")+
		", collation_name name, "+nulls("name", "domain_catalog domain_schema domain_name")+
		", udt_catalog name, udt_schema name = pg_catalog, udt_name name, "+nulls("name", "scope_catalog scope_schema scope_name")+
		`, maximum_cardinality int4 = NULL, dtd_identifier name, is_self_referencing text = NO, is_identity text,
		identity_generation text, identity_start text, identity_increment text, identity_maximum text = NULL,
		identity_minimum text = NULL, identity_cycle text = NO, is_generated text = NEVER, generation_expression text = NULL,
		is_updatable text`, columnRows)
	defineView(13014, "information_schema.table_constraints", constraintNames+tableNames+
		"constraint_type text, is_deferrable text = NO, initially_deferred text = NO, enforced text, nulls_distinct text = NULL",
		func(c *Context, add adder) {
			for _, key := range c.model().constraints {
				add(slices.Concat(c.keyNames(key), c.tableNames(key.on), []types.Value{text(string(key.Kind)), yesOrNo(key.Enforced)})...)
			}
		})
	defineView(13015, "information_schema.key_column_usage", constraintNames+tableNames+
		"column_name name, ordinal_position int4, position_in_unique_constraint int4", keyColumnRows)
	defineView(13016, "information_schema.constraint_column_usage", tableNames+"column_name name, "+strings.TrimSuffix(constraintNames, ", "),
		func(c *Context, add adder) {
			for _, key := range c.model().constraints {
				r, columns := key.on, key.Columns
				if key.references != nil {
					r, columns = key.references, key.Referenced
				}
				for _, id := range columns {
					add(slices.Concat(c.tableNames(r), []types.Value{text(r.table.Column(id).Name)}, c.keyNames(key))...)
				}
			}
		})
	defineView(13017, "information_schema.referential_constraints", constraintNames+`unique_constraint_catalog name,
		unique_constraint_schema name, unique_constraint_name name, match_option text = NONE, update_rule text = NO ACTION,
		delete_rule text = NO ACTION`, func(c *Context, add adder) {
		for _, key := range c.model().constraints {
			unique := []types.Value{null, null, null}
			if key.index != nil && key.index.constraint != nil {
				unique = c.keyNames(key.index.constraint)
			}
			if key.references != nil {
				add(append(c.keyNames(key), unique...)...)
			}
		}
	})
	defineView(13018, "information_schema.character_sets", nulls("name", "character_set_catalog character_set_schema")+
		`, character_set_name name = UTF8, character_repertoire name = UCS, form_of_use name = UTF8, default_collate_catalog name,
		default_collate_schema name = pg_catalog, default_collate_name name`, func(c *Context, add adder) {
		add(c.database(), text(c.Catalog.Of.Collation.String()))
	})
	defineView(13019, "information_schema.check_constraints", constraintNames+"check_clause text", func(c *Context, add adder) {
		for _, key := range c.model().constraints {
			if key.check != nil {
				add(append(c.keyNames(key), text("("+key.check.Text+")"))...)
			}
		}
	})
	defineView(13021, "information_schema.routines", `specific_catalog name, specific_schema name, specific_name name,
		routine_catalog name, routine_schema name, routine_name name, routine_type text, data_type text, routine_body text = SQL,
		routine_definition text`, routineRows)
}

func routineRows(c *Context, add adder) {
	for _, entry := range c.Catalog.Relations() {
		r := entry.Routine
		if r == nil {
			continue
		}
		kind, result, definition := "FUNCTION", null, null
		switch r.Kind {
		case schema.Procedure:
			kind = "PROCEDURE"
		case schema.ScalarFunction:
			result = text(pgtype.Of(r.Returns).SQLName)
		case schema.TableFunction:
			result = text("record")
		}
		if c.Catalog.SeesDefinition(r.Object) {
			definition = text(r.Text)
		}
		add(c.database(), text(r.Schema), text(r.Name), c.database(), text(r.Schema), text(r.Name), text(kind), result, definition)
	}
}

func (c *Context) database() types.Value { return text(c.Catalog.Of.Name) }

func (c *Context) tableNames(r *relation) []types.Value {
	return []types.Value{c.database(), text(r.in.name), text(r.name)}
}

func (c *Context) keyNames(key *constraint) []types.Value {
	return []types.Value{c.database(), text(key.on.in.name), text(key.Name)}
}

func yesOrNo(b bool) types.Value {
	if b {
		return text("YES")
	}
	return text("NO")
}

func isUsersTableOrView(r *relation) bool {
	return r.isUsers() && r.kind != indexKind && r.kind != sequenceKind
}

func tableRows(c *Context, add adder) {
	for r := range c.each(isUsersTableOrView) {
		kind := "BASE TABLE"
		if r.view != nil {
			kind = "VIEW"
		} else if r.in.oid == temporaryOID {
			kind = "LOCAL TEMPORARY"
		}
		add(c.database(), text(r.in.name), text(r.name), text(kind), yesOrNo(r.isStored()))
	}
}

func columnRows(c *Context, add adder) {
	for r := range c.each(isUsersTableOrView) {
		for i, column := range r.columns() {
			t, m := pgtype.Of(column.Type), measure(column.Type)
			dataType, collation, generation, start, step := t.SQLName, null, null, null, null
			if column.Type.IsArray() {
				dataType = "ARRAY"
			}
			if c.collationOID(column.Type) > defaultCollationOID {
				collation = text(column.Type.Collation.String())
			}
			if id := column.Identity; id != nil {
				generation, start, step = text("ALWAYS"), text(strconv.FormatInt(id.Seed, 10)), text(strconv.FormatInt(id.Step, 10))
				if id.TakesValues {
					generation = text("BY DEFAULT")
				}
			}
			add(c.database(), text(r.in.name), text(r.name), text(column.Name), number(i+1), textOrNull(column.Default),
				yesOrNo(!column.NotNull), text(dataType), m.length, m.octets, m.precision, m.radix, m.scale, m.fraction, collation,
				c.database(), text(t.Name), text(strconv.Itoa(i+1)), yesOrNo(column.Identity != nil), generation, start, step,
				yesOrNo(r.isStored()))
		}
	}
}

// measures is what information_schema says of a type's size.
type measures struct{ length, octets, precision, radix, scale, fraction types.Value }

func measure(t types.Type) measures {
	const bytesPerCharacter, unlimited = 4, 1 << 30
	m := measures{null, null, null, null, null, null}
	switch {
	case t.IsText():
		m.length = types.Value{Null: t.Length == 0, Number: number(t.Length).Number}
		m.octets = number(cmp.Or(t.Length*bytesPerCharacter, unlimited))
	case t.Kind == types.KindBit:
	case t.IsInteger():
		m.precision, m.radix, m.scale = number(8*pgtype.Of(t).Size), number(2), number(0)
	case t.IsExact():
		m.precision, m.radix, m.scale = number(t.Precision), number(10), number(t.Scale)
	case t.Kind == types.KindReal:
		m.precision, m.radix = number(24), number(2)
	case t.IsFloat():
		m.precision, m.radix = number(53), number(2)
	case t.IsTemporal():
		m.fraction = number(max(pgtype.Modifier(t), 0))
	}
	return m
}

func keyColumnRows(c *Context, add adder) {
	for _, key := range c.model().constraints {
		if key.check != nil {
			continue
		}
		names := slices.Concat(c.keyNames(key), c.tableNames(key.on))
		for i, id := range key.Columns {
			inUnique := null
			if key.Kind == schema.ForeignKey && key.index != nil {
				inUnique = number(slices.Index(key.index.index.Columns(), key.Referenced[i]) + 1)
			}
			add(append(names, text(key.on.table.Column(id).Name), number(i+1), inUnique)...)
		}
	}
}
