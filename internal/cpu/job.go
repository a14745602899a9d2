package cpu

import (
	"context"
	"sync/atomic"

	"github.com/vkops/vkops/internal/plan"
)

// A job is one run of a pass.
type job struct {
	*pass
	ctx      context.Context //nolint:containedctx // the parts run on other goroutines
	executor *Executor
	memory   [][]byte
	literals []uint64
	serial   int
	stopped  atomic.Bool
	task     func(w *worker, part int)

	// What parts hand on: the accumulators of slices, or the carries of a scan; and a compaction's tallies.
	partials []byte
	tallies  [maxParts + 1]tally
}

func (j *job) run(ctx context.Context, e *Executor, p *pass, memory [][]byte, literals []uint64) error {
	j.pass, j.ctx, j.executor, j.memory, j.literals = p, ctx, e, memory, literals
	j.serial++
	j.stopped.Store(false)
	defer j.forget()
	switch p.Form {
	case plan.Map:
		j.share((*worker).mapPart)
	case plan.Reduce:
		j.reduce()
	case plan.Scan:
		j.scan()
	case plan.Compact:
		if err := j.compact(); err != nil {
			return err
		}
	}
	if j.stopped.Load() {
		return ctx.Err()
	}
	return nil
}

// forget drops every pointer into the caller's memory.
func (j *job) forget() {
	for i := range j.executor.workers {
		clear(j.executor.workers[i].ofBody.values)
		clear(j.executor.workers[i].ofFinish.values)
	}
	j.ctx, j.memory = nil, nil
}

// share runs task on every part, on all cores, and reports whether the job is still wanted.
func (j *job) share(task func(w *worker, part int)) bool {
	j.task = task
	j.executor.crew.Do(j, j.parts)
	return !j.stopped.Load()
}

// Part implements crew.Job.
func (j *job) Part(worker, part int) { j.task(j.worker(worker), part) }

func (w *worker) mapPart(part int) {
	for block, end := w.blocksOf(part); block < end && w.running(); block++ {
		w.seek(block, false)
		w.store(&w.ofBody)
	}
}

// grow returns at least size bytes, with unspecified contents.
func grow(b []byte, size int) []byte {
	if len(b) < size {
		return aligned(size)
	}
	return b
}
