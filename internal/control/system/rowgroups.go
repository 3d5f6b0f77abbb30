package system

import (
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// A rowGroup is a compressed segment of a columnstore, or all the row segments of one partition, which are its open rowgroup.
type rowGroup struct {
	number, partition   int
	open                bool
	rows, deleted, size int
	origin              segment.Origin
	part                manifest.Part // if it is compressed
}

func (s shard) rowGroups() (groups []rowGroup) {
	if s.table.Storage.Kind != schema.Columnstore {
		return nil
	}
	counts, open := map[int]int{}, map[int]int{}
	for _, p := range s.parts() {
		at, exists := open[p.Partition]
		if !exists || !p.IsRows() {
			at = len(groups)
			groups = append(groups, rowGroup{number: counts[p.Partition], partition: p.Partition, open: p.IsRows(), origin: p.Origin})
			counts[p.Partition]++
		}
		g := &groups[at]
		g.size += int(s.spaceOf(p).data)
		if g.open {
			open[p.Partition], g.rows = at, g.rows+p.Live
		} else {
			g.rows, g.deleted, g.part = p.Rows, p.Rows-p.Live, p
		}
	}
	return groups
}

const rowGroupColumns = `object_id int NOT NULL, index_id int NOT NULL, partition_number int NOT NULL, row_group_id int NOT NULL,
	delta_store_hobt_id bigint, total_rows bigint, deleted_rows bigint, size_in_bytes bigint, state tinyint NOT NULL, `

func (s shard) rowGroupRow(g rowGroup) []types.Value {
	deltaStore, state, description := types.Null, 3, "COMPRESSED"
	if g.open {
		deltaStore, state, description = partitionID(s.id(), s.table.Storage, g.partition), 1, "OPEN"
	}
	return []types.Value{
		integer(s.id()), integer(s.table.Storage.Number), integer(g.partition + 1), integer(g.number),
		deltaStore, integer(g.rows), integer(g.deleted), integer(g.size), integer(state), text(description),
	}
}

// history says why a rowgroup is not full, and what compressed it.
func (g rowGroup) history() (trim, trimDescription, transition types.Value) {
	if g.open {
		return types.Null, types.Null, types.Null
	}
	h := [...]struct {
		trim                    int
		description, transition string
	}{
		segment.Loaded:      {2, "BULKLOAD", "BULKLOAD"},
		segment.Merged:      {9, "AUTO_MERGE", "TUPLE_MOVER"},
		segment.Reorganized: {3, "REORG", "REORG_FORCED"},
		segment.Rebuilt:     {6, "RESIDUAL_ROW_GROUP", "INDEX_BUILD"},
	}[g.origin]
	if g.rows == segment.MaxRows {
		h.trim, h.description = 1, "NO_TRIM"
	}
	return integer(h.trim), text(h.description), text(h.transition)
}

// segmentRows lists each column of each compressed rowgroup. Its bounds are values of the table,
// which permissions, masks and row filters may hide, so only those who control the database see them.
func segmentRows(s shard, add func(...types.Value)) {
	seesValues := s.Catalog.Holds(schema.Control, s.Catalog.Whole())
	for _, g := range s.rowGroups() {
		if g.open {
			continue
		}
		partition, chunks := partitionID(s.id(), s.table.Storage, g.partition), s.describe(g.part).Chunks
		for i := range chunks {
			chunk, least, greatest := &chunks[i], types.Null, types.Null
			if seesValues && chunk.Class == types.ClassInt && chunk.Range.Min <= chunk.Range.Max {
				least, greatest = integer(chunk.Range.Min), integer(chunk.Range.Max)
			}
			if s.table.Position(chunk.Column) >= 0 {
				add(partition, partition, integer(chunk.Column), integer(g.number), integer(g.rows),
					least, greatest, integer(chunk.Size))
			}
		}
	}
}

func init() {
	defineTable("sys.pdw_nodes_column_store_segments", `partition_id bigint, hobt_id bigint, column_id int, segment_id int,
		row_count int, min_data_id bigint, max_data_id bigint, on_disk_size bigint`+placeColumns, perShard(segmentRows))
	defineTable("sys.pdw_nodes_column_store_row_groups", rowGroupColumns+"state_description nvarchar(60)"+placeColumns,
		perShard(func(s shard, add func(...types.Value)) {
			for _, g := range s.rowGroups() {
				add(s.rowGroupRow(g)...)
			}
		}))
	defineTable("sys.dm_pdw_nodes_db_column_store_row_group_physical_stats", rowGroupColumns+`state_desc nvarchar(60),
		trim_reason tinyint, trim_reason_desc nvarchar(60), transition_to_compressed_state_desc nvarchar(60),
		has_vertipaq_optimization bit, generation bigint, created_time datetime2, closed_time datetime2`+placeColumns,
		perShard(func(s shard, add func(...types.Value)) {
			for _, g := range s.rowGroups() {
				trim, description, transition := g.history()
				add(append(s.rowGroupRow(g), trim, description, transition, types.BoolValue(false), types.Null, types.Null, types.Null)...)
			}
		}))
}
