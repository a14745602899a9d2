package tensorfile

import (
	"context"

	"github.com/vkops/vkops/ops"
)

// An operand is a tensor whose element type is known only at run time.
type operand interface {
	compare(ctx context.Context, c *Comparer, want operand) (ops.Report, error)
	// wide returns the same values in one of four types, so that comparing
	// different types takes 16 instantiations of Compare and not 144.
	wide() any
}

// typed is an operand of type T, every value of which W holds exactly.
type typed[T, W ops.Number] struct{ tensor ops.Tensor[T] }

func view[T, W ops.Number](b block) operand { return typed[T, W]{tensorOf[T](b)} }

func (t typed[T, W]) wide() any { return ops.Cast[W](t.tensor) }

func (t typed[T, W]) compare(ctx context.Context, c *Comparer, want operand) (ops.Report, error) {
	got, err := ops.Clone(ctx, c.device(), t.tensor)
	if err != nil {
		return ops.Report{}, err
	}
	defer func() { _ = got.Close() }()
	if same, ok := want.(typed[T, W]); ok {
		return ops.Compare(ctx, got, same.tensor, c.Tolerance)
	}
	wide := ops.Cast[W](got)
	switch want := want.wide().(type) {
	case ops.Tensor[int64]:
		return ops.Compare(ctx, wide, want, c.Tolerance)
	case ops.Tensor[uint64]:
		return ops.Compare(ctx, wide, want, c.Tolerance)
	case ops.Tensor[float32]:
		return ops.Compare(ctx, wide, want, c.Tolerance)
	default:
		return ops.Compare(ctx, wide, want.(ops.Tensor[float64]), c.Tolerance)
	}
}
