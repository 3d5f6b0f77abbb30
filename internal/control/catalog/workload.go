package catalog

import "mppd/internal/sql/schema"

// WorkloadKey returns the key of the database's workload groups and classifiers.
func (c Catalog) WorkloadKey() string { return c.key("workload") }

// Workload returns the database's workload groups and classifiers, or nil if it never had any.
func (c Catalog) Workload() *schema.Workload {
	if entry := c.Snapshot.Entry(c.WorkloadKey()); entry != nil {
		return entry.Workload
	}
	return nil
}
