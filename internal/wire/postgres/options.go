package postgres

import (
	"maps"
	"slices"
	"strings"

	"mppd/internal/control/settings"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/dialect"
)

// A startupSetting is one that a client asks for as it connects.
type startupSetting struct{ name, value string }

// startupSettings lists the settings in a startup message, in the order in which they apply: those in "options" first.
func startupSettings(parameters map[string]string) ([]startupSetting, error) {
	asked, err := parseOptions(parameters["options"])
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		value := parameters[name]
		switch name {
		case "user", "database", "options", "client_dialect":
		case "replication":
			if on, ok := settings.ParseSwitch(value); on || !ok {
				return nil, sqlerr.Unsupported("a replication connection")
			}
		default:
			asked = append(asked, startupSetting{name, value})
		}
	}
	return asked, nil
}

// parseOptions reads PGOPTIONS, in which a setting is -c name=value or --name=value.
func parseOptions(options string) (asked []startupSetting, _ error) {
	for words := splitOptions(options); len(words) > 0; words = words[1:] {
		word := words[0]
		if word == "-c" && len(words) > 1 {
			word, words = word+words[1], words[1:]
		}
		name, value, hasValue := strings.Cut(word, "=")
		if !hasValue || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, sqlerr.New(sqlerr.Syntax, "invalid startup option %q", sqlerr.Excerpt(word)).
				Hint("Write -c name=value, with a backslash before each space in the value.")
		}
		asked = append(asked, startupSetting{strings.ReplaceAll(name[len("-c"):], "-", "_"), value})
	}
	return asked, nil
}

// splitOptions cuts at white space. A backslash makes the next character an ordinary one.
func splitOptions(options string) (words []string) {
	var word []byte
	escaped := false
	for _, c := range []byte(options) {
		switch {
		case escaped:
			word, escaped = append(word, c), false
		case c == '\\':
			escaped = true
		case strings.IndexByte(" \t\n\v\f\r", c) < 0:
			word = append(word, c)
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words
}

// configure gives the session the settings of its startup message, or fails if it cannot honour one.
func (c *conn) configure(parameters map[string]string) error {
	asked, err := startupSettings(parameters)
	if err != nil {
		return err
	}
	c.session.SetClientDialect(clientDialect(parameters))
	for _, setting := range asked {
		if err := c.session.Set(setting.name, setting.value); err != nil {
			return err
		}
	}
	return nil
}

// clientDialect returns the dialect that a client writes, if no setting says otherwise. Ours name it as client_dialect.
func clientDialect(parameters map[string]string) dialect.Choice {
	if named, ok := dialect.Lookup(parameters["client_dialect"]); ok {
		return named.Only()
	}
	if parameters["application_name"] == "psql" {
		return dialect.Mixed.Only()
	}
	return dialect.Detect
}
