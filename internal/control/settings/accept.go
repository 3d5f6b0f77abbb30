package settings

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/dialect"
)

// An acceptor returns the form in which a value is kept, or why it is refused.
type acceptor func(value string) (string, error)

var (
	errInvalid     = errors.New("the value has no meaning")
	errNotHonoured = errors.New("the server cannot behave so")
	errNotUTF8     = errors.New("the server converts no text")
)

func refusal(why error, name, value string) error {
	if errors.Is(why, errNotUTF8) {
		return sqlerr.Unsupported("%s = %q", name, sqlerr.Excerpt(value)).Hint("Use UTF8. For psql, set PGCLIENTENCODING=UTF8.")
	}
	if errors.Is(why, errNotHonoured) {
		return sqlerr.Unsupported("%s = %q", name, sqlerr.Excerpt(value))
	}
	invalid := sqlerr.New(sqlerr.InvalidParameter, "invalid value for parameter %q: %q", name, sqlerr.Excerpt(value))
	if name == dialectSetting.Name {
		return invalid.Hint("The dialects are %s.", strings.Join(dialect.Names, ", "))
	}
	return invalid
}

func anything(value string) (string, error) { return value, nil }

// oneOf accepts some spellings, which are in lower case, each for a value.
func oneOf(spellings map[string]string) acceptor {
	return func(value string) (string, error) {
		if kept, ok := spellings[strings.ToLower(value)]; ok {
			return kept, nil
		}
		return "", errNotHonoured
	}
}

func among(choices ...string) acceptor {
	spellings := map[string]string{}
	for _, choice := range choices {
		spellings[strings.ToLower(choice)] = choice
	}
	return oneOf(spellings)
}

// ParseSwitch reads any spelling of true or false.
func ParseSwitch(value string) (on, ok bool) {
	value = strings.ToLower(value)
	on = slices.Contains([]string{"on", "true", "1", "yes"}, value)
	return on, on || slices.Contains([]string{"off", "false", "0", "no"}, value)
}

func spell(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func onOrOff(value string) (string, error) {
	on, ok := ParseSwitch(value)
	if !ok {
		return "", errInvalid
	}
	return spell(on), nil
}

func always(on bool) acceptor {
	return func(value string) (string, error) {
		kept, err := onOrOff(value)
		if err == nil && kept != spell(on) {
			return "", errNotHonoured
		}
		return kept, err
	}
}

func wholeNumber(least, most int) acceptor {
	return func(value string) (string, error) {
		n, err := strconv.Atoi(value)
		if err != nil || n < least || n > most {
			return "", errInvalid
		}
		return strconv.Itoa(n), nil
	}
}

// IsUTF8 reports whether name is one of that encoding's.
func IsUTF8(name string) bool {
	return slices.Contains([]string{"utf8", "utf-8", "unicode"}, strings.ToLower(strings.Trim(name, "'")))
}

// encoding takes SQL_ASCII too, which asks for no conversion. psql sends it in the C locale.
func encoding(value string) (string, error) {
	if !IsUTF8(value) && !strings.EqualFold(value, "SQL_ASCII") {
		return "", errNotUTF8
	}
	return "UTF8", nil
}

func dateStyle(value string) (string, error) {
	order := "MDY"
	for _, word := range strings.Fields(strings.ReplaceAll(strings.ToUpper(value), ",", " ")) {
		switch word {
		case "ISO":
		case "MDY", "DMY", "YMD":
			order = word
		case "US":
			order = "MDY"
		case "EUROPEAN", "EURO":
			order = "DMY"
		default:
			return "", errNotHonoured
		}
	}
	return "ISO, " + order, nil
}

var timeUnits = []struct {
	name   string
	length time.Duration
}{{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second}, {"ms", time.Millisecond}, {"", time.Millisecond}}

func parseTimeout(value string) (time.Duration, bool) {
	number := strings.TrimRight(value, "dhimns")
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	for _, unit := range timeUnits {
		ms := math.Ceil(amount * float64(unit.length.Milliseconds()))
		if err == nil && unit.name == value[len(number):] && amount >= 0 && ms <= math.MaxInt32 {
			return time.Duration(ms) * time.Millisecond, true
		}
	}
	return 0, false
}

// timeout keeps a length of time in the largest unit that divides it.
func timeout(value string) (string, error) {
	length, ok := parseTimeout(value)
	if !ok {
		return "", errInvalid
	}
	for _, unit := range timeUnits {
		if length > 0 && length%unit.length == 0 {
			return strconv.Itoa(int(length/unit.length)) + unit.name, nil
		}
	}
	return "0", nil
}

var pathElement = regexp.MustCompile(`"(?:[^"]|"")*"|[^\s,]+`)

func splitPath(path string) []string {
	schemas := []string{}
	for _, name := range pathElement.FindAllString(path, -1) {
		if len(name) > 1 && name[0] == '"' {
			name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		}
		schemas = append(schemas, name)
	}
	return schemas
}

func dialectName(value string) (string, error) {
	d, ok := dialect.Lookup(value)
	if !ok {
		return "", errInvalid
	}
	return d.String(), nil
}
