package jsonfn

import (
	"bytes"
	"slices"
	"strconv"

	"mppd/internal/data/jsontext"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

// The names of the operators whose symbols mean more than one thing.
const (
	Concatenate = "JSONB || JSONB"
	Subtract    = "JSONB - KEY"
)

func init() {
	const sample = `'{"a": 1, "b": [2, 3]}'::jsonb`
	topic.Define("@>").Does("`a @> b` and `b <@ a` test whether a contains b.", sample+` @> '{"b": [3]}'`, "t").On("jsonb, jsonb", aBit, containment)
	topic.Define("?").Does("Tests whether text is a key of an object, or a string in an array.", sample+" ? 'a'", "t").
		On("jsonb, text", aBit, func(c *function.Call) (*vector.Vector, error) {
			return c.Bools(func(i int) bool { return hasKey(document(c, 0, i), c.Args[1].Bytes(i)) })
		})
	topic.Define("?|").Does("Is ? for any of an array.", sample+" ?| '{a,z}'", "t").On("jsonb, array", aBit, hasKeys(false))
	topic.Define("?&").Does("Is ? for all of an array.", sample+" ?& '{a,z}'", "f").On("jsonb, array", aBit, hasKeys(true))
	topic.Define(Concatenate).Does("Merges two objects, or joins anything else as arrays.", sample+` || '{"b": 0}'`, `{"a": 1, "b": 0}`).
		On("jsonb, jsonb", aJSONB, normalized(concatenate))
	topic.Define(Subtract).Does("Removes a key or string, an array of them, or the element at an index.", sample+" - 'b'", `{"a": 1}`).
		On("jsonb, text", aJSONB, normalized(subtract)).On("jsonb, integral", aJSONB, normalized(subtract)).On("jsonb, array", aJSONB, normalized(subtract))
	topic.Define("#-").Does("Removes the value at a path.", sample+" #- '{b,0}'", `{"a": 1, "b": [3]}`).On("jsonb, array", aJSONB, normalized(setPath))
	topic.Define("JSONB_SET").
		Does("Sets the value at a path. It adds a last step that is missing, unless the fourth argument is false.",
			"jsonb_set("+sample+", '{b}', '0')", `{"a": 1, "b": 0}`).
		On("jsonb, array, jsonb, [bit]", aJSONB, normalized(setPath))
	topic.Define("JSONB_STRIP_NULLS").Does("Removes the members of objects that are null.", `jsonb_strip_nulls('{"a": null}')`, "{}").
		On("jsonb", aJSONB, normalized(func(c *function.Call) (*vector.Vector, error) {
			return c.Texts(func(w *vector.TextWriter, i int) { w.Add(withoutNulls(document(c, 0, i))) })
		}))
}

// Canonical gives the same text for values of jsonb that are equal.
var Canonical = function.Internal("CANONICAL_JSON", function.Immutable, func(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) { w.Add(canonical(document(c, 0, i))) })
})

func canonical(value []byte) []byte {
	text, _ := jsontext.Canonical.Append(nil, value) // jsonb has no exponents
	return text
}

func containment(c *function.Call) (*vector.Vector, error) {
	return c.Bools(func(i int) bool {
		whole, part := document(c, 0, i), document(c, 1, i)
		if whole[0] == '[' && !jsontext.IsContainer(part[0]) { // but only at the top
			return hasElement(whole, part)
		}
		return contains(whole, part)
	})
}

func contains(whole, part []byte) bool {
	switch {
	case typeName(whole) != typeName(part):
		return false
	case !jsontext.IsContainer(part[0]):
		return bytes.Equal(whole, part) || typeName(part) == "number" && bytes.Equal(canonical(whole), canonical(part))
	}
	for key, wanted := range jsontext.Members(part) {
		if part[0] == '[' {
			if !hasElement(whole, wanted) {
				return false
			}
		} else if member := memberNamed(whole, jsontext.Unquoted(key)); member == nil || !contains(member, wanted) {
			return false
		}
	}
	return true
}

func hasElement(array, wanted []byte) bool {
	for _, element := range jsontext.Members(array) {
		if contains(element, wanted) {
			return true
		}
	}
	return false
}

// isNamed reports whether a member has a key or, if it has none, is that string.
func isNamed(key, value, name []byte) bool {
	if len(key) == 0 {
		key = value
	}
	return key[0] == '"' && bytes.Equal(jsontext.Unquoted(key), name)
}

func hasKey(value, name []byte) bool {
	for key, member := range jsontext.Members(value) {
		if isNamed(key, member, name) {
			return true
		}
	}
	return isNamed(nil, value, name)
}

func hasKeys(all bool) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		names := textsOf(c, 1)
		return c.Bools(func(i int) bool {
			decides := func(name []byte) bool { return name != nil && hasKey(document(c, 0, i), name) != all }
			return slices.ContainsFunc(names(i), decides) != all
		})
	}
}

// A container is an object or array that is being edited. Its keys are in quotes, and empty in an array.
type container struct {
	opening byte
	members []jsontext.Pair
}

func opened(value []byte) container {
	c := container{opening: value[0]}
	for key, member := range jsontext.Members(value) {
		c.members = append(c.members, jsontext.Pair{Key: key, Value: member})
	}
	return c
}

// text leaves out the members whose value is nil.
func (c container) text() []byte {
	text := []byte{c.opening}
	for _, m := range c.members {
		if m.Value == nil {
			continue
		}
		if c.opening == '{' {
			text = append(append(text, m.Key...), ':')
		}
		text = append(append(text, m.Value...), ',')
	}
	return append(bytes.TrimSuffix(text, []byte(",")), c.opening+2) // } or ]
}

func concatenate(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		joined, operands := container{opening: '['}, [][]byte{document(c, 0, i), document(c, 1, i)}
		if operands[0][0] == '{' && operands[1][0] == '{' {
			joined.opening = '{'
		}
		for _, value := range operands {
			if value[0] == joined.opening {
				joined.members = append(joined.members, opened(value).members...)
			} else {
				joined.members = append(joined.members, jsontext.Pair{Value: value})
			}
		}
		w.Add(joined.text())
	})
}

func subtract(c *function.Call) (*vector.Vector, error) {
	names := func(i int) [][]byte { return [][]byte{append([]byte{}, c.Args[1].Bytes(i)...)} }
	if c.Types[1].IsArray() {
		names = textsOf(c, 1)
	}
	return c.Texts(func(w *vector.TextWriter, i int) {
		value := document(c, 0, i)
		if c.Types[1].IsInteger() {
			c.Fail(require(value, "["))
			edited, err := edit{}.apply(value, [][]byte{strconv.AppendInt(nil, c.Args[1].Ints[i], 10)})
			c.Fail(err)
			w.Add(edited)
			return
		}
		c.Fail(require(value, "{["))
		rest, unwanted := opened(value), names(i)
		rest.members = slices.DeleteFunc(rest.members, func(m jsontext.Pair) bool {
			return slices.ContainsFunc(unwanted, func(name []byte) bool { return name != nil && isNamed(m.Key, m.Value, name) })
		})
		w.Add(rest.text())
	})
}

// An edit puts a value at a path or, with none, removes what is there.
type edit struct {
	value   []byte
	creates bool
}

func setPath(c *function.Call) (*vector.Vector, error) {
	paths := textsOf(c, 1)
	return c.Texts(func(w *vector.TextWriter, i int) {
		var e edit
		if len(c.Args) > 2 {
			e = edit{value: document(c, 2, i), creates: c.IntArg(3, i, 1) == 1}
		}
		c.Fail(require(document(c, 0, i), "{["))
		if whole := document(c, 0, i); len(whole) == len("[]") && !e.creates { // PostgreSQL then does not check the path
			w.Add(whole)
			return
		}
		edited, err := e.apply(document(c, 0, i), paths(i))
		c.Fail(err)
		w.Add(edited)
	})
}

func (e edit) apply(value []byte, path [][]byte) (_ []byte, err error) {
	if len(path) == 0 || !jsontext.IsContainer(value[0]) {
		return value, nil
	}
	c, step, isLast := opened(value), path[0], len(path) == 1
	at, err := c.find(step)
	switch exists := 0 <= at && at < len(c.members); {
	case err != nil:
	case exists && isLast:
		c.members[at].Value = e.value
	case exists:
		c.members[at].Value, err = e.apply(c.members[at].Value, path[1:])
	case isLast && e.creates:
		c.members = slices.Insert(c.members, min(max(at, 0), len(c.members)), jsontext.Pair{Key: jsontext.AppendString(nil, step), Value: e.value})
	}
	return c.text(), err
}

// find returns the place that a step of a path means, which may be outside the container.
func (c container) find(step []byte) (int, error) {
	if c.opening == '{' && step != nil {
		return slices.IndexFunc(c.members, func(m jsontext.Pair) bool { return isNamed(m.Key, nil, step) }), nil
	}
	index, err := strconv.Atoi(string(step))
	if err != nil {
		return 0, sqlerr.New(sqlerr.InvalidText, "the step %q of a path is NULL, or is not the index that an array needs", sqlerr.Excerpt(step))
	}
	if index < 0 {
		index += len(c.members)
	}
	return index, nil
}

func withoutNulls(value []byte) []byte {
	if !jsontext.IsContainer(value[0]) {
		return value
	}
	c := opened(value)
	for i, m := range c.members {
		c.members[i].Value = withoutNulls(m.Value)
		if c.opening == '{' && m.Value[0] == 'n' {
			c.members[i].Value = nil
		}
	}
	return c.text()
}
