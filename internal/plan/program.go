// Package plan turns steps into a Program: a short list of passes, each of
// which reads its operands once. It fuses, lays out and splits, and leaves the
// running to an executor.
package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/op"
)

// Limits are what a device can do in one dispatch. They are data so that tests
// can shrink them.
type Limits struct {
	Bindings        int // storage buffers in one kernel
	WindowBytes     int // the range of one binding
	AllocationBytes int
	GroupSize       int // invocations in a workgroup
	Groups          int // workgroups in a dispatch
	SharedBytes     int
	MemoryBytes     int // in all, or 0 if that is not known
}

// Lower returns l with each limit reduced to that of other, unless that is zero.
func (l Limits) Lower(other Limits) Limits {
	lower := func(a, b int) int {
		if b == 0 {
			return a
		}
		return min(a, b)
	}
	return Limits{
		Bindings:        lower(l.Bindings, other.Bindings),
		WindowBytes:     lower(l.WindowBytes, other.WindowBytes),
		AllocationBytes: lower(l.AllocationBytes, other.AllocationBytes),
		GroupSize:       lower(l.GroupSize, other.GroupSize),
		Groups:          lower(l.Groups, other.Groups),
		MemoryBytes:     lower(l.MemoryBytes, other.MemoryBytes),
		SharedBytes:     lower(l.SharedBytes, other.SharedBytes),
	}
}

// A Program depends on the structure of its steps alone: each run brings its
// own buffers and literals.
type Program struct {
	Buffers []Buffer
	Passes  []*Pass
}

// A Home says where a buffer's memory comes from.
type Home uint8

// The homes.
const (
	Device    Home = iota // the caller's device memory
	Host                  // the caller's Go memory
	Temporary             // the executor's, from First to Last
	Grown                 // the executor's, sized by a compaction and handed to the caller
)

// A Buffer is a range of memory that overlaps no other buffer of its program.
type Buffer struct {
	Home  Home
	Bytes int

	First, Last int  // the passes that use it
	Needed      bool // what it holds beforehand is read
	Written     bool
	Replaced    bool // one step writes all of it

	read bool // by a pass planned so far
}

// MaxAxes is the most axes of a pass: a tensor's, and one for partial results.
const MaxAxes = expr.MaxRank + 1

// A Vec has one number for each axis of a pass.
type Vec [MaxAxes]int

// NoBuffer is the Buffer of an operand whose value is its address.
const NoBuffer = -1

// An Operand maps each index of a pass to Offset + Σ index × Strides: a byte
// address in Buffer. Addresses outside the buffer read as anything.
type Operand struct {
	Buffer  int
	Type    op.Type
	Offset  int
	Strides Vec

	// A gather finds Table elements at Offset, of which the first has position First.
	Table, First int
}

// Span returns the addresses lo ≤ a < hi that o touches over a box of the given extents.
func (o *Operand) Span(extents []int) (lo, hi int) {
	lo, hi = o.Offset, o.Offset+max(o.Table, 1)*o.Type.Size()
	for axis, extent := range extents {
		reach := (extent - 1) * o.Strides[axis]
		lo, hi = lo+min(reach, 0), hi+max(reach, 0)
	}
	return lo, hi
}

// At returns the address of the element at index.
func (o *Operand) At(index []int) int {
	address := o.Offset
	for axis, i := range index {
		address += i * o.Strides[axis]
	}
	return address
}

// A Verb says what an instruction does.
type Verb uint8

// The verbs.
const (
	Load    Verb = iota // operand Index; see expr.KindRamp for one with no buffer
	Literal             // the run's literal Index
	Fixed               // Bits
	Call                // Func on Args
	Gather              // the table in operand Index at Args[0], or Args[1] outside it
	Result              // fold Index
	Spacing             // the distance to the previous kept element
)

// An Instr computes one value for each element.
type Instr struct {
	Verb  Verb
	Type  op.Type
	Func  op.Func
	Args  [3]int // earlier instructions of the same Code
	Index int
	Bits  uint64
}

// Inputs returns the arguments that in has.
func (in *Instr) Inputs() []int {
	switch in.Verb {
	case Call:
		return in.Args[:in.Func.Op.Arity()]
	case Gather:
		return in.Args[:2]
	default:
		return nil
	}
}

// A Store writes an instruction's value through an operand.
type Store struct {
	Operand, Value int
	Trim           int // elements that a compaction drops from its end
}

// Code is straight-line code in which every load precedes every store.
type Code struct {
	Instrs []Instr
	Stores []Store
}

// A Fold accumulates the body's Value with Op, in Type.
type Fold struct {
	Op    op.Op
	Type  op.Type
	Value int
}

// Merge returns the function that combines two values of type t.
func (f Fold) Merge(t op.Type) op.Func { return op.Func{Op: f.Op, In: t, Out: t} }

// A Form is the pattern of a pass.
type Form uint8

// The forms.
const (
	// Map runs Body on each element.
	Map Form = iota
	// Reduce also accumulates Folds over the Reduced axes, then runs Finish on each result.
	Reduce
	// Scan has one axis and one fold, which restarts every Row elements.
	// It runs Finish on each running total.
	Scan
	// Compact has one axis. It runs Finish where the body's last value is true,
	// and appends each store to its Grown buffer.
	Compact
)

func (f Form) String() string { return [...]string{"map", "reduce", "scan", "compact"}[f] }

// A Pass is one kernel's worth of work. No extent is zero, and the last axis is
// the one that lies closest together in memory.
type Pass struct {
	Form     Form
	Shape    []int
	Reduced  expr.AxisSet
	Row      int
	Operands []Operand
	Body     Code
	Folds    []Fold
	Finish   Code
}

// Transfer reports whether p only copies one contiguous range, which needs no
// kernel. The range goes from operand 0 to operand 1.
func (p *Pass) Transfer() bool {
	if p.Form != Map || len(p.Shape) != 1 || len(p.Operands) != 2 || len(p.Body.Instrs) != 1 || p.Body.Instrs[0].Verb != Load {
		return false
	}
	for _, o := range p.Operands {
		if o.Buffer == NoBuffer || p.Shape[0] > 1 && o.Strides[0] != o.Type.Size() {
			return false
		}
	}
	return true
}

// Writes reports whether p stores through the given operand.
func (p *Pass) Writes(operand int) bool {
	through := func(s Store) bool { return s.Operand == operand }
	return slices.ContainsFunc(p.Body.Stores, through) || slices.ContainsFunc(p.Finish.Stores, through)
}

// String describes p on one line.
func (p *Pass) String() string {
	var line strings.Builder
	fmt.Fprintf(&line, "%v %v:", p.Form, p.Shape)
	describe := func(code Code) {
		for _, in := range code.Instrs {
			switch {
			case in.Verb == Call && in.Func.Op != op.Wrap:
				fmt.Fprintf(&line, " %s", in.Func.Name())
			case in.Verb == Gather:
				fmt.Fprintf(&line, " gather_%s", in.Type.Suffix())
			case in.Verb == Load && p.Operands[in.Index].Buffer != NoBuffer:
				fmt.Fprintf(&line, " load_%s", in.Type.Suffix())
			}
		}
		for _, s := range code.Stores {
			fmt.Fprintf(&line, " store_%s", p.Operands[s.Operand].Type.Suffix())
		}
	}
	describe(p.Body)
	for _, f := range p.Folds {
		fmt.Fprintf(&line, " fold(%s)", f.Merge(f.Type).Name())
	}
	describe(p.Finish)
	return line.String()
}

// Kernels describes each pass of p that is not a plain transfer.
func (p *Program) Kernels() []string {
	var lines []string
	for _, pass := range p.Passes {
		if !pass.Transfer() {
			lines = append(lines, pass.String())
		}
	}
	return lines
}
