package system

import (
	"fmt"

	"mppd/internal/data/types"
)

// Traffic is what has crossed between one node and those in other processes.
type Traffic struct {
	RowsReceived, BytesReceived int64
	RowsSent, BytesSent         int64
	// MessageBytes is all that is not rows, in both directions: steps, manifests, key filters and reports.
	MessageBytes int64
}

func init() {
	defineTable("sys.dm_pdw_nodes", `pdw_node_id int NOT NULL, type nvarchar(32) NOT NULL, name nvarchar(32) NOT NULL,
		address nvarchar(260), is_passive int NOT NULL, region nvarchar(32)`, func(c *Context, add func(...types.Value)) error {
		addresses := c.Cluster.Addresses()
		for node := range c.Cluster.Nodes() {
			address := types.Null
			if node < len(addresses) {
				address = text(addresses[node])
			}
			add(integer(node+1), text("COMPUTE"), text(fmt.Sprint("compute", node+1)), address, integer(0), text("PDW"))
		}
		add(c.controlNode(), text("CONTROL"), text("control"), types.Null, integer(0), text("PDW"))
		return nil
	})
	defineTable("sys.dm_pdw_node_traffic", `pdw_node_id int NOT NULL, rows_received bigint NOT NULL, bytes_received bigint NOT NULL,
		rows_sent bigint NOT NULL, bytes_sent bigint NOT NULL, message_bytes bigint NOT NULL`, func(c *Context, add func(...types.Value)) error {
		for node := range c.Cluster.Nodes() + 1 {
			t := c.Cluster.Traffic(node)
			add(integer(node+1), integer(t.RowsReceived), integer(t.BytesReceived), integer(t.RowsSent), integer(t.BytesSent), integer(t.MessageBytes))
		}
		return nil
	})
}
