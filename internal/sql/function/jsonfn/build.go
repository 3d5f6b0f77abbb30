package jsonfn

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/data/compound"
	"mppd/internal/data/convert"
	"mppd/internal/data/jsontext"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	defineBuilder := func(name, doc, args, want, normalWant, signature string, kernel function.Kernel) (both []*function.Scalar) {
		binaryName := strings.Replace(name, "JSON", "JSONB", 1)
		return []*function.Scalar{
			topic.Define(name).Does(doc, strings.ToLower(name)+args, want).Varies(function.Regional).On(signature, aJSON, kernel),
			topic.Define(binaryName).Does("Is "+name+", as jsonb.", strings.ToLower(binaryName)+args, normalWant).
				Varies(function.Regional).On(signature, aJSONB, normalized(kernel)),
		}
	}
	defineBuilder("TO_JSON", "Writes a value as JSON. The name of a table in FROM stands for its row.", "(ARRAY['a', NULL])",
		`["a",null]`, `["a", null]`, "any", toJSON)[0].AlsoNamed("ARRAY_TO_JSON").AlsoNamed("ROW_TO_JSON")
	for _, f := range slices.Concat(
		defineBuilder("JSON_BUILD_ARRAY", "Makes a JSON array.", "(1, 'a')", `[1, "a"]`, `[1, "a"]`, "[any]...", buildArray),
		defineBuilder("JSON_BUILD_OBJECT", "Makes a JSON object of keys and values.", "('a', 1)", `{"a" : 1}`, `{"a": 1}`, "[any]...", buildObject),
	) {
		f.SeeingNulls()
	}
}

// normalized returns a kernel whose JSON is put in the form of jsonb.
func normalized(kernel function.Kernel) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		text, err := kernel(c)
		if err != nil {
			return nil, err
		}
		return convert.Cast{From: types.JSON, To: types.JSONB}.Apply(c.Arena, text)
	}
}

func toJSON(c *function.Call) (*vector.Vector, error) {
	return convert.Print(c.Arena, c.Args[0], jsonPrinter(c, c.Args[0], c.Types[0])), nil
}

func buildArray(c *function.Call) (*vector.Vector, error) {
	values := make([]convert.Printer, len(c.Args))
	for i, arg := range c.Args {
		values[i] = jsonPrinter(c, arg, c.Types[i])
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
		keys, value := convert.Display(c.Arena, c.Args[i], c.Types[i]), jsonPrinter(c, c.Args[i+1], c.Types[i+1])
		members = append(members, func(dst []byte, row int) []byte {
			return value(append(jsontext.AppendString(dst, keys.Bytes(row)), " : "...), row)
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

// jsonPrinter prints any row of a flat vector, NULLs too.
func jsonPrinter(c *function.Call, v *vector.Vector, t types.Type) convert.Printer {
	present := presentPrinter(c, v, t)
	return func(dst []byte, row int) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		return present(dst, row)
	}
}

func presentPrinter(c *function.Call, v *vector.Vector, t types.Type) convert.Printer {
	switch {
	case t.IsArray():
		arrays := compound.Unpack(c.Arena, v, t)
		element := jsonPrinter(c, arrays.Elements, t.Element())
		return func(dst []byte, row int) []byte {
			dst = append(dst, '[')
			for at, end := arrays.Range(row); at < end; at++ {
				dst = append(element(dst, at), ',')
			}
			return append(bytes.TrimSuffix(dst, []byte(",")), ']')
		}
	case t.IsRecord():
		var members []convert.Printer
		columns := compound.Fields(c.Arena, v, t)
		for i, f := range t.Fields() {
			key, value := append(jsontext.AppendString(nil, []byte(f.Name)), ':'), jsonPrinter(c, columns[i], f.Type)
			members = append(members, func(dst []byte, row int) []byte { return value(append(dst, key...), row) })
		}
		return listPrinter('{', members, ",", '}')
	case t.Kind == types.KindBit:
		return func(dst []byte, row int) []byte { return strconv.AppendBool(dst, v.Ints[row] != 0) }
	}
	texts := convert.DisplayInZone(c.Arena, v, t, c.Env.Zone)
	switch {
	case t.IsFloat():
		return func(dst []byte, row int) []byte {
			if kernel.IsFinite(v.Floats()[row]) {
				return append(dst, texts.Bytes(row)...)
			}
			return jsontext.AppendString(dst, texts.Bytes(row))
		}
	case t.IsNumber() || t.IsJSON():
		return func(dst []byte, row int) []byte { return append(dst, texts.Bytes(row)...) }
	case t.IsTemporal():
		return func(dst []byte, row int) []byte {
			text := bytes.Replace(texts.Bytes(row), []byte(" "), []byte("T"), 1)
			if t.Kind == types.KindDateTimeOffset && text[len(text)-3] != ':' {
				text = append(text, ":00"...)
			}
			return jsontext.AppendString(dst, text)
		}
	}
	return func(dst []byte, row int) []byte { return jsontext.AppendString(dst, texts.Bytes(row)) }
}
