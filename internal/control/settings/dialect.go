package settings

import (
	"cmp"

	"mppd/internal/sql/dialect"
)

// SetClientDialect says which dialect the client is known to write. It applies while the setting is not given.
func (s *Session) SetClientDialect(choice dialect.Choice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clientDialect, s.effect = choice, nil
}

func (s *Session) dialect() dialect.Choice {
	if given, ok := dialect.Lookup(cmp.Or(s.now.current[dialectSetting.Name], s.startup[dialectSetting.Name])); ok {
		return given.Only()
	}
	return s.clientDialect
}
