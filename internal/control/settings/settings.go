// Package settings is what SET changes and SHOW reads: PostgreSQL's settings and T-SQL's options.
//
// A value that the server would not honour is refused, never ignored. As in
// their own languages, a setting is undone with its transaction, and an option
// lasts until the end of the procedure that set it.
package settings

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/dialect"
)

// Setting describes one setting or option.
type Setting struct {
	Name, Initial, Doc string
	// Reported settings are sent to the client, at the start and when they change.
	Reported bool
	// Option marks one of T-SQL's.
	Option bool
	// accept is nil for a setting that cannot change.
	accept acceptor
	// atStartup says that only the client's startup message can set it.
	atStartup bool
	// amends says that a new value changes only the parts that it names.
	amends bool
	// inherits names the setting whose value this one has, until it is set for one transaction.
	inherits string
}

// ReadOnly reports whether the setting cannot be changed.
func (s *Setting) ReadOnly() bool { return s.accept == nil }

var byName = func() map[string]*Setting {
	index := map[string]*Setting{}
	for _, s := range all {
		index[strings.ToLower(s.Name)] = s
	}
	return index
}()

// Find returns the setting with a name. Any name with a dot in it is an application's own.
func Find(name string) (*Setting, error) {
	key := strings.ToLower(name)
	if s := byName[key]; s != nil {
		return s, nil
	}
	if strings.Contains(key, ".") {
		return &Setting{Name: key, accept: anything}, nil
	}
	return nil, unknown(name).Suggest(key, maps.Keys(byName))
}

func unknown(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, "unrecognized configuration parameter %q", name)
}

// values has the settings that are not at their initial value, by name. It is copied, never changed.
type values map[string]string

func (v values) with(name, value string) values {
	changed := values{name: value}
	for other, value := range v {
		if other != name {
			changed[other] = value
		}
	}
	return changed
}

func (v values) without(name string) values {
	changed := maps.Clone(v)
	delete(changed, name)
	return changed
}

// Mark is the settings at one moment of a transaction.
type Mark struct {
	lasting values // what a commit keeps
	current values // with SET LOCAL
}

// Options is T-SQL's options at one moment.
type Options struct{ values values }

// Session is the settings of one session. A running query may read and change them.
type Session struct {
	mu                 sync.Mutex
	startup, committed values
	now                Mark
	uncommitted        bool
	options            values
	clientDialect      dialect.Choice
	effect             *Effect // nil after a change
}

func (s *Session) value(of *Setting) (value string, isSet bool) {
	from := s.now.current
	if of.Option {
		from = s.options
	}
	if value, isSet = from[of.Name]; isSet && (value != "" || of != dialectSetting) {
		return value, true
	}
	return s.fallback(of), false
}

// fallback returns what RESET gives a setting.
func (s *Session) fallback(of *Setting) string {
	if value, ok := s.startup[of.Name]; ok {
		return value
	}
	if of == dialectSetting {
		return s.clientDialect.Dialect.String()
	}
	if of.inherits != "" {
		value, _ := s.value(byName[of.inherits])
		return value
	}
	return of.Initial
}

// Get returns the value of a setting.
func (s *Session) Get(name string) (string, error) {
	which, err := Find(name)
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	value, isSet := s.value(which)
	if _, atStartup := s.startup[which.Name]; which.Doc == "" && !isSet && !atStartup {
		return "", unknown(name)
	}
	return value, nil
}

// All yields each of the server's settings with its value.
func (s *Session) All() iter.Seq2[*Setting, string] { return s.each(all) }

var reported = slices.DeleteFunc(slices.Clone(all), func(s *Setting) bool { return !s.Reported })

// Reported yields the settings that the client must be kept told of.
func (s *Session) Reported() iter.Seq2[*Setting, string] { return s.each(reported) }

func (s *Session) each(of []*Setting) iter.Seq2[*Setting, string] {
	return func(yield func(*Setting, string) bool) {
		for _, which := range of {
			s.mu.Lock()
			value, _ := s.value(which)
			s.mu.Unlock()
			if !yield(which, value) {
				return
			}
		}
	}
}

// Scope says how long a change lasts.
type Scope uint8

// The scopes.
const (
	ForSession     Scope = iota
	ForTransaction       // SET LOCAL
	AtStartup            // for the session, and what RESET returns to
)

// Set changes a setting or, with a nil value, resets it.
func (s *Session) Set(name string, value *string, scope Scope) error {
	const mostChanged = 1000
	which, err := Find(name)
	if err != nil {
		return err
	} else if which.ReadOnly() || which.atStartup && scope != AtStartup {
		return sqlerr.New(sqlerr.ReadOnlySetting, "setting %q cannot be changed", which.Name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := s.fallback(which)
	if value != nil {
		whole := *value
		if which.amends {
			present, _ := s.value(which)
			whole = present + ", " + whole
		}
		if kept, err = which.accept(whole); err != nil {
			return refusal(err, which.Name, *value)
		}
	}
	if _, isSet := s.value(which); !isSet && which.Doc == "" && len(s.now.current)+len(s.startup) >= mostChanged {
		return sqlerr.New(sqlerr.LimitExceeded, "a session has at most %d settings", mostChanged)
	}
	s.effect = nil
	if which == dialectSetting && value == nil {
		kept = ""
	}
	switch {
	case scope == AtStartup:
		s.startup = s.startup.with(which.Name, kept)
	case which.Option && value == nil: // some mean more when they are given than when they are not
		s.options = s.options.without(which.Name)
	case which.Option:
		s.options = s.options.with(which.Name, kept)
	case scope == ForSession && which.inherits == "":
		s.now.lasting = s.now.lasting.with(which.Name, kept)
		fallthrough
	default:
		s.now.current, s.uncommitted = s.now.current.with(which.Name, kept), true
	}
	return nil
}

// ResetAll resets every setting and option, but for the mode of the transaction.
func (s *Session) ResetAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := maps.Clone(s.now.current)
	maps.DeleteFunc(kept, func(name, _ string) bool { return byName[name] == nil || byName[name].inherits == "" })
	s.now, s.options, s.uncommitted, s.effect = Mark{current: kept}, nil, true, nil
}

// Mark notes the settings, for a savepoint.
func (s *Session) Mark() Mark {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

// RollBackTo undoes the changes since a mark.
func (s *Session) RollBackTo(m Mark) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now, s.effect = m, nil
}

// EndTransaction keeps or undoes the changes of a transaction.
func (s *Session) EndTransaction(commit bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.uncommitted {
		return
	}
	if commit {
		s.committed = s.now.lasting
	}
	s.now, s.uncommitted, s.effect = Mark{s.committed, s.committed}, false, nil
}

// Options notes T-SQL's options, as a procedure starts.
func (s *Session) Options() Options {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Options{s.options}
}

// RestoreOptions returns to options that were noted.
func (s *Session) RestoreOptions(o Options) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !maps.Equal(s.options, o.values) {
		s.options, s.effect = o.values, nil
	}
}
