package node

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"mppd/internal/compute"
	"mppd/internal/data/sqlerr"
	"mppd/internal/dms"
)

// pull ends a share that has sources. It gathers the rows that the node's later steps read: those of other nodes, and then its own.
func (r *stepRun) pull(ctx context.Context) (err error) {
	defer sqlerr.Recover(&err)
	o := r.output
	o.pulled = r.newExchange()
	transfers, err := r.pullAll(ctx, o.pulled)
	if err != nil {
		return err
	}
	if r.Tasks != nil {
		if err := o.awaitSeal(ctx); err != nil {
			return err
		}
		for d := range r.Wanted.All() {
			o.pulled.Borrow(o.sent, d)
		}
	}
	r.report.Pulled = transfers
	return r.publish(ctx, o.pulled)
}

func (r *stepRun) pullAll(ctx context.Context, into *dms.Exchange) ([]compute.Transfer, error) {
	const peersAtOnce = 8
	transfers := make([]compute.Transfer, len(r.Sources))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(peersAtOnce)
	for i, peer := range r.Sources {
		group.Go(func() error { return r.pullFrom(ctx, peer, into, &transfers[i]) })
	}
	return transfers, group.Wait()
}

func (r *stepRun) pullFrom(ctx context.Context, peer compute.Peer, into *dms.Exchange, transfer *compute.Transfer) (err error) {
	defer sqlerr.Recover(&err)
	importer := into.NewImporter(r.node.Cache.ShareDictionary)
	defer importer.Release()
	wanted := compute.Partitions{Query: r.Query, Step: r.Step.Number, Distributions: r.Wanted}
	err = r.node.Reach(peer).Fetch(ctx, wanted, func(distribution int, chunk []byte) error {
		transfer.Bytes += int64(len(chunk))
		return cmp.Or(ctx.Err(), importer.Import(distribution, chunk))
	})
	if err != nil {
		return err
	}
	transfer.From, transfer.Rows = peer.Address, importer.Rows
	return importer.Finish()
}
