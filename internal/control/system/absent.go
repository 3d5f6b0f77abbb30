package system

import (
	"fmt"
	"strings"

	"mppd/internal/data/types"
)

// Scripts join to views of things that the warehouse does not have. Those here have columns, and no rows.

var absentViews = map[string]string{
	"computed_columns": columnColumns + ", definition nvarchar(max), is_persisted bit",
	"synonyms":         objectColumns + ", base_object_name nvarchar(1035)",
	"triggers": `name sysname, object_id int, parent_class tinyint, parent_id int, type char(2), type_desc nvarchar(60),
		is_disabled bit, is_instead_of_trigger bit`,

	"query_store_query_text": `query_text_id bigint, query_sql_text nvarchar(max), statement_sql_handle varbinary(64),
		is_part_of_encrypted_module bit, has_restricted_text bit`,
	"query_store_query": `query_id bigint, query_text_id bigint, context_settings_id bigint, object_id bigint,
		batch_sql_handle varbinary(64), query_hash binary(8), is_internal_query bit, query_parameterization_type tinyint,
		query_parameterization_type_desc nvarchar(60), last_compile_batch_sql_handle varbinary(64),
		last_compile_batch_offset_start bigint, last_compile_batch_offset_end bigint, max_compile_memory_kb bigint, ` +
		compileColumns + measures("last", "bind_duration bind_cpu_time optimize_duration optimize_cpu_time compile_memory_kb"),
	"query_store_plan": `plan_id bigint, query_id bigint, plan_group_id bigint, engine_version nvarchar(32),
		compatibility_level smallint, query_plan_hash binary(8), query_plan nvarchar(max), is_online_index_plan bit,
		is_trivial_plan bit, is_parallel_plan bit, is_forced_plan bit, is_natively_compiled bit, force_failure_count bigint,
		last_force_failure_reason int, last_force_failure_reason_desc nvarchar(128), plan_forcing_type int,
		plan_forcing_type_desc nvarchar(60), ` + compileColumns,
	"query_store_runtime_stats": `runtime_stats_id bigint, plan_id bigint, runtime_stats_interval_id bigint, execution_type tinyint,
		execution_type_desc nvarchar(128), first_execution_time datetimeoffset, last_execution_time datetimeoffset,
		count_executions bigint` + measures("last min max stdev", `duration cpu_time logical_io_reads logical_io_writes
		physical_io_reads clr_time dop query_max_used_memory rowcount log_bytes_used tempdb_space_used`),
	"query_store_runtime_stats_interval": `runtime_stats_interval_id bigint, start_time datetimeoffset, end_time datetimeoffset,
		comment nvarchar(32)`,

	"dm_pdw_wait_stats": `pdw_node_id int, wait_name nvarchar(255), max_wait_time bigint, request_count bigint, signal_time bigint,
		completed_count bigint, wait_time bigint`,
}

const compileColumns = `initial_compile_start_time datetimeoffset, last_compile_start_time datetimeoffset,
	last_execution_time datetimeoffset, count_compiles bigint, avg_compile_duration float, last_compile_duration bigint`

// measures spells the Query Store's columns for the average of some quantities, and for their other summaries.
func measures(summaries, quantities string) string {
	var columns strings.Builder
	for quantity := range strings.FieldsSeq(quantities) {
		for summary := range strings.FieldsSeq("avg " + summaries) {
			t := "bigint"
			if summary == "avg" || summary == "stdev" {
				t = "float"
			}
			fmt.Fprintf(&columns, ", %s_%s %s", summary, quantity, t)
		}
	}
	return columns.String()
}

func init() {
	for name, columns := range absentViews {
		defineTable("sys."+name, columns, func(*Context, func(...types.Value)) error { return nil })
	}
}
