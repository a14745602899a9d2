package opstest_test

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/opstest"
)

// A gonum matrix, or a slice of one, is a tensor without a copy.
func Example_gonum() {
	tensor := func(m *mat.Dense) ops.Tensor[float64] {
		raw := m.RawMatrix()
		return ops.Strided(raw.Data, []int{raw.Rows, raw.Cols}, []int{raw.Stride, 1})
	}
	m := mat.NewDense(3, 3, []float64{
		9, 9, 9,
		9, 3, 4,
		9, 6, 8,
	})
	corner := m.Slice(1, 3, 1, 3).(*mat.Dense)
	lengths, err := ops.Norm(tensor(corner), ops.L2, 1).Values(context.Background())
	fmt.Println(lengths, err)

	var doubled mat.Dense
	doubled.Scale(2, corner)
	fmt.Println(opstest.Equal(&recorder{}, tensor(&doubled), ops.Mul(tensor(corner), 2)))
	// Output:
	// [5 10] <nil>
	// true
}
