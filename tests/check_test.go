package tests

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// upload returns a copy of s in d's memory, which lasts until the test ends.
func upload[T ops.Elem](t *testing.T, d *ops.Device, s []T, shape ...int) ops.Tensor[T] {
	t.Helper()
	x, err := ops.Clone(t.Context(), d, ops.Of(s, shape...))
	require.NoError(t, err)
	return closeLater(t, x)
}

func closeLater[C interface{ Close() error }](t *testing.T, c C) C {
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

// download evaluates x on d.
func download[T ops.Elem](t *testing.T, d *ops.Device, x ops.Tensor[T]) []T {
	t.Helper()
	var got []T
	run(t, d, ops.Into(&got, x))
	return got
}

func run(t *testing.T, d *ops.Device, steps ...ops.Step) {
	t.Helper()
	require.NoError(t, d.Run(t.Context(), steps...))
}

// kernels returns the lines of the steps' plan.
func kernels(t *testing.T, d *ops.Device, steps ...ops.Step) []string {
	t.Helper()
	recorded, err := d.Record(steps...)
	require.NoError(t, err)
	return strings.FieldsFunc(closeLater(t, recorded).String(), func(r rune) bool { return r == '\n' })
}

// An expectation is a step and a check of its result.
type expectation struct {
	step  ops.Step
	check func() error
}

// verify runs all the steps in one Run, so that they can share kernels, then checks each.
func verify(t *testing.T, d *ops.Device, expectations ...expectation) {
	t.Helper()
	steps := make([]ops.Step, len(expectations))
	for i, e := range expectations {
		steps[i] = e.step
	}
	run(t, d, steps...)
	for i, e := range expectations {
		assert.NoError(t, e.check(), "expectation %d", i)
	}
}

// gives expects x to have exactly the bits of want.
func gives[T ops.Elem](x ops.Tensor[T], want ...T) expectation {
	var got []T
	return expectation{ops.Into(&got, x), func() error { return mismatch(got, want) }}
}

// nearly expects x to be within 1e-12 of want, relatively.
func nearly(x ops.Tensor[float64], want ...float64) expectation { return within(x, want, want) }

// within expects the float sums x to be within 1e-12 of want, relative to the sums of magnitudes.
func within(x ops.Tensor[float64], want, magnitudes []float64) expectation {
	var got []float64
	return expectation{ops.Into(&got, x), func() error { return mismatch(snapped(got, want, magnitudes), want) }}
}

// snapped sets each element of got that is within the bound for float sums to its counterpart in want.
func snapped(got, want, magnitudes []float64) []float64 {
	for i := range min(len(got), len(want)) {
		if !math.IsInf(want[i], 0) && math.Abs(got[i]-want[i]) <= 1e-12*magnitudes[i] {
			got[i] = want[i]
		}
	}
	return got
}

// about adds a description to e's failure.
func (e expectation) about(format string, args ...any) expectation {
	return expectation{e.step, func() error {
		if err := e.check(); err != nil {
			return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), err)
		}
		return nil
	}}
}

// mismatch describes the first element whose bits differ, or returns nil.
func mismatch[T any](got, want []T) error {
	if len(got) != len(want) {
		return fmt.Errorf("got %d elements of %T, want %d", len(got), got, len(want))
	}
	if bytes.Equal(bytesOf(got), bytesOf(want)) {
		return nil
	}
	for i := 0; ; i++ {
		if g, w := bytesOf(got[i:i+1]), bytesOf(want[i:i+1]); !bytes.Equal(g, w) {
			return fmt.Errorf("element %d of %d in %T is %v (bytes %x), want %v (bytes %x)", i, len(got), got, got[i], g, want[i], w)
		}
	}
}

func bytesOf[T any](s []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(zero)))
}

// mapped returns what a reference function makes of x.
func mapped[R, T any](f func([]R, []T), x []T) []R {
	dst := make([]R, len(x))
	f(dst, x)
	return dst
}

// zipped returns what a reference function makes of a and b.
func zipped[R, T any](f func([]R, []T, []T), a, b []T) []R {
	dst := make([]R, len(a))
	f(dst, a, b)
	return dst
}

func converted[R, T reference.Elem](x []T) []R { return mapped(reference.Cast[R, T], x) }
