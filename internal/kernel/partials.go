package kernel

import (
	"cmp"
	"slices"

	"github.com/vkops/vkops/internal/plan"
)

// record returns each fold's offset among the sums of one result, and their size.
func (k *Kernel) record() (offsets []int, size int) {
	order := make([]int, len(k.Folds))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(k.Folds[b].Type.Size(), k.Folds[a].Type.Size()) })
	offsets = make([]int, len(order))
	for _, i := range order {
		offsets[i], size = size, size+k.Folds[i].Type.Size()
	}
	if size > 4 {
		size = ceilDiv(size, 8) * 8
	}
	return offsets, size
}

// partialStrides lays out the records of the results, unit bytes apart.
func (k *Kernel) partialStrides(unit int) (strides plan.Vec, bytes int) {
	bytes = unit
	for axis := len(k.Shape) - 1; axis >= 0; axis-- {
		if k.Reduced.Has(axis) || k.Shape[axis] == 1 {
			continue
		}
		strides[axis], bytes = bytes, bytes*k.Shape[axis]
		if axis == k.vector {
			bytes = ceilDiv(bytes, WindowPad) * WindowPad
		}
	}
	return strides, bytes
}

// leavePartials has k store each part's sums and leave the finishing to the pass that it returns.
func (k *Kernel) leavePartials(t Target) *plan.Pass {
	offsets, size := k.record()
	strides, bytes := k.partialStrides(size)
	if k.Reduced.Has(k.vector) || k.parts*bytes/size <= scatteredPartials && k.parts >= 32 && k.tuning.Teams {
		// With each result's parts side by side, a whole team can reduce them.
		k.parts = min(k.parts, max(spanLimit(t)/2/size, 1))
		k.partStride = size
		strides, bytes = k.partialStrides(size * k.parts)
	} else {
		k.parts = min(k.parts, max(spanLimit(t)/2/bytes, 1))
		k.partStride, bytes = bytes, bytes*k.parts
	}
	k.Partials = t.Temporary(bytes)

	whole := k.Pass
	next := &plan.Pass{Form: plan.Reduce, Shape: append(slices.Clone(whole.Shape), k.parts), Finish: whole.Finish}
	partAxis := len(whole.Shape)
	next.Reduced = 1 << partAxis
	for axis := range whole.Shape {
		if whole.Reduced.Has(axis) {
			next.Shape[axis] = 1
		}
	}
	first := *whole
	first.Body, first.Operands = renumber(whole.Body, whole.Operands, nil)
	first.Finish = plan.Code{}
	for i, f := range whole.Folds {
		sums := plan.Operand{Buffer: k.Partials, Type: f.Type, Offset: offsets[i], Strides: strides}
		first.Finish.Instrs = append(first.Finish.Instrs, plan.Instr{Verb: plan.Result, Type: f.Type, Index: i})
		first.Finish.Stores = append(first.Finish.Stores, plan.Store{Operand: len(first.Operands), Value: i})
		first.Operands = append(first.Operands, sums)

		sums.Strides[partAxis] = k.partStride
		next.Operands = append(next.Operands, sums)
		next.Body.Instrs = append(next.Body.Instrs, plan.Instr{Verb: plan.Load, Type: f.Type, Index: i})
		next.Folds = append(next.Folds, plan.Fold{Op: f.Op, Type: f.Type, Value: i})
	}
	next.Finish, next.Operands = renumber(whole.Finish, whole.Operands, next.Operands)
	next.LayOut()
	k.Pass = &first
	return next
}

// renumber returns a copy of code whose operands are appended to operands.
func renumber(code plan.Code, from, operands []plan.Operand) (plan.Code, []plan.Operand) {
	moved := map[int]int{}
	move := func(old int) int {
		if _, ok := moved[old]; !ok {
			moved[old], operands = len(operands), append(operands, from[old])
		}
		return moved[old]
	}
	code = plan.Code{Instrs: slices.Clone(code.Instrs), Stores: slices.Clone(code.Stores)}
	for i, in := range code.Instrs {
		if in.Verb == plan.Load || in.Verb == plan.Gather {
			code.Instrs[i].Index = move(in.Index)
		}
	}
	for i, s := range code.Stores {
		code.Stores[i].Operand = move(s.Operand)
	}
	return code, operands
}

// carry has k add its sums to those that earlier pieces left.
func (k *Kernel) carry() {
	k.Carry = true
	for i, f := range k.Folds {
		store, loaded := &k.Finish.Stores[i], len(k.Finish.Instrs)
		k.Finish.Instrs = append(k.Finish.Instrs,
			plan.Instr{Verb: plan.Load, Type: f.Type, Index: len(k.Operands)},
			plan.Instr{Verb: plan.Call, Type: f.Type, Func: f.Merge(f.Type), Args: [3]int{loaded, store.Value}})
		k.Operands = append(k.Operands, k.Operands[store.Operand])
		store.Value = loaded + 1
	}
}
