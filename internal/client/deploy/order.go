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
	if isAboutTemporary(statement) { // which is a step of a script, and not part of the schema
		return others
	}
	switch s := statement.(type) {
	case *ast.Drop, *ast.DropExternalTable: // as a file may have before it creates that again
		return drops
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
	case nil: // so that a syntax error is reported ahead of the errors that it causes
		return databaseOptions
	}
	return others
}

func isAboutTemporary(statement ast.Statement) bool {
	switch statement.(type) {
	case *ast.CreateTable, *ast.CreateIndex, *ast.CreateStatistics, *ast.AlterTable, *ast.Drop:
		return slices.ContainsFunc(dependency.Names(statement), catalog.IsTemporary)
	}
	return false
}

func either(test bool, yes, no stage) stage {
	if test {
		return yes
	}
	return no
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
	}
	return nil
}

func schemaOf(name ast.Name) string { return cmp.Or(name.Qualifier(1), catalog.SearchPath[0]) }

func (d *Deployment) ordered() []unit {
	units := slices.Clone(d.units)
	slices.SortStableFunc(units, func(a, b unit) int { return cmp.Compare(a.stage, b.stage) })
	return dependency.Sort(units, catalog.SearchPath, describe)
}

func describe(u unit) dependency.Definition {
	name := definedBy(u.subject)
	if name == nil || u.stage == before || u.stage == after || u.stage == procedures || u.stage == others {
		return dependency.Definition{}
	}
	uses := dependency.Names(u.statement)
	if u.subject != u.statement { // it may have been inside a string
		uses = append(uses, dependency.Names(u.subject)...)
	}
	return dependency.Definition{Schema: schemaOf(name), Name: name.Last().Text, Uses: uses}
}
