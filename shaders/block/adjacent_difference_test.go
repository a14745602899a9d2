package block_test

import (
	"embed"
	"fmt"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/vktest"
	"github.com/vkops/vkops/reference"
	"github.com/vkops/vkops/vk"
)

//go:embed testdata/*.spv
var shaders embed.FS

// kernel is a test shader that reads items and writes four flags for each.
type kernel struct {
	name      string
	groups    int
	constants []uint32
}

func run[T any](t *testing.T, d *vk.Device, k kernel, items []T) [][4]uint32 {
	t.Helper()
	spirv, err := shaders.ReadFile("testdata/" + k.name + ".spv")
	require.NoError(t, err)
	setLayout := vktest.Own(d.NewDescriptorSetLayout(2, false))(t)
	layout := vktest.Own(d.NewPipelineLayout(setLayout, 0))(t)
	pipeline := vktest.Own(d.NewPipeline(vktest.NewShaderModule(t, d, spirv), layout, k.constants...))(t)

	input := vktest.NewBuffer(t, d, len(items)*int(unsafe.Sizeof(items[0]))/4)
	copy(unsafe.Slice((*T)(unsafe.Pointer(&input.Words[0])), len(items)), items)
	output := vktest.NewBuffer(t, d, 4*len(items))
	set, err := vktest.Own(d.NewDescriptorPool(1, 2, 0))(t).NewSet(setLayout)
	require.NoError(t, err)
	set.Update(input.All(), output.All())

	vktest.Run(t, d, vktest.Record(t, d, func(c *vk.CommandBuffer) {
		const unwritten = 0xdeadbeef
		c.FillBuffer(output.Buffer, 0, vk.WholeSize, unwritten)
		c.Barrier(vk.StageTransfer, vk.AccessTransferWrite, vk.StageCompute, vk.AccessShaderWrite)
		c.BindPipeline(pipeline)
		c.BindDescriptorSet(layout, set)
		c.Dispatch(k.groups, 1, 1)
	}))
	flags := make([][4]uint32, len(items))
	copy(flags, unsafe.Slice((*[4]uint32)(unsafe.Pointer(&output.Words[0])), len(items)))
	return flags
}

func TestDocumentedExample(t *testing.T) {
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		// Heads, tails, tails with the successor 9, and heads with the predecessor 1.
		want := [][4]uint32{{1, 0, 0, 0}, {0, 0, 0, 0}, {0, 1, 1, 0}, {1, 0, 0, 1}, {0, 0, 0, 0}, {0, 1, 0, 0}}
		assert.Equal(t, want, run(t, d, kernel{name: "example", groups: 1}, []int32{3, 3, 5, 2, 2, 7}))
	})
}

func TestArgumentsIndexesAndCallsInARow(t *testing.T) {
	const invocations = 5 * 4 * 3
	x := make([]uint32, 2*invocations)
	for i := range x {
		x[i] = uint32(i + 2)
	}
	// pair is the result for x[i] and the item before it, within the tile that starts at x[start].
	pair := func(start, i int) uint32 {
		if i == 0 || i == invocations {
			return 1
		}
		return x[start+i]*1000 + x[start+i-1]
	}
	want := make([][4]uint32, len(x))
	for i := range invocations {
		want[i] = [4]uint32{pair(0, i), pair(0, i+1), pair(invocations, i), pair(invocations, i+1)}
		first := uint32(3 * i)
		want[invocations+i] = [4]uint32{first, first + 2, first + 1, first + 3}
	}
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		assert.Equal(t, want, run(t, d, kernel{name: "arguments", groups: 1}, x))
	})
}

// The predicates, in the order of tiles.glsl.
const (
	less = iota
	equal
	greater
	notEqual
)

// tiling is one of rocPRIM's test configurations.
type tiling struct{ blockSize, items, predicate int }

func TestTilesMatchReference(t *testing.T) {
	checks := []func(*testing.T, *vk.Device, tiling){
		tileCheck("int", func(r *rand.Rand) int32 { return r.Int32N(11) - 5 }),
		tileCheck("float", func(r *rand.Rand) float32 { return 10 * r.Float32() }),
		// A pair of non-negative int32 orders as the int64 that has them as its halves.
		tileCheck("pair", func(r *rand.Rand) int64 { return r.Int64N(4)<<32 | r.Int64N(4) }),
	}
	rows := []struct{ items, predicate int }{{1, less}, {2, less}, {4, equal}, {5, equal}, {7, greater}, {15, greater}, {32, notEqual}}
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		limits := d.Physical().Limits
		for i, blockSize := range []int{64, 128, 129, 162, 192, 255, 256} {
			for j, row := range rows {
				t.Run(fmt.Sprintf("%dx%d", blockSize, row.items), func(t *testing.T) {
					if limit := min(limits.MaxWorkgroupInvocations, limits.MaxWorkgroupSize[0]); blockSize > limit {
						t.Skipf("workgroups are limited to %d", limit)
					}
					// Every item type meets every block size and every number of items.
					checks[(i+j)%len(checks)](t, d, tiling{blockSize, row.items, row.predicate})
				})
			}
		}
	})
}

func tileCheck[T int32 | int64 | float32](shader string, random func(*rand.Rand) T) func(*testing.T, *vk.Device, tiling) {
	const tiles, segments = 20, 32
	return func(t *testing.T, d *vk.Device, c tiling) {
		size := c.blockSize * c.items
		source := rand.New(rand.NewPCG(uint64(c.blockSize), uint64(c.items)))
		x := make([]T, tiles*size)
		segment := len(x) / segments
		for i := range x {
			x[i] = random(source)
			if i/segment%4 == 0 && i%segment > 0 {
				x[i] = x[i-1]
			}
		}
		constants := []uint32{uint32(c.blockSize), uint32(c.items), uint32(c.predicate)}
		got := run(t, d, kernel{name: shader, groups: tiles, constants: constants}, x)
		for tile := range tiles {
			for call, want := range expectedFlags(x, tile, size, c.predicate) {
				for i, flag := range want {
					if value := got[tile*size+i][call]; value > 1 || (value == 1) != flag {
						t.Fatalf("%s, tile %d, output %d, item %d: got %d, want %t", shader, tile, call, i, value, flag)
					}
				}
			}
		}
	}
}

// expectedFlags returns one tile's four outputs, as tiles.glsl lists them.
func expectedFlags[T int32 | int64 | float32](x []T, tile, size, predicate int) [4][]bool {
	compare := []reference.Predicate[T]{reference.Less[T], reference.Equal[T], reference.Greater[T], reference.NotEqual[T]}[predicate]
	start, end := tile*size, (tile+1)*size
	neighbor := func(given bool, i int) *T {
		if !given {
			return nil
		}
		return &x[i]
	}
	var flags [4][]bool
	for i := range flags {
		flags[i] = make([]bool, size)
	}
	reference.FlagHeads(flags[0], x[start:end], neighbor(tile%2 == 1, start-1), compare)
	reference.FlagTails(flags[1], x[start:end], neighbor(tile%2 == 0, end), compare)
	reference.FlagHeads(flags[2], x[start:end], neighbor(tile%4 == 1 || tile%4 == 2, start-1), compare)
	reference.FlagTails(flags[3], x[start:end], neighbor(tile%4 < 2, end), compare)
	return flags
}
