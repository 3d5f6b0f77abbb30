package optimize

import "mppd/internal/sql/plan"

// listFiles has the external files of each scan listed, now that its filters are known.
func (o *optimizer) listFiles(root plan.Node) plan.Node {
	for node := range plan.All(root) {
		if scan, ok := node.(*plan.Scan); ok && scan.Files != nil {
			o.ListFiles(scan)
		}
	}
	return root
}
