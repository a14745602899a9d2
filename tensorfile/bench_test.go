package tensorfile_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/tensorfile"
)

func BenchmarkCompare(b *testing.B) {
	const side = 4096
	array := func(seed uint64, fortran string) *tensorfile.Array {
		random := rand.New(rand.NewPCG(seed, 0))
		var data []byte
		for range side * side {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(1+1e-6*random.Float32()))
		}
		header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': %s, 'shape': (%d, %[2]d)}", fortran, side)
		f, err := parse(npyWithHeader(header, data))
		require.NoError(b, err)
		return f.Arrays[0]
	}
	rows, columns := array(1, "False"), array(2, "True")
	for _, c := range []struct {
		name      string
		got, want *tensorfile.Array
	}{
		{"equal", rows, rows},
		{"close", rows, array(3, "False")},
		{"mixed orders", rows, columns},
		{"Fortran order", columns, array(4, "True")},
	} {
		b.Run(c.name, func(b *testing.B) {
			comparer := tensorfile.Comparer{Tolerance: ops.Tolerance{Rel: 1e-5}}
			b.SetBytes(2 * 4 * side * side)
			for b.Loop() {
				_, err := comparer.Compare(b.Context(), c.got, c.want)
				require.NoError(b, err)
			}
		})
	}
}
