package main

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkops/vkops/internal/testtool"
)

func TestTensorPairs(t *testing.T) {
	inTempDir(t)
	testtool.NumPy(t, ".", `
np.save('nan', np.array([1, np.nan, 3, 4, 5], 'f4'))
np.save('inf', np.array([1, np.inf, 3, 4, 5], 'f4'))
np.save('want', np.arange(1, 6))
np.save('near', np.arange(1, 6) * 1.25)
np.save('column', np.arange(1, 6).reshape(5, 1))
np.save('complex', np.arange(1, 6) + 0j)
np.savez('one', x=np.arange(1, 6))
np.savez('two', x=1, y=2)`)
	diff := func(args ...string) outcome { return vkops(t, append([]string{"diff", "--json"}, args...)...) }

	diff("nan.npy", "want.npy").assertFields(t, exitDifferent,
		`{"name": "nan.npy", "elements": 5, "mismatches": 1, "max_abs": "NaN", "l1": "NaN", "l2": "NaN", "worst": [1]}`)
	diff("inf.npy", "want.npy").assertFields(t, exitDifferent, `{"max_abs": "+Inf", "got_type": "float32", "want_type": "int64"}`)
	diff("nan.npy", "nan.npy").assertFields(t, exitDifferent, `{"mismatches": 1}`)
	diff("nan.npy", "nan.npy", "--equal-nan").assertFields(t, exitSame, `{"status": "equal", "nans": 1}`)
	diff("near.npy", "want.npy", "--rtol=0.25").assertFields(t, exitSame, `{"status": "close", "max_rel": 0.25}`)
	diff("near.npy", "want.npy", "--rtol=0.21").assertFields(t, exitDifferent, `{"mismatches": 5}`)
	diff("column.npy", "want.npy").assertFields(t, exitDifferent, `{"reason": "the shapes differ: [5 1] and [5]"}`)
	diff("one.npz", "want.npy").assertFields(t, exitSame, `{"elements": 5}`)
	vkopsWithInput(t, read(t, "one.npz"), "diff", "--json", "-", "one.npz").assertFields(t, exitSame, `{"name": "x"}`)

	writePNG(t, "a.png", gray(1, 0))
	diff("want.npy", "complex.npy").assertTrouble(t, `complex.npy: unsupported element type "<c16" (complex)`)
	diff("two.npz", "want.npy").assertTrouble(t, "no name to match by")
	diff("a.png", "want.npy").assertTrouble(t, "a.png is an image but want.npy is a tensor file")
	diff("want.npy", "want.npy", "--out=d.png").assertTrouble(t, "are for images")
}

func writeSafetensors(t *testing.T, name, header, data string) {
	write(t, name, slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header+data)))
}

func TestNamedTensorsAreMatchedAcrossFormats(t *testing.T) {
	inTempDir(t)
	writeSafetensors(t, "got.safetensors", `{
		"layer10": {"dtype": "BF16", "shape": [2], "data_offsets": [0, 4]},
		"layer2": {"dtype": "F16", "shape": [1], "data_offsets": [4, 6]},
		"extra": {"dtype": "U8", "shape": [0], "data_offsets": [6, 6]}}`, "\x80\x3f\x00\x40"+"\x00\x3c")
	testtool.NumPy(t, ".", `np.savez('want', layer10=[1, 2.5], layer2=[1], lost=[1])`)
	onEveryDevice(t, func(t *testing.T, device string) {
		assert.Equal(t, outcome{exitDifferent, `extra: only in GOT
layer2: equal
layer10: different
  shape       [2], bfloat16 and float64
  mismatches  1 of 2 (50%)
  LInf        0.5 at [1]
  relative    0.2 at most
  L1          0.5
  L2          0.5
lost: only in WANT
1 equal, 0 within tolerance, 1 different, 2 missing, 0 not compared
`, ""}, vkops(t, "diff", device, "got.safetensors", "want.npz"))
	})
}

func TestAnUnsupportedTensorIsTroubleButTheRestAreCompared(t *testing.T) {
	inTempDir(t)
	writeSafetensors(t, "m.safetensors", `{
		"q": {"dtype": "F8_E5M2", "shape": [1], "data_offsets": [0, 1]},
		"s": {"dtype": "U8", "shape": [1], "data_offsets": [1, 2]}}`, "ab")
	o := vkops(t, "diff", "m.safetensors", "m.safetensors")
	o.assertTrouble(t, `m.safetensors: tensor "q": unsupported element type "F8_E5M2"`)
	assert.Contains(t, o.out, "s: equal\n")
}

func TestNamesStayText(t *testing.T) {
	inTempDir(t)
	writeSafetensors(t, "m.safetensors", `{"é%d\n\u001b[2J\u202e\"": {"dtype": "U8", "shape": [], "data_offsets": [0, 1]}}`, "a")
	assert.Contains(t, vkops(t, "diff", "m.safetensors", "m.safetensors").out, `é%d\n\x1b[2J\u202e": equal`+"\n")
	vkops(t, "diff", "--json", "m.safetensors", "m.safetensors").assertFields(t, exitSame, `{"name": "é%d\n\u001b[2J\u202e\""}`)
	vkops(t, "diff", "no\r\xff", "m.safetensors").assertTrouble(t, `no\r\xff`)
	vkops(t, "motion", "no\r\xff").assertTrouble(t, `no\r\xff`)
}
