package gpu

import (
	"context"
	"slices"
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

// uses reports whether a command since the last barrier may still be using e.
func (q *queue) uses(e extent) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	busy := len(q.open.commands) > 0 || !q.finished(q.taken)
	return busy && slices.ContainsFunc(q.hazards, func(u use) bool { return u.block == e.block && u.offset == e.offset })
}

// idleWith reports whether the device is idle while at least so much work waits to be submitted.
func (q *queue) idleWith(work int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.work >= work && q.finished(q.taken)
}
