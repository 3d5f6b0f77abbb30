package system

import (
	"encoding/binary"
	"fmt"
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// typeReportColumns describes a type to a driver, and typeReport fills them. Each name may get a prefix.
const typeReportColumns = `%[1]ssystem_type_id int, %[1]ssystem_type_name nvarchar(256), %[1]smax_length smallint, %[1]sprecision tinyint, %[1]sscale tinyint, `

func typeReport(t types.Type) []types.Value {
	d, name := describeType(t), t.String()
	if d.bytes == types.Max {
		name = baseName(t) + "(max)"
	} else if t.Domain != types.NoDomain {
		name = t.Plain().String()
	}
	return []types.Value{integer(d.id), text(name), integer(d.bytes), integer(d.precision), integer(d.scale)}
}

// userTypeColumns are always NULL, as there are no users' types and no XML.
const userTypeColumns = `%[1]suser_type_id int, %[1]suser_type_database sysname, %[1]suser_type_schema sysname, %[1]suser_type_name sysname,
	%[1]sassembly_qualified_type_name nvarchar(4000), %[1]sxml_collection_id int, %[1]sxml_collection_database sysname,
	%[1]sxml_collection_schema sysname, %[1]sxml_collection_name sysname, `

func nulls(n int) []types.Value { return slices.Repeat([]types.Value{types.Null}, n) }

// wireReport gives a type's number and length in TDS.
func wireReport(t types.Type, notNull bool) []types.Value {
	return []types.Value{integer(odbcTypeOf(t).wire(notNull)), integer(int(uint16(describeType(t).bytes)))}
}

var (
	resultReport = newTable("sp.result", fmt.Sprintf("is_hidden bit, column_ordinal int, name sysname, is_nullable bit, "+typeReportColumns+
		"collation_name sysname, "+userTypeColumns+`is_xml_document bit, is_case_sensitive bit, is_fixed_length_clr_type bit,
		source_server sysname, source_database sysname, source_schema sysname, source_table sysname, source_column sysname,
		is_identity_column bit, is_part_of_unique_key bit, is_updateable bit, is_computed_column bit, is_sparse_column_set bit,
		ordinal_in_order_by_list smallint, order_by_is_descending smallint, order_by_list_length smallint,
		tds_type_id int, tds_length int, tds_collation_id int, tds_collation_sort_id tinyint`, ""))
	parameterReport = newTable("sp.parameters", fmt.Sprintf("parameter_ordinal int, name sysname, "+typeReportColumns+userTypeColumns+
		`suggested_is_xml_document bit, suggested_is_case_sensitive bit, suggested_is_fixed_length_clr_type bit, suggested_is_input bit,
		suggested_is_output bit, formal_parameter_name sysname, suggested_tds_type_id int, suggested_tds_length int`, "suggested_"))
)

// ResultReport is that of sp_describe_first_result_set. It may say where each column comes from.
func ResultReport(fields []plan.Field, withSources bool) *Report {
	return &Report{resultReport, func(c *Context, _ *schema.Table, add func(...types.Value)) {
		no := types.BoolValue(false)
		for i, f := range fields {
			t, source := asStored(f.Column.Type), nulls(5)
			if o, ok := c.objectByID(integer(f.Table)); ok && withSources {
				source = []types.Value{types.Null, text(c.Catalog.Of.Name), text(o.Schema), text(o.Name), text(c.columnsOf(o)[f.Position].Name)}
			}
			collation, isStored := t.Collation.Descriptor(), f.Table != 0
			add(slices.Concat(
				[]types.Value{no, integer(i + 1), optionalText(f.Name), types.BoolValue(!f.NotNull)}, typeReport(t), []types.Value{collationName(t)},
				nulls(9), []types.Value{no, types.BoolValue(t.IsText() && !t.Collation.IgnoresCase()), no}, source,
				[]types.Value{types.BoolValue(f.Identity), types.Null, types.BoolValue(isStored && !f.Identity), types.BoolValue(!isStored), no},
				nulls(3), wireReport(t, f.NotNull), []types.Value{
					onlyIf(t.IsText(), integer(int(binary.LittleEndian.Uint32(collation[:])))), onlyIf(t.IsText(), integer(int(collation[4]))),
				})...)
		}
	}}
}

// ParameterReport is that of sp_describe_undeclared_parameters.
func ParameterReport(params []schema.Parameter) *Report {
	return &Report{parameterReport, func(_ *Context, _ *schema.Table, add func(...types.Value)) {
		no := types.BoolValue(false)
		for i, p := range params {
			t := asStored(p.Type)
			add(slices.Concat([]types.Value{integer(i + 1), text(p.Name)}, typeReport(t), nulls(9),
				[]types.Value{no, no, no, types.BoolValue(true), no, types.Null}, wireReport(t, false))...)
		}
	}}
}
