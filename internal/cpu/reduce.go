package cpu

import (
	"unsafe"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

func (j *job) reduce() {
	if j.slices > 1 {
		j.partials = grow(j.partials, j.parts*j.stateBytes)
	}
	if j.share((*worker).reducePart) && j.slices > 1 {
		j.worker(0).mergeSlices()
	}
}

func (j *job) partial(part int) []byte { return j.partials[part*j.stateBytes:][:j.stateBytes] }

// state returns w's state for one depth of accumulate's recursion.
func (w *worker) state(depth int) []byte {
	for len(w.states) <= depth {
		w.states = append(w.states, nil)
	}
	w.states[depth] = grow(w.states[depth], w.stateBytes)
	return w.states[depth][:w.stateBytes]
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
		for i := range w.folds {
			w.add(&w.folds[i], unsafe.Pointer(&state[w.folds[i].state]))
		}
		w.store(&w.ofBody) // last, since it may overwrite a term
	}
}

// add folds the block's terms into the accumulators at sum.
func (w *worker) add(f *fold, sum unsafe.Pointer) {
	terms, width := w.at(f.reduced), w.width(w.count)
	switch {
	case f.join != nil:
		w.contend(f, sum)
		return
	case f.reduce != nil && f.Op == op.Maximum:
		*(*uint64)(terms) = w.peak(f).key
	case f.reduce != nil:
		f.reduce(terms, w.value(&w.ofBody, f.terms), nil, nil, w.count)
	case f.halve != nil:
		terms = w.halved(f, w.value(&w.ofBody, f.terms))
	default:
		terms = w.value(&w.ofBody, f.terms)
	}
	if f.widen != nil {
		f.widen(w.at(f.widened), terms, nil, nil, width)
		terms = w.at(f.widened)
	}
	f.merge(sum, sum, terms, nil, width)
}

// halved combines the two halves of the block's terms until one term is left.
func (w *worker) halved(f *fold, terms unsafe.Pointer) unsafe.Pointer {
	halves, size := w.at(f.reduced), f.term.Size()
	for count := w.count; count > 1; count = (count + 1) / 2 {
		pairs := count / 2
		f.halve(halves, terms, unsafe.Add(terms, (count-pairs)*size), nil, pairs)
		if count%2 == 1 {
			move(unsafe.Add(halves, pairs*size), size, unsafe.Add(terms, pairs*size), size, size, 1)
		}
		terms = halves
	}
	return terms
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
			w.ofFinish.values[k] = unsafe.Pointer(&state[w.folds[in.Index].state])
		}
	}
	w.store(&w.ofFinish)
}

// reducePart computes whole results, or if there are too few to share out, one slice of some.
func (w *worker) reducePart(part int) {
	if w.slices > 1 {
		slice := part % w.slices
		w.seek(part/w.slices, false)
		w.accumulate(w.partial(part), slice*w.reduced/w.slices, (slice+1)*w.reduced/w.slices, 1)
		return
	}
	for block, end := w.blocksOf(part); block < end && w.running(); block++ {
		w.seek(block, false)
		w.accumulate(w.state(0), 0, w.reduced, 1)
		w.conclude(w.state(0))
	}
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
