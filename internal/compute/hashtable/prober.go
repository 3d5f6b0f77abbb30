package hashtable

import (
	"mppd/internal/data/vector"
)

// A Prober probes for one worker. If the key is one coded column, it remembers the match of each entry
// of the dictionary, so that rows are neither hashed nor compared.
type Prober struct {
	index *Index
	dict  *vector.Vector
	seen  int // rows since dict came

	matches    []int32 // for each entry its row of the index, from one, or zero; empty until they are worth finding
	hasSeveral bool    // some entry has more than one match
}

// Probe is x.Probe.
func (p *Prober) Probe(scratch *vector.Arena, x *Index, b *vector.Batch) Probe {
	if len(b.Columns) != 1 || b.Columns[0].Vector.Dict == nil || !p.knows(scratch, x, b.Columns[0].Vector.Dict, b.Len) {
		return x.Probe(scratch, b)
	}
	return probeArray(scratch, p.matches, scratch.Sequence(b.Len), b.Fetch(scratch, 0).Unpacked(scratch).Ints)
}

// knows reports whether the matches of a dictionary are ready. It finds them once enough rows have come to pay for that.
func (p *Prober) knows(scratch *vector.Arena, x *Index, dict *vector.Vector, rows int) bool {
	const rowsPerEntry = 2
	if p.index != x || p.dict != dict {
		*p = Prober{index: x, dict: dict, matches: p.matches[:0]}
	}
	p.seen += rows
	if len(p.matches) == 0 && p.seen >= rowsPerEntry*dict.Len {
		p.findMatches(scratch)
	}
	return len(p.matches) > 0 && !p.hasSeveral
}

func (p *Prober) findMatches(scratch *vector.Arena) {
	defer scratch.Rewind(scratch.Mark())
	p.matches = append(p.matches, make([]int32, p.dict.Len)...)
	for search := p.index.Probe(scratch, scratch.BatchOf(p.dict.Len, p.dict)); !search.Done() && !p.hasSeveral; {
		mark := scratch.Mark()
		entries, rows := search.Next()
		for i, entry := range entries {
			p.hasSeveral = p.hasSeveral || p.matches[entry] != 0
			p.matches[entry] = rows[i] + 1
		}
		scratch.Rewind(mark)
	}
}
