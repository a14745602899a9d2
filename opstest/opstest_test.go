package opstest_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkops/vkops/internal/testtool"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/opstest"
)

func TestMain(m *testing.M) { testtool.MainOnGoDevice(m) }

// recorder stands in for a *testing.T.
type recorder struct{ failures []string }

func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func ExampleClose() {
	t := &recorder{}
	want := ops.Of([]float32{1, 2, 3, 4}, 2, 2)
	got := ops.Of([]ops.Float16{ops.F16(1), ops.F16(2), ops.F16(3), ops.F16(4.5)}, 2, 2)
	opstest.Close(t, want, got, ops.Tolerance{Rel: 1e-3}, "layer %d", 7)
	fmt.Println(t.failures[0])
	// Output:
	// 1 of 4 elements differ by more than 0 + 0.001 × |want|
	// largest error: 0.5 at [1 1] (got 4.5, want 4)
	// largest relative error: 0.125
	// L1: 0.5
	// L2: 0.5
	// NaNs: 0
	// layer 7
}

func TestPassesSilently(t *testing.T) {
	r := &recorder{}
	nan := ops.Of([]float64{math.NaN()})
	assert.True(t, opstest.Equal(r, ops.Of([]int8{1, 2}), ops.Of([]float64{1, 2})))
	assert.True(t, opstest.Close(r, nan, nan, ops.Tolerance{EqualNaN: true}))
	assert.True(t, opstest.Close(r, ops.Of([]int{10}), ops.Of([]int{5}), ops.Tolerance{Rel: 0.5}), "relative to want")
	assert.Empty(t, r.failures)
}

func TestFailsWithTheCause(t *testing.T) {
	for cause, c := range map[string]struct{ want, got ops.Tensor[float64] }{
		"NaN at [1] (got NaN, want 2)": {ops.Of([]float64{1, 2}), ops.Of([]float64{1, math.NaN()})},
		"shape":                        {ops.Of([]float64{1, 1}), ops.Of([]float64{1, 1}, 2, 1)},
		"closed":                       {ops.Of([]float64{1}), ops.Tensor[float64]{}},
	} {
		r := &recorder{}
		assert.False(t, opstest.Equal(r, c.want, c.got, "100%"))
		if assert.Len(t, r.failures, 1) {
			assert.Contains(t, r.failures[0], cause)
			assert.Contains(t, r.failures[0], "\n100%")
		}
	}
}
