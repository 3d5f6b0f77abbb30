package jsonfn

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"mppd/internal/data/compound"
	"mppd/internal/data/convert"
	"mppd/internal/data/jsontext"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

var (
	aJSON  = function.Returns(types.JSON)
	aJSONB = function.Returns(types.JSONB)
	aText  = function.Returns(types.Text)
	aBit   = function.Returns(types.Bit)
)

func sameJSON(args []types.Type) types.Type {
	if args[0].Domain == types.DomainJSONB {
		return types.JSONB
	}
	return types.JSON
}

func init() {
	const sample = `'{"a": [7, "x"]}'::jsonb`
	topic.Define("->").Does("Takes a member by its key, or an element by its index from 0 or from the end.", sample+" -> 'a'", `[7, "x"]`).
		On("json, text", sameJSON, extractJSON(byArguments)).On("json, integral", sameJSON, extractJSON(byArguments))
	topic.Define("->>").Does("Is ->, as text.", sample+" -> 'a' ->> -1", "x").
		On("json, text", aText, extractText(byArguments)).On("json, integral", aText, extractText(byArguments))
	topic.Define("#>").Does("Takes the value at an array of keys and indexes.", sample+" #> '{a,1}'", `"x"`).
		On("json, array", sameJSON, extractJSON(byArray))
	topic.Define("#>>").Does("Is #>, as text.", sample+" #>> '{a,1}'", "x").On("json, array", aText, extractText(byArray))
	defineForBoth("EXTRACT_PATH", "Is #>, with the path as arguments.", "("+sample+", 'a', '0')", "7", ", text...", sameJSON, extractJSON(byPath))
	defineForBoth("EXTRACT_PATH_TEXT", "Is #>>, with the path as arguments.", "("+sample+", 'a', '1')", "x", ", text...", aText, extractText(byPath))
	defineForBoth("TYPEOF", "Gives object, array, string, number, boolean or null.", "('[]')", "array", "", aText, typeOf)
	defineForBoth("ARRAY_LENGTH", "Counts the elements of an array.", "('[4, 5]')", "2", "", function.Returns(types.Int), arrayLength)
}

// defineForBoth adds JSON_name and JSONB_name, which differ only in the type of their first parameter.
func defineForBoth(name, doc, args, want, moreParams string, result function.ResultRule, kernel function.Kernel) {
	for _, t := range []string{"json", "jsonb"} {
		full := strings.ToUpper(t) + "_" + name
		topic.Define(full).Does(doc, strings.ToLower(full)+args, want).On(t+moreParams, result, kernel)
	}
}

// document returns a row of an argument that is json or jsonb.
func document(c *function.Call, arg, row int) []byte { return bytes.TrimSpace(c.Args[arg].Bytes(row)) }

// memberNamed returns the last member of an object with a key, or nil.
func memberNamed(value, name []byte) (found []byte) {
	if value[0] != '{' {
		return nil
	}
	for key, member := range jsontext.Members(value) {
		if bytes.Equal(jsontext.Unquoted(key), name) {
			found = member
		}
	}
	return found
}

func countMembers(value []byte) (n int64) {
	for range jsontext.Members(value) {
		n++
	}
	return n
}

// elementAt returns an element of an array, or nil. A negative index counts from the end.
func elementAt(value []byte, index int64) []byte {
	if value[0] != '[' {
		return nil
	}
	if index < 0 {
		index += countMembers(value)
	}
	for _, element := range jsontext.Members(value) {
		if index == 0 {
			return element
		}
		index--
	}
	return nil
}

// child takes a step of a path, which is an index in an array and a key in an object.
func child(value, step []byte) []byte {
	if value == nil || step == nil {
		return nil
	}
	if index, err := strconv.ParseInt(string(step), 10, 32); err == nil && value[0] == '[' {
		return elementAt(value, index)
	}
	return memberNamed(value, step)
}

// A finder returns what gives the value that a call's arguments pick in each row, or nil.
type finder func(c *function.Call) func(row int) []byte

func byArguments(c *function.Call) func(int) []byte {
	if c.Types[1].IsInteger() {
		return func(i int) []byte {
			value, index := document(c, 0, i), c.Args[1].Ints[i]
			if isScalar := value[0] != '[' && value[0] != '{'; isScalar && c.Types[0].Domain == types.DomainJSONB && (index == 0 || index == -1) {
				return value // PostgreSQL holds it as an array of one
			}
			return elementAt(value, index)
		}
	}
	return func(i int) []byte { return memberNamed(document(c, 0, i), c.Args[1].Bytes(i)) }
}

func byPath(c *function.Call) func(int) []byte {
	return func(i int) []byte {
		value := document(c, 0, i)
		for _, step := range c.Args[1:] {
			value = child(value, append([]byte{}, step.Bytes(i)...))
		}
		return value
	}
}

func byArray(c *function.Call) func(int) []byte {
	steps := textsOf(c, 1)
	return func(i int) []byte {
		value := document(c, 0, i)
		for _, step := range steps(i) {
			value = child(value, step)
		}
		return value
	}
}

// textsOf returns what lists, for each row, the elements of an argument that is an array. A NULL is nil.
func textsOf(c *function.Call, arg int) func(row int) [][]byte {
	arrays := compound.Unpack(c.Arena, c.Args[arg], c.Types[arg])
	texts := convert.Display(c.Arena, arrays.Elements, c.Types[arg].Element())
	return func(row int) (list [][]byte) {
		for at, end := arrays.Range(row); at < end; at++ {
			if texts.IsNull(at) {
				list = append(list, nil)
			} else {
				list = append(list, append([]byte{}, texts.Bytes(at)...))
			}
		}
		return list
	}
}

func extractJSON(by finder) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		find := by(c)
		return c.Texts(func(w *vector.TextWriter, i int) {
			value := find(i)
			if value == nil {
				c.Null(i)
			}
			w.Add(value)
		})
	}
}

func extractText(by finder) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		find := by(c)
		return c.Texts(func(w *vector.TextWriter, i int) {
			if value := find(i); value != nil && value[0] != 'n' {
				w.Add(jsontext.Unquoted(value))
				return
			}
			c.Null(i)
			w.Add(nil)
		})
	}
}

var typeNames = map[byte]string{'{': "object", '[': "array", '"': "string", 't': "boolean", 'f': "boolean", 'n': "null"}

func typeName(value []byte) string { return cmp.Or(typeNames[value[0]], "number") }

func typeOf(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) { w.Add([]byte(typeName(document(c, 0, i)))) })
}

// require returns an error unless a value starts with one of some bytes.
func require(value []byte, openings string) error {
	if strings.IndexByte(openings, value[0]) >= 0 {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidParameter, "the JSON value %q is no %s", sqlerr.Excerpt(value), typeNames[openings[0]])
}

func arrayLength(c *function.Call) (*vector.Vector, error) {
	return c.Ints(func(i int) int64 {
		c.Fail(require(document(c, 0, i), "["))
		return countMembers(document(c, 0, i))
	})
}
