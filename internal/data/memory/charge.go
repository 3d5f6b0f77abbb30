package memory

// Charge counts against the limit some bytes that are held outside the pool's slabs. Negative bytes give them back.
func (p *Pool) Charge(bytes int64) {
	p.count(bytes)
	if bytes > 0 && p.root.OnGrowth != nil {
		p.root.OnGrowth()
	}
}
