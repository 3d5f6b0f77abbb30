package node

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"mppd/internal/compute"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/dms"
)

// pull returns the rows of an earlier step that this node's tasks read: its own, and those that other nodes hold.
func (r *stepRun) pull(ctx context.Context, input compute.RemoteInput, own *dms.Exchange) (*dms.Exchange, error) {
	const peersAtOnce = 8
	all := dms.NewExchange(r.query.space, input.Columns, r.node.Distributions)
	all.KeepsCodes = true
	r.pulled = append(r.pulled, all)
	wanted := compute.Partitions{Query: r.Query, Step: input.Step, Distributions: r.partitionsRead(input.Step)}
	if own != nil {
		for d := range wanted.Distributions.All() {
			all.Borrow(own, d)
		}
	}
	transfers := make([]compute.Transfer, len(input.Addresses))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(peersAtOnce)
	for i, address := range input.Addresses {
		transfers[i].From = address
		group.Go(func() error { return r.pullFrom(ctx, wanted, all, &transfers[i]) })
	}
	err := group.Wait()
	r.report.Pulled = append(r.report.Pulled, transfers...)
	return all, err
}

func (r *stepRun) pullFrom(ctx context.Context, wanted compute.Partitions, into *dms.Exchange, transfer *compute.Transfer) (err error) {
	defer sqlerr.Recover(&err)
	importer := into.NewImporter(r.node.Cache.ShareDictionary)
	defer importer.Release()
	err = r.node.Peer(transfer.From).Fetch(ctx, wanted, func(distribution int, chunk []byte) error {
		transfer.Bytes += int64(len(chunk))
		return cmp.Or(ctx.Err(), importer.Import(distribution, chunk))
	})
	if err != nil {
		return err
	}
	transfer.Rows = importer.Rows
	return importer.Finish()
}

// partitionsRead returns those of an earlier step that this node's tasks read.
func (r *stepRun) partitionsRead(from int) kernel.Mask {
	read := make(kernel.Mask, kernel.MaskWords(r.node.Distributions))
	for _, receive := range r.Step.Receives {
		switch {
		case receive.From != from:
		case receive.Shared:
			read.Set(0)
		case receive.InTurn:
			read.Fill(r.node.Distributions)
		default:
			read[:len(r.Tasks)].Or(r.Tasks)
		}
	}
	return read
}
