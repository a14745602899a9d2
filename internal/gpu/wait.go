package gpu

import (
	"context"
	"slices"
	"time"

	"github.com/vkops/vkops/vk"
)

// wait submits the commands up to s, if need be, and waits for them.
func (q *queue) wait(ctx context.Context, s serial) error {
	q.mu.Lock()
	submitted := q.submitted >= s
	q.mu.Unlock()
	if !submitted {
		if err := q.flush(ctx); err != nil {
			q.wake()
			return err
		}
	}
	return q.await(ctx, s)
}

// outwait is wait for work that must not outlast the call, since others can see
// its memory. If that cannot be promised it fails the queue.
func (q *queue) outwait(s serial) error {
	for start := time.Now(); time.Since(start) < hungAfter; time.Sleep(retryAfter) {
		if err := q.wait(context.Background(), s); !outOfMemory(err) {
			return err
		}
	}
	return q.fail(errStuck)
}

// watch returns the batch of the submission s, unless that is known to be finished.
func (q *queue) watch(s serial) *batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.IndexFunc(q.batches, func(b *batch) bool { return b.serial == s })
	if i < 0 || q.finished(s) {
		return nil
	}
	q.batches[i].watchers++
	return q.batches[i]
}

func (q *queue) unwatch(b *batch, signaled bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if b.watchers--; signaled && !q.finished(b.serial) {
		q.completed.Store(b.serial)
	}
}

// poll notes the submissions that have finished. An error will show again to whoever waits.
func (q *queue) poll() {
	for signaled := q.err() == nil; signaled; {
		b := q.watch(q.completed.Load() + 1)
		if b == nil {
			return
		}
		var err error
		if signaled, err = b.fence.Status(); err != nil {
			_ = q.troubled(err)
		}
		q.unwatch(b, signaled)
	}
}

// await waits for the submission s, which has been made.
func (q *queue) await(ctx context.Context, s serial) error {
	b := q.watch(s)
	if b == nil {
		return q.err()
	}
	signaled, err := q.block(ctx, b.fence)
	q.unwatch(b, signaled)
	return err
}

func (q *queue) block(ctx context.Context, fence *vk.Fence) (signaled bool, err error) {
	start := time.Now()
	progress, since := q.completed.Load(), start
	for retried := false; ; {
		if err = q.err(); err != nil {
			return false, err
		}
		polling := time.Since(start) < q.pollFor
		if polling {
			signaled, err = fence.Status()
		} else {
			signaled, err = fence.Wait(waitSlice)
		}
		switch {
		case signaled:
			return true, q.err() // a lost device may signal for work that it never did
		case err != nil && (retried || !outOfMemory(err)):
			return false, q.troubled(err)
		case err != nil:
			retried = true
		case polling:
		case ctx.Err() != nil:
			return false, ctx.Err()
		default:
			q.poll()
			if now := q.completed.Load(); now != progress || !q.closing.Load() {
				progress, since = now, time.Now()
			} else if time.Since(since) > hungAfter {
				return false, q.fail(errHung)
			}
		}
	}
}
