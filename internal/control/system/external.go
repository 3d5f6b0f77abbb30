package system

import (
	"cmp"
	"strings"

	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

// perExternal makes a view of credentials, data sources or file formats, for those who may manage or inspect them.
func perExternal(manage schema.Permission, row func(*Context, *schema.Entry) []types.Value) maker {
	return func(c *Context, add func(...types.Value)) error {
		if whole := c.Catalog.Whole(); !c.Catalog.Holds(manage, whole) && !c.Catalog.Holds(schema.ViewDefinition, whole) {
			return nil
		}
		for _, entry := range c.Catalog.Externals() {
			if values := row(c, entry); values != nil {
				add(values...)
			}
		}
		return nil
	}
}

// externalID returns the number of a credential, data source or file format, or zero.
func (c *Context) externalID(kind ast.ObjectKind, name string) types.Value {
	switch entry, _ := c.Catalog.External(kind, name); {
	case entry == nil:
		return integer(0)
	case entry.Credential != nil:
		return integer(entry.Credential.ID)
	case entry.DataSource != nil:
		return integer(entry.DataSource.ID)
	default:
		return integer(entry.FileFormat.ID)
	}
}

// shownLocation leaves out what follows a question mark, where a signature may have been pasted.
func shownLocation(location string) types.Value {
	path, _, _ := strings.Cut(location, "?")
	return optionalText(path)
}

func credentialRow(_ *Context, entry *schema.Entry) []types.Value {
	k := entry.Credential
	if k == nil {
		return nil
	}
	return []types.Value{
		text(k.Name), integer(schema.DBO), integer(k.ID), text(k.Identity), integer(k.Created), integer(k.Modified), types.Null, types.Null,
	}
}

func dataSourceRow(c *Context, entry *schema.Entry) []types.Value {
	source := entry.DataSource
	if source == nil {
		return nil
	}
	code, description := 6, "NONE"
	if source.Hadoop {
		code, description = 0, "HADOOP"
	}
	return []types.Value{
		integer(source.ID), text(source.Name), shownLocation(source.Location), text(description), integer(code),
		types.Null, c.externalID(ast.CredentialObject, source.Credential), types.Null, types.Null,
	}
}

func fileFormatRow(_ *Context, entry *schema.Entry) []types.Value {
	f := entry.FileFormat
	if f == nil {
		return nil
	}
	row := []types.Value{integer(f.ID), text(f.Name), text(string(f.Type))}
	serDe, codec := optionalText(f.SerDe), optionalText(string(f.Codec))
	if f.Type != schema.DelimitedText {
		null := types.Null
		return append(row, null, null, null, null, serDe, null, null, codec, null)
	}
	encoding := "UTF8"
	if f.Text.UTF16 {
		encoding = "UTF16"
	}
	return append(row, text(f.Text.FieldTerminator), text(f.Text.Quote), text(f.Text.DatePattern), types.BoolValue(f.Text.UseTypeDefault),
		serDe, text(cmp.Or(f.Text.RowTerminator, `\n`)), text(encoding), codec, integer(f.Text.SkipLines+1))
}

func externalTableRows(c *Context, add func(...types.Value)) error {
	for o := range c.objects(userTable) {
		table := o.entry.Table
		e := table.External
		if e == nil {
			continue
		}
		rejectType, sample := "VALUE", types.Null
		if e.Rejects.Sample > 0 {
			rejectType, sample = "PERCENTAGE", integer(e.Rejects.Sample)
		}
		add(c.objectRow(o, integer(table.NextColumnID()-1), types.BoolValue(true),
			c.externalID(ast.DataSourceObject, e.DataSource), c.externalID(ast.FileFormatObject, e.FileFormat), shownLocation(e.Location),
			text(rejectType), types.FloatValue(e.Rejects.Value), sample, shownLocation(e.RejectsFolder))...)
	}
	return nil
}

func init() {
	defineTable("sys.external_tables", objectColumns+`, max_column_id_used int, uses_ansi_nulls bit, data_source_id int NOT NULL,
		file_format_id int, location nvarchar(4000), reject_type nvarchar(20), reject_value float, reject_sample_value int,
		rejected_row_location nvarchar(4000)`, externalTableRows)
	defineTable("sys.external_data_sources", `data_source_id int NOT NULL, name sysname NOT NULL, location nvarchar(4000),
		type_desc nvarchar(255), type tinyint NOT NULL, resource_manager_location nvarchar(4000), credential_id int NOT NULL,
		database_name sysname, shard_map_name sysname`, perExternal(schema.AlterAnySource, dataSourceRow))
	defineTable("sys.external_file_formats", `file_format_id int NOT NULL, name sysname NOT NULL, format_type nvarchar(100) NOT NULL,
		field_terminator nvarchar(max), string_delimiter nvarchar(max), date_format nvarchar(max), use_type_default bit,
		serde_method nvarchar(255), row_terminator nvarchar(max), encoding nvarchar(10), data_compression nvarchar(255), first_row int`,
		perExternal(schema.AlterAnyFormat, fileFormatRow))
	for _, name := range []string{"sys.database_scoped_credentials", "sys.database_credentials"} {
		defineTable(name, `name sysname NOT NULL, principal_id int, credential_id int NOT NULL, credential_identity nvarchar(4000),
			create_date datetime NOT NULL, modify_date datetime NOT NULL, target_type nvarchar(100), target_id int`,
			perExternal(schema.Control, credentialRow))
	}
}
