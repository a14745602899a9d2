package ops_test

import (
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"log"

	"github.com/vkops/vkops/ops"
)

// This is testdata/edges.comp, which includes block/adjacent_difference.glsl, compiled with
// glslangValidator -V --target-env vulkan1.1 -I<vkops>/shaders.
//
//go:embed testdata/edges.spv
var edgesCode []byte

// A shader of your own runs in order with the formulas around it.
func ExampleDevice_NewShader() {
	ctx, d := context.Background(), ops.Default()
	levels, err := ops.Clone(ctx, d, ops.Of([]int32{3, 4, 20, 21, 2, 2, 15}))
	if err != nil {
		log.Fatal(err)
	}
	edges := ops.New[int32](d, 7)
	const threshold = 10

	shader, err := d.NewShader(edgesCode, 2)
	if err == nil {
		push := binary.NativeEndian.AppendUint32(nil, threshold)
		err = errors.Join(shader.Run(ctx, [3]int{1, 1, 1}, push, levels, edges), shader.Close())
	} else if d.Info().Kind == "go" { // which runs no shaders
		rises := ops.Greater(ops.Diff(levels), threshold)
		err = d.Run(ctx, ops.Into(edges.Slice(0, 1, 7), ops.Cast[int32](rises)))
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ops.Indexes(ops.Equal(edges, 1)).Values(ctx))
	// Output: [2 6] <nil>
}
