package monitor

import (
	"cmp"
	"strings"

	"mppd/internal/control/activity"
	"mppd/internal/control/procedure"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser"
)

func init() {
	defineTable("sys.dm_operation_status", `session_activity_id nvarchar(32) NOT NULL, resource_type int NOT NULL,
		resource_type_desc nvarchar(2048), major_resource_id sysname, minor_resource_id sysname, operation nvarchar(60), state tinyint NOT NULL,
		state_desc nvarchar(120), percent_complete int, error_code int, error_desc nvarchar(2048), is_user_error bit,
		start_time datetime NOT NULL, last_modify_time datetime NOT NULL`, operationRows)
}

// operationRows lists the recent statements on whole databases, for scripts that wait for one to end.
func operationRows(c *reader, add func(...types.Value)) error {
	const inProgress, completed, failed = 1, 2, 3
	for _, r := range c.Activity.Requests(c.Oversees) {
		operation, database := databaseOperation(&r)
		if operation == "" {
			continue
		}
		state, description, percent, number := completed, "COMPLETED", 100, 0
		switch {
		case r.Code != "":
			state, description, number = failed, "FAILED", procedure.Classify(sqlerr.New(r.Code, "")).Number
		case r.Ended.IsZero():
			state, description, percent = inProgress, "IN_PROGRESS", 0
		}
		add(requestID(r.ID), integer(0), text("Database"), text(database), types.Null, text(operation), integer(state), text(description),
			integer(percent), integer(number), onlyIf(state == failed, text(r.Failure())), types.BoolValue(state == failed),
			moment(r.Submitted), moment(cmp.Or(r.Ended, r.Submitted)))
	}
	return nil
}

func databaseOperation(r *activity.Request) (operation, database string) {
	if !strings.Contains(strings.ToUpper(r.Command()), "DATABASE") { // which spares most of them the parser
		return "", ""
	}
	steps, _ := parser.Script(r.Command(), r.Dialect.Only())
	if len(steps) != 1 {
		return "", ""
	}
	switch s := steps[0].Statement.(type) {
	case *ast.CreateDatabase:
		return "CREATE DATABASE", s.Name.Text
	case *ast.AlterDatabase:
		return "ALTER DATABASE", s.Name.Text
	case *ast.Drop:
		if s.Kind == ast.DatabaseObject {
			return "DROP DATABASE", s.Names[0].Last().Text
		}
	}
	return "", ""
}
