package cpu

import (
	"context"
	"sync/atomic"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

const (
	// blockLength is the most elements that an instruction handles at a time.
	blockLength = 2048
	// shortRow is the length below which a row cannot repay the calls that it takes.
	shortRow = 64
	// partElements is enough work to be worth handing to another core.
	partElements = 1 << 15
	// maxParts does not depend on the machine, so that neither do float sums.
	maxParts = 256
)

// A pass is a plan.Pass cut into blocks: runs of elements along one axis.
type pass struct {
	*plan.Pass
	axis, length  int // of a block
	kept, reduced int // how many blocks lie along those axes
	slices        int // into which the reduced blocks are cut, to keep all cores busy
	parts         int
	body, finish  code
	folds         []fold
	bytes         int // of a worker's registers
}

type code struct {
	*plan.Code
	loops     []op.Loop
	registers []int // each instruction's place in a worker's memory
}

func newPass(planned *plan.Pass) *pass {
	p := &pass{Pass: planned, axis: len(planned.Shape) - 1, kept: 1, reduced: 1, slices: 1}
	elements := 1
	for axis, extent := range p.Shape {
		if p.Shape[len(p.Shape)-1] < shortRow && extent > p.Shape[p.axis] {
			p.axis = axis
		}
		elements *= extent
	}
	p.length = min(p.Shape[p.axis], blockLength)
	for axis := range p.Shape {
		if p.Reduced.Has(axis) {
			p.reduced *= p.blocksAlong(axis)
		} else {
			p.kept *= p.blocksAlong(axis)
		}
	}
	wanted := min(max(elements/partElements, 1), maxParts)
	if p.kept < 16 {
		p.slices = min(max(wanted/p.kept, 1), p.reduced, 64)
	}
	p.parts = min(wanted, p.kept) * p.slices
	if p.slices > 1 {
		p.parts = p.kept * p.slices
	}
	p.body, p.finish = p.newCode(&p.Body), p.newCode(&p.Finish)
	p.planFolds()
	return p
}

func (p *pass) blocksAlong(axis int) int {
	if axis == p.axis {
		return (p.Shape[axis] + p.length - 1) / p.length
	}
	return p.Shape[axis]
}

// register reserves room for a block of t in each worker.
func (p *pass) register(t op.Type) int {
	at := p.bytes
	p.bytes += (p.length*t.Size() + 127) &^ 63 // the gap keeps blocks out of each other's cache sets
	return at
}

func (p *pass) newCode(planned *plan.Code) code {
	c := code{Code: planned}
	for _, in := range planned.Instrs {
		var loop op.Loop
		if in.Verb == plan.Call && (in.Func.Op != op.Wrap || in.Func.In.Size() != in.Type.Size()) {
			loop = in.Func.Reference() // a Wrap between equal widths changes no bit, and gets no loop
		}
		c.loops = append(c.loops, loop)
		c.registers = append(c.registers, p.register(in.Type))
	}
	return c
}

// A job is one run of a pass.
type job struct {
	*pass
	ctx      context.Context //nolint:containedctx // the parts run on other goroutines
	workers  []worker
	memory   [][]byte
	literals []uint64
	serial   int
	stopped  atomic.Bool
	partials []byte // the accumulators of each slice
}

func (j *job) run(ctx context.Context, e *Executor, p *pass, memory [][]byte, literals []uint64) error {
	j.pass, j.ctx, j.workers, j.memory, j.literals = p, ctx, e.workers, memory, literals
	j.serial++
	j.stopped.Store(false)
	switch p.Form {
	case plan.Scan:
		j.worker(0).scan()
	case plan.Compact:
		j.worker(0).compact()
	default:
		if p.slices > 1 {
			j.partials = grow(j.partials, p.parts*p.stateBytes())
		}
		e.crew.Do(j, p.parts)
		if p.slices > 1 && !j.stopped.Load() {
			j.worker(0).mergeSlices()
		}
	}
	for i := range j.workers {
		clear(j.workers[i].values[:cap(j.workers[i].values)]) // they point into the caller's memory
	}
	j.ctx, j.memory = nil, nil
	if j.stopped.Load() {
		return ctx.Err()
	}
	return nil
}

// grow returns at least size bytes, with unspecified contents.
func grow(b []byte, size int) []byte {
	if len(b) < size {
		return aligned(size)
	}
	return b
}

// Part implements crew.Job.
func (j *job) Part(worker, part int) {
	w := j.worker(worker)
	if j.slices > 1 {
		slice := part % j.slices
		w.seek(part/j.slices, false)
		w.accumulate(j.partial(part), slice*j.reduced/j.slices, (slice+1)*j.reduced/j.slices, 1)
		return
	}
	for block := part * j.kept / j.parts; block < (part+1)*j.kept/j.parts && w.running(); block++ {
		w.seek(block, false)
		if j.Form == plan.Map {
			w.evaluate(&j.body)
			w.store(&j.body)
		} else {
			w.accumulate(w.state(0), 0, j.reduced, 1)
			w.conclude(w.state(0))
		}
	}
}
