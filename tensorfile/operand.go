package tensorfile

import (
	"context"

	"github.com/vkops/vkops/ops"
)

// An operand is a tensor whose element type is known only at run time.
type operand interface {
	compare(ctx context.Context, c *Comparer, want operand) (ops.Report, error)
	countNaNs(ctx context.Context, d *ops.Device) (int, error)
	// widened returns the same values in one of four types, so that comparing
	// different types takes 16 instantiations of Compare and not 144.
	widened() any
}

type wide interface {
	int64 | uint64 | float32 | float64
}

// typed is an operand of type T, every value of which W holds exactly.
type typed[T ops.Number, W wide] struct{ tensor ops.Tensor[T] }

func view[T ops.Number, W wide](b block) operand { return typed[T, W]{tensorOf[T](b)} }

func (t typed[T, W]) widened() any { return ops.Cast[W](t.tensor) }

func (t typed[T, W]) countNaNs(ctx context.Context, d *ops.Device) (n int, err error) {
	switch any(W(0)).(type) {
	case float32, float64:
		err = d.Run(ctx, ops.Into(&n, ops.Count(ops.IsNaN(t.tensor))))
	}
	return n, err
}

func (t typed[T, W]) compare(ctx context.Context, c *Comparer, want operand) (ops.Report, error) {
	d, got := c.device(), t.tensor
	if same, ok := want.(typed[T, W]); ok {
		return ops.CompareOn(ctx, d, got, same.tensor, c.Tolerance)
	}
	wideGot := ops.Cast[W](got)
	switch want := want.widened().(type) {
	case ops.Tensor[int64]:
		return ops.CompareOn(ctx, d, wideGot, want, c.Tolerance)
	case ops.Tensor[uint64]:
		return ops.CompareOn(ctx, d, wideGot, want, c.Tolerance)
	case ops.Tensor[float32]:
		return ops.CompareOn(ctx, d, wideGot, want, c.Tolerance)
	default:
		return ops.CompareOn(ctx, d, wideGot, want.(ops.Tensor[float64]), c.Tolerance)
	}
}
