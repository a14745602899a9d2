package gpu

import (
	"context"
	"runtime"
	"time"
)

func (q *queue) submitInBackground(ctx context.Context) {
	for {
		select {
		case <-q.kick:
		case <-ctx.Done():
			return
		}
		q.mu.Lock()
		gate := q.submitted - min(q.submitted, eagerBatches-1)
		q.mu.Unlock()
		err := q.await(ctx, gate)
		if err == nil {
			err = q.flush(ctx)
		}
		if outOfMemory(err) { // the commands are kept; any other error has failed the queue
			time.AfterFunc(retryAfter, q.wake)
		}
	}
}

// lock takes the right to submit.
func (q *queue) lock(ctx context.Context) error {
	select {
	case q.submitting <- struct{}{}:
		return nil
	default:
	}
	// The holder is about to finish, most likely, and sleeping would take longer.
	for start := time.Now(); time.Since(start) < q.pollFor/16; {
		select {
		case q.submitting <- struct{}{}:
			return nil
		default:
		}
	}
	select {
	case q.submitting <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// flush submits every command added so far. If memory is short it keeps them
// for the next attempt, so no work is ever dropped.
func (q *queue) flush(ctx context.Context) error {
	if err := q.lock(ctx); err != nil {
		return err
	}
	defer func() { <-q.submitting }()
	for target := q.last(); q.submitted < target; {
		if err := q.err(); err != nil {
			return err
		}
		if err := q.await(ctx, q.submitted-min(q.submitted, batchCount-1)); err != nil {
			return err
		}
		if q.submitted == q.taken {
			q.mu.Lock()
			q.open, q.closed, q.work = q.closed, q.open, 0
			q.taken++
			q.mu.Unlock()
		}
		err := q.submit()
		if outOfMemory(err) {
			q.device.reclaim()
			q.device.local.trim(0)
			err = q.submit()
		}
		if err != nil {
			return q.troubled(err)
		}
	}
	return q.err()
}

// troubled explains the error of a call on the queue. Only a lack of memory can be got over.
func (q *queue) troubled(err error) error {
	if err = q.device.explain(err); outOfMemory(err) {
		return err
	}
	return q.fail(err)
}

func (q *queue) submit() error {
	b, recorded := q.idleBatch()
	if !recorded {
		if err := b.record(&q.closed); err != nil {
			return err
		}
	}
	if err := b.fence.Reset(); err != nil {
		return err
	}
	if err := q.device.vk.Queue().Submit(b.fence, b.buffer); err != nil {
		return err
	}
	b.stream, q.closed = q.closed, b.stream
	q.closed.reset()
	q.mu.Lock()
	defer q.mu.Unlock()
	b.serial, q.submitted = q.taken, q.taken
	return nil
}

// idleBatch returns the finished batch that has the closed stream recorded, or
// else the one that has rested longest.
func (q *queue) idleBatch() (b *batch, recorded bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for {
		for _, other := range q.batches {
			switch {
			case !q.finished(other.serial) || other.watchers > 0:
			case other.stream.equal(&q.closed):
				return other, true
			case b == nil || other.serial < b.serial:
				b = other
			}
		}
		if b != nil {
			return b, false
		}
		q.mu.Unlock()
		runtime.Gosched() // a watcher of a finished batch is about to leave it
		q.mu.Lock()
	}
}
