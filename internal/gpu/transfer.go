package gpu

import (
	"context"

	"github.com/vkops/vkops/internal/plan"
)

// transfer copies one contiguous range, in pieces that can be cancelled between.
func (r *run) transfer(ctx context.Context, p *plan.Pass) error {
	src, dst := &p.Operands[0], &p.Operands[1]
	fromHost, toHost := r.buffers[src.Buffer].Home == plan.Host, r.buffers[dst.Buffer].Home == plan.Host
	total := p.Shape[0] * src.Type.Size()
	step := r.device.tuning.PieceWork
	if fromHost || toHost {
		step = pieceBytes(total)
	}
	// Where the host can reach both ends it copies once, after everything before.
	byHost := fromHost && toHost || (fromHost || toHost) && r.device.unified
	if byHost {
		if err := r.collect(ctx, 0); err != nil {
			return err
		}
		if err := r.device.queue.wait(ctx, r.device.queue.last()); err != nil {
			return err
		}
	}
	for done := 0; done < total; done += step {
		err := r.device.queue.pace(ctx)
		if err != nil {
			return err
		}
		from, to, size := src.Offset+done, dst.Offset+done, min(step, total-done)
		switch {
		case fromHost && toHost:
			r.copies.add(r.host(dst.Buffer)[to:], r.host(src.Buffer)[from:][:size])
		case fromHost:
			err = r.upload(ctx, r.memory(dst.Buffer), to, r.host(src.Buffer)[from:][:size])
		case toHost:
			err = r.download(ctx, r.host(dst.Buffer)[to:][:size], r.memory(src.Buffer), from)
		default:
			r.copyWithin(r.memory(dst.Buffer), to, r.memory(src.Buffer), from, size)
		}
		if err != nil {
			return err
		}
		r.Started = true
		r.runCopies()
		r.endPiece()
		if done+step < total && !byHost {
			if err := r.between(ctx, fromHost || toHost); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) copyWithin(dst *allocation, to int, src *allocation, from, size int) {
	for at, source := range src.parts(from, size) {
		for within, target := range dst.parts(to+at, source.size) {
			r.device.queue.copy(target, source.slice(within, target.size))
		}
	}
}

func (r *run) upload(ctx context.Context, dst *allocation, to int, src []byte) error {
	if r.device.unified {
		for at, part := range dst.parts(to, len(src)) {
			r.copies.add(part.data(), src[at:][:part.size])
		}
		return nil
	}
	staging, err := r.stage(ctx, len(src))
	if err != nil {
		return err
	}
	r.copies.add(staging.data(), src)
	r.runCopies()
	for at, part := range dst.parts(to, len(src)) {
		r.device.queue.copy(part, staging.slice(at, part.size))
	}
	return nil
}

func (r *run) download(ctx context.Context, dst []byte, src *allocation, from int) error {
	if r.device.unified {
		for at, part := range src.parts(from, len(dst)) {
			r.copies.add(dst[at:], part.data())
		}
		return nil
	}
	staging, err := r.device.stage(ctx, len(dst))
	if err != nil {
		return err
	}
	for at, part := range src.parts(from, len(dst)) {
		r.device.queue.copy(staging.slice(at, part.size), part)
	}
	r.downloads = append(r.downloads, download{mirror: mirror{host: dst, staging: staging}, ready: unqueued})
	return nil
}
