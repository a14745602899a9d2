package tensorfile_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/tensorfile"
)

func ExampleLoad() {
	f, err := tensorfile.Open("testdata/layer.npz")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	for _, a := range f.Arrays {
		fmt.Println(a.Name, a.Type, a.Shape)
	}
	weight, err := tensorfile.Load[float32](f.Array("weight"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ops.Norm(weight, ops.L1, 1).Values(context.Background()))
	// Output:
	// half float16 [2 3]
	// weight float32 [2 3]
	// [3 2061] <nil>
}

// Measure what rounding to float16 cost, without loading either array whole.
func ExampleComparer() {
	f, err := tensorfile.Open("testdata/layer.npz")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	c := tensorfile.Comparer{Tolerance: ops.Tolerance{Abs: 0.5}}
	report, err := c.Compare(context.Background(), f.Array("half"), f.Array("weight"))
	fmt.Println(report.Mismatches, report.MaxAbs, report.Worst, err)
	// Output: 1 1 [1 2] <nil>
}
