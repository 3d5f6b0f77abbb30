package session

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
)

// protocolVersion is the PostgreSQL whose clients the server is written for.
const protocolVersion = "16.0"

// A setting is something that SET changes or SHOW reads. A value that the server would not honour is refused.
type setting struct {
	name, initial string
	// reported settings are sent to the client, at the start and when they change.
	reported bool
	// accept returns the form in which a value is kept, or false. It is nil for a setting that cannot change.
	accept func(value string) (string, bool)
}

var settings = []*setting{
	{"application_name", "", true, func(v string) (string, bool) { return v, true }},
	{"client_encoding", "UTF8", true, func(v string) (string, bool) { return "UTF8", isUTF8(v) }},
	{"DateStyle", "ISO, MDY", true, only("ISO, MDY", "ISO", "MDY", "ISO,MDY")},
	{"extra_float_digits", "1", false, func(v string) (string, bool) {
		n, err := strconv.Atoi(v)
		return v, err == nil && n > 0 // all of these mean the shortest text that reads back the same
	}},
	{"integer_datetimes", "on", true, nil},
	{"IntervalStyle", "postgres", true, only("postgres")},
	{"search_path", strings.Join(catalog.SearchPath, ", "), false, only(strings.Join(catalog.SearchPath, ", "))},
	{"server_encoding", "UTF8", true, nil},
	{"server_version", protocolVersion, true, nil},
	{"standard_conforming_strings", "on", true, only("on", "true")},
	{"TimeZone", "UTC", true, only("UTC", "Etc/UTC", "GMT")},
}

// only accepts the spellings of one value.
func only(spellings ...string) func(string) (string, bool) {
	return func(v string) (string, bool) {
		return spellings[0], slices.ContainsFunc(spellings, func(s string) bool { return strings.EqualFold(s, v) })
	}
}

func isUTF8(name string) bool {
	_, ok := only("UTF8", "UTF-8", "UNICODE")(strings.Trim(name, "'"))
	return ok
}

func parseSwitch(value string) (on, ok bool) {
	_, on = only("on", "true", "1", "yes")(value)
	_, off := only("off", "false", "0", "no")(value)
	return on, on || off
}

func findSetting(name string) (*setting, error) {
	if i := slices.IndexFunc(settings, func(s *setting) bool { return strings.EqualFold(s.name, name) }); i >= 0 {
		return settings[i], nil
	}
	return nil, sqlerr.Unsupported("the setting %s", name)
}

func (s *Session) value(of *setting) string {
	if value, ok := s.settings[of]; ok {
		return value
	}
	return of.initial
}

// Set changes a setting.
func (s *Session) Set(name, value string) error {
	which, err := findSetting(name)
	if err != nil {
		return err
	}
	if which.accept == nil {
		return sqlerr.New(sqlerr.ReadOnlySetting, "setting %q cannot be changed", which.name)
	}
	kept, ok := which.accept(value)
	if !ok {
		return sqlerr.Unsupported("%s = %q", which.name, value)
	}
	s.settings[which] = kept
	return nil
}

// Reported yields the settings that the client must be kept told of.
func (s *Session) Reported() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, which := range settings {
			if which.reported && !yield(which.name, s.value(which)) {
				return
			}
		}
	}
}

func init() {
	register(handler[*ast.Set]{access: usesSession, run: func(r *request, s *ast.Set) (string, error) {
		which, err := findSetting(s.Name.Text)
		if err == nil && s.ToDefault {
			delete(r.settings, which)
		} else if err := r.Set(s.Name.Text, s.Value); err != nil {
			return "", sqlerr.From(err).At(s.Name.Offset())
		}
		return "SET", nil
	}})
	register(handler[*ast.Show]{usesSession, (*request).show, func(_ *request, s *ast.Show) (Description, error) {
		return Description{Fields: textFields(s.Name.Text)}, nil
	}})
}

func (r *request) show(s *ast.Show) (string, error) {
	var value string
	switch which, err := findSetting(s.Name.Text); {
	case strings.EqualFold(s.Name.Text, "transaction_isolation"):
		value = map[bool]string{false: "read committed", true: "repeatable read"}[r.keepsSnapshot()]
	case err != nil:
		return "", sqlerr.From(err).At(s.Name.Offset())
	default:
		value = r.value(which)
	}
	return "SHOW", r.sendText(textFields(s.Name.Text), []string{value})
}
