package jsonfn

import (
	"bytes"
	"strconv"

	"mppd/internal/data/convert"
	"mppd/internal/data/jsontext"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	topic.Define("JSON_MODIFY").
		Does("Sets the value at a path, or with `append` adds to its array. NULL removes a key, unless the path is `strict`. "+
			"A result of JSON_QUERY or JSON_MODIFY goes in as JSON, and other text as a string.",
			`JSON_MODIFY('{"a":1}', '$.b', 'x')`, `{"a":1,"b":"x"}`).
		On("text, text, any", likeFirst, modify).SeeingNulls()
}

var null = []byte("null")

// asJSON returns the new values, with null for NULL.
func asJSON(c *function.Call) *vector.Vector {
	in, t := c.Args[2], c.Types[2]
	texts, w := convert.Display(c.Arena, in, t), vector.NewTextWriter(c.Arena, c.Len, 32*c.Len)
	for i := range c.Len {
		text := texts.Bytes(i)
		switch {
		case in.IsNull(i):
			w.Add(null)
		case t.Kind == types.KindBit:
			w.End(strconv.AppendBool(w.Room(5), in.Ints[i] != 0))
		case t.IsNumber() || t.IsJSON():
			w.Add(text)
		default:
			w.End(jsontext.AppendQuoted(w.Room(mostEscaped*len(text)+2), text))
		}
	}
	return w.Vector()
}

func modify(c *function.Call) (*vector.Vector, error) {
	values, paths := asJSON(c), function.Compiler(c, 1, parsePath)
	return c.Texts(func(w *vector.TextWriter, i int) {
		if c.Args[0].IsNull(i) || c.Args[1].IsNull(i) {
			c.Null(i)
		} else if p, ok := paths.At(i); ok {
			c.Fail(editor{w, c.Args[0].Bytes(i), p}.set(values.Bytes(i), c.Args[2].IsNull(i)))
		}
		w.Add(nil)
	})
}

// An editor writes a text with one change.
type editor struct {
	out  *vector.TextWriter
	text []byte
	*path
}

func (e editor) replace(old jsontext.Span, parts ...[]byte) {
	e.out.Write(e.text[:old.From])
	for _, part := range parts {
		e.out.Write(part)
	}
	e.out.Write(e.text[old.To:])
}

// addTo adds a last member to an object or array.
func (e editor) addTo(container jsontext.Span, key, value []byte) {
	comma, closing := []byte(","), container.To-1
	if len(bytes.TrimSpace(e.text[container.From+1:closing])) == 0 {
		comma = nil
	}
	e.replace(jsontext.Span{From: closing, To: closing}, comma, key, value)
}

func (e editor) set(value []byte, isNull bool) error {
	if err := validate(e.text); err != nil {
		return err
	}
	at, found, err := find(e.text, e.steps)
	switch {
	case err != nil:
		return err
	case !found:
		return e.create(value, isNull)
	case e.appending && e.text[at.From] == '[':
		e.addTo(at, nil, value)
	case e.appending:
		e.replace(jsontext.Span{})
		return e.missing("array")
	case isNull && !e.strict && e.endsInKey():
		e.remove()
	default:
		e.replace(at, value)
	}
	return nil
}

func (e editor) endsInKey() bool { return len(e.steps) > 0 && e.steps[len(e.steps)-1].index == byKey }

// create adds the last key of the path, if its object exists.
func (e editor) create(value []byte, isNull bool) error {
	last := len(e.steps) - 1
	parent, found, err := find(e.text, e.steps[:last])
	if !found || !e.endsInKey() || e.text[parent.From] != '{' || isNull && !e.appending {
		e.replace(jsontext.Span{})
	} else {
		if e.appending {
			value = append(append([]byte("["), value...), ']')
		}
		var buf [64]byte
		e.addTo(parent, append(jsontext.AppendQuoted(buf[:0], e.steps[last].key), ':'), value)
	}
	if err != nil {
		return err
	}
	return e.missing("value")
}

// remove drops the key at the path, which exists, and one of the commas beside it.
func (e editor) remove() {
	s, m := jsontext.Scanner{Text: e.text}, jsontext.Member{}
	for _, t := range e.steps {
		m, _ = enter(&s, t)
	}
	gone := jsontext.Span{From: m.Start, To: s.Value().To}
	before := bytes.TrimRight(e.text[:m.Start], " \t\r\n")
	if s.Peek() == ',' {
		gone.To = s.At + 1
	} else if before[len(before)-1] == ',' {
		gone.From = len(before) - 1
	}
	e.replace(gone)
}
