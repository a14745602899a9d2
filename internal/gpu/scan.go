package gpu

import (
	"context"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/kernel"
)

// cells are memory through which the tiles of a scan talk, and which must start
// as zeros. Clearing takes a command and a barrier, so it is done for several
// scans at once; but for few, so that their command buffers can be replayed.
type cells struct {
	extent
	used, scans int // since it was cleared
}

const scansPerClearing = 8

// takeCells returns zeros for one scan.
func (d *Device) takeCells(ctx context.Context, bytes int) (extent, error) {
	c := &d.cells
	bytes = roundUp(bytes, kernel.WindowAlign)
	if c.size < bytes*scansPerClearing {
		// They are never freed, so they must not pin a shared block.
		size := max(2*floorPow2(bytes*scansPerClearing), 16<<10)
		larger, err := d.local.allocateInNew(ctx, size, size)
		if err != nil {
			return extent{}, err
		}
		d.local.free(c.extent)
		*c = cells{larger, size, scansPerClearing}
	}
	if c.scans == scansPerClearing {
		d.queue.fill(c.slice(0, c.used))
		c.used, c.scans = 0, 0
	}
	c.used, c.scans = c.used+bytes, c.scans+1
	return c.slice(c.used-bytes, bytes), nil
}

// scan runs a scan, whose pieces hand their running total on through the cells.
func (r *run) scan(ctx context.Context, l *launch) error {
	d := r.device
	cells, err := d.takeCells(ctx, l.CellsBytes())
	if err != nil {
		return err
	}
	r.dispatch.Piece.Start(l.Shape, l.Step)
	r.dispatch.CarryCell = 0
	for {
		if err := r.piece(ctx, l, cells); err != nil || !r.dispatch.Piece.Next() {
			return err
		}
		if err := r.between(ctx, r.streams(l)); err != nil {
			return err
		}
		r.dispatch.CarryCell ^= 1
		d.queue.fill(cells.slice(kernel.CarriedBytes, cells.size-kernel.CarriedBytes))
	}
}

// compact runs a compaction. Each piece gets room for all of its elements, and
// gives back what it has not used, so memory grows with the result.
func (r *run) compact(ctx context.Context, l *launch) error {
	results := make([][]*allocation, len(l.Finish.Stores)) // of each store, piece by piece
	defer func() {
		for i, pieces := range results {
			for _, a := range pieces {
				if r.Bindings[l.Operands[l.Finish.Stores[i].Operand].Buffer].Memory != a {
					a.Free()
				}
			}
		}
	}()
	r.dispatch.CarryCell, r.dispatch.Gap, r.dispatch.Fresh = 0, 0, true
	r.dispatch.Piece.Start(l.Shape, l.Step)
	for more := true; more; more = r.dispatch.Piece.Next() {
		if err := r.compactPiece(ctx, l, results); err != nil {
			return err
		}
	}
	for i, s := range l.Finish.Stores {
		o := &l.Operands[s.Operand]
		if err := r.join(ctx, &r.Bindings[o.Buffer], results[i], s.Trim*o.Type.Size()); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) compactPiece(ctx context.Context, l *launch, results [][]*allocation) error {
	d, length := r.device, r.dispatch.Piece.Extents()[0]
	for i, s := range l.Finish.Stores {
		o, a := &l.Operands[s.Operand], &allocation{}
		// With some to spare, a block serves again while it holds earlier results.
		if err := d.allocate(ctx, a, length*o.Type.Size(), length*o.Type.Size()/4); err != nil {
			return err
		}
		results[i] = append(results[i], a)
		r.Bindings[o.Buffer].Memory = a
		defer func() { r.Bindings[o.Buffer].Memory = nil }()
	}
	cells, err := d.takeCells(ctx, l.CellsBytes())
	if err != nil {
		return err
	}
	total, err := d.stage(ctx, kernel.CellBytes)
	if err != nil {
		return err
	}
	defer d.retireStaging(total)

	if l.Reports {
		err = r.piece(ctx, l, cells, total)
	} else if err = r.piece(ctx, l, cells); err == nil {
		d.queue.copy(total.slice(0, kernel.CellBytes), cells.slice(kernel.CellBytes, kernel.CellBytes))
	}
	if err == nil {
		err = d.queue.wait(ctx, d.queue.last())
	}
	if err != nil {
		return err
	}
	count, end := kernel.Compacted(total.data())
	for i, s := range l.Finish.Stores {
		stored := count
		if l.IsSpacing(s) && r.dispatch.Fresh {
			stored = max(count-1, 0)
		}
		results[i][len(results[i])-1].shrink(stored * l.Operands[s.Operand].Type.Size())
	}
	if r.dispatch.Gap += length; count > 0 {
		r.dispatch.Gap, r.dispatch.Fresh = length-end, false
	}
	return nil
}

// join binds the pieces of a result, end to end and less trim bytes.
func (r *run) join(ctx context.Context, binding *executor.Binding, pieces []*allocation, trim int) error {
	bytes := -trim
	for _, a := range pieces {
		bytes += a.bytes
	}
	if bytes <= 0 {
		return nil
	}
	whole := pieces[0]
	if whole.bytes < bytes {
		whole = &allocation{}
		if err := r.device.allocate(ctx, whole, bytes, 0); err != nil {
			return err
		}
		at := 0
		for _, a := range pieces {
			r.copyWithin(whole, at, a, 0, min(a.bytes, bytes-at))
			at += a.bytes
		}
	}
	whole.bytes = bytes
	*binding = executor.Binding{Memory: whole, Bytes: bytes}
	return nil
}
