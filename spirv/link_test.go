package spirv

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// functionNames lists m's functions but for main, in a fixed order.
func functionNames(m *Module) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.names)), func(name string) bool { return !m.Has(name) || name == "main" })
}

// linkScript makes the body of main from a script, each pair of whose bytes
// calls a function on constants and earlier results. It returns the ids called.
func linkScript(m *Module, names []string, script []byte) (words, called []uint32) {
	h := m.Link().Hook("main")
	values := map[uint32]Value{}
	for ; len(script) >= 2; script = script[2:] {
		n := int(script[0])<<8 | int(script[1])
		for _, v := range []Value{h.Uint(n), h.Uints(n, 1), h.Vector(h.Uint(n), h.Uint(1), h.Uint(2), h.Uint(n))} {
			if _, known := values[v.typ]; !known || n%4 == 0 {
				values[v.typ] = v
			}
		}
		name := names[n%len(names)]
		var args []Value
		for _, parameter := range h.function(name).parameters {
			if v, known := values[parameter.typ]; known {
				args = append(args, v)
			}
		}
		if len(args) < len(h.function(name).parameters) {
			continue
		}
		result := h.Call(name, args...)
		if len(m.members[result.typ]) > 0 {
			kept := h.Variable(result)
			h.Set(kept, result)
			part := h.Part(h.Get(kept), 0)
			values[result.typ], values[part.typ] = result, part
		}
		called = append(called, m.names[name])
	}
	return h.Assemble(Options{Round32: len(script) == 1, KeepLoops: len(called)%2 == 1}), called
}

// requireClosed checks that a kernel has exactly the functions that it can
// reach, and each global variable that they use.
func requireClosed(t *testing.T, from, kernel *Module) {
	reached := map[uint32]bool{}
	var reach func(id uint32)
	reach = func(id uint32) {
		f := kernel.byID[id]
		require.NotNil(t, f, "function %d is called and missing", id)
		reached[id] = true
		for _, in := range f.code {
			switch in.opcode() {
			case opFunctionCall:
				require.Less(t, in[2], kernel.words[boundWord])
				if !reached[in[3]] {
					reach(in[3])
				}
			case opLoad:
				require.True(t, kernel.variables[in[3]] || !from.variables[in[3]], "variable %d is read and missing", in[3])
			}
		}
	}
	reach(kernel.entry[2])
	require.Len(t, kernel.functions, len(reached))
}

func FuzzLink(f *testing.F) {
	m := Portable()
	names := functionNames(m)
	var every []byte
	for n := range names {
		every = append(every, byte(n>>8), byte(n))
	}
	f.Add([]byte{})
	f.Add([]byte{0, 7, 0, 7, 1})
	f.Add(every)
	f.Fuzz(func(t *testing.T, script []byte) {
		words, called := linkScript(m, names, script)
		kernel, err := Parse(encode(words))
		require.NoError(t, err)
		requireClosed(t, m, kernel)
		for _, id := range called {
			require.NotNil(t, kernel.byID[id])
		}
		again, _ := linkScript(m, names, script)
		require.True(t, slices.Equal(words, again), "linking is not repeatable")
	})
}

func TestEqualValuesAreMadeOnce(t *testing.T) {
	h := Portable().Link().Hook("main")
	pair := func(a, b int) Value { return h.Vector(h.Uint(a), h.Uint(b)) }
	assert.Equal(t, pair(1, 2), pair(1, 2))
	assert.NotEqual(t, pair(1, 2), pair(2, 1))
}

func TestAMistakeInLinkingNamesTheFunction(t *testing.T) {
	h := Portable().Link().Hook("main")
	assert.PanicsWithValue(t, "spirv: no function absent takes []", func() { h.Call("absent") })
	assert.Panics(t, func() { h.Call("main", h.Uint(1)) })
}
