package dispatch

import (
	"cmp"
	"slices"

	"mppd/internal/compute"
	"mppd/internal/data/kernel"
	"mppd/internal/data/list"
)

// Roster is the members of a cluster at one moment, and which distributions each owns. It never changes.
type Roster struct {
	local   *Member
	members []*Member // nil while the local node is alone
	nodes   int
	owners  []int // the node of each distribution
	// working has the members that own any distribution, or else the local node, and tasks what each of them owns.
	working []*Member
	tasks   map[*Member]kernel.Mask
}

func embeddedRoster(local *Member, nodes, distributions int) *Roster {
	r := &Roster{local: local, nodes: nodes}
	for d := range distributions {
		r.owners = append(r.owners, d%nodes)
	}
	r.listTasks()
	return r
}

func (r *Roster) isEmbedded() bool { return r.members == nil }

func (r *Roster) joined() []*Member { return slices.Clone(r.members) }

func (r *Roster) member(node int) *Member {
	if r.isEmbedded() {
		return r.local
	}
	return r.members[node]
}

// find returns the member at an address, or nil.
func (r *Roster) find(address string) *Member {
	if address == compute.ControlAddress {
		return r.local
	}
	if i := slices.IndexFunc(r.members, func(m *Member) bool { return m.Address == address }); i >= 0 {
		return r.members[i]
	}
	return nil
}

// Nodes returns the number of compute nodes.
func (r *Roster) Nodes() int { return r.nodes }

// Owner returns the node that owns a distribution.
func (r *Roster) Owner(distribution int) int { return r.owners[distribution] }

// Addresses returns that of each compute node, or none if they are all in this process.
func (r *Roster) Addresses() []string {
	return list.Map(r.members, func(m *Member) string { return m.Address })
}

// dealtTo returns the roster of other members. They get even shares, and as few distributions as may be change their owner, since its cache is warm.
func (r *Roster) dealtTo(members []*Member) *Roster {
	next := &Roster{local: r.local, members: members, nodes: len(members), owners: make([]int, len(r.owners))}
	room := r.shares(members)
	var moved []int
	for d, owner := range r.owners {
		if node := slices.Index(members, r.member(owner)); node >= 0 && room[node] > 0 {
			next.owners[d] = node
			room[node]--
		} else {
			moved = append(moved, d)
		}
	}
	for _, d := range moved {
		next.owners[d] = slices.Index(room, slices.Max(room))
		room[next.owners[d]]--
	}
	next.listTasks()
	return next
}

// shares returns how many distributions each member is to own. The odd ones go to those that have most now.
func (r *Roster) shares(members []*Member) []int {
	fullestFirst := slices.SortedStableFunc(slices.Values(members), func(x, y *Member) int {
		return cmp.Compare(r.tasks[y].Count(), r.tasks[x].Count())
	})
	return list.Map(members, func(m *Member) int {
		return (len(r.owners) + len(members) - 1 - slices.Index(fullestFirst, m)) / len(members)
	})
}

func (r *Roster) listTasks() {
	r.tasks = map[*Member]kernel.Mask{}
	for d, owner := range r.owners {
		m := r.member(owner)
		if r.tasks[m] == nil {
			r.working, r.tasks[m] = append(r.working, m), make(kernel.Mask, kernel.MaskWords(len(r.owners)))
		}
		r.tasks[m].Set(d)
	}
}
