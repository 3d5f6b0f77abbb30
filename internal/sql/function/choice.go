package function

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Choices is the topic of the functions that pick one of their arguments.
const Choices Topic = "Choosing a value"

func init() {
	Choices.Define("GREATEST").Does("Gives the greatest argument that is not NULL.", "GREATEST(3, 7.5, NULL)", "7.5").
		On("any...", TypeOfArg(0), best(keys.GreaterOrEqual)).SeeingNulls().Unifies = true
	Choices.Define("LEAST").Does("Gives the least argument that is not NULL.", "LEAST('apple', 'Pear')", "apple").
		On("any...", TypeOfArg(0), best(keys.LessOrEqual)).SeeingNulls().Unifies = true
	Choices.Define("NUM_NULLS").Does("Counts the arguments that are NULL.", "NUM_NULLS(1, NULL)", "1").
		On("any...", Returns(types.Int), countArguments(true)).SeeingNulls()
	Choices.Define("NUM_NONNULLS").Does("Counts the arguments that are not NULL.", "NUM_NONNULLS(1, 2, NULL)", "2").
		On("any...", Returns(types.Int), countArguments(false)).SeeingNulls()
}

func countArguments(null bool) Kernel {
	return func(c *Call) (*vector.Vector, error) {
		return c.Ints(func(i int) (count int64) {
			for _, arg := range c.Args {
				count += int64(kernel.Bit(arg.IsNull(i) == null))
			}
			return count
		})
	}
}

func best(better keys.Op) Kernel {
	return func(c *Call) (*vector.Vector, error) {
		a, winner := c.Arena, c.Args[0]
		for _, rival := range c.Args[1:] {
			kept := keys.Compare(a, better, winner, rival, c.Result)
			keys.DropNulls(a, kept, winner)
			beaten := a.AllRows(c.Len)
			keys.DropNulls(a, beaten, rival)
			for i := range beaten {
				beaten[i] &^= kept[i]
				kept[i] = beaten[i]
			}
			kept.Not(c.Len)
			stay, replaced := a.Where(kept), a.Where(beaten)
			winner = vector.Merge(a, c.Result, c.Len, []vector.Part{
				{Rows: stay.Rows, Values: winner.Take(a, stay)}, {Rows: replaced.Rows, Values: rival.Take(a, replaced)},
			}).Flat(a)
		}
		return winner, nil
	}
}
