package importer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"mppd/internal/data/list"
)

// The queries select * from the views whose columns differ between a pool and the versions of SQL Server.
type sqlServerCatalog struct {
	catalogReader
	isPool bool
}

const isNoResourceClass = "name NOT IN ('smallrc', 'mediumrc', 'largerc', 'xlargerc') AND name NOT LIKE 'staticrc[1-8]0'"

func (s *sqlServer) Catalog(ctx context.Context, schemas []string) (*Catalog, error) {
	const poolEdition = 6
	c := &sqlServerCatalog{catalogReader: newCatalogReader(schemas, func(query string) ([]record, error) { return s.query(ctx, query) })}
	for _, r := range c.query(`SELECT CAST(SERVERPROPERTY('EngineEdition') AS int) AS edition,
		HAS_PERMS_BY_NAME(DB_NAME(), 'DATABASE', 'VIEW DEFINITION') AS sees_all`) {
		if !r.is("sees_all") {
			return nil, errors.New("the login lacks VIEW DEFINITION on the database, so objects could be missed with no sign of it")
		}
		c.isPool = r.number("edition") == poolEdition
	}
	for _, r := range c.query(`SELECT name AS schema_name FROM sys.schemas
		WHERE name NOT IN ('sys', 'INFORMATION_SCHEMA', 'guest', 'sysdiag', 'pg_catalog') AND name NOT LIKE 'db[_]%'
			OR schema_id IN (SELECT schema_id FROM sys.objects WHERE is_ms_shipped = 0) ORDER BY name`) {
		c.Schemas = append(c.Schemas, r["schema_name"])
	}
	c.readTables()
	c.readColumns()
	c.readColumnParts()
	if c.isPool {
		c.readDistributions()
	}
	c.readIndexes()
	c.readForeignKeys()
	c.readModules()
	c.readSequences()
	c.readProperties()
	c.listTheRest()
	return &c.Catalog, c.err
}

func (c *sqlServerCatalog) readTables() {
	for _, r := range c.query(`SELECT t.object_id, SCHEMA_NAME(t.schema_id) AS schema_name, t.name, t.is_external, p.row_count
		FROM sys.tables AS t
		LEFT JOIN (SELECT object_id, SUM([rows]) AS row_count FROM sys.partitions WHERE index_id <= 1 GROUP BY object_id) AS p ON p.object_id = t.object_id
		WHERE t.is_ms_shipped = 0 ORDER BY 2, 3`) {
		if r.is("is_external") {
			c.omit("external table", r.name().String(), "its rows are in files, and the secret of its data source cannot be read")
		} else {
			c.addTable(r)
		}
	}
}

func (c *sqlServerCatalog) readColumns() {
	for t, r := range c.ofTables(`SELECT c.object_id, c.name, COALESCE(TYPE_NAME(c.system_type_id), TYPE_NAME(c.user_type_id)) AS type,
		c.max_length, c.precision, c.scale, c.collation_name, c.is_nullable, c.is_computed,
		CAST(i.seed_value AS varchar(40)) AS seed, CAST(i.increment_value AS varchar(40)) AS step
		FROM sys.columns AS c LEFT JOIN sys.identity_columns AS i ON i.object_id = c.object_id AND i.column_id = c.column_id
		ORDER BY c.object_id, c.column_id`) {
		column, isKept := sqlServerColumn(r)
		name := t.String() + "." + column.Name
		if !isKept {
			c.omit("type of", name, "its "+r["type"]+" values are copied as text")
		}
		if r["collation_name"] != "" {
			column.Definition += " COLLATE " + r["collation_name"]
		}
		switch {
		case r.is("is_computed"):
			c.omit("computed column", name, "its values are copied, but not its expression")
		case r["seed"] != "" && (r["type"] == "int" || r["type"] == "bigint"):
			t.hasIdentity = true
			column.Definition += fmt.Sprintf(" IDENTITY(%s, %s)", r["seed"], r["step"])
		case r["seed"] != "":
			c.omit("identity", name, "a table has one, of int or bigint")
		}
		if !r.is("is_nullable") {
			column.Definition += " NOT NULL"
		}
		t.Columns = append(t.Columns, column)
	}
}

// readColumnParts reads defaults, checks and masks.
func (c *sqlServerCatalog) readColumnParts() {
	for t, r := range c.ofTables(`SELECT parent_object_id AS object_id, name, is_system_named, definition,
		COL_NAME(parent_object_id, parent_column_id) AS column_name FROM sys.default_constraints`) {
		value := strings.TrimSuffix(strings.TrimPrefix(r["definition"], "("), ")") // which the catalog always adds
		t.alter("default", r["column_name"], addConstraint(r)+"DEFAULT "+value+" FOR "+quote(r["column_name"]))
	}
	for t, r := range c.ofTables("SELECT parent_object_id AS object_id, name, is_system_named, definition FROM sys.check_constraints WHERE is_disabled = 0") {
		t.alter("constraint", r["name"], addConstraint(r)+"CHECK ("+r["definition"]+")")
	}
	for t, r := range c.ofTables(`SELECT object_id, name, masking_function, HAS_PERMS_BY_NAME(DB_NAME(), 'DATABASE', 'UNMASK') AS sees_values
		FROM sys.masked_columns WHERE is_masked = 1`) {
		t.alter("mask", r["name"], "ALTER COLUMN "+quote(r["name"])+" ADD MASKED WITH (FUNCTION = "+literal(r["masking_function"])+")")
		if !r.is("sees_values") {
			t.Refusal = "it has masked columns, and the source's login lacks UNMASK on the database"
		}
	}
}

func addConstraint(r record) string {
	if r.is("is_system_named") {
		return "ADD "
	}
	return "ADD CONSTRAINT " + quote(r["name"]) + " "
}

func (c *sqlServerCatalog) readDistributions() {
	keys := map[*Table][]string{}
	for t, r := range c.ofTables(`SELECT object_id, COL_NAME(object_id, column_id) AS name FROM sys.pdw_column_distribution_properties
		WHERE distribution_ordinal > 0 ORDER BY object_id, distribution_ordinal`) {
		keys[t] = append(keys[t], quote(r["name"]))
	}
	for t, r := range c.ofTables("SELECT object_id, distribution_policy_desc AS policy FROM sys.pdw_table_distribution_properties") {
		if r["policy"] == "HASH" {
			r["policy"] += " (" + strings.Join(keys[t], ", ") + ")"
		}
		t.Design = append(t.Design, "DISTRIBUTION = "+r["policy"])
	}
}

// grouped collects the rows of a query by the values of some columns.
func (c *sqlServerCatalog) grouped(query string, by ...string) func(like record) []record {
	key := func(r record) string {
		return strings.Join(list.Map(by, func(column string) string { return r[column] }), " ")
	}
	groups := map[string][]record{}
	for _, r := range c.query(query) {
		groups[key(r)] = append(groups[key(r)], r)
	}
	return func(like record) []record { return groups[key(like)] }
}

func (c *sqlServerCatalog) readForeignKeys() {
	columnsOf := c.grouped(`SELECT constraint_object_id AS id, COL_NAME(parent_object_id, parent_column_id) AS own,
		COL_NAME(referenced_object_id, referenced_column_id) AS other FROM sys.foreign_key_columns ORDER BY constraint_column_id`, "id")
	for t, r := range c.ofTables(`SELECT object_id AS id, parent_object_id AS object_id, name,
		OBJECT_SCHEMA_NAME(referenced_object_id) AS other_schema, OBJECT_NAME(referenced_object_id) AS other_name FROM sys.foreign_keys`) {
		side := func(which string) string {
			return strings.Join(list.Map(columnsOf(r), func(column record) string { return quote(column[which]) }), ", ")
		}
		key := t.alteration("foreign key", r["name"], fmt.Sprintf("%sFOREIGN KEY (%s) REFERENCES %s (%s) NOT ENFORCED",
			addConstraint(r), side("own"), Name{r["other_schema"], r["other_name"]}.quoted(), side("other")))
		c.Objects = append(c.Objects, key)
		if !c.isPool {
			c.Omissions = append(c.Omissions, key.omitted(notEnforced))
		}
	}
}

var moduleKinds = map[string]string{"V": "view", "P": "procedure", "FN": "function", "IF": "function", "TF": "function"}

func (c *sqlServerCatalog) readModules() {
	for _, r := range c.query(`SELECT SCHEMA_NAME(o.schema_id) AS schema_name, o.name, RTRIM(o.type) AS type, o.type_desc, m.definition
		FROM sys.objects AS o LEFT JOIN sys.sql_modules AS m ON m.object_id = o.object_id
		WHERE o.is_ms_shipped = 0 AND o.type NOT IN ('U', 'ET', 'D', 'PK', 'UQ', 'F', 'C', 'SP', 'SO') ORDER BY o.create_date, o.object_id`) {
		o := Object{Kind: moduleKinds[r["type"]], Name: r.name(), SQL: r["definition"]}
		switch {
		case o.Kind == "":
			o.Kind = strings.ToLower(strings.ReplaceAll(r["type_desc"], "_", " "))
			c.Omissions = append(c.Omissions, o.omitted("no object of this kind is brought"))
		case o.SQL == "":
			c.Omissions = append(c.Omissions, o.omitted("its text is encrypted"))
		default:
			c.Objects = append(c.Objects, o)
		}
	}
}

func (c *sqlServerCatalog) readSequences() {
	if len(c.query("SELECT name FROM sys.objects WHERE type = 'SO'")) == 0 { // a pool has no sequences, and may lack their view
		return
	}
	for _, r := range c.query(`SELECT SCHEMA_NAME(schema_id) AS schema_name, name, is_cycling, TYPE_NAME(system_type_id) AS type,
		CAST(start_value AS varchar(40)) AS start_value, CAST(increment AS varchar(40)) AS increment,
		CAST(minimum_value AS varchar(40)) AS minimum_value, CAST(maximum_value AS varchar(40)) AS maximum_value,
		CAST(current_value AS varchar(40)) AS current_value, CAST(last_used_value AS varchar(40)) AS last_used_value FROM sys.sequences`) {
		c.addSequence(r, r["current_value"], r["last_used_value"] != "")
	}
}

// readProperties reads those of objects and their columns.
func (c *sqlServerCatalog) readProperties() {
	c.annotate("extended property of", `SELECT SCHEMA_NAME(o.schema_id) AS schema_name, o.name, COL_NAME(p.major_id, p.minor_id) AS column_name,
		p.name AS property, CAST(p.value AS nvarchar(max)) AS value,
		CASE o.type WHEN 'U' THEN 'TABLE' WHEN 'V' THEN 'VIEW' WHEN 'SO' THEN 'SEQUENCE' WHEN 'P' THEN 'PROCEDURE' ELSE 'FUNCTION' END AS kind
		FROM sys.extended_properties AS p JOIN sys.objects AS o ON o.object_id = p.major_id WHERE p.class = 1`,
		func(r record) string {
			args := []string{r["property"], r["value"], "SCHEMA", r["schema_name"], r["kind"], r["name"]}
			if r["column_name"] != "" {
				args = append(args, "COLUMN", r["column_name"])
			}
			return "EXEC sp_addextendedproperty " + strings.Join(list.Map(args, literal), ", ")
		})
	c.omitAll("extended property", "only those of tables, views, routines, sequences and columns are brought",
		`SELECT CONCAT(p.name, ' of ', COALESCE(o.name, LOWER(p.class_desc))) AS name FROM sys.extended_properties AS p
		LEFT JOIN sys.objects AS o ON o.object_id = p.major_id AND p.class IN (1, 2, 7) WHERE p.class <> 1 OR o.parent_object_id <> 0`)
}

func (c *sqlServerCatalog) listTheRest() {
	c.omitAll("security policy", "create it again; the copy has only the rows that it lets the source's login see",
		"SELECT SCHEMA_NAME(schema_id) AS schema_name, name FROM sys.security_policies")
	c.omitAll("user", noPasswords, "SELECT name FROM sys.database_principals WHERE type <> 'R' AND name NOT IN ('dbo', 'guest', 'sys', 'INFORMATION_SCHEMA')")
	c.omitAll("role", "create it again with its members, and grant its permissions",
		"SELECT name FROM sys.database_principals WHERE type = 'R' AND is_fixed_role = 0 AND name <> 'public' AND "+isNoResourceClass)
	c.omitAll("external data source", "its secret cannot be read", "SELECT name FROM sys.external_data_sources")
	c.omitAll("external file format", "create it again with its external tables", "SELECT name FROM sys.external_file_formats")
	if c.isPool {
		c.omitAll("workload group", "its shares are of another server's size; create it again with its classifiers",
			"SELECT name FROM sys.workload_management_workload_groups WHERE "+isNoResourceClass)
	}
}
