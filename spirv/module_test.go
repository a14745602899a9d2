package spirv

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/testtool"
)

func encode(words []uint32) (code []byte) {
	for _, word := range words {
		code = binary.LittleEndian.AppendUint32(code, word)
	}
	return code
}

// The ids of the small module.
const (
	mainID = iota + 1
	blockID
	pointerID
	variableID
	otherID
)

// small returns the framing of a shader with one storage buffer, at binding 2,
// in which each of changes replaces the instruction that has its opcode.
func small(changes ...instruction) []byte {
	const name = 'm' | 'a'<<8 | 'i'<<16 | 'n'<<24
	words := []uint32{magic, 0x00010300, 0, otherID + 1, 0}
	for _, in := range []instruction{
		emit(nil, opCapability, 1),
		emit(nil, opEntryPoint, modelGLCompute, mainID, name, 0),
		emit(nil, opExecutionMode, mainID, modeLocalSize, 8, 4, 2),
		emit(nil, opName, mainID, name, '('),
		emit(nil, opDecorate, variableID, decorationBinding, 2),
		emit(nil, opTypeStruct, blockID),
		emit(nil, opTypePointer, pointerID, storageBuffer, blockID),
		emit(nil, opVariable, pointerID, variableID, storageBuffer),
		emit(nil, opFunction, 0, mainID, 0, 0),
		emit(nil, opFunctionEnd),
	} {
		if i := slices.IndexFunc(changes, func(change instruction) bool { return change.opcode() == in.opcode() }); i >= 0 {
			in = changes[i]
		}
		words = append(words, in...)
	}
	return encode(words)
}

func TestParseFindsNamesAndTheWorkgroupSize(t *testing.T) {
	m, err := Parse(small())
	require.NoError(t, err)
	assert.True(t, m.Has("main"))
	assert.False(t, m.Has("other"))
	assert.Equal(t, [3]int{8, 4, 2}, m.WorkgroupSize())
	assert.Equal(t, small(), encode(m.Words()))
	assert.NoError(t, m.CheckInterface(3))
}

func TestParseRefusesEveryTruncation(t *testing.T) {
	for code := small(); len(code) > 0; {
		code = code[:len(code)-1]
		_, err := Parse(code)
		assert.Error(t, err, "%d bytes", len(code))
	}
}

func TestBadModulesAreRefusedWithTheCause(t *testing.T) {
	const fragment, float64Capability = 4, 10
	newer, swapped := small(), small()
	newer[4*versionWord+1] = 5
	slices.Reverse(swapped[:4])
	for _, c := range []struct {
		code []byte
		why  string
	}{
		{swapped, "not a SPIR-V module"},
		{newer, "SPIR-V 1.5 is newer"},
		{small(instruction{opCapability}), "word 5 is cut short"},
		{small(emit(nil, opVariable, pointerID)), "is cut short"},
		{small(emit(nil, opEntryPoint, fragment, mainID, 0x6E69616D, 0)), "no complete compute entry point"},
		{small(emit(nil, opEntryPoint, modelGLCompute, mainID, 'f')), "no complete compute entry point"},
		{small(emit(nil, opFunction, 0, otherID, 0, 0)), "no complete compute entry point"},
		{small(emit(nil, opCapability, float64Capability)), "capability 10"},
		{small(emit(nil, opDecorate, variableID, decorationBinding, 3)), "binding 3, beyond its 3 buffers"},
		{small(emit(nil, opDecorate, variableID, decorationDescriptorSet, 1)), "set 1"},
		{small(emit(nil, opTypePointer, pointerID, storageUniform, blockID)), "not a single storage buffer"},
		{small(emit(nil, opTypePointer, pointerID, storageBuffer, otherID)), "not a single storage buffer"},
	} {
		m, err := Parse(c.code)
		if err == nil {
			err = m.CheckInterface(3)
		}
		assert.ErrorContains(t, err, c.why)
	}
}

func TestOnlyTheFloat64BuildNeedsAFeature(t *testing.T) {
	const anyBinding = 1 << 10
	assert.ErrorContains(t, Float64().CheckInterface(anyBinding), "optional feature")
	for _, m := range []*Module{Portable(), Float32()} {
		// The modules get as far as their uniform buffer, which a user's shader may not have.
		assert.ErrorContains(t, m.CheckInterface(anyBinding), "not a single storage buffer")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(small(), 3)
	f.Add(small(emit(nil, opDecorate, blockID, decorationBufferBlock)), 0)
	f.Add(append(small(), encode(emit(nil, opTypeVector, otherID, blockID, 1<<31))...), -1)
	f.Add(append(small(), encode(emit(nil, opTypeVector, otherID, blockID, 4))...), 1)
	f.Fuzz(func(t *testing.T, code []byte, buffers int) {
		allocated := testtool.Allocated(func() {
			m, err := Parse(code)
			if err != nil {
				return
			}
			assert.Equal(t, code, encode(m.Words()))
			m.WorkgroupSize()
			if m.CheckInterface(buffers) == nil {
				assert.NoError(t, m.CheckInterface(max(buffers, buffers+1)), "a spare buffer is no fault")
			}
		})
		assert.Less(t, allocated, 1<<20+100*len(code))
	})
}
