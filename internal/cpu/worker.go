package cpu

import (
	"unsafe"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

// A worker evaluates one block at a time.
type worker struct {
	*job
	readyFor  int // the serial of the job whose constants its registers hold
	registers []byte
	values    []unsafe.Pointer // of the instructions of the code that ran last
	states    [][]byte
	index     plan.Vec // of the block's first element
	count     int      // of its elements
	ticks     int
	_         [64]byte // keeps workers off each other's cache lines
}

func (j *job) worker(i int) *worker {
	w := &j.workers[i]
	if w.readyFor == j.serial {
		return w
	}
	w.job, w.readyFor, w.index = j, j.serial, plan.Vec{}
	w.registers = grow(w.registers, j.bytes)
	if most := max(len(j.Body.Instrs), len(j.Finish.Instrs)); most > len(w.values) {
		w.values = make([]unsafe.Pointer, most)
	}
	for _, c := range [...]*code{&j.body, &j.finish} {
		for k := range c.Instrs {
			switch in := &c.Instrs[k]; in.Verb {
			case plan.Literal:
				fill(w.at(c.registers[k]), in.Type.Size(), j.length, j.literals[in.Index])
			case plan.Fixed:
				fill(w.at(c.registers[k]), in.Type.Size(), j.length, in.Bits)
			default:
			}
		}
	}
	return w
}

func (w *worker) at(register int) unsafe.Pointer { return unsafe.Pointer(&w.registers[register]) }

// running reports whether the job is still wanted. It asks the context only now
// and then, since that takes a lock.
func (w *worker) running() bool {
	if w.ticks++; w.ticks%16 == 0 && w.ctx.Err() != nil {
		w.stopped.Store(true)
	}
	return !w.stopped.Load()
}

// seek moves to the block with the given number among the reduced axes, or among the others.
func (w *worker) seek(block int, reduced bool) {
	for axis := len(w.Shape) - 1; axis >= 0; axis-- {
		if w.Reduced.Has(axis) != reduced {
			continue
		}
		blocks := w.blocksAlong(axis)
		w.index[axis], block = block%blocks, block/blocks
		if axis == w.axis {
			w.index[axis] *= w.length
		}
	}
	w.count = min(w.length, w.Shape[w.axis]-w.index[w.axis])
}

// locate returns the block's first address in an operand, and the stride of the rest.
func (w *worker) locate(o *plan.Operand) (address, stride int) {
	return o.At(w.index[:len(w.Shape)]), o.Strides[w.axis]
}

// evaluate runs c on the block. The values of Result and Spacing instructions must be set already.
func (w *worker) evaluate(c *code) {
	for k := range c.Instrs {
		in, dst := &c.Instrs[k], w.at(c.registers[k])
		switch in.Verb {
		case plan.Result, plan.Spacing:
			continue
		case plan.Load:
			dst = w.load(dst, &w.Operands[in.Index])
		case plan.Gather:
			w.gather(dst, &w.Operands[in.Index], w.values[in.Args[0]], w.values[in.Args[1]])
		case plan.Call:
			if c.loops[k] == nil {
				dst = w.values[in.Args[0]]
				break
			}
			if k == len(c.Instrs)-1 && w.Form == plan.Map {
				dst = w.finalPlace(c, dst)
			}
			c.loops[k](dst, w.values[in.Args[0]], w.values[in.Args[1]], w.values[in.Args[2]], w.count)
		default:
		}
		w.values[k] = dst
	}
}

// finalPlace returns the destination itself if the last value can go straight there.
func (w *worker) finalPlace(c *code, register unsafe.Pointer) unsafe.Pointer {
	o := &w.Operands[c.Stores[0].Operand]
	if address, stride := w.locate(o); len(c.Stores) == 1 && stride == o.Type.Size() {
		return unsafe.Pointer(&w.memory[o.Buffer][address])
	}
	return register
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

func (w *worker) store(c *code) {
	for _, s := range c.Stores {
		o := &w.Operands[s.Operand]
		address, stride := w.locate(o)
		if dst := unsafe.Pointer(&w.memory[o.Buffer][address]); dst != w.values[s.Value] {
			move(dst, stride, w.values[s.Value], o.Type.Size(), o.Type.Size(), w.count)
		}
	}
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

func countUp[T uint32 | uint64](dst []T, start, step int) {
	for i := range dst {
		dst[i] = T(start + i*step)
	}
}
