// Package admin runs the statements that look after the warehouse: backups, workload groups, KILL and DBCC.
package admin

import (
	"slices"
	"strings"

	"mppd/internal/compute"
	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/system"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.Inspect]{
		Access:    statement.ReadsDatabase,
		Authorize: toInspect,
		Run:       inspect,
		Describe: func(_ statement.Request, s *ast.Inspect) (planner.Description, error) {
			return planner.Description{Fields: reportFields(system.ReportFor(s))}, nil
		},
	})
	statement.RegisterProcedure("sp_spaceused", "@objname nvarchar(776) = NULL", statement.ReadsDatabase, spSpaceUsed)
	statement.RegisterProcedure("sp_helptext", "@objname nvarchar(776)", statement.ReadsDatabase, spHelpText)
}

func toInspect(r statement.Request, s *ast.Inspect) error {
	switch {
	case s.Command == ast.DropCleanBuffers || s.Command == ast.FreeProcCache:
		return permit.OnlyAdministrator()
	case s.Table != nil:
		if entry, _ := r.Catalog().Find(s.Table); entry != nil && !r.Catalog().Sees(entry.Relation()) {
			return permit.OnEntry(r, entry, schema.ViewDefinition)
		}
	}
	return permit.OnDatabase(r, schema.ViewDatabaseState)
}

func reportFields(report *system.Report) (fields []plan.Field) {
	if report == nil {
		return nil
	}
	for _, c := range report.Columns {
		fields = append(fields, plan.Field{Name: c.Name, Column: &expr.Column{Name: c.Name, Type: c.Type}})
	}
	return fields
}

func inspect(r statement.Request, s *ast.Inspect) (statement.Completion, error) {
	switch s.Command {
	case ast.DropCleanBuffers:
		return statement.Done("DBCC"), r.Server().Dispatcher.EmptyCaches(r.Context())
	case ast.FreeProcCache:
		r.Planner().Cache.Purge()
	default:
		return statement.Done("DBCC"), sendReport(r, system.ReportFor(s), s.Table)
	}
	return statement.Done("DBCC"), nil
}

func sendReport(r statement.Request, report *system.Report, name ast.Name) error {
	var table *schema.Table
	if name != nil {
		entry, err := r.Catalog().Relation(name)
		if err != nil {
			return err
		}
		if table = entry.Table; table == nil || table.System {
			return sqlerr.New(sqlerr.WrongObjectType, "%q is not a stored table", name).At(name.Offset())
		}
	}
	out, err := r.Client().Rows(reportFields(report))
	if err != nil {
		return err
	}
	a := vector.NewArena(r.Server().Store.Memory())
	defer a.Release()
	return report.Rows(r.System(), table, a, func(b *vector.Batch) error { return compute.Send(out, a, b) })
}

func spHelpText(r statement.Request, args []types.Value) error {
	text := &ast.Literal{Kind: ast.StringLiteral, Text: args[0].Bytes}
	call := func(name string, arg ast.Expr) ast.Expr {
		return &ast.Call{Name: ast.Name{{Text: name}}, Args: []ast.Expr{arg}}
	}
	definition, err := statement.Evaluate(r, call("OBJECT_DEFINITION", call("OBJECT_ID", text)))
	if err != nil {
		return err
	} else if definition.Value.Null {
		return sqlerr.New(sqlerr.UndefinedObject, "there is no view, procedure or function named %q", text.Text)
	}
	return statement.SendText(r, statement.TextFields("Text"), slices.Collect(strings.SplitSeq(strings.ReplaceAll(definition.Value.Bytes, "\r\n", "\n"), "\n")))
}

func spSpaceUsed(r statement.Request, args []types.Value) error {
	if args[0].Null {
		return sendReport(r, &system.DatabaseSize, nil)
	}
	name, err := statement.ObjectName(args[0])
	if err != nil {
		return err
	}
	return sendReport(r, &system.TableSize, name)
}
