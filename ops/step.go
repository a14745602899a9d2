package ops

import (
	"context"
	"reflect"
	"unsafe"

	"github.com/vkops/vkops/internal/engine"
	"github.com/vkops/vkops/internal/expr"
)

// A Dest is a place for a result: a writable tensor, a slice of the exact
// length, a variable, or a slice variable to resize, reusing its capacity.
type Dest[T Elem] interface {
	Tensor[T] | ~[]T | *T | *[]T
}

// A Step is an assignment, to be passed to [Device.Run] or [Device.Record].
type Step struct{ s expr.Step }

// Into returns the step dst = x. Only a [Const] is broadcast to fill dst.
func Into[T Elem, D Dest[T]](dst D, x Tensor[T]) Step {
	var step expr.Step
	switch to := any(dst).(type) {
	case Tensor[T]:
		step = expr.IntoTensor(to.node(), x.node())
	case *T:
		step = expr.IntoMemory(unsafe.Pointer(to), 1, needing(to, x))
	case *[]T:
		step = expr.Step{Src: needing(to, x), Slice: sliceVar[T]{to}}
	default:
		slice := reflect.ValueOf(dst)
		step = expr.IntoMemory(slice.UnsafePointer(), slice.Len(), x.node())
	}
	step.Src = result[T]("Into", step.Src).n
	return Step{step}
}

// Keep returns the step that evaluates x into new memory on the device, and
// points *dst at it. It is [Clone] as a step, so that several results can share
// a pass. It does not close the tensor that *dst held.
func Keep[T Elem](dst *Tensor[T], x Tensor[T]) Step {
	return Step{expr.Step{Src: result[T]("Keep", needing(dst, x)).n, Keep: tensorVar[T]{dst}}}
}

// needing returns x, or a failure if its destination is nil.
func needing[V any, T Elem](dst *V, x Tensor[T]) *expr.Node {
	if dst == nil && x.Err() == nil {
		return expr.Fail(expr.Errorf(ErrReadOnly, "the destination is a nil pointer"))
	}
	return x.node()
}

type sliceVar[T Elem] struct{ p *[]T }

func (v sliceVar[T]) Room() (unsafe.Pointer, int) { return dataOf(*v.p), cap(*v.p) }

func (v sliceVar[T]) Reserve(n int) unsafe.Pointer {
	if n <= cap(*v.p) {
		return dataOf(*v.p)
	}
	return dataOf(make([]T, n))
}

func (v sliceVar[T]) Set(data unsafe.Pointer, n int) {
	if data == dataOf(*v.p) {
		*v.p = (*v.p)[:n]
	} else {
		*v.p = unsafe.Slice((*T)(data), n)
	}
}

type tensorVar[T Elem] struct{ p *Tensor[T] }

func (v tensorVar[T]) Set(n *expr.Node) { v.p.n = n }

// untyped views steps as the engine's, which have the same layout.
func untyped(steps []Step) []expr.Step { return unsafe.Slice((*expr.Step)(dataOf(steps)), len(steps)) }

// A Plan is a recorded list of steps. Concurrent runs of one Plan take turns.
type Plan engine.Plan

// Run is like [Device.Run] on the recorded steps. It reads the slices of [Of]
// again and refills the destinations. Unless it has a [Keep], a [Gather] or a
// length that depends on the data, it allocates nothing.
func (p *Plan) Run(ctx context.Context) error { return blame("Plan.Run", (*engine.Plan)(p).Run(ctx)) }

// String lists the kernels that p dispatches, one to a line. Plain copies are left out.
func (p *Plan) String() string { return (*engine.Plan)(p).String() }

// Close frees p once queued work is done with it.
func (p *Plan) Close() error {
	(*engine.Plan)(p).Close()
	return nil
}
