package sweep

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/vkops/vkops/bench/internal/timing"
	"github.com/vkops/vkops/ops"
	"golang.org/x/sync/errgroup"
)

const (
	burstSpan   = 1500 * time.Microsecond // long enough to hide the wait that ends a burst
	maxBurst    = 300
	slowCall    = 10 * time.Millisecond // a call this slow is timed only once
	runOverhead = 5 * time.Microsecond  // what the targets allow a Run that does not wait
	casesPerCPU = 4                     // compiled together; few enough for the kernel cache
)

// A Result is the time of one case, or why it has none.
type Result struct {
	Case
	Bytes  int     // read plus written
	Micros float64 // per call
	Share  float64 // the least time that the device's limits allow, over Micros
	Err    error
}

// Target returns the share that the case should reach.
func (r Result) Target() float64 { return r.layout.target }

// Missed reports whether the case ran and fell short of its target.
func (r Result) Missed() bool { return r.Err == nil && !r.Exempt() && r.Share < r.Target() }

// Limits are what a device was measured to do at best.
type Limits struct {
	Copy      float64 // bytes per µs, read plus written
	Download  float64 // bytes per µs into a new slice
	RoundTrip float64 // µs for Item on a small tensor
}

// least returns the time in µs below which a case cannot go.
func (l Limits) least(s *scene) float64 {
	memory := float64(s.read+s.written) / l.Copy
	switch s.via {
	case Item:
		return l.RoundTrip + memory
	case Values:
		return l.RoundTrip + max(memory, float64(s.written)/l.Download)
	default:
		return max(memory, timing.Micros(runOverhead))
	}
}

// A Sweeper runs cases on one device.
type Sweeper struct {
	Limits Limits
	pool   *pool
}

// New measures the limits of dev, copying size bytes at a time.
func New(ctx context.Context, dev *ops.Device, size int) (*Sweeper, error) {
	w := &Sweeper{pool: &pool{dev: dev, vectors: map[poolKey]vector{}}}
	var errs error
	measure := func(name string, size int, via string) float64 {
		s := w.setUp(ctx, Cases(regexp.MustCompile("^"+name+"$"), []int{size}, []string{via})[0])
		micros, err := w.time(s, timing.Standard)
		errs = errors.Join(errs, err)
		return micros
	}
	small := min(size, 32<<20)
	w.Limits = Limits{
		Copy:      2 * float64(size) / measure("Copy/uint32/flat", size, Run),
		Download:  float64(small) / measure("Copy/uint32/flat", small, Values),
		RoundTrip: measure("Max/uint32/flat", 1<<10, Item),
	}
	if errs != nil {
		return nil, errors.Join(fmt.Errorf("measuring the device's limits: %w", errs), w.Close())
	}
	return w, nil
}

// Close frees the sweeper's device memory.
func (w *Sweeper) Close() error { return w.pool.trim(true) }

// Sweep times cases in order until the budget is spent, and returns how many it did not reach.
// A case that its interface cannot express, such as Item of a vector, gives no result.
func (w *Sweeper) Sweep(ctx context.Context, cases []Case, budget time.Duration, emit func(Result)) (int, error) {
	timed, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	left := len(cases)
	for batch := range slices.Chunk(cases, casesPerCPU*runtime.GOMAXPROCS(0)) {
		if timed.Err() != nil {
			break
		}
		for i, s := range w.setUpAll(timed, batch) {
			micros, err := w.time(s, timing.Schedule{MinSamples: 3})
			if timed.Err() != nil {
				continue // cut short, but the rest of the batch must still be freed
			}
			left--
			if !errors.Is(err, errUnfit) {
				emit(Result{batch[i], s.read + s.written, micros, w.Limits.least(s) / micros, err})
			}
		}
		if err := w.pool.trim(false); err != nil {
			return left, err
		}
	}
	return left, ctx.Err()
}

// setUpAll compiles the kernels of several cases at once, as each takes far longer to compile than to time.
func (w *Sweeper) setUpAll(ctx context.Context, cases []Case) []*scene {
	scenes := make([]*scene, len(cases))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range cases {
		group.Go(func() error {
			scenes[i] = w.setUp(ctx, c)
			return nil
		})
	}
	_ = group.Wait() // each scene holds its own error
	return scenes
}

// setUp binds a case and calls it once.
func (w *Sweeper) setUp(ctx context.Context, c Case) *scene {
	s := &scene{
		ctx: ctx, pool: w.pool, layout: c.layout, via: c.Via,
		shape: c.layout.shape(c.Size / c.op.width),
		free:  func() error { return nil },
	}
	if c.op.setUp(s); s.err == nil {
		s.err = s.call()
	}
	return s
}

// time returns the µs per call of a scene, and frees it.
func (w *Sweeper) time(s *scene, schedule timing.Schedule) (micros float64, err error) {
	defer func() { err = errors.Join(err, s.free()) }()
	wait := func() error { return w.pool.dev.Wait(s.ctx) }
	if err := errors.Join(s.err, wait()); err != nil {
		return 0, err
	}
	once, err := timing.Sample(timing.Burst(1, s.call, wait), schedule.WarmUp, 1)
	if err != nil || once > slowCall && schedule.Sampling == 0 {
		return timing.Micros(once), err
	}
	calls := min(int(burstSpan/max(once, 1))+1, maxBurst)
	burst, err := timing.Sample(timing.Burst(calls, s.call, wait), schedule.Sampling, schedule.MinSamples)
	return timing.Micros(burst) / float64(calls), err
}
