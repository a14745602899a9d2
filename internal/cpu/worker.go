package cpu

import (
	"unsafe"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

// A worker evaluates one block at a time.
type worker struct {
	*job
	readyFor         int // the serial of the job whose constants its registers hold
	registers        []byte
	ofBody, ofFinish frame
	states           [][]byte
	index            plan.Vec // of the block's first element
	count            int      // of its elements
	signSeen         bool     // so peak need not try its shortcut again in this job
	_                [64]byte // keeps workers off each other's cache lines
}

func (j *job) worker(i int) *worker {
	w := &j.executor.workers[i]
	if w.readyFor == j.serial {
		return w
	}
	w.job, w.readyFor, w.index, w.signSeen = j, j.serial, plan.Vec{}, false
	w.registers = grow(w.registers, j.bytes)
	w.prepare(&w.ofBody, &j.body)
	w.prepare(&w.ofFinish, &j.finish)
	return w
}

func (w *worker) at(register int) unsafe.Pointer { return unsafe.Pointer(&w.registers[register]) }

// running reports whether the job is still wanted.
func (w *worker) running() bool {
	if w.ctx.Err() != nil {
		w.stopped.Store(true)
	}
	return !w.stopped.Load()
}

// seek moves to the block with the given number among the reduced axes, or among the others.
func (w *worker) seek(block int, reduced bool) {
	for _, axis := range w.order {
		if w.Reduced.Has(axis) != reduced {
			continue
		}
		if blocks := w.blocks[axis]; block < blocks {
			w.index[axis], block = block, 0 // dividing is slow, and short rows come here often
		} else {
			w.index[axis], block = block%blocks, block/blocks
		}
		if axis == w.axis {
			w.index[axis] *= w.length
		}
	}
	w.count = min(w.length, w.Shape[w.axis]-w.index[w.axis])
	clear(w.ofBody.values)
	clear(w.ofFinish.values)
}

// locate returns the block's first address in an operand, and the stride of the rest.
func (w *worker) locate(o *plan.Operand) (address, stride int) {
	return o.At(w.index[:len(w.Shape)]), o.Strides[w.axis]
}

// load returns the block's elements: in place if they are contiguous, else in dst.
func (w *worker) load(dst unsafe.Pointer, o *plan.Operand) unsafe.Pointer {
	address, stride := w.locate(o)
	if o.Buffer == plan.NoBuffer {
		ramp(dst, o.Type, w.count, address, stride)
		return dst
	}
	// A shifted operand reaches outside its buffer, where the values do not matter.
	memory, size := w.memory[o.Buffer], o.Type.Size()
	first, end := 0, w.count
	inside := func(i int) bool { return uint(address+i*stride) < uint(len(memory)) }
	for first < end && !inside(first) {
		first++
	}
	for first < end && !inside(end-1) {
		end--
	}
	if end-first < w.count {
		clear(bytesAt(dst, w.count*size)) // but a bool must still be 0 or 1
	} else if stride == size {
		return unsafe.Pointer(&memory[address])
	}
	if first < end {
		move(unsafe.Add(dst, first*size), size, unsafe.Pointer(&memory[address+first*stride]), stride, size, end-first)
	}
	return dst
}

func (w *worker) gather(dst unsafe.Pointer, table *plan.Operand, positions, otherwise unsafe.Pointer) {
	size := table.Type.Size()
	move(dst, size, otherwise, size, size, w.count)
	pick(dst, unsafe.Pointer(&w.memory[table.Buffer][table.Offset]), size, unsafe.Slice((*uint64)(positions), w.count), table.First, table.Table)
}

// store computes and writes the stores of f's code.
func (w *worker) store(f *frame) {
	for _, s := range f.Stores {
		w.valueAt(f, s.Value, w.destination(f)) // all before any is written, perhaps over an input
	}
	for _, s := range f.Stores {
		o := &w.Operands[s.Operand]
		address, stride := w.locate(o)
		if dst := unsafe.Pointer(&w.memory[o.Buffer][address]); dst != f.values[s.Value] {
			move(dst, stride, f.values[s.Value], o.Type.Size(), o.Type.Size(), w.count)
		}
	}
}

// destination returns the block's place in memory if f has a single, contiguous
// store, so that the value can be computed there. Otherwise it returns nil.
func (w *worker) destination(f *frame) unsafe.Pointer {
	o := &w.Operands[f.Stores[0].Operand]
	if address, stride := w.locate(o); len(f.Stores) == 1 && stride == o.Type.Size() {
		return unsafe.Pointer(&w.memory[o.Buffer][address])
	}
	return nil
}

// ramp writes the values of an operand that has no buffer.
func ramp(dst unsafe.Pointer, t op.Type, count, start, step int) {
	switch {
	case t == op.Bool:
		// A ramp changes sign at most once.
		flags, turn := unsafe.Slice((*bool)(dst), count), count
		if step > 0 && start < 0 {
			turn = min(count, (-start+step-1)/step)
		} else if step < 0 && start >= 0 {
			turn = min(count, start/-step+1)
		}
		clear(flags)
		if start >= 0 {
			fill(dst, 1, turn, 1)
		} else if turn < count {
			fill(unsafe.Pointer(&flags[turn]), 1, count-turn, 1)
		}
	case t.Size() == 4:
		countUp(unsafe.Slice((*uint32)(dst), count), start, step)
	default:
		countUp(unsafe.Slice((*uint64)(dst), count), start, step)
	}
}

func countUp[T uint8 | uint32 | uint64](dst []T, start, step int) {
	for i := range dst {
		dst[i] = T(start)
		start += step
	}
}
