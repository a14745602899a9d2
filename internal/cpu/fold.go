package cpu

import (
	"unsafe"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

// A fold is a plan.Fold with its loops and its places in memory.
type fold struct {
	plan.Fold
	terms  int         // the instruction to read: Value, or what that is cheaply made from
	term   op.Type     // its type
	reduce op.Loop     // takes a block of terms to one, if reference has such a loop
	halve  op.Loop     // combines terms in pairs otherwise
	widen  op.Loop     // takes what is left to Type; nil if it is that already
	merge  op.Loop     // combines accumulators
	join   *plan.Instr // set if terms are keys, to be joined with falling positions

	reduced, widened int // registers
	state            int // the accumulators' offset in a state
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
		f := p.newFold(planned)
		f.state = offset
		p.folds = append(p.folds, f)
		offset += p.foldBytes(f)
	}
}

func (p *pass) newFold(planned plan.Fold) fold {
	f := fold{Fold: planned, terms: p.unwidened(planned, planned.Value), merge: planned.Merge(planned.Type).Reference()}
	left := p.Body.Instrs[f.terms].Type
	if p.Reduced.Has(p.axis) {
		left = p.planReduction(&f)
	}
	f.term, f.widen = p.Body.Instrs[f.terms].Type, op.Func{Op: op.Wrap, In: left, Out: f.Type}.Reference()
	f.reduced, f.widened = p.room(max(p.length*f.term.Size(), 8)), p.register(f.Type)
	return f
}

// unwidened returns instruction k, or its argument if k only widens terms that f can take as they are.
func (p *pass) unwidened(f plan.Fold, k int) int {
	in := &p.Body.Instrs[k]
	from := in.Func.In
	if in.Verb != plan.Call || in.Func.Op != op.Wrap || from.Size() >= in.Type.Size() || in.Type.Size() > 8 {
		return k
	}
	if from.Signed() && (f.Op != op.Add || !in.Type.Signed() && in.Type != f.Type) {
		return k // the sign must reach only so far
	}
	return in.Args[0]
}

// planReduction chooses how f takes a block of terms to one, and returns the type of that one.
func (p *pass) planReduction(f *fold) op.Type {
	in, kind := &p.Body.Instrs[f.terms], op.Sum
	switch {
	case f.Op == op.Maximum:
		kind = op.Greatest
		if in.Verb == plan.Call && in.Func.Op == op.Join && p.falls(&p.Body.Instrs[in.Args[1]]) {
			f.join, f.terms = in, p.unwidened(f.Fold, in.Args[0])
		}
	case squares(in):
		kind, f.terms = op.SumOfSquares, in.Args[0]
	}
	term := p.Body.Instrs[f.terms].Type
	reduce, left := op.Reduction{Kind: kind, In: term}.Reference()
	if f.reduce = reduce; reduce == nil {
		f.terms, left = f.Value, p.Body.Instrs[f.Value].Type
		f.halve, f.join = f.Merge(left).Reference(), nil
	}
	return left
}

// falls reports whether in is a ramp that falls along a block.
func (p *pass) falls(in *plan.Instr) bool {
	return in.Verb == plan.Load && p.Operands[in.Index].Buffer == plan.NoBuffer && p.Operands[in.Index].Strides[p.axis] < 0
}

// squares reports whether in squares its first argument.
func squares(in *plan.Instr) bool {
	product := in.Func.Op == op.Mul || in.Func.Op == op.QuickMul
	return in.Verb == plan.Call && (in.Func.Op == op.Square || product && in.Type == op.F64 && in.Args[0] == in.Args[1])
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
