package hashtable

import (
	"math"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// This is how Groups goes on once its keys cannot be packed.

// Round 0 hashes the identifier, and round 1 the whole key. Each later round,
// which takes a collision of 64 bits to reach, hashes it differently.
func (g *Groups) firstRound() int { return kernel.Bit(g.identifier < 0) }

func (g *Groups) hashes(scratch *vector.Arena, rows *vector.Batch, round int) []int64 {
	if isOneText(g.types) {
		words := keys.TextWords(scratch, rows.Fetch(scratch, 0), g.types[0])
		for i := 0; round > 1 && i < len(words); i++ { // only hashes collide, and they must stay hashes
			words[i] = (words[i] + int64(round)) | math.MinInt64
		}
		return words
	}
	if round == 0 {
		return kernel.Reinterpret[int64](keys.HashColumn(scratch, rows.Fetch(scratch, g.identifier), g.types[g.identifier]))
	}
	hashes := kernel.Reinterpret[int64](keys.Hash(scratch, fetchAll(scratch, rows), g.types))
	kernel.Affine(hashes, hashes, 1, int64(round))
	return hashes
}

func fetchAll(scratch *vector.Arena, rows *vector.Batch) []*vector.Vector {
	columns := make([]*vector.Vector, len(rows.Columns))
	for i := range columns {
		columns[i] = rows.Fetch(scratch, i)
	}
	return columns
}

func (g *Groups) startHashing(scratch *vector.Arena) {
	g.hashed, g.table = true, g.newTable()
	g.table.count = int32(g.Len())
	g.table.reserve(scratch, max(g.Len(), 1))
	g.table.words = vector.GrowTo(g.arena, g.table.words, g.Len()+1, 0)
	waiting := scratch.Sequence(g.Len())
	for round := g.firstRound(); len(waiting) > 0; round++ {
		words := g.hashes(scratch, g.Keys(scratch).Select(scratch, scratch.Pick(waiting)), round)
		var displaced []int32
		for i, hash := range g.table.hashes(scratch, words) {
			if !g.table.put(hash, words[i], waiting[i]) {
				displaced = append(displaced, waiting[i])
			}
		}
		waiting = displaced
	}
}

func (g *Groups) assignByHash(scratch *vector.Arena, rows *vector.Batch, round int) (groups []int64, fresh []int32) {
	words, unsure := g.hashes(scratch, rows, round), scratch.AllRows(rows.Len)
	groups, fresh = g.table.number(scratch, words)
	g.store(scratch, rows, fresh)
	if isOneText(g.types) {
		unsure = textHashes(scratch, words)
	}
	for _, row := range fresh {
		unsure.Clear(int(row))
	}
	if unsure.Count() == 0 {
		return groups, fresh
	}
	wrong := g.mismatches(scratch, rows, groups, unsure)
	if len(wrong.Rows) == 0 {
		return groups, fresh
	}
	again, freshAgain := g.assignByHash(scratch, rows.Select(scratch, wrong), round+1)
	kernel.Scatter(groups, again, wrong.Rows)
	for _, i := range freshAgain {
		fresh = append(fresh, wrong.Rows[i])
	}
	return groups, fresh
}

// mismatches returns those of some rows whose key is not that of the group that their hash led to.
func (g *Groups) mismatches(scratch *vector.Arena, rows *vector.Batch, groups []int64, unsure kernel.Mask) *vector.Selection {
	sel := scratch.Where(unsure)
	theirs := scratch.Pick(vector.Make[int32](scratch, len(sel.Rows)))
	for i, row := range sel.Rows {
		theirs.Rows[i] = int32(groups[row])
	}
	if len(sel.Rows) < rows.Len {
		rows = rows.Select(scratch, sel)
	}
	wrong := same(scratch, rows, g.Keys(scratch).Select(scratch, theirs), g.types)
	wrong.Not(len(sel.Rows))
	unsure.Keep(wrong)
	return scratch.Where(unsure)
}

// same returns the rows in which all the columns of two batches are equal or both NULL.
func same(scratch *vector.Arena, x, y *vector.Batch, columns []types.Type) kernel.Mask {
	mask := scratch.AllRows(x.Len)
	for i, t := range columns {
		mask.And(keys.Same(scratch, x.Fetch(scratch, i), y.Fetch(scratch, i), t))
	}
	return mask
}
