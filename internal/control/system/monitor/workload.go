package monitor

import (
	"mppd/internal/control/workload"
	"mppd/internal/data/types"
)

func (c *reader) policy() *workload.Policy { return c.Governor.Policy(c.Store.Latest(), c.Catalog.Of) }

func init() {
	defineTable("sys.workload_management_workload_groups", `group_id int NOT NULL, name sysname NOT NULL, importance nvarchar(128),
		min_percentage_resource tinyint, cap_percentage_resource tinyint, request_min_resource_grant_percent decimal(5,2),
		request_max_resource_grant_percent decimal(5,2), query_execution_timeout_sec int`,
		func(c *reader, add func(...types.Value)) error {
			for _, g := range c.policy().Groups {
				add(integer(g.ID), text(g.Name), text(g.Importance.String()), integer(g.Min/100), integer(g.Cap/100),
					integer(g.MinGrant), integer(g.MaxGrant), integer(g.TimeoutSeconds))
			}
			return nil
		})
	defineTable("sys.dm_workload_management_workload_groups_stats", `group_id int NOT NULL, name sysname NOT NULL,
		total_request_count bigint, total_shared_resource_requests bigint, total_queued_request_count bigint,
		total_request_execution_timeouts bigint, total_resource_grant_timeouts bigint,
		effective_min_percentage_resource tinyint, effective_cap_percentage_resource tinyint,
		effective_request_min_resource_grant_percent decimal(5,2), effective_request_max_resource_grant_percent decimal(5,2)`,
		func(c *reader, add func(...types.Value)) error {
			policy := c.policy()
			for i := range policy.Groups {
				g := policy.Effective(&policy.Groups[i])
				n := c.Governor.Counts(g.ID)
				add(integer(g.ID), text(g.Name), integer(n.Requests), integer(n.Shared), integer(n.Queued), integer(n.Timeouts), integer(0),
					integer(g.Min/100), integer(g.Cap/100), integer(g.MinGrant), integer(g.MaxGrant))
			}
			return nil
		})
	defineTable("sys.workload_management_workload_classifiers", `classifier_id int NOT NULL, name sysname NOT NULL,
		group_name sysname NOT NULL, importance nvarchar(128), is_enabled bit NOT NULL`,
		func(c *reader, add func(...types.Value)) error {
			for _, k := range c.policy().Classifiers {
				add(integer(k.ID), text(k.Name), text(k.Group), optionalText(k.Importance.String()), types.BoolValue(true))
			}
			return nil
		})
	defineTable("sys.workload_management_workload_classifier_details", `classifier_id int NOT NULL, classifier_type sysname NOT NULL,
		classifier_value nvarchar(255) NOT NULL`,
		func(c *reader, add func(...types.Value)) error {
			for _, k := range c.policy().Classifiers {
				for _, detail := range [][2]string{
					{"membername", k.Member}, {"wlm_label", k.Label}, {"wlm_context", k.Context}, {"start_time", k.Start}, {"end_time", k.End},
				} {
					if detail[1] != "" {
						add(integer(k.ID), text(detail[0]), text(detail[1]))
					}
				}
			}
			return nil
		})
}
