package like

import "unicode/utf8"

// Index returns the byte at which the pattern matches once its leading % is left out, or -1.
func (p *Pattern) Index(text []byte) int {
	if !p.Match(text) {
		return -1
	}
	first := 0
	for first < len(p.runs) && p.runs[first] == nil {
		first++
	}
	if first == 0 || first == len(p.runs) {
		return 0
	}
	rest, anchored := p.runs[first], first == len(p.runs)-1
	for at := 0; at < len(text); at++ {
		if !utf8.RuneStart(text[at]) {
			continue
		}
		if size, ok := p.matchRun(rest, text[at:]); ok && (!anchored || len(p.collation.Trim(text[at+size:])) == 0) {
			return at
		}
	}
	return -1
}
