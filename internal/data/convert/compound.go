package convert

import (
	"bytes"
	"errors"
	"time"

	"mppd/internal/data/compound"
	"mppd/internal/data/jsontext"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// toArray converts text or another array, by converting all the elements at once.
func (j *job) toArray() *vector.Vector {
	var arrays compound.Arrays
	inner := j.Cast
	inner.To = j.To.Element()
	if j.From.IsArray() {
		arrays, inner.From = compound.Unpack(j.arena, j.in, j.From), j.From.Element()
	} else {
		arrays, inner.From, inner.Mode = j.splitArrays(), types.Text, Input
	}
	if inner.Mode == Try {
		inner.Mode = Explicit
	}
	if arrays.Elements.Len > 0 {
		elements, err := inner.Apply(j.arena, arrays.Elements)
		if failed, ok := errors.AsType[*RowError](err); ok {
			return j.failArray(int(arrays.Owners(j.arena)[failed.Row]), failed)
		}
		arrays.Elements = elements
	}
	return arrays.Pack(j.arena, j.To)
}

// failArray handles a bad element in a row. Under Try, the rows are converted again, one by one.
func (j *job) failArray(row int, failed *RowError) *vector.Vector {
	if j.Mode != Try {
		j.err = &RowError{row, failed.Err}
		return nil
	}
	strict := j.Cast
	strict.Mode = Explicit
	w := vector.NewTextWriter(j.arena, j.in.Len, len(j.in.Data))
	for i := range j.in.Len {
		if one, err := strict.Apply(j.arena, j.in.Slice(j.arena, i, i+1)); err == nil {
			w.Write(one.Bytes(0))
		} else {
			j.fail(i, malformed)
		}
		w.Add(nil)
	}
	return w.Vector()
}

// splitArrays reads the text form of each row as an array of text.
func (j *job) splitArrays() compound.Arrays {
	t := types.ArrayOf(types.Text)
	w := vector.NewTextWriter(j.arena, j.in.Len, 2*len(j.in.Data))
	for i := range j.in.Len {
		text := bytes.TrimSpace(j.in.Bytes(i))
		if isVector(j.To) && !bytes.HasPrefix(text, []byte("{")) {
			text = append(append([]byte("{"), bytes.Join(bytes.Fields(text), []byte(","))...), '}')
		}
		elements, ok := parseArray(text)
		if !ok {
			j.fail(i, malformed)
		}
		w.Add([]byte(compound.ArrayValue(types.Text, elements...).Bytes))
	}
	return compound.Unpack(j.arena, w.Vector(), t)
}

func isVector(t types.Type) bool { return t == types.Int2Vector || t == types.OIDVector }

// parseArray reads {a,"b c",NULL}.
func parseArray(text []byte) (elements []types.Value, ok bool) {
	text, opened := bytes.CutPrefix(text, []byte("{"))
	text, closed := bytes.CutSuffix(text, []byte("}"))
	if text = bytes.TrimSpace(text); !opened || !closed || len(text) == 0 {
		return nil, opened && closed
	}
	for {
		element, rest, ok := parseElement(bytes.TrimLeft(text, blanks))
		if !ok {
			return nil, false
		}
		elements = append(elements, element)
		if len(rest) == 0 {
			return elements, true
		}
		text = rest[1:]
	}
}

const blanks = " \t\n\r\v\f"

// parseElement reads as far as a comma that is not quoted.
func parseElement(text []byte) (_ types.Value, rest []byte, ok bool) {
	var element []byte
	quoted, plain, kept := false, true, 0 // kept is the length without trailing blanks
	for ; len(text) > 0 && (quoted || text[0] != ','); text = text[1:] {
		switch c := text[0]; {
		case c == '\\' && len(text) > 1:
			text, plain = text[1:], false
			element = append(element, text[0])
		case c == '"':
			quoted, plain = !quoted, false
		case !quoted && (c == '{' || c == '}' || c == '\\'):
			return types.Null, nil, false
		default:
			element = append(element, c)
			if !quoted && bytes.ContainsAny(text[:1], blanks) {
				continue
			}
		}
		kept = len(element)
	}
	if plain && bytes.EqualFold(element[:kept], []byte("NULL")) {
		return types.Null, text, true
	}
	return types.Value{Bytes: string(element[:kept])}, text, !quoted && (kept > 0 || !plain)
}

// compoundPrinter gives PostgreSQL's text for a reference, an array or a record.
func compoundPrinter(v *vector.Vector, t types.Type, zone *time.Location) Printer {
	switch {
	case t.IsArray():
		return arrayPrinter(v, t, zone)
	case t.IsRecord():
		return recordPrinter(v, t, zone)
	}
	return func(dst []byte, i int) []byte {
		_, name := compound.Referent(v.Bytes(i))
		return append(dst, name...)
	}
}

func arrayPrinter(v *vector.Vector, t types.Type, zone *time.Location) Printer {
	arrays := compound.Unpack(nil, v, t)
	texts := DisplayInZone(nil, arrays.Elements, t.Element(), zone)
	open, comma, end := "{", ",", "}"
	if isVector(t) {
		open, comma, end = "", " ", ""
	}
	return func(dst []byte, row int) []byte {
		dst = append(dst, open...)
		from, to := arrays.Range(row)
		for i := from; i < to; i++ {
			if i > from {
				dst = append(dst, comma...)
			}
			switch text := texts.Bytes(i); {
			case texts.IsNull(i):
				dst = append(dst, "NULL"...)
			case len(text) == 0 || bytes.ContainsAny(text, `{},"\`+blanks) || bytes.EqualFold(text, []byte("NULL")):
				dst = appendQuoted(dst, text, '\\')
			default:
				dst = append(dst, text...)
			}
		}
		return append(dst, end...)
	}
}

func recordPrinter(v *vector.Vector, t types.Type, zone *time.Location) Printer {
	columns := compound.Fields(nil, v, t)
	for i, f := range t.Fields() {
		columns[i] = DisplayInZone(nil, columns[i], f.Type, zone)
	}
	return func(dst []byte, row int) []byte {
		dst = append(dst, '(')
		for i, texts := range columns {
			if i > 0 {
				dst = append(dst, ',')
			}
			switch text := texts.Bytes(row); {
			case texts.IsNull(row):
			case len(text) == 0 || bytes.ContainsAny(text, `(),"\`+blanks):
				dst = appendQuoted(dst, text, '"')
			default:
				dst = append(dst, text...)
			}
		}
		return append(dst, ')')
	}
}

// appendQuoted writes text in double quotes, with escape before each quote, and each backslash doubled.
func appendQuoted(dst, text []byte, escape byte) []byte {
	dst = append(dst, '"')
	for _, c := range text {
		switch c {
		case '"':
			dst = append(dst, escape)
		case '\\':
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

// fromReference converts the OIDs of references to an integer type.
func (c Cast) fromReference(a *vector.Arena, v *vector.Vector) (*vector.Vector, error) {
	oids := vector.NewInts(a, v.Len)
	for i := range oids.Ints {
		oid, _ := compound.Referent(v.Bytes(i))
		oids.Ints[i] = int64(oid)
	}
	oids.Nulls, c.From = v.Nulls, types.OID
	return c.Apply(a, oids.Bounded(a))
}

func (j *job) toJSON(text *vector.Vector) *vector.Vector {
	if j.To.Domain == types.DomainJSON {
		for i := range text.Len {
			if !jsontext.IsValid(text.Bytes(i)) {
				j.fail(i, malformed)
			}
		}
		return text
	}
	return Print(j.arena, text, func(dst []byte, i int) []byte {
		if !jsontext.IsValid(text.Bytes(i)) {
			j.fail(i, malformed)
			return dst
		}
		dst, ok := jsontext.Normal.Append(dst, bytes.TrimSpace(text.Bytes(i)))
		if !ok {
			j.fail(i, outOfRange)
		}
		return dst
	})
}
