package operator

import (
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/step"
)

// spillPartitions is how many ways an operator splits its input when that does not fit in memory.
const spillPartitions = 16

// partitions is rows split by the hash of a key, so that an operator can take one part at a time.
type partitions struct {
	*dms.Exchange
	sender *dms.Sender
	router dms.Router
	// The exchange may have several sets of partitions, and lane is the one that takes the rows.
	lane       int
	batchBytes int
}

// newPartitions splits on the key columns, which are hashed as keyTypes. Rows that
// are split a second time need a greater depth, or they would all go one way.
func (pl *Pipeline) newPartitions(columns []types.Type, keys []int, keyTypes []types.Type, depth int) *partitions {
	return pl.partitionsIn(dms.NewExchange(pl.spillSpace(), columns, spillPartitions), keys, keyTypes, depth)
}

func (pl *Pipeline) partitionsIn(exchange *dms.Exchange, keys []int, keyTypes []types.Type, depth int) *partitions {
	p := &partitions{Exchange: exchange, sender: exchange.NewSender(), batchBytes: pl.step.Space.BatchBytes()}
	p.router = dms.Router{Move: step.Shuffle, Distributions: spillPartitions, Keys: keys, KeyTypes: keyTypes, Salt: uint64(depth + 1), To: p}
	if len(keys) == 0 {
		p.router.Move = step.Gather
	}
	return p
}

func (p *partitions) add(scratch *vector.Arena, b *vector.Batch) error {
	return b.Cut(scratch, p.batchBytes, func(b *vector.Batch) error { return p.router.Route(scratch, 0, b) })
}

// Append implements dms.Destination.
func (p *partitions) Append(scratch *vector.Arena, partition int, rows *vector.Batch) error {
	return p.sender.Append(scratch, p.lane*spillPartitions+partition, rows)
}

// replay passes some chunks to a consumer.
func (pl *Pipeline) replay(chunks []dms.Chunk, out Consumer) error {
	for _, chunk := range chunks {
		mark := pl.Scratch.Mark()
		b, err := chunk.Load(pl.Scratch)
		if err == nil {
			err = pl.emit(b, out)
		}
		pl.Scratch.Rewind(mark)
		if err != nil {
			return err
		}
		pl.worker.Yield()
	}
	return nil
}

// drain passes each partition to a consumer, calls done after each, and frees them.
func (pl *Pipeline) drain(p *partitions, out Consumer, done func() error) error {
	defer p.Release()
	if err := p.sender.Close(pl.Scratch); err != nil {
		return err
	}
	for i := range spillPartitions {
		if err := pl.replay(p.Partition(i), out); err != nil {
			return err
		}
		if err := done(); err != nil {
			return err
		}
	}
	return nil
}

// mustSpill reports whether an operator that holds the given arena should take no more memory.
func (pl *Pipeline) mustSpill(held *vector.Arena) bool {
	return !pl.step.Space.Memory.HasRoomFor(held.Size())
}

// hasRoomToFinish reports whether a table that holds some bytes may grow once more, and then take some others to be sorted.
func (pl *Pipeline) hasRoomToFinish(held, workspace int) bool {
	return pl.step.Space.Memory.HasRoomFor((held + workspace) / 2)
}
