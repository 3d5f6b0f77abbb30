// Package jsonfn is the functions of JSON: T-SQL's of text, and PostgreSQL's of json and jsonb.
// They read it in place, and keep the spelling of all that they do not change.
package jsonfn

import (
	"strings"

	"mppd/internal/data/jsontext"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

const topic function.Topic = "JSON"

func init() {
	topic.Define("ISJSON").Does("Gives 1 for a valid object or array, and otherwise 0.", `ISJSON('{"a":1')`, "0").
		On("text", function.Returns(types.Int), isJSON)
	topic.Define("JSON_VALUE").
		Does("Takes the scalar at a path. If there is none it gives NULL, or with a path that starts `strict` fails.",
			`JSON_VALUE('{"a":[7]}', '$.a[0]')`, "7").
		On("text, text", likeFirst, value)
	topic.Define("JSON_QUERY").Does("Takes the object or array at a path.", `JSON_QUERY('{"a":[7]}', '$.a')`, "[7]").
		On("text, [text]", likeFirst, query)
	topic.Define("JSON_PATH_EXISTS").Does("Gives 1 if there is a value at a path.", `JSON_PATH_EXISTS('{"a":null}', '$.a')`, "1").
		On("text, text", function.Returns(types.Int), pathExists)
	topic.Define("STRING_ESCAPE").Does("Escapes text for a JSON string.", `STRING_ESCAPE('a"b', 'json')`, `a\"b`).
		On("text, text", likeFirst, stringEscape)
}

func likeFirst(args []types.Type) types.Type {
	return types.Type{Kind: types.KindVarchar, National: true, Collation: args[0].Collation, Strength: args[0].Strength}
}

func isJSON(c *function.Call) (*vector.Vector, error) {
	return c.Bools(func(i int) bool {
		s := jsontext.Scanner{Text: c.Args[0].Bytes(i)}
		return jsontext.IsContainer(s.Peek()) && jsontext.IsValid(s.Text)
	})
}

// A locator finds, in each row of a call's first argument, the path in its second.
type locator struct {
	*function.Call
	paths *function.Compiled[*path]
}

func newLocator(c *function.Call) locator { return locator{c, function.Compiler(c, 1, parsePath)} }

// locate returns the bounds of an object or array, or else of a scalar.
func (l locator) locate(row int, container bool) (jsontext.Span, bool) {
	p, ok := root, true
	if len(l.Args) > 1 {
		p, ok = l.paths.At(row)
	}
	if !ok {
		return jsontext.Span{}, false
	}
	text := l.Args[0].Bytes(row)
	at, found, err := find(text, p.steps)
	if found && jsontext.IsContainer(text[at.From]) == container {
		return at, true
	}
	l.Fail(err)
	if container {
		l.Fail(p.missing("object or array"))
	} else {
		l.Fail(p.missing("scalar"))
	}
	return jsontext.Span{}, false
}

func value(c *function.Call) (*vector.Vector, error) {
	l := newLocator(c)
	return c.Texts(func(w *vector.TextWriter, i int) {
		at, found := l.locate(i, false)
		scalar := c.Args[0].Bytes(i)[at.From:at.To]
		if !found || scalar[0] == 'n' {
			c.Null(i)
			w.Add(nil)
			return
		}
		w.End(jsontext.AppendUnquoted(w.Room(len(scalar)), scalar))
	})
}

func query(c *function.Call) (*vector.Vector, error) {
	l := newLocator(c)
	return c.Spans(func(i int, _ []byte) (from, to int) {
		at, found := l.locate(i, true)
		if !found {
			c.Null(i)
		}
		return at.From, at.To
	})
}

func pathExists(c *function.Call) (*vector.Vector, error) {
	l := newLocator(c)
	return c.Bools(func(i int) (found bool) {
		if p, ok := l.paths.At(i); ok {
			_, found, _ = find(c.Args[0].Bytes(i), p.steps)
		}
		return found
	})
}

// mostEscaped is the most bytes that escaping makes of one.
const mostEscaped = 6

func stringEscape(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		if !strings.EqualFold(string(c.Args[1].Bytes(i)), "json") {
			c.Fail(sqlerr.New(sqlerr.InvalidParameter, "STRING_ESCAPE knows only the type 'json'"))
		}
		text := c.Args[0].Bytes(i)
		w.End(jsontext.AppendEscaped(w.Room(mostEscaped*len(text)), text))
	})
}
