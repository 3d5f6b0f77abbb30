// Package textfn is the functions of text and binary values.
package textfn

import (
	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

const topic function.Topic = "Text"

var (
	anInt  = function.Returns(types.Int)
	aBit   = function.Returns(types.Bit)
	aText  = function.Returns(types.Text)
	aBytes = function.Returns(types.Varbinary)
)

func init() {
	topic.Define("LEN").Does("Counts the characters of a string, ignoring trailing spaces.", "LEN('né  ')", "2").
		On("text", anInt, length(collate.Binary)).On("binary", anInt, length(collate.Exact))
	topic.Define("LENGTH", "CHAR_LENGTH", "CHARACTER_LENGTH").Does("Counts all the characters of a string.", "LENGTH('né  ')", "4").
		On("text", anInt, length(collate.Exact)).On("binary", anInt, length(collate.Exact))
	topic.Define("OCTET_LENGTH").Does("Counts bytes, in UTF-8.", "OCTET_LENGTH('né')", "3").
		On("text", anInt, byteLength(1)).On("binary", anInt, byteLength(1))
	topic.Define("BIT_LENGTH").Does("Counts bits, in UTF-8.", "BIT_LENGTH('né')", "24").
		On("text", anInt, byteLength(8)).On("binary", anInt, byteLength(8))
	topic.Define("DATALENGTH").
		Does("Counts the bytes that SQL Server would store: UTF-16 for nvarchar, and the collation's code page for varchar.", "DATALENGTH(N'né')", "4").
		On("any", anInt, dataLength)
}

// partOfFirst is the type of some of the first argument: as long at most, but never padded.
func partOfFirst(args []types.Type) types.Type {
	t := args[0].Unlimited()
	t.Length = args[0].Length
	return t
}

func unlimitedFirst(args []types.Type) types.Type { return args[0].Unlimited() }

// national makes a rule give nvarchar.
func national(rule function.ResultRule) function.ResultRule {
	return func(args []types.Type) types.Type {
		t := rule(args)
		t.National = true
		return t
	}
}

// bytewise reports whether each position of an argument is one byte.
func bytewise(c *function.Call, arg int) bool { return c.Args[arg].ASCII || c.Types[arg].IsBinary() }

func countChars(text []byte, bytewise bool) int64 {
	if bytewise {
		return int64(len(text))
	}
	return int64(collate.CountChars(text))
}

func length(trimming collate.Collation) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		in, bytewise := c.Args[0], bytewise(c, 0)
		if bytewise && trimming == collate.Exact {
			return byteLength(1)(c)
		}
		return c.Ints(func(i int) int64 { return countChars(trimming.Trim(in.Bytes(i)), bytewise) })
	}
}

func byteLength(factor int64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		in, out := c.Args[0], vector.NewInts(c.Arena, c.Len)
		for i, start := range in.Starts {
			out.Ints[i] = factor * int64(in.Ends[i]-start)
		}
		return c.Checked(out)
	}
}

// asBytes returns an argument of ClassBytes as SQL Server would store it.
func asBytes(c *function.Call, arg int) *vector.Vector {
	return convert.Encode(c.Arena, c.Args[arg], c.Types[arg])
}

func dataLength(c *function.Call) (*vector.Vector, error) {
	if c.Types[0].Class() != types.ClassBytes {
		return vector.Repeat(c.Arena, c.Result, types.IntValue(storedSize(c.Types[0])), c.Len), nil
	}
	in := asBytes(c, 0)
	return c.Ints(func(i int) int64 { return int64(len(in.Bytes(i))) })
}

func storedSize(t types.Type) int64 {
	clock := [...]int64{3, 3, 3, 4, 4, 5, 5, 5}[min(t.Scale, 7)]
	switch t.Kind {
	case types.KindBit, types.KindTinyInt:
		return 1
	case types.KindSmallInt:
		return 2
	case types.KindDate:
		return 3
	case types.KindInt, types.KindSmallMoney, types.KindReal, types.KindSmallDateTime:
		return 4
	case types.KindTime:
		return clock
	case types.KindDateTime2:
		return clock + 3
	case types.KindDateTimeOffset:
		return clock + 5
	case types.KindInterval:
		return 16
	case types.KindDecimal:
		for i, digits := range []int{9, 19, 28, 38} {
			if t.Precision <= digits {
				return 5 + 4*int64(i)
			}
		}
	}
	return 8
}
