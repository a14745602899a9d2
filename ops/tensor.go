package ops

import (
	"context"
	"slices"
	"unsafe"

	"github.com/vkops/vkops/internal/engine"
	"github.com/vkops/vkops/internal/expr"
)

// A Tensor is an n-dimensional array: stored elements, a view of them, or a
// formula over other tensors. A formula holds no elements; it reads its inputs
// each time it is run. Tensors are small handles, passed by value.
// The zero Tensor carries [ErrClosed].
type Tensor[T Elem] struct{ n *expr.Node }

var zeroTensor = expr.Fail(expr.Errorf(ErrClosed, "a Tensor is the zero value"))

func (t Tensor[T]) node() *expr.Node {
	if t.n == nil {
		return zeroTensor
	}
	return t.n
}

// New returns a zeroed tensor in d's memory.
func New[T Elem](d *Device, shape ...int) Tensor[T] {
	return result[T]("New", d.engine().New(typeOf[T](), slices.Clone(shape)))
}

// Of returns a read-only tensor that borrows s, one-dimensional by default.
// s is read during each call that runs the tensor, and at no other time.
func Of[T Elem](s []T, shape ...int) Tensor[T] {
	own := expr.Shape{len(s)}
	if len(shape) > 0 {
		own = slices.Clone(shape)
	}
	return result[T]("Of", expr.Dense(typeOf[T](), dataOf(s), len(s), own))
}

// Strided is [Of] for padded data, such as a sub-image. Strides are in elements,
// and none may be negative.
func Strided[T Elem](s []T, shape, strides []int) Tensor[T] {
	return result[T]("Strided", expr.Strided(typeOf[T](), dataOf(s), len(s), slices.Clone(shape), slices.Clone(strides)))
}

func dataOf[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// Const returns v as a tensor that broadcasts to any shape.
func Const[T Elem](v T) Tensor[T] { return Tensor[T]{expr.Literal(typeOf[T](), bitsOf(v))} }

// Iota returns 0, 1, …, n−1 without storing them.
func Iota(n int) Tensor[int] { return result[int]("Iota", expr.Iota(n)) }

// Clone evaluates x into new memory on d.
func Clone[T Elem](ctx context.Context, d *Device, x Tensor[T]) (Tensor[T], error) {
	var clone Tensor[T]
	if err := d.run(ctx, "Clone", Keep(&clone, x)); err != nil {
		return Tensor[T]{expr.Fail(err)}, err
	}
	return clone, nil
}

// Quantized views q as the real numbers scale × (q − zero).
// Writing to the view rounds to nearest even and saturates.
// The scale must be finite and not 0, and zero within ±2²³.
func Quantized[Q ~uint8 | ~int8](q Tensor[Q], scale float32, zero int) Tensor[float32] {
	return unary[float32]("Quantized", q, func(q *expr.Node) *expr.Node { return expr.Quantized(q, scale, zero) })
}

// Shape returns the extent of each axis, or -1 where it depends on the data.
func (t Tensor[T]) Shape() []int { return append([]int{}, t.node().Shape...) }

// Err returns the first error met while building t.
func (t Tensor[T]) Err() error { return t.node().Err }

// Slice views the indexes lo ≤ i < hi of an axis.
func (t Tensor[T]) Slice(axis, lo, hi int) Tensor[T] {
	return unary[T]("Slice", t, func(x *expr.Node) *expr.Node { return expr.Slice(x, axis, lo, hi) }, hi)
}

// Index views position i of an axis, dropping the axis.
func (t Tensor[T]) Index(axis, i int) Tensor[T] {
	return unary[T]("Index", t, func(x *expr.Node) *expr.Node { return expr.Index(x, axis, i) }, i+1)
}

// Expand inserts an axis of extent 1.
func (t Tensor[T]) Expand(axis int) Tensor[T] {
	return unary[T]("Expand", t, func(x *expr.Node) *expr.Node { return expr.Expand(x, axis) })
}

// Stride views every step-th index of an axis; step is at least 1.
func (t Tensor[T]) Stride(axis, step int) Tensor[T] {
	return unary[T]("Stride", t, func(x *expr.Node) *expr.Node { return expr.Stride(x, axis, step) })
}

// Transpose views t with its axes in the given order, or reversed if none is given.
func (t Tensor[T]) Transpose(axes ...int) Tensor[T] {
	axes = slices.Clone(axes)
	return unary[T]("Transpose", t, func(x *expr.Node) *expr.Node { return expr.Transpose(x, axes) })
}

// Reshape views the same elements, in row-major order, with another shape.
// No extent may be negative.
func (t Tensor[T]) Reshape(shape ...int) Tensor[T] {
	own := expr.Shape(slices.Clone(shape))
	return unary[T]("Reshape", t, func(x *expr.Node) *expr.Node { return expr.Reshape(x, own) }, own.Count())
}

// Broadcast views t repeated to fill shape. The view is read-only.
func (t Tensor[T]) Broadcast(shape ...int) Tensor[T] {
	own := expr.Shape(slices.Clone(shape))
	return unary[T]("Broadcast", t, func(x *expr.Node) *expr.Node { return expr.Broadcast(x, own) }, 1)
}

// home returns the device that t's inputs are on, or the default device.
func (t Tensor[T]) home() *Device { return (*Device)(engine.Home(t.n)) }

// Item runs t, which must have one element, and returns that element.
func (t Tensor[T]) Item(ctx context.Context) (T, error) {
	var item, zero T
	one := t
	if !t.node().Shape.Known() {
		one = t.Reshape()
	}
	step := Step{expr.IntoMemory(unsafe.Pointer(&item), 1, one.node())}
	if err := step.s.Src.Err; err != nil {
		return zero, blame("Item", err)
	}
	if err := t.home().run(ctx, "Item", step); err != nil {
		return zero, err
	}
	return item, nil
}

// Values runs t and returns its elements in a new slice.
func (t Tensor[T]) Values(ctx context.Context) ([]T, error) {
	if err := t.Err(); err != nil {
		return nil, blame("Values", err)
	}
	values := []T{}
	if err := t.home().run(ctx, "Values", Into(&values, t)); err != nil {
		return nil, err
	}
	return values, nil
}

// Close frees the memory of a tensor made by [New], [Clone] or [Keep] once
// queued work is done with it. On any other tensor, or a second time, it does nothing.
func (t Tensor[T]) Close() error {
	engine.Free(t.node())
	return nil
}
