package admin

import (
	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/system/monitor"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

var planFields = statement.TextFields("ExecutionPlan")

func init() {
	statement.Register(statement.Handler[*ast.Diagnose]{
		Access: statement.ReadsDatabase,
		Authorize: func(r statement.Request, _ *ast.Diagnose) error {
			return permit.OnDatabase(r, schema.ViewDatabaseState)
		},
		Run: showRunningPlan,
		Describe: func(statement.Request, *ast.Diagnose) (planner.Description, error) {
			return planner.Description{Fields: planFields}, nil
		},
	})
}

// showRunningPlan gives the step that a session is running, which is the same in every distribution.
func showRunningPlan(r statement.Request, s *ast.Diagnose) (statement.Completion, error) {
	if s.Command != "PDW_SHOWEXECUTIONPLAN" {
		return statement.None, sqlerr.Unsupported("DBCC %s", s.Command).At(s.Offset())
	}
	usage := sqlerr.New(sqlerr.InvalidParameter, "DBCC %s takes the numbers of a distribution and a session", s.Command).At(s.Offset())
	if len(s.Args) != 2 {
		return statement.None, usage
	}
	session, err := statement.Evaluate(r, s.Args[1])
	if err != nil {
		return statement.None, err
	}
	if !session.Type.IsInteger() {
		return statement.None, usage
	}
	return statement.Done("DBCC"), statement.SendText(r, planFields, monitor.RunningSteps(r.System(), int(session.Value.Int())))
}
