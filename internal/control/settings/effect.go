package settings

import (
	"cmp"
	"strconv"
	"strings"
	"sync"
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/sql/dialect"
)

// Effect is the settings that change what the server does, ready for use. It does not change.
type Effect struct {
	Semantics
	Dialect     dialect.Choice
	Zone        *time.Location
	SearchPath  []string
	Application string
	// A timeout of zero is none.
	StatementTimeout, LockTimeout              time.Duration
	IdleSessionTimeout, IdleTransactionTimeout time.Duration
	SpillLimit                                 int64 // in bytes; zero is none

	KeepsSnapshot, ReadOnly   bool
	DryRun                    bool
	HideNotices, HideWarnings bool
	NoCount, CachesResults    bool
	FormatOnly                bool
	AdvisesOnly               bool // SET RECOMMENDATIONS ON
	// TextSize is the most bytes to send of a value whose type has no limit, or zero for all.
	TextSize int

	ImplicitTransactions, XactAbort bool
	// XactAbortIsSet says that the option is not merely at its default.
	XactAbortIsSet bool
	// DateOrderIsSet says the same of DATEFORMAT.
	DateOrderIsSet bool
}

// Semantics is the settings that a statement's plan depends on.
type Semantics struct {
	DateFirst int // 1 for Monday to 7 for Sunday
	DateOrder calendar.Order
	RowLimit  int64 // SET ROWCOUNT; zero is none
	// RefusesFilters is row_security = off.
	RefusesFilters bool
	zone, path     string
}

// Usual is the effect of the settings that a session starts with.
var Usual = sync.OnceValue(func() *Effect { return new(Session).Effect() })

// IsUsualRegion reports whether the time zone, the week and the order of dates are the Usual ones.
func (m Semantics) IsUsualRegion() bool {
	usual := Usual().Semantics
	m.path, m.RowLimit, m.RefusesFilters = usual.path, usual.RowLimit, usual.RefusesFilters
	return m == usual
}

// Effect returns the present effect of the settings.
func (s *Session) Effect() *Effect {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.effect == nil {
		s.effect = effectOf(func(name string) string {
			value, _ := s.value(byName[name])
			return value
		}, cmp.Or(s.options["DATEFORMAT"], s.startup["DATEFORMAT"]))
		s.effect.Dialect = s.dialect()
		s.effect.XactAbortIsSet = cmp.Or(s.options["XACT_ABORT"], s.startup["XACT_ABORT"]) != ""
	}
	return s.effect
}

// effectOf reads values that have been accepted, and so need no checking.
func effectOf(get func(name string) string, dateFormat string) *Effect {
	e := &Effect{
		Semantics:     Semantics{zone: get("timezone"), path: get("search_path"), RefusesFilters: get("row_security") == "off"},
		Application:   get("application_name"),
		KeepsSnapshot: get("transaction_isolation") == RepeatableRead,
		ReadOnly:      get("transaction_read_only") == "on",
		DryRun:        get("dry_run") == "on",
		HideWarnings:  get("client_min_messages") == "error",
		AdvisesOnly:   get("recommendations") == "on",
		FormatOnly:    get("fmtonly") == "on",
		NoCount:       get("nocount") == "on",
		CachesResults: get("result_set_caching") == "on",
	}
	e.HideNotices = e.HideWarnings || get("client_min_messages") == "warning"
	e.ImplicitTransactions, e.XactAbort = get("implicit_transactions") == "on", get("xact_abort") == "on"
	e.RowLimit, _ = strconv.ParseInt(get("rowcount"), 10, 64)
	switch size, _ := strconv.Atoi(get("textsize")); size {
	case -1:
	case 0: // as in T-SQL
		e.TextSize = 4096
	default:
		e.TextSize = size
	}
	e.DateFirst, _ = strconv.Atoi(get("datefirst"))
	e.DateOrder, _ = calendar.LookupOrder(cmp.Or(dateFormat, strings.TrimPrefix(get("datestyle"), "ISO, ")))
	e.DateOrderIsSet = dateFormat != "" || e.DateOrder != calendar.MDY
	e.Zone, _ = loadZone(e.zone)
	e.SearchPath = splitPath(e.path)
	e.StatementTimeout, _ = parseTimeout(get("statement_timeout"))
	e.LockTimeout, _ = parseTimeout(get("lock_timeout"))
	e.IdleSessionTimeout, _ = parseTimeout(get("idle_session_timeout"))
	e.IdleTransactionTimeout, _ = parseTimeout(get("idle_in_transaction_session_timeout"))
	e.SpillLimit, _ = parseSizeLimit(get("temp_file_limit"))
	return e
}
