package session

import (
	"maps"
	"strings"

	"mppd/internal/control/planner"
	"mppd/internal/control/settings"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/system"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

func init() {
	register(statement.UsesSession, set)
	register(statement.UsesSession, func(r *request, s *ast.Reset) (statement.Completion, error) {
		if s.All {
			r.settings.ResetAll()
			return statement.Done("RESET"), nil
		}
		return statement.Done("RESET"), change(r, s.Name, nil, settings.ForSession)
	})
	registerDescribed(statement.UsesSession, show, func(_ *request, s *ast.Show) (planner.Description, error) {
		return planner.Description{Fields: shownFields(s)}, nil
	})
	// There is no LISTEN, so there is never anything to stop listening to.
	register(statement.UsesSession, func(*request, *ast.Unlisten) (statement.Completion, error) { return statement.Done("UNLISTEN"), nil })
	statement.Register(statement.Handler[*ast.SetIdentityInsert]{
		Access: statement.ReadsDatabase,
		Authorize: func(r statement.Request, s *ast.SetIdentityInsert) error {
			return permit.OnObject(r, s.Table, schema.Alter)
		},
		Run: inSession(setIdentityInsert),
	})
	statement.RegisterProcedure("sp_set_session_context", "@key sysname, @value sql_variant, @read_only bit = 0", statement.UsesSession,
		func(r statement.Request, args []types.Value) error { return setContext(requestOf(r), args) })
}

// Set gives a setting the value that the client asked for as it connected.
func (s *Session) Set(name, value string) error {
	return s.settings.Set(name, &value, settings.AtStartup)
}

// SetClientDialect says which dialect the client is known to write. The login's default and the setting come before it.
func (s *Session) SetClientDialect(choice dialect.Choice) {
	if s.identity.login.Dialect == nil {
		s.settings.SetClientDialect(choice)
	}
}

func set(r *request, s *ast.Set) (statement.Completion, error) {
	scope, value := settings.ForSession, &s.Value
	if s.Local {
		scope = settings.ForTransaction
		warnIfIdle(r)
	}
	if s.ToDefault {
		value = nil
	}
	if s.From != nil {
		t, err := r.procedural.Variables.Type(s.From.Text)
		if err != nil {
			return statement.None, sqlerr.From(err).At(s.From.Offset())
		}
		value = new(convert.DisplayValue(r.procedural.Variables.Value(s.From.Text), t))
	}
	for _, name := range s.Names {
		if err := change(r, name, value, scope); err != nil {
			return statement.None, err
		}
	}
	return statement.Done("SET"), nil
}

func change(r *request, name ast.Ident, value *string, scope settings.Scope) error {
	kept := r.Settings().KeepsSnapshot
	if err := r.settings.Set(name.Text, value, scope); err != nil {
		return sqlerr.From(err).At(name.Offset())
	}
	if r.depth > 0 && r.txn != nil && r.Settings().KeepsSnapshot != kept {
		return sqlerr.New(sqlerr.ActiveTransaction, "the isolation level must be set before the transaction's first query")
	}
	return nil
}

func shownFields(s *ast.Show) []plan.Field {
	if s.All {
		return statement.TextFields("name", "setting", "description")
	}
	if which, err := settings.Find(s.Name.Text); err == nil {
		return statement.TextFields(which.Name)
	}
	return statement.TextFields(s.Name.Text)
}

func show(r *request, s *ast.Show) (statement.Completion, error) {
	if s.All {
		var names, values, docs []string
		for which, value := range r.settings.All() {
			names, values, docs = append(names, which.Name), append(values, value), append(docs, which.Doc)
		}
		return statement.Done("SHOW"), statement.SendText(r, shownFields(s), names, values, docs)
	}
	value, err := r.settings.Get(s.Name.Text)
	if err != nil {
		return statement.None, sqlerr.From(err).At(s.Name.Offset())
	}
	return statement.Done("SHOW"), statement.SendText(r, shownFields(s), []string{value})
}

func setIdentityInsert(r *request, s *ast.SetIdentityInsert) (statement.Completion, error) {
	entry, err := r.Catalog().Relation(s.Table)
	if err != nil {
		return statement.None, err
	}
	switch table, other := entry.Table, r.txn.View().Definition(r.security.IdentityInsert); {
	case table == nil || table.IdentityPosition() < 0:
		return statement.None, sqlerr.New(sqlerr.WrongObjectType, "%q has no IDENTITY column", s.Table).At(s.Table.Offset())
	case s.On && other != nil && other != table:
		return statement.None, sqlerr.New(sqlerr.ObjectInUse, "IDENTITY_INSERT is already ON for %q", other.Name).At(s.Table.Offset()).
			Hint("It is for one table at a time.")
	case s.On:
		r.security.IdentityInsert = table.ID
	case other == table:
		r.security.IdentityInsert = 0
	}
	return statement.Done("SET"), nil
}

func setContext(r *request, args []types.Value) error {
	const mostKeys, mostBytes = 256, 64 << 10
	key := strings.ToLower(args[0].Bytes)
	present, exists := r.context[key]
	switch {
	case args[0].Null:
		return sqlerr.New(sqlerr.InvalidParameter, "a key of the session's context cannot be NULL")
	case len(args[1].Bytes) > mostBytes:
		return sqlerr.New(sqlerr.StringTooLong, "a value of the session's context is too long")
	case present.ReadOnly:
		return sqlerr.New(sqlerr.ReadOnlySetting, "key %q of the session's context is read-only", args[0].Bytes)
	case !exists && len(r.context) == mostKeys:
		return sqlerr.New(sqlerr.LimitExceeded, "a session's context has at most %d keys", mostKeys)
	}
	changed := map[string]system.ContextValue{} // a running query may hold the old one
	maps.Copy(changed, r.context)
	changed[key] = system.ContextValue{Value: args[1], ReadOnly: args[2].Int() == 1}
	r.context = changed
	return nil
}
