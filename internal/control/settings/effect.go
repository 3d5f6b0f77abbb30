package settings

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"mppd/internal/data/calendar"
)

// Effect is the settings that change what the server does, ready for use. It does not change.
type Effect struct {
	Meaning
	Zone        *time.Location
	SearchPath  []string
	Application string
	// A timeout of zero is none.
	StatementTimeout, LockTimeout time.Duration

	KeepsSnapshot, ReadOnly   bool
	HideNotices, HideWarnings bool
	NoCount                   bool
}

// Meaning is the settings that a statement's plan depends on.
type Meaning struct {
	DateFirst  int // 1 for Monday to 7 for Sunday
	DateOrder  calendar.Order
	zone, path string
}

// Effect returns the present effect of the settings.
func (s *Session) Effect() *Effect {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.effect == nil {
		s.effect = effectOf(func(name string) string {
			value, _ := s.value(byName[name])
			return value
		}, s.options["DATEFORMAT"])
	}
	return s.effect
}

// effectOf reads values that have been accepted, and so need no checking.
func effectOf(get func(name string) string, dateFormat string) *Effect {
	e := &Effect{
		Meaning:       Meaning{zone: get("timezone"), path: get("search_path")},
		Application:   get("application_name"),
		KeepsSnapshot: get("transaction_isolation") == RepeatableRead,
		ReadOnly:      get("transaction_read_only") == "on",
		HideWarnings:  get("client_min_messages") == "error",
		NoCount:       get("nocount") == "on",
	}
	e.HideNotices = e.HideWarnings || get("client_min_messages") == "warning"
	e.DateFirst, _ = strconv.Atoi(get("datefirst"))
	e.DateOrder, _ = calendar.LookupOrder(cmp.Or(dateFormat, strings.TrimPrefix(get("datestyle"), "ISO, ")))
	e.Zone, _ = loadZone(e.zone)
	e.SearchPath = splitPath(e.path)
	e.StatementTimeout, _ = parseTimeout(get("statement_timeout"))
	e.LockTimeout, _ = parseTimeout(get("lock_timeout"))
	return e
}
