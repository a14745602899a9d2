package op

import (
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryOpHasARow(t *testing.T) {
	for o := range opCount {
		assert.NotEmpty(t, o.String(), "op %d", o)
		assert.NotZero(t, o.Arity(), "op %d", o)
	}
}

func TestFuncsHaveDistinctNamesAndKnownTypes(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range Funcs() {
		require.False(t, seen[f.Name()], f.Name())
		seen[f.Name()] = true
		require.Len(t, f.Operands(), f.Op.Arity(), f.Name())
	}
	for _, name := range []string{"abs_diff_u8", "cast_u192_f64", "wrap_b8_i64", "unrank_down_bf16", "where_b8"} {
		assert.True(t, seen[name], name)
	}
	assert.Equal(t, []Type{Bool, F16, F16}, Func{Where, F16, F16}.Operands())
	assert.Equal(t, []Type{I32, F32}, Func{QuickScale, I32, F32}.Operands())
}

func TestMissingFuncsHaveNoReference(t *testing.T) {
	for _, f := range []Func{{Div, I32, I32}, {Cast, U8, U8}, {QuickWiden, F64, F64}, {Add, U8, U16}} {
		assert.Nil(t, f.Reference(), f.Name())
	}
}

var random = rand.New(rand.NewPCG(1, 2))

// memory returns room for n elements of the widest type, and fills it with n elements of t.
func memory(t Type, n int) unsafe.Pointer {
	words := make([]uint64, 3*n)
	start := unsafe.Pointer(&words[0])

	for i := range words {
		words[i] = random.Uint64()
		switch t {
		case Bool:
			words[i] &= 0x0101_0101_0101_0101
		case F16, BF16, F32, F64: // ordinary magnitudes of either sign
			words[i] = words[i]&0x807F_807F_807F_807F | 0x3F80_3F80_3F80_3F80
		}
	}
	return start
}

// bind returns a call of f on n elements.
func bind(f Func, n int) func() {
	var in [3]unsafe.Pointer
	for i, t := range f.Operands() {
		in[i] = memory(t, n)
	}
	loop, dst := f.Reference(), memory(f.Out, n)
	return func() { loop(dst, in[0], in[1], in[2], n) }
}

func TestLoopsDoNotAllocate(t *testing.T) {
	for _, f := range Funcs() {
		assert.Zero(t, testing.AllocsPerRun(20, bind(f, 300)), f.Name())
	}
}

func BenchmarkLoops(b *testing.B) {
	const n = 1 << 16 // too many for a branch predictor to learn
	for _, f := range Funcs() {
		b.Run(f.Name(), func(b *testing.B) {
			call := bind(f, n)
			for b.Loop() {
				call()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/element")
		})
	}
}
