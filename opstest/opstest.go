// Package opstest has test assertions for tensors, in the style of testify.
package opstest

import (
	"context"
	"fmt"

	"github.com/vkops/vkops/ops"
)

// TestingT is the part of [testing.T] that assertions use.
type TestingT interface {
	Errorf(format string, args ...any)
}

// Close asserts that got has want's shape and is within tol of it everywhere,
// and reports whether that holds. A failure shows [ops.Compare]'s report.
// As in testify, want comes first, and msgAndArgs is a value or a format and its arguments.
func Close[W, G ops.Number](t TestingT, want ops.Tensor[W], got ops.Tensor[G], tol ops.Tolerance, msgAndArgs ...any) bool {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	ctx := context.Background()
	r, err := ops.Compare(ctx, got, want, tol)
	if err != nil {
		t.Errorf("cannot compare the tensors: %v%s", err, message(msgAndArgs))
		return false
	}
	if r.Mismatches == 0 {
		return true
	}
	t.Errorf("%d of %d elements differ by more than %g + %g × |want|\n"+
		"largest error: %g at %v (got %s, want %s)\n"+
		"largest relative error: %g\nL1: %g\nL2: %g\nNaNs: %d%s",
		r.Mismatches, r.Elements, tol.Abs, tol.Rel,
		r.MaxAbs, r.Worst, element(ctx, got, r.Worst), element(ctx, want, r.Worst),
		r.MaxRel, r.L1, r.L2, r.NaNs, message(msgAndArgs))
	return false
}

// Equal is [Close] with no tolerance. A NaN equals nothing.
func Equal[W, G ops.Number](t TestingT, want ops.Tensor[W], got ops.Tensor[G], msgAndArgs ...any) bool {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	return Close(t, want, got, ops.Tolerance{}, msgAndArgs...)
}

type helper interface{ Helper() }

func element[T ops.Number](ctx context.Context, x ops.Tensor[T], index []int) string {
	for _, i := range index {
		x = x.Index(0, i)
	}
	v, err := x.Item(ctx)
	if err != nil {
		return err.Error()
	}
	if half, ok := any(v).(interface{ Float32() float32 }); ok {
		return fmt.Sprint(half.Float32())
	}
	return fmt.Sprint(v)
}

func message(msgAndArgs []any) string {
	if len(msgAndArgs) == 0 {
		return ""
	}
	if format, ok := msgAndArgs[0].(string); ok && len(msgAndArgs) > 1 {
		return "\n" + fmt.Sprintf(format, msgAndArgs[1:]...)
	}
	return "\n" + fmt.Sprint(msgAndArgs...)
}
