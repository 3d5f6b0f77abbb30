package dispatch

import (
	"sync"

	"mppd/internal/compute"
	"mppd/internal/control/system"
)

// traffic is what has crossed to and from one member since it joined.
type traffic struct {
	mu sync.Mutex
	system.Traffic
}

func (t *traffic) add(received, sent compute.Transfer, messageBytes int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.RowsReceived, t.BytesReceived = t.RowsReceived+received.Rows, t.BytesReceived+received.Bytes
	t.RowsSent, t.BytesSent = t.RowsSent+sent.Rows, t.BytesSent+sent.Bytes
	t.MessageBytes += messageBytes
}

func (t *traffic) addStolen(tasks int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.TasksStolen += tasks
}

// count adds the transfers in a member's report to both of their ends.
func (r *Roster) count(m *Member, report *compute.Report) {
	var none compute.Transfer
	for _, pulled := range report.Pulled {
		m.traffic.add(pulled, none, 0)
		r.find(pulled.From).traffic.add(none, pulled, 0)
	}
	m.traffic.add(none, report.Returned, report.MessageBytes)
	r.local.traffic.add(report.Returned, none, report.MessageBytes)
	m.traffic.addStolen(report.Stolen)
}

// Traffic returns that of a compute node or, for the number after the last, of the control node.
func (r *Roster) Traffic(node int) system.Traffic {
	m := r.local
	switch {
	case node == r.nodes:
	case r.isEmbedded():
		return system.Traffic{}
	default:
		m = r.members[node]
	}
	m.traffic.mu.Lock()
	defer m.traffic.mu.Unlock()
	return m.traffic.Traffic
}
