package cpu

import (
	"unsafe"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

// A fold is a plan.Fold with its loops and its places in memory.
type fold struct {
	plan.Fold
	term            op.Type
	combine, merge  op.Loop // on terms, and on accumulators
	widen           op.Loop // nil if those have one type
	halves, widened int     // registers
	state           int     // the accumulators' offset in a state
}

// width returns how many results a block of terms contributes to.
func (p *pass) width(count int) int {
	if p.Reduced.Has(p.axis) {
		return 1
	}
	return count
}

func (p *pass) planFolds() {
	offset := 0
	for _, planned := range p.Folds {
		f := fold{Fold: planned, term: p.Body.Instrs[planned.Value].Type, state: offset}
		f.combine, f.merge = f.Merge(f.term).Reference(), f.Merge(f.Type).Reference()
		f.widen = op.Func{Op: op.Wrap, In: f.term, Out: f.Type}.Reference()
		f.halves, f.widened = p.register(f.term), p.register(f.Type)
		p.folds = append(p.folds, f)
		offset += p.foldBytes(f)
	}
}

func (p *pass) foldBytes(f fold) int { return (p.width(p.length)*f.Type.Size() + 63) &^ 63 }

// stateBytes returns the size of a state: the accumulators of every fold for one block of results.
func (p *pass) stateBytes() int {
	last := p.folds[len(p.folds)-1]
	return last.state + p.foldBytes(last)
}

func (j *job) partial(part int) []byte { return j.partials[part*j.stateBytes():][:j.stateBytes()] }

// state returns w's state for one depth of accumulate's recursion.
func (w *worker) state(depth int) []byte {
	for len(w.states) <= depth {
		w.states = append(w.states, nil)
	}
	w.states[depth] = grow(w.states[depth], w.stateBytes())
	return w.states[depth][:w.stateBytes()]
}

// chain is the most blocks that are added one after another. Longer ranges are
// added in halves, which bounds the rounding error of floats.
const chain = 512

// accumulate sets state to the fold of the reduced blocks lo ≤ block < hi.
func (w *worker) accumulate(state []byte, lo, hi, depth int) {
	if hi-lo > chain && w.running() {
		middle, rest := lo+(hi-lo)/2, w.state(depth)
		w.accumulate(state, lo, middle, depth+1)
		w.accumulate(rest, middle, hi, depth+1)
		w.merge(state, rest)
		return
	}
	clear(state)
	for block := lo; block < hi && w.running(); block++ {
		w.seek(block, true)
		w.evaluate(&w.body)
		for i := range w.folds {
			w.add(&w.folds[i], unsafe.Pointer(&state[w.folds[i].state]))
		}
		w.store(&w.body) // last, since it may overwrite a term
	}
}

// add folds the block's terms into the accumulators at sum.
func (w *worker) add(f *fold, sum unsafe.Pointer) {
	terms, width, size := w.values[f.Value], w.width(w.count), f.term.Size()
	for count := w.count; count > width; count = (count + 1) / 2 {
		pairs, halves := count/2, w.at(f.halves)
		f.combine(halves, terms, unsafe.Add(terms, (count-pairs)*size), nil, pairs)
		if count%2 == 1 {
			move(unsafe.Add(halves, pairs*size), size, unsafe.Add(terms, pairs*size), size, size, 1)
		}
		terms = halves
	}
	if f.widen != nil {
		f.widen(w.at(f.widened), terms, nil, nil, width)
		terms = w.at(f.widened)
	}
	f.merge(sum, sum, terms, nil, width)
}

func (w *worker) merge(state, other []byte) {
	for i := range w.folds {
		f := &w.folds[i]
		sum := unsafe.Pointer(&state[f.state])
		f.merge(sum, sum, unsafe.Pointer(&other[f.state]), nil, w.width(w.count))
	}
}

// conclude runs the finishing code on a complete state.
func (w *worker) conclude(state []byte) {
	w.count = w.width(w.count)
	for k := range w.Finish.Instrs {
		if in := &w.Finish.Instrs[k]; in.Verb == plan.Result {
			w.values[k] = unsafe.Pointer(&state[w.folds[in.Index].state])
		}
	}
	w.evaluate(&w.finish)
	w.store(&w.finish)
}

func (w *worker) mergeSlices() {
	for block := range w.kept {
		w.seek(block, false)
		state := w.partial(block * w.slices)
		for slice := 1; slice < w.slices; slice++ {
			w.merge(state, w.partial(block*w.slices+slice))
		}
		w.conclude(state)
	}
}
