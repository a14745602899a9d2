// Package expr is the untyped formula: an immutable graph of a few kinds of
// node, and the recipes that spell every operation of package ops in them.
//
// A constructor never panics. It returns a node that carries an error, and
// passes on the first error among its arguments.
package expr

import (
	"cmp"
	"errors"
	"fmt"
	"unsafe"

	"github.com/vkops/vkops/internal/op"
)

// The causes that package ops exports.
var (
	ErrShape    = errors.New("shape mismatch")
	ErrRange    = errors.New("value out of range")
	ErrReadOnly = errors.New("destination is read-only")
	ErrClosed   = errors.New("closed")
	ErrMemory   = errors.New("out of device memory")
	ErrDevice   = errors.New("device missing, lost or mismatched")
)

// A Kind says what a Node is, and so which of its fields count.
type Kind uint8

// The kinds of node.
const (
	KindFailed  Kind = iota // Err
	KindStored              // dense device memory; Ref is the engine's record of it
	KindHost                // Go memory of Bits bytes at Data; Ints are strides
	KindLiteral             // the value Bits, passed to kernels as an argument
	KindFixed               // the value Bits, compiled into kernels
	KindRamp                // Ints[0] + Σ index × Ints[1:]; as a Bool, whether that is ≥ 0
	KindApply               // Op on the Args, broadcast
	KindView                // Args[0] through the mapping in Ints; see Node.Source
	KindReshape             // Args[0] in row-major order
	KindFold                // Args[0] folded with Op, from zero, over the axes in the mask Bits
	KindScan                // the running Op of Args[0] along its last axis
	KindGather              // flat Args[0] at the U64 positions Args[1]; zero outside it

	// The engine replaces these by running their arguments first.

	KindCompact  // flat Args[1] where Args[0] holds, less the last Bits elements
	KindSpacing  // the distances between neighbouring places where flat Args[0] holds
	KindRequire  // Args[0], or the error in Ref if the scalar Args[1] is true
	KindDeferred // the Builder in Ref, applied to the Args once their shapes are known
)

// FoldTerms is the number of a fold's terms that can be summed in their own
// type without overflow. Executors widen to the fold's type at least that often.
const FoldTerms = 1 << 16

// MaxDepth is the longest chain of nodes, which keeps recursion over them within a stack.
const MaxDepth = 100_000

// A Node is a tensor of any element type.
type Node struct {
	Kind    Kind
	Op      op.Op
	Type    op.Type
	Const   bool  // one value that stretches to any shape, even where shapes must be equal
	Pending bool  // it or an argument is of a kind that the engine must replace
	depth   int32 // of the longest chain of arguments
	Shape   Shape
	Args    [3]*Node
	Anchor  *Node // some stored tensor that it reads, if any
	Ints    []int
	Bits    uint64
	Data    unsafe.Pointer
	Ref     any
	Err     error
}

// Fail returns a node that carries err.
func Fail(err error) *Node { return &Node{Err: err} }

func failf(cause error, format string, args ...any) *Node {
	return Fail(Errorf(cause, format, args...))
}

// Errorf returns cause with details after it.
func Errorf(cause error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", cause, fmt.Sprintf(format, args...))
}

// Failed returns the first of nodes that carries an error, or nil.
func Failed(nodes ...*Node) *Node {
	for _, n := range nodes {
		if n.Err != nil {
			return n
		}
	}
	return nil
}

// Operands returns the arguments that n has.
func (n *Node) Operands() []*Node {
	count := 0
	for count < len(n.Args) && n.Args[count] != nil {
		count++
	}
	return n.Args[:count]
}

// derive returns a node over args, or the first of them that has failed.
func derive(kind Kind, t op.Type, shape Shape, args ...*Node) *Node {
	n := &Node{Kind: kind, Type: t, Shape: shape, Pending: kind >= KindCompact}
	for i, arg := range args {
		if arg.Err != nil {
			return arg
		}
		n.Args[i] = arg
		n.Pending = n.Pending || arg.Pending
		n.Anchor, n.depth = cmp.Or(n.Anchor, arg.Anchor), max(n.depth, arg.depth+1)
	}
	if n.depth > MaxDepth {
		return failf(ErrShape, "a formula is more than %d operations deep; Clone part of it", MaxDepth)
	}
	return n
}

// Stored returns the dense tensor in the device memory that ref stands for.
func Stored(t op.Type, shape Shape, ref any) *Node {
	n := &Node{Kind: KindStored, Type: t, Shape: shape, Ref: ref}
	n.Anchor = n
	return n
}

// Dense returns a tensor over exactly the length elements at data.
func Dense(t op.Type, data unsafe.Pointer, length int, shape Shape) *Node {
	if err := shape.Check(); err != nil {
		return Fail(err)
	}
	if shape.Count() != length {
		return failf(ErrShape, "shape %v needs %d elements, and the slice has %d", shape, shape.Count(), length)
	}
	return Strided(t, data, length, shape, shape.Strides())
}

// Strided returns a tensor over some of the length elements at data.
func Strided(t op.Type, data unsafe.Pointer, length int, shape Shape, strides []int) *Node {
	if err := shape.Check(); err != nil {
		return Fail(err)
	}
	if len(strides) != len(shape) {
		return failf(ErrShape, "shape %v has %d strides", shape, len(strides))
	}
	span := min(shape.Count(), 1)
	for axis, stride := range strides {
		if stride < 0 {
			return failf(ErrShape, "strides %v: none may be negative", strides)
		}
		if steps := shape[axis] - 1; span > 0 && steps > 0 {
			span += steps * min(stride, length/steps+1) // capped, so that it cannot overflow
		}
	}
	if span > length {
		return failf(ErrShape, "shape %v with strides %v reaches past the slice's %d elements", shape, strides, length)
	}
	return &Node{Kind: KindHost, Type: t, Shape: shape, Ints: strides, Data: data, Bits: uint64(span * t.Size())}
}

// Literal returns the scalar with the given bits, zero-extended from its width.
func Literal(t op.Type, bits uint64) *Node {
	return &Node{Kind: KindLiteral, Type: t, Bits: bits, Const: true}
}

func fixed(t op.Type, bits uint64) *Node {
	return &Node{Kind: KindFixed, Type: t, Bits: bits, Const: true}
}

func ramp(t op.Type, shape Shape, start int, strides ...int) *Node {
	return &Node{Kind: KindRamp, Type: t, Shape: shape, Ints: append([]int{start}, strides...)}
}

// Iota returns 0, 1, …, n−1.
func Iota(n int) *Node {
	shape := Shape{n}
	if err := shape.Check(); err != nil {
		return Fail(err)
	}
	return ramp(op.I64, shape, 0, 1)
}
