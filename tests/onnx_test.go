package tests

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/testtool"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/tensorfile"
)

// An onnxCase is a folder that holds input_N.npy and output_0.npy.
type onnxCase struct {
	t      *testing.T
	d      *ops.Device
	folder string
}

func TestONNXCases(t *testing.T) {
	folders, err := filepath.Glob(testtool.Data(t, "onnx/test_*"))
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		for _, folder := range folders {
			t.Run(filepath.Base(folder), func(t *testing.T) { onnxCase{t, d, folder}.run() })
		}
	})
}

func (c onnxCase) is(operator string) bool {
	return strings.HasPrefix(filepath.Base(c.folder), "test_"+operator)
}

func (c onnxCase) run() {
	switch {
	case c.is("quantizelinear"):
		x := input[float32](c, 0)
		dst := closeLater(c.t, ops.New[uint8](c.d, x.Shape()...))
		run(c.t, c.d, ops.Into(c.quantized(dst), x))
		isOutput(c, dst)
		return
	case c.is("dequantizelinear"):
		isOutput(c, c.quantized(input[uint8](c, 0)))
		return
	case c.is("reduce_l1"):
		// ONNX sums in float32, and may keep the reduced axes.
		axes := converted[int](download(c.t, c.d, input[int64](c, 1)))
		want := download(c.t, c.d, load[float32](c, "output_0"))
		got := download(c.t, c.d, ops.Norm(input[float32](c, 0), ops.L1, axes...))
		assert.InDeltaSlice(c.t, want, got, 1e-6*float64(slices.Max(want)))
		return
	}
	first := "input_0.npy"
	if c.is("where") {
		first = "input_1.npy"
	}
	file, err := tensorfile.Open(filepath.Join(c.folder, first))
	require.NoError(c.t, err)
	map[tensorfile.Type]func(onnxCase){
		tensorfile.Int8: onnxInteger[int8], tensorfile.Uint8: onnxInteger[uint8],
		tensorfile.Int16: onnxInteger[int16], tensorfile.Uint16: onnxInteger[uint16],
		tensorfile.Int32: onnxInteger[int32], tensorfile.Uint32: onnxInteger[uint32],
		tensorfile.Int64: onnxInteger[int64], tensorfile.Uint64: onnxInteger[uint64],
		tensorfile.Float16: onnxNumber[ops.Float16],
		tensorfile.Float32: onnxNumber[float32], tensorfile.Float64: onnxNumber[float64],
	}[closeLater(c.t, file).Arrays[0].Type](c)
}

func (c onnxCase) quantized(q ops.Tensor[uint8]) ops.Tensor[float32] {
	scale, zero := download(c.t, c.d, input[float32](c, 1)), download(c.t, c.d, input[uint8](c, 2))
	return ops.Quantized(q, scale[0], int(zero[0]))
}

func onnxInteger[T ops.Integer](c onnxCase) {
	switch {
	case c.is("bitwise_and"):
		isOutput(c, ops.BitAnd(input[T](c, 0), input[T](c, 1)))
	case c.is("bitwise_or"):
		isOutput(c, ops.BitOr(input[T](c, 0), input[T](c, 1)))
	case c.is("bitwise_xor"):
		isOutput(c, ops.BitXor(input[T](c, 0), input[T](c, 1)))
	case c.is("bitwise_not"):
		isOutput(c, ops.BitNot(input[T](c, 0)))
	default:
		onnxNumber[T](c)
	}
}

func onnxNumber[T ops.Number](c onnxCase) {
	switch {
	case c.is("abs"):
		isOutput(c, ops.Abs(input[T](c, 0)))
	case c.is("max"):
		isOutput(c, ops.Maximum(input[T](c, 0), input[T](c, 1)))
	case c.is("where"):
		isOutput(c, ops.Where(input[bool](c, 0), input[T](c, 1), input[T](c, 2)))
	case c.is("equal"):
		isOutput(c, ops.Equal(input[T](c, 0), input[T](c, 1)))
	case c.is("greater_equal"):
		isOutput(c, ops.GreaterEqual(input[T](c, 0), input[T](c, 1)))
	case c.is("greater"):
		isOutput(c, ops.Greater(input[T](c, 0), input[T](c, 1)))
	case c.is("less_equal"):
		isOutput(c, ops.LessEqual(input[T](c, 0), input[T](c, 1)))
	case c.is("less"):
		isOutput(c, ops.Less(input[T](c, 0), input[T](c, 1)))
	default:
		c.t.Fatal("unknown operator")
	}
}

func load[T ops.Elem](c onnxCase, name string) ops.Tensor[T] {
	x, err := tensorfile.ReadFile[T](filepath.Join(c.folder, name+".npy"))
	require.NoError(c.t, err)
	return x
}

func input[T ops.Elem](c onnxCase, i int) ops.Tensor[T] { return load[T](c, fmt.Sprint("input_", i)) }

func isOutput[T ops.Elem](c onnxCase, got ops.Tensor[T]) {
	want := load[T](c, "output_0")
	assert.Equal(c.t, want.Shape(), got.Shape())
	verify(c.t, c.d, gives(got, download(c.t, c.d, want)...))
}
