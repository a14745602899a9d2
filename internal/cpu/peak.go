package cpu

import (
	"unsafe"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

// A peak is the greatest key of a block. It comes from the elements of among whose bits are bits.
type peak struct {
	key, bits uint64
	among     unsafe.Pointer
}

// peak returns the greatest of f's terms.
func (w *worker) peak(f *fold) peak {
	result, size := w.at(f.reduced), f.term.Size()
	greatest := func(k int) peak {
		among := w.value(&w.ofBody, k)
		f.reduce(result, among, nil, nil, w.count)
		return peak{*(*uint64)(result), *(*uint64)(result), among}
	}
	if in := &w.Body.Instrs[f.terms]; in.Verb == plan.Call && in.Func.Op == op.Rank && !w.signSeen {
		// Numbers with no sign bit are in the order of their bits, so only the greatest
		// needs a rank. NaNs are the exception, since they all have the same.
		p, top := greatest(in.Args[0]), ^uint64(0)>>(64-8*size)
		w.body.steps[f.terms].loop(result, result, nil, nil, 1)
		p.key = *(*uint64)(result)
		w.signSeen = p.bits > top/2 && (in.Func.In.Float() || in.Func.In.Signed())
		if !w.signSeen && (p.key != top || !in.Func.In.Float()) {
			return p
		}
	}
	return greatest(f.terms)
}

// contend raises best to the greatest join of a key and its position. Positions
// fall, so the only one of the block that can win is the first with the greatest key.
func (w *worker) contend(f *fold, best unsafe.Pointer) {
	p, half := w.peak(f), f.Type.Size()/2
	var bestKey uint64
	copy(bytesAt(unsafe.Pointer(&bestKey), half), bytesAt(unsafe.Add(best, half), half))
	if p.key < bestKey {
		return
	}
	start, step := w.locate(&w.Operands[w.Body.Instrs[f.join.Args[1]].Index])
	position, joined := start+step*find(p.among, f.term.Size(), w.count, p.bits), w.at(f.widened)
	fill(joined, half, 1, uint64(position))
	fill(unsafe.Add(joined, half), half, 1, p.key)
	f.merge(best, best, joined, nil, 1)
}
