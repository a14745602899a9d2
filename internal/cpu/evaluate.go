package cpu

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

// A frame is a code as one worker runs it. Instructions run on demand, so a
// block costs nothing for a branch that none of its elements takes.
type frame struct {
	*code
	values []unsafe.Pointer // of each instruction for the current block; nil until needed
}

// prepare sets f to run c, and fills the registers that stay the same for the whole job.
func (w *worker) prepare(f *frame, c *code) {
	f.code, f.values = c, slices.Grow(f.values[:0], len(c.Instrs))[:len(c.Instrs)]
	for k := range c.Instrs {
		switch in := &c.Instrs[k]; in.Verb {
		case plan.Literal:
			fill(w.at(c.steps[k].register), in.Type.Size(), w.length, w.literals[in.Index])
		case plan.Fixed:
			fill(w.at(c.steps[k].register), in.Type.Size(), w.length, in.Bits)
		default:
		}
	}
	w.tabulate(f)
}

// tabulate fills f's tables by evaluating a block of all the bytes.
func (w *worker) tabulate(f *frame) {
	w.count = byteValues
	for k := range f.steps {
		switch s := &f.steps[k]; {
		case s.source == k:
			f.values[k] = w.at(s.register)
			countUp(bytesAt(f.values[k], byteValues), 0, 1)
		case s.tabulated():
			size := f.Instrs[k].Type.Size()
			f.values[k] = w.call(f, k, nil)
			move(w.at(s.table), size, f.values[k], size, size, byteValues)
		}
	}
	clear(f.values)
}

// value returns the block's values of instruction k. Those of a Result must be set already.
func (w *worker) value(f *frame, k int) unsafe.Pointer { return w.valueAt(f, k, nil) }

// valueAt is value, with leave to compute them in place if that is not nil.
// place may be an input's memory, so it is written only by the last loop to run.
func (w *worker) valueAt(f *frame, k int, place unsafe.Pointer) unsafe.Pointer {
	if f.values[k] != nil {
		return f.values[k]
	}
	in, s := &f.Instrs[k], &f.steps[k]
	dst := w.at(s.register)
	switch {
	case s.tabulated():
		dst = either(place, dst)
		pick(dst, w.at(s.table), in.Type.Size(), bytesAt(w.value(f, s.source), w.count), 0, byteValues)
	case in.Verb == plan.Call:
		dst = w.call(f, k, place)
	case in.Verb == plan.Load:
		dst = w.load(dst, &w.Operands[in.Index])
	case in.Verb == plan.Gather:
		w.gather(dst, &w.Operands[in.Index], w.value(f, in.Args[0]), w.value(f, in.Args[1]))
	}
	f.values[k] = dst
	return dst
}

func either(first, otherwise unsafe.Pointer) unsafe.Pointer {
	if first != nil {
		return first
	}
	return otherwise
}

func (w *worker) call(f *frame, k int, place unsafe.Pointer) unsafe.Pointer {
	in, s := &f.Instrs[k], &f.steps[k]
	if arg, ok := w.shortcut(f, in); ok {
		return w.valueAt(f, arg, place)
	}
	var args [3]unsafe.Pointer
	for i, arg := range in.Inputs() {
		args[i] = w.value(f, arg)
	}
	dst := either(place, w.at(s.register))
	s.loop(dst, args[0], args[1], args[2], w.count)
	return dst
}

// shortcut returns an argument of in that has in's values throughout the block, if it can tell.
func (w *worker) shortcut(f *frame, in *plan.Instr) (arg int, ok bool) {
	var ifTrue, ifFalse int
	switch {
	case renames(in):
		return in.Args[0], true
	case in.Func.Op == op.Where:
		ifTrue, ifFalse = in.Args[1], in.Args[2]
	case in.Func.Op == op.BitAnd && in.Type == op.Bool:
		ifTrue, ifFalse = in.Args[1], in.Args[0]
	case in.Func.Op == op.BitOr && in.Type == op.Bool:
		ifTrue, ifFalse = in.Args[0], in.Args[1]
	default:
		return 0, false
	}
	condition := bytesAt(w.value(f, in.Args[0]), w.count)
	if condition[0] != 0 {
		return ifTrue, bytes.Equal(condition, bytesAt(trues, w.count))
	}
	return ifFalse, bytes.Equal(condition, bytesAt(falses, w.count))
}
