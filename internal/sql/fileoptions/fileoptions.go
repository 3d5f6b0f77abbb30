// Package fileoptions checks the options of statements about external files, and turns them into definitions.
//
// As in the binder, an error is a panic for sqlerr.Recover.
package fileoptions

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
)

// A set is the options of one clause. Reading an option takes it out, so those that remain are unknown.
type set struct {
	at      ast.Node
	options []ast.FileOption
	asked   []string
}

func newSet(at ast.Node, options []ast.FileOption) *set {
	seen := map[string]bool{}
	for _, o := range options {
		if seen[o.Name] {
			panic(sqlerr.New(sqlerr.Syntax, "option %s is given twice", o.Name).At(o.Offset()))
		}
		seen[o.Name] = true
	}
	return &set{at: at, options: slices.Clone(options)}
}

func invalid(at ast.Node, format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameter, format, args...).At(at.Offset())
}

// An option is one that was asked for. If it was not given, it has the place of its clause.
type option struct {
	ast.FileOption
	given bool
}

func (s *set) take(name string) option {
	s.asked = append(s.asked, name)
	i := slices.IndexFunc(s.options, func(o ast.FileOption) bool { return o.Name == name })
	if i < 0 {
		return option{FileOption: ast.FileOption{Pos: ast.Pos(s.at.Offset()), Name: name}}
	}
	o := s.options[i]
	s.options = slices.Delete(s.options, i, i+1)
	return option{o, true}
}

func (s *set) need(name string) option {
	o := s.take(name)
	if !o.given {
		panic(invalid(s.at, "option %s is required", name))
	}
	return o
}

// finish refuses the options that nobody asked for.
func (s *set) finish(of string) {
	if len(s.options) > 0 {
		o := s.options[0]
		panic(invalid(o, "%s is not an option of %s", o.Name, of).Suggest(o.Name, slices.Values(s.asked)))
	}
}

func (o option) text(otherwise string) string {
	if !o.given {
		return otherwise
	}
	if len(o.Values) != 1 {
		panic(invalid(o, "option %s takes one value", o.Name))
	}
	return o.Values[0]
}

func (o option) name() ast.Ident { return ast.Ident{Pos: o.Pos, Text: o.text("")} }

func (o option) nested() *set {
	if o.Values != nil {
		panic(invalid(o, "option %s takes options in parentheses", o.Name))
	}
	return newSet(o, o.Options)
}

// choice returns the one of some words that the option has, in any case. The default is the first.
func (o option) choice(words ...string) string {
	value := o.text(words[0])
	i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, value) })
	if i < 0 {
		panic(invalid(o, "%s must be one of %s", o.Name, strings.Join(words, ", ")))
	}
	return words[i]
}

func (o option) isOn() bool {
	value := o.choice("OFF", "ON", "FALSE", "TRUE")
	return value == "ON" || value == "TRUE"
}

// integer returns a value of at least least, which is also the default.
func (o option) integer(least int64) int64 {
	n, err := strconv.ParseInt(o.text(strconv.FormatInt(least, 10)), 10, 64)
	if err != nil || n < least {
		panic(invalid(o, "%s must be a whole number from %d up", o.Name, least))
	}
	return n
}

var (
	escapes     = strings.NewReplacer(`\t`, "\t", `\n`, "\n", `\r`, "\r", `\\`, `\`)
	hexPrefixes = strings.NewReplacer("0x", "", "0X", "")
)

// characters returns a terminator or a quote, which may be spelt with escapes or in hex.
func (o option) characters(otherwise string) string {
	value := o.text(otherwise)
	if !strings.HasPrefix(strings.ToLower(value), "0x") {
		return escapes.Replace(value)
	}
	decoded, err := hex.DecodeString(hexPrefixes.Replace(value))
	if err != nil || len(decoded) == 0 {
		panic(invalid(o, "%s needs two hexadecimal digits for each byte", o.Name))
	}
	return string(decoded)
}
