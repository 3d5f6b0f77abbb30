package session

import (
	"iter"

	"mppd/internal/control/settings"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/plan"
)

// Set gives a setting the value that the client asked for as it connected.
func (s *Session) Set(name, value string) error {
	return s.settings.Set(name, &value, settings.AtStartup)
}

// Effect returns what the session's settings now mean.
func (s *Session) Effect() *settings.Effect { return s.settings.Effect() }

// Reported yields the settings that the client must be kept told of.
func (s *Session) Reported() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for which, value := range s.settings.Reported() {
			if !yield(which.Name, value) {
				return
			}
		}
	}
}

func init() {
	register(handler[*ast.Set]{access: usesSession, run: (*request).set})
	register(handler[*ast.Reset]{access: usesSession, run: func(r *request, s *ast.Reset) (string, error) {
		if s.All {
			r.settings.ResetAll()
			return "RESET", nil
		}
		return "RESET", r.change(s.Name, nil, settings.ForSession)
	}})
	register(handler[*ast.Show]{usesSession, (*request).show, func(_ *request, s *ast.Show) (Description, error) {
		return Description{Fields: shownFields(s)}, nil
	}})
	// There is no LISTEN, so there is never anything to stop listening to.
	register(handler[*ast.Unlisten]{access: usesSession, run: func(*request, *ast.Unlisten) (string, error) { return "UNLISTEN", nil }})
}

func (r *request) set(s *ast.Set) (string, error) {
	scope, value := settings.ForSession, &s.Value
	if s.Local {
		scope = settings.ForTransaction
		r.warnIfIdle()
	}
	if s.ToDefault {
		value = nil
	}
	if s.From != nil {
		t, err := r.procedural.Variables.Type(s.From.Text)
		if err != nil {
			return "", sqlerr.From(err).At(s.From.Offset())
		}
		value = new(convert.DisplayValue(r.procedural.Variables.Value(s.From.Text), t))
	}
	for _, name := range s.Names {
		if err := r.change(name, value, scope); err != nil {
			return "", err
		}
	}
	return "SET", nil
}

func (r *request) change(name ast.Ident, value *string, scope settings.Scope) error {
	kept := r.Effect().KeepsSnapshot
	if err := r.settings.Set(name.Text, value, scope); err != nil {
		return sqlerr.From(err).At(name.Offset())
	}
	if r.depth > 0 && r.txn != nil && r.Effect().KeepsSnapshot != kept {
		return sqlerr.New(sqlerr.ActiveTransaction, "the isolation level must be set before the transaction's first query")
	}
	return nil
}

func shownFields(s *ast.Show) []plan.Field {
	if s.All {
		return textFields("name", "setting", "description")
	}
	if which, err := settings.Find(s.Name.Text); err == nil {
		return textFields(which.Name)
	}
	return textFields(s.Name.Text)
}

func (r *request) show(s *ast.Show) (string, error) {
	if s.All {
		var names, values, docs []string
		for which, value := range r.settings.All() {
			names, values, docs = append(names, which.Name), append(values, value), append(docs, which.Doc)
		}
		return "SHOW", r.sendText(shownFields(s), names, values, docs)
	}
	value, err := r.settings.Get(s.Name.Text)
	if err != nil {
		return "", sqlerr.From(err).At(s.Name.Offset())
	}
	return "SHOW", r.sendText(shownFields(s), []string{value})
}

// Wants reports whether client_min_messages lets a notice through.
func (s *Session) Wants(severity Severity) bool {
	if severity == Warning {
		return !s.Effect().HideWarnings
	}
	return !s.Effect().HideNotices
}
