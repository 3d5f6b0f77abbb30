package collate

import "unicode/utf8"

// Extremes returns the least and the greatest of some spans of data, of which there is at least one.
func (c Collation) Extremes(data []byte, starts, ends []uint32) (least, greatest []byte) {
	least, greatest = data[starts[0]:ends[0]], data[starts[0]:ends[0]]
	low, high := c.lead(least), c.lead(greatest)
	for i, start := range starts {
		text := data[start:ends[i]]
		lead := c.lead(text)
		if (lead <= low || low == 0) && c.Compare(text, least) < 0 {
			least, low = text, lead
		} else if (lead >= high || lead == 0) && c.Compare(text, greatest) > 0 {
			greatest, high = text, lead
		}
	}
	return least, greatest
}

// lead returns a number that orders two texts if theirs differ, or zero if the first byte does not tell.
func (c Collation) lead(text []byte) byte {
	switch {
	case len(text) == 0 || text[0] <= ' ' || text[0] >= utf8.RuneSelf:
		return 0
	case c&linguistic != 0:
		return lowerASCII(text[0])
	}
	return text[0]
}
