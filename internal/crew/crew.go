// Package crew spreads a short job over several cores without allocating,
// which starting goroutines would.
package crew

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A Job is work in numbered parts that may run in any order.
type Job interface {
	// Part does one part. No two concurrent calls have the same worker, which is
	// below the crew's Size.
	Part(worker, part int)
}

// A Crew is a set of goroutines that help one caller at a time.
type Crew struct {
	size    int
	started int
	wake    chan struct{}
	stopped sync.WaitGroup

	job        Job
	left       atomic.Int64 // parts not yet taken; the rest count as taken
	parts      int
	unfinished atomic.Int64
	done       chan struct{}
	sleeping   atomic.Int32
}

// linger is how long an idle helper looks for more work before it sleeps.
// Waking one takes about as long, and the pieces of a stream come sooner.
const linger = 100 * time.Microsecond

// New returns a crew of at most size goroutines, the caller included.
func New(size int) *Crew {
	size = min(size, runtime.GOMAXPROCS(0))
	return &Crew{size: size, wake: make(chan struct{}, size), done: make(chan struct{}, 1)}
}

// Size returns the most goroutines that work on a job.
func (c *Crew) Size() int { return c.size }

// Do runs every part of job and returns when all have finished.
func (c *Crew) Do(job Job, parts int) {
	if parts <= 1 || c.size == 1 {
		for part := range parts {
			job.Part(0, part)
		}
		return
	}
	c.job, c.parts = job, parts
	c.unfinished.Store(int64(parts))
	c.left.Store(int64(parts))
	helpers := min(parts, c.size) - 1
	for c.started < helpers {
		c.started++
		worker := c.started
		c.stopped.Go(func() { c.help(worker) })
	}
	for range min(helpers, int(c.sleeping.Load())) {
		select {
		case c.wake <- struct{}{}:
		default:
		}
	}
	c.work(0)
	// The last parts usually end sooner than this goroutine could be woken.
	for start := time.Now(); c.unfinished.Load() > 0; {
		if time.Since(start) >= linger {
			break
		}
	}
	<-c.done
	c.job = nil
}

// work takes parts until none is left, and reports whether it got any.
func (c *Crew) work(worker int) (worked bool) {
	for {
		left := c.left.Load()
		if left == 0 {
			return worked
		}
		if !c.left.CompareAndSwap(left, left-1) {
			continue
		}
		c.job.Part(worker, c.parts-int(left))
		worked = true
		if c.unfinished.Add(-1) == 0 {
			c.done <- struct{}{}
		}
	}
}

func (c *Crew) help(worker int) {
	for open := true; open; {
		for last := time.Now(); time.Since(last) < linger; {
			if c.work(worker) {
				last = time.Now()
			}
		}
		c.sleeping.Add(1)
		_, open = <-c.wake
		c.sleeping.Add(-1)
	}
}

// Close stops the helpers.
func (c *Crew) Close() {
	close(c.wake)
	c.stopped.Wait()
}
