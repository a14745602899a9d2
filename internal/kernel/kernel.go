// Package kernel turns a pass into GPU kernels: it decides what each invocation
// does, links the SPIR-V, and computes the arguments of each dispatch.
//
// An invocation works on a tile: a run of elements along the vector axis and,
// where the last axis is short, all of that axis too. Sizes, offsets, literals
// and all but the smallest strides are arguments, so one kernel serves them all.
package kernel

import (
	"fmt"
	"math/bits"

	"github.com/vkops/vkops/internal/plan"
)

const (
	// MaxBindings is the number of buffer slots in the shaders.
	MaxBindings = 16
	// MaxWindowBytes keeps every address within 32 bits.
	MaxWindowBytes = 1 << 31
	// WindowAlign is the most that Vulkan may ask of a binding's offset.
	WindowAlign = 256
	// WindowPad is the widest load. Robust access may zero one that straddles a binding's end.
	WindowPad = 16
	// PushWords is the number of arguments that go in push constants.
	PushWords = 32
	// OverflowBytes is the size of the uniform buffer that holds the other arguments.
	OverflowBytes = 16 << 10

	maxRampSpan = 1 << 29
	maxElements = 1 << 30
	none        = -1
)

// A Target is the device and the program that kernels are laid out for.
type Target struct {
	plan.Limits
	Tuning *Tuning
	// StagedBytes returns the most of a buffer in Go memory that one piece should
	// cover, and 0 for any other buffer.
	StagedBytes func(buffer int) int
	// Temporary adds a buffer to the program.
	Temporary func(bytes int) int
}

// A Kernel is a pass laid out for one pipeline, and cut into pieces.
type Kernel struct {
	*plan.Pass
	Step    []int // the extents of a whole piece
	Windows []Window
	Key     string // equal for kernels whose SPIR-V and constants are

	// Partials is the buffer in which a reduction leaves its sums for the next
	// kernel, or plan.NoBuffer. With Carry, each piece adds to what is there.
	Partials int
	Carry    bool
	// Rest, if there is one, is the pass that finishes the partial sums. It is
	// left to the host, for which that is quicker than another dispatch.
	Rest *plan.Pass
	// Reports says that a compaction takes a binding in which to leave its last total.
	Reports bool

	tuning    *Tuning
	groupSize int
	tiling
	accesses []access
	skew     skew
	args     []arg

	team, parts, partStride int // of a reduction
	rows, scratchWords      int
	round                   int // of a compaction
	exchangeBlocks          int // the most that an invocation exchanges at a time
}

// Lay returns the kernels that do p, in order.
func Lay(p *plan.Pass, t Target) []*Kernel {
	k := &Kernel{Pass: p, Partials: plan.NoBuffer, tuning: t.Tuning, groupSize: min(t.Tuning.GroupSize, t.GroupSize), parts: 1, team: 1, rows: 1}
	var later []*Kernel
	switch p.Form {
	case plan.Map:
		k.cut(k.bounds(t))
	case plan.Reduce:
		if next := k.layReduce(t); next != nil && k.Rest == nil {
			later = Lay(next, t)
		}
	default:
		k.layScan(t)
	}
	k.findWindows(t)
	k.findAccesses()
	k.findExchanges(t)
	k.Reports = k.Form == plan.Compact && len(k.Windows)+2 <= t.Bindings
	k.listArgs()
	k.Key = k.describe()
	return append([]*Kernel{k}, later...)
}

func (k *Kernel) bounds(t Target) plan.Bounds {
	return plan.Bounds{
		Elements: min(maxElements, t.Groups*k.groupSize, max(t.Tuning.PieceWork/k.weight(), 1)),
		Terms:    maxElements,
		Span: func(operand int) int {
			buffer := k.Operands[operand].Buffer
			switch {
			case buffer == plan.NoBuffer:
				return maxRampSpan
			case t.StagedBytes(buffer) > 0:
				return min(spanLimit(t), t.StagedBytes(buffer))
			}
			return spanLimit(t) - k.partBytes(buffer)
		},
	}
}

// partBytes returns how much further than the first part of buffer the last one lies.
func (k *Kernel) partBytes(buffer int) int {
	if buffer != k.Partials {
		return 0
	}
	return (k.parts - 1) * k.partStride
}

func (k *Kernel) cut(bounds plan.Bounds) {
	k.Step = k.Split(bounds)
	k.tile()
}

// Bindings returns the number of storage buffers, and whether a uniform buffer
// follows them. The windows come first, then any cells, then any report.
func (k *Kernel) Bindings() (storage int, overflow bool) {
	storage = len(k.Windows) + count01(k.Reports)
	if k.Form == plan.Scan || k.Form == plan.Compact {
		storage++
	}
	return storage, len(k.args) > PushWords
}

// Constants returns the specialization constants, by id.
func (k *Kernel) Constants() []uint32 {
	return []uint32{uint32(k.groupSize), uint32(max(k.scratchWords, 1)), uint32(k.rows), uint32(max(k.exchangeBlocks, 1))}
}

// describe lists everything that Link and Constants read.
func (k *Kernel) describe() string {
	var key []byte
	for _, code := range []plan.Code{k.Body, k.Finish} {
		for _, in := range code.Instrs {
			if in.Verb == plan.Literal {
				in.Index = k.argIndex(arg{kind: argLiteral, index: in.Index})
			}
			key = fmt.Append(key, int(in.Verb), int(in.Type), int(in.Func.Op), int(in.Func.In), in.Args, in.Index, in.Bits, ";")
		}
		for _, s := range code.Stores {
			key = fmt.Append(key, s.Operand, s.Value, ";")
		}
		key = fmt.Append(key, k.goesByLane(&code))
	}
	for _, w := range k.Windows {
		key = fmt.Append(key, k.aliased(w.Buffer), ";")
	}
	return string(fmt.Append(key, k.Form, k.Reduced, k.Folds, k.tiling, k.accesses, k.skew, k.Constants(), k.restarts(), k.sparesMasks(), k.Reports, k.round, len(k.args)))
}

func lowestBit(n int) int { return n & -n }

func floorPow2(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
