package parquet

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	tree "github.com/apache/arrow-go/v18/parquet/schema"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

// A node is a field of the schema, with the levels at which it is present and at which it repeats.
type node struct {
	tree.Node
	name               string
	children           []*node
	defined, repeats   int64
	firstLeaf, endLeaf int
	// A table may have added a field to a struct since the file was written, or dropped one.
	isAdded, isDropped bool
}

func newNode(of tree.Node, parent *node, leaves *int) *node {
	n := &node{Node: of, name: of.Name(), defined: parent.defined, repeats: parent.repeats, firstLeaf: *leaves}
	if of.RepetitionType() != parquet.Repetitions.Required {
		n.defined++
	}
	if n.isRepeated() {
		n.repeats++
	}
	if group, ok := of.(*tree.GroupNode); ok {
		format.Expect(group.NumFields() > 0, "a group has no fields")
		for i := range group.NumFields() {
			n.children = append(n.children, newNode(group.Field(i), n, leaves))
		}
	} else {
		leaf, ok := of.(*tree.PrimitiveNode)
		format.Expect(ok && 0 <= leaf.PhysicalType() && leaf.PhysicalType() < parquet.Types.Undefined, "a column has an unknown type")
		*leaves++
	}
	n.endLeaf = *leaves
	return n
}

func (n *node) isRepeated() bool { return n.RepetitionType() == parquet.Repetitions.Repeated }

func (n *node) isFlat() bool { return n.children == nil && !n.isRepeated() }

// A cursor walks through the levels of a leaf.
type cursor struct {
	*chunk
	defined, repeats []int64
	values           *vector.Builder // as JSON
	next             int
	faults           map[int]*sqlerr.Error
}

// more reports whether there is a level to look at.
func (c *cursor) more() bool {
	if n := int(min(c.left, vector.BatchRows)); len(c.defined) == 0 && n > 0 {
		a := vector.NewArena(c.memory)
		defer a.Release()
		defined, repeats, stored := c.read(a, n)
		c.defined = vector.GrowTo(nil, slices.Clone(defined), n, int64(c.column.MaxDefinitionLevel()))
		c.repeats = vector.GrowTo(nil, slices.Clone(repeats), n, 0)
		c.next, c.faults = 0, map[int]*sqlerr.Error{}
		values := c.converted(a, stored.Flat(a), func(i int, cause *sqlerr.Error) { c.faults[i] = cause })
		c.values.Reset()
		c.values.Append(a, vector.Column{Vector: format.JSON(a, values, c.Type)})
	}
	return len(c.defined) > 0
}

func (c *cursor) level() int64 {
	format.Expect(c.more(), "a nested column ends before its row group does")
	return c.defined[0]
}

func (c *cursor) advance() {
	c.level()
	c.defined, c.repeats = c.defined[1:], c.repeats[1:]
}

// An assembler puts the leaves of a field together as JSON.
type assembler struct {
	leaves map[int]*cursor
	text   []byte
	fault  *sqlerr.Error
}

func nestedDecoder(field *node, open func(leaf int) *chunk) format.Decoder {
	s := &assembler{leaves: map[int]*cursor{}}
	for leaf := field.firstLeaf; leaf < field.endLeaf; leaf++ {
		c := open(leaf)
		s.leaves[leaf] = &cursor{chunk: c, values: vector.NewBuilder(c.lasting, types.ClassBytes, 0)}
	}
	return func(a *vector.Arena, n int, reject format.Rejecter) *vector.Vector {
		w, nulls := vector.NewTextWriter(a, n, 0), vector.Make[bool](a, n)
		for row := range n {
			s.text, s.fault = s.text[:0], nil
			s.field(field)
			if s.fault != nil {
				reject(row, s.fault)
			}
			nulls[row] = string(s.text) == "null"
			w.Add(s.text)
		}
		v := w.Vector()
		v.Nulls = vector.TrimNulls(nulls)
		return v
	}
}

// isAbsent reports whether a node is NULL or has no elements, and if so moves past that.
func (s *assembler) isAbsent(n *node) bool {
	if s.leaves[n.firstLeaf].level() >= n.defined {
		return false
	}
	for leaf := n.firstLeaf; leaf < n.endLeaf; leaf++ {
		s.leaves[leaf].advance()
	}
	return true
}

func (s *assembler) field(n *node) {
	switch {
	case n.isAdded:
		s.text = append(s.text, "null"...)
	case n.isRepeated():
		s.each(n, "[]", s.value)
	case s.isAbsent(n):
		s.text = append(s.text, "null"...)
	default:
		s.value(n)
	}
}

// each writes the elements of a repeated node between two brackets.
func (s *assembler) each(n *node, brackets string, element func(*node)) {
	s.text = append(s.text, brackets[0])
	for first, more := s.leaves[n.firstLeaf], !s.isAbsent(n); more; {
		element(n)
		format.Expect(len(s.text) <= format.MaxBatchBytes, "a nested value is too long")
		if more = first.more() && first.repeats[0] >= n.repeats; more {
			s.text = append(s.text, ',')
		}
	}
	s.text = append(s.text, brackets[1])
}

// value writes a node that is present.
func (s *assembler) value(n *node) {
	wraps := len(n.children) == 1 && !n.children[0].isAdded && n.children[0].isRepeated()
	switch kind := n.ConvertedType(); {
	case n.children == nil:
		leaf := s.leaves[n.firstLeaf]
		leaf.advance()
		format.Expect(leaf.next < leaf.values.Len(), "a page has too few values")
		if s.fault == nil {
			s.fault = leaf.faults[leaf.next]
		}
		s.text = append(s.text, leaf.values.Vector().Bytes(leaf.next)...)
		leaf.next++
	case wraps && kind == tree.ConvertedTypes.List:
		s.each(n.children[0], "[]", s.element)
	case wraps && (kind == tree.ConvertedTypes.Map || kind == tree.ConvertedTypes.MapKeyValue) && len(n.children[0].children) == 2:
		s.each(n.children[0], "{}", s.pair)
	default:
		for i, child := range n.children {
			start, fault := len(s.text), s.fault
			s.text = append(format.AppendJSONString(append(s.text, "{,"[min(i, 1)]), []byte(child.name)), ':')
			s.field(child)
			if child.isDropped { // which is read only to keep its leaves in step
				s.text, s.fault = s.text[:start], fault
			}
		}
		s.text = append(s.text, '}')
	}
}

// isElement reports whether the repeated node of a list is the element, as in older files, and not a wrapper of it.
func (n *node) isElement() bool {
	return len(n.children) != 1 || n.children[0].isRepeated() || n.Name() == "array" || strings.HasSuffix(n.Name(), "_tuple")
}

func (s *assembler) element(n *node) {
	if n.isElement() {
		s.value(n)
	} else {
		s.field(n.children[0])
	}
}

func (s *assembler) pair(n *node) {
	start := len(s.text)
	s.field(n.children[0])
	key := string(s.text[start:])
	s.text = format.AppendJSONKey(s.text[:start], []byte(key))
	s.field(n.children[1])
}
