package deploy

import (
	"cmp"
	"slices"

	"mppd/internal/control/catalog"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dependency"
)

// A stage is the statements of one kind. Within the stages, a definition also moves ahead of those that use it.
type stage int

const (
	before stage = iota
	databaseOptions
	drops
	logins
	users
	roles
	schemas
	credentials
	sources
	sequences
	tables
	tableChanges
	foreignKeys
	modules
	procedures
	groups
	others
	policies
	owners
	permissions
	after
)

func stageOf(statement ast.Statement) stage {
	switch s := statement.(type) {
	case *ast.AlterDatabase, *ast.MasterKey:
		return databaseOptions
	case *ast.DefineLogin:
		return logins
	case *ast.CreatePrincipal:
		return either(s.Class == ast.UserClass, users, roles)
	case *ast.CreateSchema:
		return schemas
	case *ast.DefineExternal:
		return either(s.Kind == ast.CredentialObject, credentials, sources)
	case *ast.DefineSequence:
		return either(s.Create && s.Options.OwnedBy == nil, sequences, tableChanges)
	case *ast.CreateTable, *ast.CreateExternalTable:
		return tables
	case *ast.CreateIndex, *ast.CreateStatistics:
		return tableChanges
	case *ast.AlterTable:
		return either(len(dependency.Names(s)) == 1, tableChanges, foreignKeys)
	case *ast.CreateView, *ast.CreateMaterialized:
		return modules
	case *ast.CreateRoutine:
		return either(s.Kind == ast.FunctionObject, modules, procedures)
	case *ast.Workload:
		return either(s.IsClassifier, permissions, groups)
	case *ast.DefinePolicy:
		return policies
	case *ast.SetOwner: // which drops the permissions that are there
		return owners
	case *ast.Grant, *ast.Membership:
		return permissions
	case *ast.If: // which guards a definition, as a rule
		return stageOf(guarded(s))
	case nil: // so that a syntax error is reported ahead of the errors that it causes
		return databaseOptions
	}
	return others
}

func either(test bool, yes, no stage) stage {
	if test {
		return yes
	}
	return no
}

// guarded returns the first statement that an IF runs.
func guarded(s *ast.If) ast.Statement {
	if block, ok := s.Then.Statement.(*ast.Block); ok && len(block.Steps) > 0 {
		return block.Steps[0].Statement
	}
	return s.Then.Statement
}

// definedBy returns the table, view or routine that a statement creates, or nil.
func definedBy(statement ast.Statement) ast.Name {
	switch s := statement.(type) {
	case *ast.CreateTable:
		return s.Name
	case *ast.CreateExternalTable:
		return s.Table.Name
	case *ast.CreateView:
		return s.Name
	case *ast.CreateMaterialized:
		return s.Name
	case *ast.CreateRoutine:
		return s.Name
	case *ast.If:
		return definedBy(guarded(s))
	}
	return nil
}

// isDrop reports whether a statement drops something, as a file may do before it creates that again.
func isDrop(statement ast.Statement) bool {
	switch s := statement.(type) {
	case *ast.Drop, *ast.DropExternalTable:
		return true
	case *ast.If:
		return isDrop(guarded(s))
	}
	return false
}

func (d *Deployment) ordered() []unit {
	units := slices.Clone(d.units)
	for i, u := range units {
		if u.stage == others && isDrop(u.statement) {
			units[i].stage = drops
		}
	}
	slices.SortStableFunc(units, func(a, b unit) int { return cmp.Compare(a.stage, b.stage) })
	return dependency.Sort(units, catalog.SearchPath, describe)
}

func describe(u unit) dependency.Definition {
	name := definedBy(u.statement)
	if name == nil || u.stage == before || u.stage == after || u.stage == procedures {
		return dependency.Definition{}
	}
	return dependency.Definition{Schema: cmp.Or(name.Qualifier(1), catalog.SearchPath[0]), Name: name.Last().Text, Uses: dependency.Names(u.statement)}
}
