package admin

import (
	_ "embed"
	"strings"

	"mppd/internal/control/statement"
	"mppd/internal/control/system"
	"mppd/internal/data/types"
)

//go:embed catalog.sql
var catalogProcedures string

// laterNames are those by which newer drivers call a procedure that gives them the same.
var laterNames = map[string][]string{
	"sp_columns": {"sp_columns_90"}, "sp_datatype_info": {"sp_datatype_info_90", "sp_datatype_info_100"},
	"sp_statistics": {"sp_statistics_100"}, "sp_special_columns": {"sp_special_columns_90", "sp_special_columns_100"},
	"sp_sproc_columns":       {"sp_sproc_columns_90", "sp_sproc_columns_100"},
	"sp_tablecollations_100": {"sp_tablecollations", "sp_tablecollations_90"},
}

func init() {
	for text := range strings.SplitSeq(catalogProcedures, "\nGO\n") {
		_, rest, _ := strings.Cut(text, "CREATE PROCEDURE ")
		name := rest[:strings.IndexAny(rest, " \n")]
		for _, name := range append(laterNames[name], name) {
			statement.RegisterWrittenProcedure(name, text)
		}
	}
	statement.RegisterProcedure("sp_describe_first_result_set", "@tsql nvarchar(max), @params nvarchar(max) = NULL, @browse_information_mode tinyint = 0",
		statement.ReadsDatabase, func(r statement.Request, args []types.Value) error {
			fields, err := r.FirstResult(args[0].Bytes, args[1].Bytes)
			if err != nil {
				return err
			}
			return sendReport(r, system.ResultReport(fields, args[2].Int() != 0), nil)
		})
	statement.RegisterProcedure("sp_describe_undeclared_parameters", "@tsql nvarchar(max), @params nvarchar(max) = NULL",
		statement.ReadsDatabase, func(r statement.Request, args []types.Value) error {
			params, err := r.UndeclaredParameters(args[0].Bytes, args[1].Bytes)
			if err != nil {
				return err
			}
			return sendReport(r, system.ParameterReport(params), nil)
		})
}
