package collate

// Extremes returns the least and the greatest of some spans of data, of which there is at least one. It is given their Leads.
func (c Collation) Extremes(data []byte, starts, ends []uint32, leads []uint64) (least, greatest []byte) {
	least, greatest = data[starts[0]:ends[0]], data[starts[0]:ends[0]]
	low, high := leads[0], leads[0]
	for i, lead := range leads {
		if !Precedes(low, lead) && c.Compare(data[starts[i]:ends[i]], least) < 0 {
			least, low = data[starts[i]:ends[i]], lead
		} else if !Precedes(lead, high) && c.Compare(data[starts[i]:ends[i]], greatest) > 0 {
			greatest, high = data[starts[i]:ends[i]], lead
		}
	}
	return least, greatest
}
