package tensorfile_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/testtool"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/tensorfile"
)

func TestMain(m *testing.M) { testtool.MainOnGoDevice(m) }

func npyWithHeader(header string, data []byte) []byte {
	start := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	return slices.Concat(start, []byte(header), data)
}

func npy(descr, shape string, data []byte) []byte {
	return npyWithHeader(fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", descr, shape), data)
}

func safetensorsFile(header string, data []byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), data)
}

// archive stores data under each of the names.
func archive(t testing.TB, data []byte, names ...string) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, name := range names {
		member, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		require.NoError(t, err)
		_, err = member.Write(data)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return b.Bytes()
}

func parse(data []byte) (*tensorfile.File, error) {
	return tensorfile.NewFile(bytes.NewReader(data), int64(len(data)))
}

func mustParse(t *testing.T, data []byte) *tensorfile.File {
	t.Helper()
	f, err := parse(data)
	require.NoError(t, err)
	return f
}

func open(t *testing.T, path ...string) *tensorfile.File {
	t.Helper()
	f, err := tensorfile.Open(filepath.Join(path...))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, f.Close()) })
	return f
}

func loadAs[T ops.Elem](t *testing.T, a *tensorfile.Array) []float64 {
	x, err := tensorfile.Load[T](a)
	require.NoError(t, err)
	require.True(t, slices.Equal(a.Shape, x.Shape()))
	v, err := ops.Cast[float64](x).Values(t.Context())
	require.NoError(t, err)
	return append([]float64{}, v...)
}

// values returns the elements of a in row-major order.
func values(t *testing.T, a *tensorfile.Array) []float64 {
	require.NoError(t, a.Err)
	return map[tensorfile.Type]func(*testing.T, *tensorfile.Array) []float64{
		"bool": loadAs[bool], "datetime64": loadAs[int64], "timedelta64": loadAs[int64],
		"int8": loadAs[int8], "int16": loadAs[int16], "int32": loadAs[int32], "int64": loadAs[int64],
		"uint8": loadAs[uint8], "uint16": loadAs[uint16], "uint32": loadAs[uint32], "uint64": loadAs[uint64],
		"float16": loadAs[ops.Float16], "bfloat16": loadAs[ops.BFloat16], "float32": loadAs[float32], "float64": loadAs[float64],
	}[a.Type](t, a)
}

func TestEveryFormThatNumPyWrites(t *testing.T) {
	dir := t.TempDir()
	testtool.NumPy(t, dir, `
arrays = {}
for code in 'b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 M8[ns] m8[15m]'.split():
    for byte_order in '<>':
        for order in 'CF':
            a = np.arange(12).reshape(2, 3, 2).astype(byte_order + code, order=order)
            name = f'{a.dtype.name} {ord(byte_order)} {order}'
            arrays[name] = a
            for version in 1, 2, 3:
                with open(f'{name} {version}.npy', 'wb') as f:
                    np.lib.format.write_array(f, a, (version, 0))
np.savez('stored.npz', **arrays)
np.savez_compressed('compressed.npz', **arrays)`)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	checked := 0
	for _, entry := range entries {
		for _, a := range open(t, dir, entry.Name()).Arrays {
			name := a.Name + " " + entry.Name()
			want := []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
			if a.Type == tensorfile.Bool {
				want = append([]float64{0}, slices.Repeat([]float64{1}, 11)...)
			}
			assert.Equal(t, strings.Fields(name)[0], a.TypeName(), name)
			assert.Equal(t, []int{2, 3, 2}, a.Shape, name)
			assert.Equal(t, want, values(t, a), name)
			checked++
		}
	}
	assert.Equal(t, 14*2*2*5, checked)
}

func TestOddArraysFromNumPy(t *testing.T) {
	dir := t.TempDir()
	testtool.NumPy(t, dir, `
np.savez('none.npz')
np.savez('odd.npz', np.float32(2.5), empty=np.zeros((0, 3)), truthy=np.array([0, 2, 255], 'u1').view(bool),
    complex=np.zeros(2, 'c8'), text=np.array(['ab']), pickled=np.array([{}]),
    record=np.zeros(2, [('a', 'i4'), ('ü]', 'f4', (2,))]), **{'größe/1.npy': np.ones(1)})`)
	assert.Empty(t, open(t, dir, "none.npz").Arrays)

	f := open(t, dir, "odd.npz")
	assert.Equal(t, []int{}, f.Array("arr_0").Shape)
	assert.Equal(t, []int{0, 3}, f.Array("empty").Shape)
	for name, want := range map[string][]float64{"arr_0": {2.5}, "empty": {}, "truthy": {0, 1, 1}, "größe/1.npy": {1}} {
		assert.Equal(t, want, values(t, f.Array(name)), name)
	}
	for name, kind := range map[string]string{"complex": `"<c8" (complex)`, "text": `"<U2"`, "pickled": `"|O"`, "record": "structured"} {
		_, err := tensorfile.Load[float32](f.Array(name))
		assert.ErrorIs(t, err, tensorfile.ErrType)
		assert.ErrorContains(t, err, fmt.Sprintf("tensor %q", name))
		assert.ErrorContains(t, err, kind)
	}
	_, err := tensorfile.Load[float64](f.Array("arr_0"))
	assert.EqualError(t, err, "the array holds float32, not float64")
	_, err = tensorfile.Load[float64](f.Array("absent"))
	assert.EqualError(t, err, "no such tensor")
}

func TestPublicFilesLoadAsNumPyLoadsThem(t *testing.T) {
	root, dir := testtool.Data(t, "."), t.TempDir()
	testtool.NumPy(t, root, fmt.Sprintf(`
import glob
np.savez(%q, **{name: np.load(name).astype('f8') for name in glob.glob('**/*.npy', recursive=True)})`, filepath.Join(dir, "all.npz")))
	all := open(t, dir, "all.npz").Arrays
	require.NotEmpty(t, all)
	for _, want := range all {
		got := open(t, root, want.Name).Arrays[0]
		assert.Equal(t, want.Shape, got.Shape, want.Name)
		assert.Equal(t, values(t, want), values(t, got), want.Name)
	}
}

func TestHeadersFromOtherWriters(t *testing.T) {
	for _, header := range []string{
		"{'descr': '|u1', 'fortran_order': False, 'shape': (1L, 2L), }",
		"{u'descr': u'|u1', u'fortran_order': False, u'shape': (1, 2)}",
		`{"shape":(1,2,),"fortran_order":True,"descr":"<u1"}`,
		"{ 'descr' : 'u1' ,\n 'fortran_order' : False , 'shape' : ( 1 , 2 ) }   \n",
	} {
		a := mustParse(t, npyWithHeader(header, []byte{7, 9})).Arrays[0]
		assert.Equal(t, []int{1, 2}, a.Shape, header)
		assert.Equal(t, []float64{7, 9}, values(t, a), header)
	}
}

func TestSafetensorsFromAnotherWriter(t *testing.T) {
	ones := map[safetensors.DType]any{
		safetensors.BOOL: true, safetensors.F16: uint16(0x3c00), safetensors.BF16: uint16(0x3f80),
		safetensors.F32: float32(1), safetensors.F64: float64(1),
		safetensors.U8: uint8(1), safetensors.U16: uint16(1), safetensors.U32: uint32(1), safetensors.U64: uint64(1),
		safetensors.I8: int8(-1), safetensors.I16: int16(-1), safetensors.I32: int32(-1), safetensors.I64: int64(-1),
	}
	views := map[string]safetensors.TensorView{}
	for dtype, one := range ones {
		data, err := binary.Append(make([]byte, dtype.Size()), binary.LittleEndian, one)
		require.NoError(t, err)
		views[dtype.String()], err = safetensors.NewTensorView(dtype, []uint64{2, 1}, data)
		require.NoError(t, err)
	}
	data, err := safetensors.Serialize(views, map[string]string{"format": "pt"})
	require.NoError(t, err)
	f := mustParse(t, data)
	require.Len(t, f.Arrays, len(ones))
	for _, a := range f.Arrays {
		want := []float64{0, 1}
		if a.Name[0] == 'I' {
			want[1] = -1
		}
		assert.Equal(t, want, values(t, a), a.Name)
	}
}

const mixedHeader = `{"q":{"dtype":"F8_E4M3","shape":[3],"data_offsets":[0,3]},"s":{"dtype":"F32","shape":[],"data_offsets":[3,7]}}`

func TestFP8IsNamedAndLeavesItsUnalignedNeighbourReadable(t *testing.T) {
	f := mustParse(t, safetensorsFile(mixedHeader, []byte{1, 2, 3, 0, 0, 0xc0, 0x3f}))
	assert.EqualError(t, f.Array("q").Err, `tensor "q": unsupported element type "F8_E4M3"`)
	assert.Equal(t, []float64{1.5}, values(t, f.Array("s")))
}

func TestFromStreamLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	f, err := tensorfile.FromStream(bytes.NewBuffer(archive(t, npy("|i1", "1,", []byte{0xff}), "a.npy", "__MACOSX/._a.npy")))
	require.NoError(t, err)
	require.Len(t, f.Arrays, 1)
	assert.Equal(t, []float64{-1}, values(t, f.Array("a")))
	require.NoError(t, f.Close())
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

// claimingArchive holds the given .npy header, under a directory entry that claims other sizes.
func claimingArchive(t *testing.T, header []byte, compressed, uncompressed uint64) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	member, err := w.CreateRaw(&zip.FileHeader{Name: "a.npy", CompressedSize64: compressed, UncompressedSize64: uncompressed})
	require.NoError(t, err)
	_, err = member.Write(header)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return b.Bytes()
}

func TestRefusalsNameTheCauseAndAllocateLittle(t *testing.T) {
	small, huge := npy("|u1", "2,", []byte{1, 2}), npy("|u1", "1000000000,", nil)
	hugeSize := uint64(len(huge) + 1e9)
	entry := func(name string, n, begin, end int) string {
		return fmt.Sprintf(`%q:{"dtype":"U8","shape":[%d],"data_offsets":[%d,%d]}`, name, n, begin, end)
	}
	for _, c := range []struct {
		file  []byte
		cause string
	}{
		{nil, "not a .npy"},
		{huge, "needs 1000000000 bytes and has 0"},
		{npy("<f8", "4294967296, 4294967296", nil), "impossible"},
		{npy("<f8", "-1,", nil), "malformed"},
		{npy("<M8[0s]", "0,", nil), "unsupported element type"},
		{slices.Concat(small, small), "unexpected bytes follow"},
		{[]byte("\x93NUMPY\x04\x00...."), "version 4.0"},
		{[]byte("\x93NUMPY\x02\x00\xff\xff\xff\xff{"), "the header needs 4294967307 bytes"},
		{archive(t, small, "a.npy", "a.npy"), `two tensors are named "a"`},
		{archive(t, small, "model/data.pkl"), "holds no .npy arrays"},
		{archive(t, huge, "a.npy"), "needs 1000000000 bytes"},
		{claimingArchive(t, huge, uint64(len(huge)), hugeSize), "cannot hold"},
		{claimingArchive(t, huge, hugeSize, hugeSize), "claim more bytes than the archive has"},
		{bytes.Replace(archive(t, small, "a.npy"), []byte("\n\x01\x02"), []byte("\n\x01\x03"), 1), "checksum"},
		{[]byte("\x00\x00\x00\x05\x00\x00\x00\x00{"), "the header needs 83886088 bytes"},
		{safetensorsFile("{"+entry("a", 1e9, 0, 1e9)+"}", nil), "truncated"},
		{safetensorsFile("{"+entry("a", 1e9, 0, 1)+"}", []byte{1}), "needs 1000000000 bytes"},
		{safetensorsFile("{"+entry("a", 1, 0, 1)+","+entry("b", 1, 0, 1)+"}", []byte{1}), "overlaps"},
		{safetensorsFile("{"+entry("a", 1, 0, 1)+","+entry("b", 1, 0, 1)+"}", []byte{1, 2}), "overlaps"},
		{safetensorsFile("{"+entry("a", 1, 0, 1)+","+entry("a", 1, 1, 2)+"}", []byte{1, 2}), "two tensors are named"},
		{safetensorsFile("{"+entry("a", 1, 0, 1)+"}", []byte{1, 2}), "belong to no tensor"},
	} {
		allocated := testtool.Allocated(func() {
			f, err := parse(c.file)
			if err == nil {
				_, err = tensorfile.Load[uint8](f.Arrays[0])
			}
			assert.ErrorContains(t, err, c.cause)
		})
		assert.Less(t, allocated, 1<<20, c.cause)
	}
}

func TestEveryTruncationIsCalledOne(t *testing.T) {
	small := npy("<u2", "2,", []byte{1, 2, 3, 4})
	for _, file := range [][]byte{small, archive(t, small, "a.npy"), safetensorsFile(mixedHeader, make([]byte, 7))} {
		for n := 9; n < len(file); n++ {
			_, err := parse(file[:n])
			require.ErrorContains(t, err, "truncated", "%d bytes of %q", n, file)
		}
	}
}

func TestAFileThatShrinksAfterOpening(t *testing.T) {
	name := filepath.Join(t.TempDir(), "a.npy")
	file := npy("|u1", "4,", []byte{1, 2, 3, 4})
	require.NoError(t, os.WriteFile(name, file, 0o600))
	a := open(t, name).Arrays[0]
	require.NoError(t, os.Truncate(name, int64(len(file)-1)))
	_, err := new(tensorfile.Comparer).Compare(t.Context(), a, a)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	_, err = tensorfile.ReadFile[uint8](name)
	assert.ErrorContains(t, err, name+": truncated")
}

// checkSelfEqual checks that every array that a file offers can be read whole, and equals itself.
func checkSelfEqual(t *testing.T, file []byte) {
	f, err := parse(file)
	if err != nil {
		return
	}
	c := tensorfile.Comparer{Tolerance: ops.Tolerance{EqualNaN: true}}
	for _, a := range f.Arrays {
		r, err := c.Compare(t.Context(), a, a)
		if a.Err != nil || err != nil && bytes.HasPrefix(file, []byte("PK")) { // damage shows only on reading
			require.Error(t, err)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, a.Len(), r.Elements)
		assert.Zero(t, r.Mismatches)
	}
}

func FuzzNPYHeader(f *testing.F) {
	f.Add("{'descr': '>f4', 'fortran_order': True, 'shape': (2, 3), }", uint8(24))
	f.Add("{'descr': '<M8[15m]', 'fortran_order': False, 'shape': (), }", uint8(8))
	f.Add("{'descr': [('a', '<i4')], 'fortran_order': False, 'shape': (0L,), }", uint8(0))
	f.Fuzz(func(t *testing.T, header string, size uint8) {
		checkSelfEqual(t, npyWithHeader(header, make([]byte, size)))
	})
}

func FuzzFile(f *testing.F) {
	small := npy("<f2", "2,", []byte{1, 2, 3, 4})
	f.Add(small)
	f.Add(archive(f, small, "a.npy", "b.npy"))
	f.Add(safetensorsFile(mixedHeader, make([]byte, 7)))
	f.Fuzz(checkSelfEqual)
}
