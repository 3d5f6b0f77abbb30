package memory

// budget returns how much the pool's users hold, and how much they may. All that have no grant count as one.
func (p *Pool) budget() (held, most int64) {
	const leastShare = 16 // is left to them, whatever has been granted
	all := p.root
	if p.kind == granted || p.kind == capped { // grants may add up to more than there is, since each database has its own
		return p.InUse(), min(p.limit, p.InUse()+all.limit-all.InUse())
	}
	inGrants := p.inGrants.Load()
	return all.InUse() - inGrants, max(all.limit-max(p.granted.Load(), inGrants), all.limit/leastShare)
}

// HasHeadroom reports whether there is room to keep rows that could as well wait on disk.
func (p *Pool) HasHeadroom() bool {
	used, most := p.budget()
	return !p.ForceSpill && p.allows(used < most/3)
}

// HasRoomFor reports whether a table that holds so many bytes may go on growing.
// Growing doubles it, and a quarter of the pool is left for what cannot spill.
func (p *Pool) HasRoomFor(held int) bool {
	used, most := p.budget()
	return !p.ForceSpill && p.allows(used+2*int64(held) < most/4*3 || held < p.Floor())
}

// allows passes on an answer, and counts a refusal.
func (p *Pool) allows(ok bool) bool {
	if !ok {
		p.admission.shortages.Add(1)
	}
	return ok
}

// Floor returns the bytes that a table may hold however short memory is. They are part of what each worker is admitted with.
func (p *Pool) Floor() int {
	const least, smallestShare, tablesPerWorker = 512 << 10, 64, 8
	_, most := p.budget()
	return int(max(most/max(smallestShare, tablesPerWorker*p.admission.workers.Load()), least))
}

// FairShare returns the bytes of the pool that fall to each step that is running.
func (p *Pool) FairShare() int {
	return int(min(p.limit, p.root.limit/max(p.admission.steps.Load(), 1)))
}

// IsShort reports whether spare slabs should go back to the pool, and not be kept for the next batch.
func (p *Pool) IsShort() bool {
	used, most := p.budget()
	return p.ForceSpill || used > most/2
}
