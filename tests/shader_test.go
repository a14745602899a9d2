package tests

import (
	"embed"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
)

//go:embed testdata/*.spv
var shaderFiles embed.FS

func shaderCode(t *testing.T, name string) []byte {
	code, err := shaderFiles.ReadFile("testdata/" + name + ".spv")
	require.NoError(t, err)
	return code
}

// eachVulkan is eachDevice without the Go device, and also with a GPU's tuning.
func eachVulkan(t *testing.T, test func(t *testing.T, d *ops.Device)) {
	for _, g := range vulkanTargets(t) {
		g.eachVariant(t, test, asIs, asGPU)
	}
}

func affine(t *testing.T, d *ops.Device) *ops.Shader {
	shader, err := d.NewShader(shaderCode(t, "affine"), 2)
	require.NoError(t, err)
	return closeLater(t, shader)
}

func TestAShaderRunsInOrderWithOtherWork(t *testing.T) {
	const n = 5001
	eachVulkan(t, func(t *testing.T, d *ops.Device) {
		shader, want := affine(t, d), noise[uint32](1, n)
		x, y := upload(t, d, want), closeLater(t, ops.New[uint32](d, n))
		push := []uint32{3, 0}
		for round := range uint32(100) { // more than one submission holds
			push[1] = round
			require.NoError(t, shader.Run(t.Context(), [3]int{16, 10, 1}, bytesOf(push), x, y))
			run(t, d, ops.Into(x, ops.BitNot(y)))
			for i := range want {
				want[i] = ^(3*want[i] + round)
			}
		}
		require.NoError(t, shader.Close()) // while its work is queued
		verify(t, d, gives(x, want...))
	})
}

func TestAShaderSeesNewTensorsAsZeros(t *testing.T) {
	eachVulkan(t, func(t *testing.T, d *ops.Device) {
		require.NoError(t, upload(t, d, noise[uint32](1, 1000)).Close())
		x, y := closeLater(t, ops.New[uint32](d, 34)), closeLater(t, ops.New[uint32](d, 34))
		require.NoError(t, affine(t, d).Run(t.Context(), [3]int{1, 1, 1}, bytesOf([]uint32{1, 7}), x, y))
		verify(t, d, gives(y.Slice(0, 30, 34), 7, 7, 0, 0))
	})
}

func TestBadShadersAreRefused(t *testing.T) {
	good := shaderCode(t, "affine")
	eachVulkan(t, func(t *testing.T, d *ops.Device) {
		for _, c := range []struct {
			code    []byte
			buffers int
			why     string
		}{
			{nil, 1, "not a SPIR-V module"},
			{[]byte("#version 450\nvoid main() {}\n"), 1, "not a SPIR-V module"},
			{good[:len(good)-4], 2, "no complete compute entry point"},
			{good, 1, "binding 1, beyond its 1 buffers"},
			{good, -1, "beyond its -1 buffers"},
			{good, 1 << 40, "buffers on this device"},
			{shaderCode(t, "uniform"), 2, "binding 1 of the shader is not a single storage buffer"},
			{shaderCode(t, "double"), 1, "optional feature"},
			{shaderCode(t, "crowded"), 1, "a workgroup of [128 128 1]"},
		} {
			shader, err := d.NewShader(c.code, c.buffers)
			assert.ErrorIs(t, err, ops.ErrRange, c.why)
			assert.ErrorContains(t, err, c.why)
			assert.ErrorIs(t, shader.Run(t.Context(), [3]int{}, nil), ops.ErrClosed)
			assert.NoError(t, shader.Close())
		}
	})
}

func TestBadShaderArgumentsChangeNothing(t *testing.T) {
	foreign := upload(t, target{name: "go"}.device(t, asIs), []uint32{1, 2})
	eachVulkan(t, func(t *testing.T, d *ops.Device) {
		shader, one := affine(t, d), [3]int{1, 1, 1}
		x, y, closed := upload(t, d, []uint32{1, 2}), upload(t, d, []uint32{3, 4}), upload(t, d, []uint32{5, 6})
		require.NoError(t, closed.Close())
		from := func(x ops.Stored) error { return shader.Run(t.Context(), one, nil, x, y) }
		for cause, errs := range map[error][]error{
			ops.ErrShape: {
				shader.Run(t.Context(), one, nil, y), from(x.Slice(0, 1, 2)), from(ops.BitNot(x)),
				from(ops.Of([]uint32{1})), from(ops.New[uint32](d, 0)), from(x.Reshape(3)),
			},
			ops.ErrRange: {
				shader.Run(t.Context(), [3]int{1, -1, 1}, nil, x, y), shader.Run(t.Context(), [3]int{1 << 40, 1, 1}, nil, x, y),
				shader.Run(t.Context(), one, make([]byte, 129), x, y),
			},
			ops.ErrClosed: {from(closed), from(nil), from(ops.Tensor[uint32]{})},
			ops.ErrDevice: {from(foreign)},
		} {
			for i, err := range errs {
				assert.ErrorIs(t, err, cause, "case %d", i)
			}
		}
		require.NoError(t, shader.Run(t.Context(), [3]int{0, 1, 1}, nil, x, y))
		require.NoError(t, shader.Close())
		assert.ErrorIs(t, from(x), ops.ErrClosed)
		verify(t, d, gives(y, 3, 4))
	})
}

func TestTheGoDeviceRefusesShadersAndHandles(t *testing.T) {
	d := target{name: "go"}.device(t, asIs)
	_, err := d.NewShader(shaderCode(t, "affine"), 2)
	assert.ErrorIs(t, err, ops.ErrDevice)
	assert.ErrorIs(t, d.WithVulkan(t.Context(), func(ops.Vulkan) error { return nil }), ops.ErrDevice)
}
