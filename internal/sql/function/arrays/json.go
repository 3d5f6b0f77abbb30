package arrays

import (
	"bytes"
	"encoding/json"
	"strconv"

	"mppd/internal/data/compound"
	"mppd/internal/data/convert"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	returnsJSON := function.Returns(types.JSON)
	topic.Define("TO_JSON", "ARRAY_TO_JSON", "ROW_TO_JSON").Does("Writes a value as JSON.", "to_json(ARRAY['a', NULL])", `["a",null]`).
		On("any", returnsJSON, func(c *function.Call) (*vector.Vector, error) {
			return convert.Print(c.Arena, c.Args[0], jsonPrinter(c.Arena, c.Args[0], c.Types[0])), nil
		})
	topic.Define("JSON_BUILD_ARRAY").Does("Makes a JSON array.", "json_build_array(1, 'a')", `[1, "a"]`).
		On("[any]...", returnsJSON, buildArray).SeeingNulls()
	topic.Define("JSON_BUILD_OBJECT").Does("Makes a JSON object of keys and values.", "json_build_object('a', 1)", `{"a" : 1}`).
		On("[any]...", returnsJSON, buildObject).SeeingNulls()
}

func buildArray(c *function.Call) (*vector.Vector, error) {
	values := make([]convert.Printer, len(c.Args))
	for i, arg := range c.Args {
		values[i] = jsonPrinter(c.Arena, arg, c.Types[i])
	}
	return convert.Print(c.Arena, &vector.Vector{Len: c.Len}, listPrinter('[', values, ", ", ']')), nil
}

func buildObject(c *function.Call) (*vector.Vector, error) {
	if len(c.Args)%2 != 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameter, "json_build_object needs a value for each key")
	}
	var members []convert.Printer
	for i := 0; i < len(c.Args); i += 2 {
		if vector.TrimNulls(c.Args[i].Nulls) != nil {
			return nil, sqlerr.New(sqlerr.InvalidParameter, "a key of json_build_object is NULL")
		}
		keys, value := convert.Display(c.Arena, c.Args[i], c.Types[i]), jsonPrinter(c.Arena, c.Args[i+1], c.Types[i+1])
		members = append(members, func(dst []byte, row int) []byte {
			return value(append(appendString(dst, keys.Bytes(row)), " : "...), row)
		})
	}
	return convert.Print(c.Arena, &vector.Vector{Len: c.Len}, listPrinter('{', members, ", ", '}')), nil
}

func listPrinter(open byte, items []convert.Printer, comma string, end byte) convert.Printer {
	return func(dst []byte, row int) []byte {
		dst = append(dst, open)
		for i, item := range items {
			if i > 0 {
				dst = append(dst, comma...)
			}
			dst = item(dst, row)
		}
		return append(dst, end)
	}
}

func appendString(dst, text []byte) []byte {
	buffer := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(string(text)) // a string always encodes
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// jsonPrinter prints any row of a flat vector, NULLs too.
func jsonPrinter(a *vector.Arena, v *vector.Vector, t types.Type) convert.Printer {
	present := presentPrinter(a, v, t)
	return func(dst []byte, row int) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		return present(dst, row)
	}
}

func presentPrinter(a *vector.Arena, v *vector.Vector, t types.Type) convert.Printer {
	switch {
	case t.IsArray():
		arrays := compound.Unpack(a, v, t)
		element := jsonPrinter(a, arrays.Elements, t.Element())
		return func(dst []byte, row int) []byte {
			dst = append(dst, '[')
			for at, end := arrays.Range(row); at < end; at++ {
				dst = append(element(dst, at), ',')
			}
			return append(bytes.TrimSuffix(dst, []byte(",")), ']')
		}
	case t.IsRecord():
		var members []convert.Printer
		columns := compound.Fields(a, v, t)
		for i, f := range t.Fields() {
			key, value := append(appendString(nil, []byte(f.Name)), ':'), jsonPrinter(a, columns[i], f.Type)
			members = append(members, func(dst []byte, row int) []byte { return value(append(dst, key...), row) })
		}
		return listPrinter('{', members, ",", '}')
	case t.Kind == types.KindBit:
		return func(dst []byte, row int) []byte { return strconv.AppendBool(dst, v.Ints[row] != 0) }
	}
	texts := convert.Display(a, v, t)
	switch {
	case t.IsFloat():
		return func(dst []byte, row int) []byte {
			if kernel.IsFinite(v.Floats()[row]) {
				return append(dst, texts.Bytes(row)...)
			}
			return appendString(dst, texts.Bytes(row))
		}
	case t.IsNumber() || t.Domain == types.DomainJSON:
		return func(dst []byte, row int) []byte { return append(dst, texts.Bytes(row)...) }
	case t.IsTemporal():
		return func(dst []byte, row int) []byte {
			return appendString(dst, bytes.Replace(texts.Bytes(row), []byte(" "), []byte("T"), 1))
		}
	}
	return func(dst []byte, row int) []byte { return appendString(dst, texts.Bytes(row)) }
}
