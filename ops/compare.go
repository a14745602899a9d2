package ops

import (
	"context"

	"github.com/vkops/vkops/internal/engine"
	"github.com/vkops/vkops/internal/expr"
)

// Tolerance says how far apart two elements may be: |got − want| ≤ Abs + Rel × |want|.
// The zero Tolerance asks for equality. An infinity is close only to itself.
type Tolerance struct {
	Abs, Rel float64
	EqualNaN bool // whether two NaNs are close; they then count as no error
}

func (tol Tolerance) isClose(got, want, _ *expr.Node) *expr.Node {
	return expr.Tolerance(tol).Closeness(got, want).Close
}

// IsClose reports where got is within tol of want. The shapes must be equal.
func IsClose[A, B Number](got Tensor[A], want Tensor[B], tol Tolerance) Tensor[bool] {
	return derive[bool]("IsClose", tol.isClose, nodes(got.node(), want.node()))
}

// A Report says how two tensors differ. Its errors cover every element, close or not.
type Report struct {
	Elements, Mismatches int
	NaNs                 int     // positions at which either tensor has a NaN
	MaxAbs, MaxRel       float64 // NaN if an unmatched NaN is present
	L1, L2               float64
	Worst                []int // index of the first largest absolute error; nil if there is no error
}

// Compare measures got against want in one pass. The shapes must be equal.
func Compare[A, B Number](ctx context.Context, got Tensor[A], want Tensor[B], tol Tolerance) (Report, error) {
	near := derive[bool]("Compare", tol.isClose, nodes(got.node(), want.node()))
	if err := near.Err(); err != nil {
		return Report{}, err
	}
	return CompareOn(ctx, near.home(), got, want, tol)
}

// CompareOn is [Compare] on a given device, for inputs that are all in Go memory.
func CompareOn[A, B Number](ctx context.Context, d *Device, got Tensor[A], want Tensor[B], tol Tolerance) (Report, error) {
	near := derive[bool]("Compare", tol.isClose, nodes(got.node(), want.node()))
	if err := near.Err(); err != nil {
		return Report{}, err
	}
	// The report needs the shape, so a length that depends on the data is found first.
	if !got.n.Shape.Known() {
		if err := d.run(ctx, "Compare", Keep(&got, got)); err != nil {
			return Report{}, err
		}
		defer engine.Free(got.n)
		return CompareOn(ctx, d, got, want, tol)
	}
	if !want.n.Shape.Known() {
		if err := d.run(ctx, "Compare", Keep(&want, want)); err != nil {
			return Report{}, err
		}
		defer engine.Free(want.n)
		return CompareOn(ctx, d, got, want, tol)
	}
	shape := near.n.Shape
	report, worst := Report{Elements: shape.Count()}, 0
	if report.Elements == 0 {
		var none []bool
		return report, d.run(ctx, "Compare", Into(&none, near)) // which still checks the tensors
	}
	m := expr.Tolerance(tol).Closeness(got.n, want.n).Measures()
	err := d.run(ctx, "Compare",
		Into(&report.Mismatches, Tensor[int]{m.Mismatches}), Into(&report.NaNs, Tensor[int]{m.NaNs}),
		Into(&report.MaxAbs, Tensor[float64]{m.MaxAbs}), Into(&report.MaxRel, Tensor[float64]{m.MaxRel}),
		Into(&report.L1, Tensor[float64]{m.L1}), Into(&report.L2, Tensor[float64]{m.L2}),
		Into(&worst, Tensor[int]{m.Worst}))
	if err != nil {
		return Report{}, err
	}
	if report.MaxAbs != 0 {
		report.Worst = make([]int, len(shape))
		for axis := len(shape) - 1; axis >= 0; axis-- {
			report.Worst[axis], worst = worst%shape[axis], worst/shape[axis]
		}
	}
	return report, nil
}
