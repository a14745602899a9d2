package cpu

import (
	"slices"

	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

const (
	// blockLength is the most elements that an instruction handles at a time.
	blockLength = 2048
	// stripLength is few enough cache lines to stay cached from one block to the next.
	stripLength = 256
	cacheLine   = 64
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
	elements      int
	axis, length  int      // of a block
	blocks        plan.Vec // how many lie along each axis
	order         []int    // of the axes as blocks are numbered, the fastest first
	kept, reduced int      // how many blocks lie along those axes
	slices        int      // into which the reduced blocks are cut, to keep all cores busy
	parts         int
	body, finish  code
	folds         []fold
	stateBytes    int // of the accumulators of every fold for one block of results
	positions     int // a compaction's register
	bytes         int // of a worker's registers
}

func newPass(planned *plan.Pass, cores int) *pass {
	p := &pass{Pass: planned, elements: expr.Shape(planned.Shape).Count()}
	p.cut()
	p.divide(cores)
	p.body, p.finish = p.newCode(&p.Body), p.newCode(&p.Finish)
	p.planFolds()
	if p.Form == plan.Compact {
		p.positions = p.register(op.U64)
	}
	return p
}

// divide counts the blocks and groups them into parts.
func (p *pass) divide(cores int) {
	copy(p.blocks[:], p.Shape)
	p.blocks[p.axis] = (p.Shape[p.axis] + p.length - 1) / p.length
	p.kept, p.reduced, p.slices = 1, 1, 1
	for axis := range p.Shape {
		if p.Reduced.Has(axis) {
			p.reduced *= p.blocks[axis]
		} else {
			p.kept *= p.blocks[axis]
		}
	}
	wanted := min(max(p.elements/partElements, 1), maxParts)
	p.parts = min(wanted, p.kept)
	switch {
	case p.Form == plan.Reduce && p.kept < 16 && wanted > p.kept:
		p.slices = min(wanted/p.kept, p.reduced, 64)
		p.parts *= p.slices
	case p.Form == plan.Scan && p.Row > p.elements/p.parts && cores <= 2 && p.Folds[0].Type.Integer():
		// Sharing out a row takes two readings, which two cores cannot repay.
		// Floats share regardless, so that they add up alike on every machine.
		p.parts = 1
	}
}

// cut chooses the shape of the blocks and their order.
func (p *pass) cut() {
	last := len(p.Shape) - 1
	p.axis = last
	for axis, extent := range slices.Backward(p.Shape) {
		p.order = append(p.order, axis)
		if p.Shape[last] < shortRow && extent > p.Shape[p.axis] {
			p.axis = axis
		}
	}
	p.length = min(p.Shape[p.axis], blockLength)
	if across, ok := p.transposed(); ok {
		p.length = min(p.length, stripLength)
		p.order = slices.Insert(slices.Delete(p.order, last-across, last-across+1), 0, across)
	}
}

// transposed looks for an operand that has a cache line for each element of a
// block, and returns the axis along which the rest of those lines is used.
func (p *pass) transposed() (across int, ok bool) {
	near := func(stride int) bool { return -cacheLine < stride && stride < cacheLine }
	for _, o := range p.Operands {
		if o.Buffer == plan.NoBuffer || near(o.Strides[p.axis]) {
			continue
		}
		for axis := range p.Shape {
			if o.Strides[axis] != 0 && near(o.Strides[axis]) {
				return axis, true
			}
		}
	}
	return 0, false
}

// blocksOf returns the kept blocks lo ≤ block < hi that make up a part.
func (p *pass) blocksOf(part int) (lo, hi int) {
	return part * p.kept / p.parts, (part + 1) * p.kept / p.parts
}

// register reserves room for a block of t in each worker.
func (p *pass) register(t op.Type) int { return p.room(p.length * t.Size()) }

func (p *pass) room(bytes int) int {
	at := p.bytes
	p.bytes += (bytes + 127) &^ 63 // the gap keeps blocks out of each other's cache sets
	return at
}
