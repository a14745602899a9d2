package tensorfile_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/testtool"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/tensorfile"
)

func TestReportMatchesNumPyHoweverArraysAreStoredAndCut(t *testing.T) {
	dir := t.TempDir()
	output := testtool.NumPy(t, dir, `
import json
random = np.random.default_rng(1)
want = random.integers(1, 50, (5, 1, 7, 9))
got = want + random.integers(-3, 4, want.shape) * (random.random(want.shape) < 0.4)
got[0] = want[0]
for name, a in ('got', got), ('want', want):
    np.save(name + '0', a.astype('<i2'))
    np.save(name + '1', a.astype('>f8', order='F'))
    np.savez_compressed(name + '2', a.astype('>f2'))
    np.savez(name + '3', a.astype('<i4', order='F'))
d = abs(got - want)
print(json.dumps(dict(Elements=d.size, Mismatches=int((d > 1).sum()), MaxAbs=int(d.max()), MaxRel=(d / want).max(),
    L1=int(d.sum()), L2=np.linalg.norm(d), Worst=[int(i) for i in np.unravel_index(d.argmax(), d.shape)])))`)
	var want ops.Report
	require.NoError(t, json.Unmarshal(output, &want))

	forms := []string{"0.npy", "1.npy", "2.npz", "3.npz"}
	for _, tileBytes := range []int{0, 40, 600} {
		done := 0
		c := tensorfile.Comparer{Tolerance: ops.Tolerance{Abs: 1}, TileBytes: tileBytes, Progress: func(n int) { done += n }}
		for _, a := range forms {
			for _, b := range forms {
				name := fmt.Sprint(a, " ", b, " ", tileBytes)
				got, err := c.Compare(t.Context(), open(t, dir, "got"+a).Arrays[0], open(t, dir, "want"+b).Arrays[0])
				require.NoError(t, err, name)
				assert.InEpsilon(t, want.L2, got.L2, 1e-12, name)
				got.L2 = want.L2
				assert.Equal(t, want, got, name)
			}
		}
		assert.Equal(t, 16*want.Elements, done)
	}
}

func TestEdgeValues(t *testing.T) {
	cases := []struct {
		got, want string
		equalNaN  bool
		result    string // mismatches, NaNs, MaxAbs, L2 and Worst; or part of an error
	}{
		{"[2**60], 'i8'", "[2**60 + 1], 'u8'", false, "1 0 1 1 [0]"},
		{"[-1], 'i1'", "[255], 'u1'", false, "1 0 256 256 [0]"},
		{"[0, 1], 'b1'", "[0, 1], 'f4'", false, "0 0 0 0 []"},
		{"3, 'f4'", "5, 'u1'", false, "1 0 2 2 []"},
		{"[[], []], 'f4'", "[[], []], 'i8'", false, "0 0 0 0 []"},
		{"[np.inf, np.nan, np.nan], 'f8'", "[1, 2, 3], 'f8'", false, "3 2 NaN NaN [1]"},
		{"[np.nan, np.inf, 1], 'f8'", "[np.nan, np.inf, 3], 'f2'", true, "1 1 2 2 [2]"},
		{"[1, np.nan], 'f2'", "[1, np.nan], 'f2'", true, "0 1 0 0 []"},
		{"[1, np.nan], 'f4'", "[1, np.nan], 'f4'", false, "1 1 NaN NaN [1]"},
		{"[[1, 2], [3, 4]], order='F'", "[[1, 3], [2, 4]]", false, "2 0 1 1.41421 [0 1]"},
		{"[1e200, 1e200, 1e200, 1e200], 'f8'", "[0, 0, 0, 0], 'f8'", false, "4 0 1e+200 2e+200 [0]"},
		{"np.eye(2).reshape((1,) * 10 + (2, 2)), 'f4', order='F'", "np.diag([1, 4]).reshape((1,) * 10 + (2, 2))", false, "1 0 3 3 [0 0 0 0 0 0 0 0 0 0 1 1]"},
		{"[[1], [1]]", "[1, 1]", false, "shape mismatch: [2 1] and [2]"},

		{"['2020-01-01'], 'M8[D]'", "['2020-01-01'], '>M8[ns]'", false, "0 0 0 0 []"},
		{"[1], 'M8[s]'", "[1], 'M8[ms]'", false, "1 0 999 999 [0]"},
		{"[2], 'm8[15m]'", "[3], 'm8[10m]'", false, "0 0 0 0 []"},
		{"[1], 'm8[Y]'", "[12], 'm8[M]'", false, "0 0 0 0 []"},
		{"[2**60], 'M8[ns]'", "[2**60 + 1], 'i8'", false, "1 0 1 1 [0]"},
		{"['NaT', 1], 'm8[s]'", "['NaT', 1005], 'm8[ms]'", false, "2 1 NaN NaN [0]"},
		{"['NaT', 1], 'm8[s]'", "['NaT', 1005], 'm8[ms]'", true, "1 1 5 5 [1]"},
		{"[0, 'NaT'], 'm8[s]'", "[0, 0], 'm8[s]'", true, "1 1 NaN NaN [1]"},
		{"['2500-01-01'], 'M8[D]'", "[0], 'M8[ns]'", false, "does not fit 64 bits"},
		{"[1], 'M8[M]'", "[31], 'M8[D]'", false, "no fixed length"},
		{"[1], 'm8[W]'", "[1], 'm8[as]'", false, "too far apart"},
		{"[1], 'M8[s]'", "[1], 'm8[s]'", false, "cannot compare datetime64[s] with timedelta64[s]"},
	}
	dir, script := t.TempDir(), ""
	for i, c := range cases {
		script += fmt.Sprintf("np.savez('%d', got=np.array(%s), want=np.array(%s))\n", i, c.got, c.want)
	}
	testtool.NumPy(t, dir, script)
	for i, c := range cases {
		f := open(t, dir, fmt.Sprint(i, ".npz"))
		for _, tileBytes := range []int{0, 1} {
			comparer := tensorfile.Comparer{Tolerance: ops.Tolerance{EqualNaN: c.equalNaN}, TileBytes: tileBytes}
			r, err := comparer.Compare(t.Context(), f.Array("got"), f.Array("want"))
			if err != nil {
				assert.ErrorContains(t, err, c.result, "%+v", c)
				continue
			}
			assert.Equal(t, c.result, fmt.Sprintf("%d %d %g %.6g %v", r.Mismatches, r.NaNs, r.MaxAbs, r.L2, r.Worst), "%+v", c)
			assert.Equal(t, f.Array("got").Len(), r.Elements, "%+v", c)
		}
	}
}

func TestAZipBombIsComparedInLittleMemory(t *testing.T) {
	const size = 32 << 20
	dir := t.TempDir()
	testtool.NumPy(t, dir, fmt.Sprintf("np.savez_compressed('zeros', np.zeros(%d // 8, 'i8'))", size))
	a := open(t, dir, "zeros.npz").Arrays[0]
	c := tensorfile.Comparer{TileBytes: 1 << 20}
	allocated := testtool.Allocated(func() {
		r, err := c.Compare(t.Context(), a, a)
		require.NoError(t, err)
		assert.Equal(t, ops.Report{Elements: size / 8}, r)
	})
	assert.Less(t, allocated, size/2)
}

func TestCancellingStopsBetweenTiles(t *testing.T) {
	a := mustParse(t, npy("|u1", "1000,", make([]byte, 1000))).Arrays[0]
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := 0
	c := tensorfile.Comparer{TileBytes: 8, Progress: func(n int) {
		done += n
		cancel()
	}}
	_, err := c.Compare(ctx, a, a)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Less(t, done, 1000)
}
