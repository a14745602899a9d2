package gpu

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/kernel"
	"github.com/vkops/vkops/vk"
)

// A serial numbers a submission. The first is 1.
type serial = uint64

const (
	batchCount = 16
	// maxCommands is the most in a batch.
	maxCommands = 64
	// eagerBatches may be in flight before later commands gather into larger ones.
	eagerBatches = 2
	// waitSlice is how often a blocked wait looks at its context.
	waitSlice = 5 * time.Millisecond
	// retryAfter is the pause between submissions that find no memory, each of which runs the collector.
	retryAfter = 50 * time.Millisecond
	// hungAfter is how long a closing device may finish nothing.
	hungAfter = 5 * time.Second
)

var (
	errHung  = expr.Errorf(expr.ErrDevice, "it finished no work for %v", hungAfter)
	errStuck = expr.Errorf(expr.ErrDevice, "it had no memory to finish its work for %v", hungAfter)
)

// A queue runs commands in order. Whoever has the turn adds them, and they are
// submitted by the first to wait for them, or else by a goroutine of its own.
type queue struct {
	device     *Device
	pollFor    time.Duration // before blocking, which wakes 25 µs late on a GPU
	closing    atomic.Bool
	failure    atomic.Pointer[error]
	completed  atomic.Uint64
	dispatches atomic.Int64
	kick       chan struct{}
	stopped    sync.WaitGroup
	cancel     context.CancelFunc

	mu        sync.Mutex
	open      stream // will be submission taken + 1
	work      int    // in open
	hazards   hazards
	taken     serial
	submitted serial
	batches   []*batch

	submitting chan struct{} // guards the rest, and the Vulkan queue
	pool       *vk.CommandPool
	closed     stream // submission taken, until it has been made
}

func newQueue(d *Device, software bool) (q *queue, err error) {
	q = &queue{device: d, pollFor: time.Millisecond, kick: make(chan struct{}, 1), submitting: make(chan struct{}, 1)}
	if software {
		q.pollFor = 20 * time.Microsecond // polling takes a core from the driver
	}
	if q.pool, err = d.vk.NewCommandPool(); err != nil {
		return q, err
	}
	for range batchCount {
		b := &batch{}
		q.batches = append(q.batches, b)
		if b.buffer, err = q.pool.NewCommandBuffer(); err != nil {
			return q, err
		}
		if b.fence, err = d.vk.NewFence(false); err != nil {
			return q, err
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	q.cancel = cancel
	q.stopped.Go(func() { q.submitInBackground(ctx) })
	return q, nil
}

func (q *queue) err() error {
	if err := q.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// fail makes err the answer to every later call, and returns the first such.
func (q *queue) fail(err error) error {
	q.failure.CompareAndSwap(nil, &err)
	return q.err()
}

// last returns the submission that holds the latest command.
func (q *queue) last() serial {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.open.commands) > 0 {
		return q.taken + 1
	}
	return q.taken
}

func (q *queue) finished(s serial) bool { return q.completed.Load() >= s }

// add appends a command, with an estimate of its work.
func (q *queue) add(c command, uses []use, words []uint32, work int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.open.commands) == 0 && q.finished(q.taken) {
		q.hazards = q.hazards[:0] // a fence and a submission order as much as a barrier does
	}
	c.ranges, c.words, c.barrier = len(uses), len(words), q.hazards.add(uses)
	for _, u := range uses {
		q.open.ranges = append(q.open.ranges, vk.BufferRange{Buffer: u.buffer, Offset: u.offset, Size: u.size})
		q.open.hostWrites = q.open.hostWrites || u.writes && u.bytes != nil
	}
	q.open.commands, q.open.words, q.work = append(q.open.commands, c), append(q.open.words, words...), q.work+work
}

func (q *queue) fill(dst extent) { q.add(command{}, []use{{dst, true}}, nil, dst.size) }

func (q *queue) copy(dst, src extent) {
	q.add(command{}, []use{{dst, true}, {src, false}}, nil, dst.size)
}

func (q *queue) dispatch(p *pipeline, groups [3]int, uses []use, push *[kernel.PushWords]uint32, work int) {
	q.dispatches.Add(1)
	q.add(command{pipeline: p, groups: groups}, uses, push[:], work)
}

// pace submits the open commands if they have grown to a full batch.
func (q *queue) pace(ctx context.Context) error {
	q.mu.Lock()
	full := len(q.open.commands) >= maxCommands || q.work >= q.device.tuning.PieceWork
	q.mu.Unlock()
	if full {
		return q.flush(ctx)
	}
	return ctx.Err()
}

// start sees to it that the open commands run without a further call.
func (q *queue) start(ctx context.Context) error {
	q.wake()
	return q.pace(ctx)
}

func (q *queue) wake() {
	select {
	case q.kick <- struct{}{}:
	default:
	}
}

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

// stop waits for all the work, and ends the background goroutine.
func (q *queue) stop() error {
	q.cancel()
	q.stopped.Wait()
	return q.outwait(q.last())
}

func (q *queue) destroy() {
	if q == nil {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, b := range q.batches {
		b.fence.Destroy()
		b.stream.reset() // a pipeline's cleanup refers to the device, and would keep both for ever
	}
	q.open.reset()
	q.closed.reset()
	q.pool.Destroy()
}
