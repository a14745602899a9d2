package cpu

import (
	"slices"
	"unsafe"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/reference"
)

func (w *worker) scan() {
	switch w.Folds[0].Type {
	case op.U32:
		scan[uint32](w)
	case op.U64:
		scan[uint64](w)
	default:
		scan[float64](w)
	}
}

// scan sums each block's part of a row by itself, and then adds the row's sum
// so far. That carry is kept in two parts, which bounds its rounding error.
func scan[T uint32 | uint64 | float64](w *worker) {
	f, state := &w.folds[0], w.state(0)
	var recent, distant, carry [1]T
	for block := 0; block < w.kept && w.running(); block++ {
		w.seek(block, false)
		w.evaluate(&w.body)
		terms, sums := unsafe.Slice((*T)(w.values[f.Value]), w.count), unsafe.Slice((*T)(unsafe.Pointer(&state[0])), w.count)
		for first := 0; first < w.count; {
			column := (w.index[0] + first) % w.Row
			part := sums[first:min(w.count, first+w.Row-column)]
			if column == 0 {
				recent[0], distant[0] = 0, 0
			}
			reference.CumSum(part, terms[first:])
			reference.Add(carry[:], distant[:], recent[:])
			reference.Add(recent[:], recent[:], part[len(part)-1:])
			if column != 0 {
				carries := unsafe.Slice((*T)(w.at(f.widened)), len(part))
				carries[0] = carry[0]
				repeat(bytesAt(w.at(f.widened), len(part)*f.Type.Size()), f.Type.Size())
				reference.Add(part, part, carries)
			}
			first += len(part)
		}
		if block%chain == 0 {
			reference.Add(distant[:], distant[:], recent[:])
			recent[0] = 0
		}
		w.conclude(state)
	}
}

func (w *worker) compact() {
	const positionBytes = 8
	w.partials = grow(w.partials, (w.length+1)*positionBytes)
	positions := unsafe.Slice((*uint64)(unsafe.Pointer(&w.partials[0])), w.length+1)
	previous, seen := 0, 0
	for block := 0; block < w.kept && w.running(); block++ {
		w.seek(block, false)
		w.evaluate(&w.body)
		kept := 0
		for i, keep := range bytesAt(w.values[len(w.Body.Instrs)-1], w.count) {
			positions[kept] = uint64(i) // without a branch, which random data would defeat
			kept += int(keep)
		}
		if kept == 0 {
			continue
		}
		w.evaluate(&w.finish)
		for _, s := range w.Finish.Stores {
			o := &w.Operands[s.Operand]
			if w.Finish.Instrs[s.Value].Verb != plan.Spacing {
				pick(w.extend(o, kept), w.values[s.Value], o.Type.Size(), positions[:kept], 0, w.count)
				continue
			}
			from, at := uint64(previous-w.index[0]), positions[:kept]
			if seen == 0 {
				from, at = at[0], at[1:]
			}
			spacings := unsafe.Slice((*uint64)(w.extend(o, len(at))), len(at))
			for i, position := range at {
				spacings[i], from = position-from, position
			}
		}
		previous, seen = w.index[0]+int(positions[kept-1]), seen+kept
	}
	for _, s := range w.Finish.Stores {
		o := &w.Operands[s.Operand]
		grown := w.memory[o.Buffer]
		w.memory[o.Buffer] = grown[:max(len(grown)-s.Trim*o.Type.Size(), 0)]
	}
}

// extend appends room for count elements to o's buffer.
func (w *worker) extend(o *plan.Operand, count int) unsafe.Pointer {
	old, bytes := w.memory[o.Buffer], count*o.Type.Size()
	if cap(old)-len(old) <= bytes {
		// Doubling, where append would grow by a quarter and copy five times as much.
		old = slices.Grow(old, len(old)+bytes+64)
	}
	w.memory[o.Buffer] = old[:len(old)+bytes]
	return unsafe.Pointer(&old[:len(old)+1][len(old)])
}
