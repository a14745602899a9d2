package cpu

import (
	"bytes"
	"unsafe"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

// A code is a plan.Code that is ready to run.
type code struct {
	*plan.Code
	steps []step // one for each instruction
}

type step struct {
	loop     op.Loop
	register int // its place in a worker's memory

	// Calls that follow from constants and a single byte have only 256 possible
	// values, which are worked out once and then looked up.
	source int // the load of that byte, or constant or several
	calls  int // on the way from it
	table  int // the register of those values, if tabulated
}

// The sources that are not an instruction.
const (
	constant = -1 - iota
	several
)

const byteValues = 256

func (s *step) tabulated() bool { return s.source >= 0 && s.calls > 1 }

func (p *pass) newCode(planned *plan.Code) code {
	c := code{Code: planned, steps: make([]step, len(planned.Instrs))}
	repaysTables := p.length >= byteValues && p.elements >= partElements
	for k := range c.Instrs {
		in, s := &c.Instrs[k], &c.steps[k]
		s.register, s.source = p.register(in.Type), several
		switch {
		case in.Verb == plan.Literal || in.Verb == plan.Fixed:
			s.source = constant
		case in.Verb == plan.Load && in.Type.Unsigned() == op.U8 && in.Type != op.Bool && repaysTables:
			s.source = k
		case in.Verb == plan.Call:
			s.loop = loopOf(in.Func)
			s.source, s.calls = c.trace(in)
		}
		if s.tabulated() {
			s.table = p.room(byteValues * in.Type.Size())
		}
	}
	return c
}

// trace returns the source of a call, and the number of calls that lead from there to its value.
func (c *code) trace(in *plan.Instr) (source, calls int) {
	if in.Type.Size() > 8 {
		return several, 0
	}
	source = constant
	for _, k := range in.Inputs() {
		switch arg := &c.steps[k]; {
		case arg.source == constant:
		case source == constant || source == arg.source:
			source, calls = arg.source, max(calls, arg.calls)
		default:
			return several, 0
		}
	}
	if renames(in) {
		return source, calls
	}
	return source, calls + 1
}

// renames reports whether in changes none of its argument's bits.
func renames(in *plan.Instr) bool {
	o, from := in.Func.Op, in.Func.In
	ranksUnsigned := (o == op.Rank || o == op.Unrank) && from == in.Type
	return in.Verb == plan.Call && (ranksUnsigned || o == op.Wrap && from.Size() == in.Type.Size())
}

// falses and trues are blocks of bools, which nothing may write to.
var (
	falses = unsafe.Pointer(new([blockLength]byte))
	trues  = unsafe.Pointer(&bytes.Repeat([]byte{1}, blockLength)[0])
)

// loopOf returns the loop for f. Bitwise operations take eight bytes at a time.
func loopOf(f op.Func) op.Loop {
	switch {
	case f.Op == op.BitNot && f.In == op.Bool:
		xor := loopOf(op.Func{Op: op.BitXor, In: op.Bool, Out: op.Bool})
		return func(dst, x, _, _ unsafe.Pointer, n int) { xor(dst, x, trues, nil, n) }
	case f.Op != op.BitAnd && f.Op != op.BitOr && f.Op != op.BitXor:
		return f.Reference()
	}
	onWords, onElements, size := op.Func{Op: f.Op, In: op.U64, Out: op.U64}.Reference(), f.Reference(), f.In.Size()
	return func(dst, a, b, _ unsafe.Pointer, n int) {
		done := n * size &^ 7
		onWords(dst, a, b, nil, done/8)
		if rest := n - done/size; rest > 0 {
			onElements(unsafe.Add(dst, done), unsafe.Add(a, done), unsafe.Add(b, done), nil, rest)
		}
	}
}
