// Package workload defines each benchmark once: its inputs, its formula in
// package ops, and a plain Go loop that gives the expected answer.
//
// Inputs and checksums are functions of position alone, so the CUDA and Python
// peers reproduce them bit for bit without exchanging any data.
package workload

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/vkops/vkops/ops"
)

// golden is 2³² divided by the golden ratio; its multiples are spread evenly.
const golden = 0x9E3779B9

// mix is a bijection in which every input bit affects every output bit.
// The constants are those of the MurmurHash3 finaliser.
func mix(x uint32) uint32 {
	x = (x ^ x>>16) * 0x85EBCA6B
	x = (x ^ x>>13) * 0xC2B2AE35
	return x ^ x>>16
}

// A Pattern describes an input as 32-bit words: word i is
// mix(i + seed×golden) & keep | set.
type Pattern struct {
	seed, keep, set uint32
	outlier         bool // the last byte is 255
	runs            bool // each word becomes the number of zero words up to and including it
}

// The inputs.
var (
	NoiseA = Pattern{seed: 1, keep: 0xFFFFFFFF}
	NoiseB = Pattern{seed: 2, keep: 0xFFFFFFFF}
	// Gains are int16 factors from 0 to 3; with full-range factors nearly every product would saturate.
	Gains = Pattern{seed: 3, keep: 0x00030003}
	// FloatsA and FloatsB are normal numbers of either sign, as float32 and as Float16.
	FloatsA = Pattern{seed: 4, keep: 0x8FFF8FFF, set: 0x30003000}
	FloatsB = Pattern{seed: 5, keep: 0x8FFF8FFF, set: 0x30003000}
	// ImageA and ImageB differ most in their last byte, so a maximum that stops early is wrong.
	ImageA = Pattern{seed: 6, keep: 0x7F7F7F7F, outlier: true}
	ImageB = Pattern{seed: 7, keep: 0x7F7F7F7F}
	// Labels form runs of random length, 16 on average.
	Labels = Pattern{seed: 8, keep: 15, runs: true}
)

func (p Pattern) generate(n int) []uint32 {
	words := make([]uint32, n)
	inParallel(n, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			words[i] = mix(uint32(i)+p.seed*golden)&p.keep | p.set
		}
	})
	if p.outlier {
		words[n-1] |= 0xFF000000
	}
	if p.runs {
		label := uint32(0)
		for i, w := range words {
			if w == 0 {
				label++
			}
			words[i] = label
		}
	}
	return words
}

// Data holds inputs of one size, each generated on first use.
// It is safe for concurrent use.
type Data struct {
	bytes  int
	inputs sync.Map // Pattern to func() []uint32
}

// NewData returns inputs of the given size, a positive multiple of 4 bytes.
func NewData(bytes int) *Data { return &Data{bytes: bytes} }

// DataBySize lets rows of one size share their inputs.
type DataBySize map[int]*Data

// Get returns the inputs of that size.
func (m DataBySize) Get(bytes int) *Data {
	if m[bytes] == nil {
		m[bytes] = NewData(bytes)
	}
	return m[bytes]
}

// Slice returns an input as elements of type T. The caller must not change it.
func Slice[T ops.Number](d *Data, p Pattern) []T {
	words, _ := d.inputs.LoadOrStore(p, sync.OnceValue(func() []uint32 { return p.generate(d.bytes / 4) }))
	return reinterpret[T](words.(func() []uint32)())
}

// An Answer sums up the outputs of a workload, in order: a scalar by its
// value, and an array by its length and a checksum.
type Answer []int64

// Digest returns the Answer for an array of integers or bools. Equal values
// below 2³¹ give equal digests whatever their width.
func Digest[T ops.Elem](s []T) Answer {
	var sum uint32
	switch unsafe.Sizeof(*new(T)) {
	case 1:
		sum = checksum(reinterpret[uint8](s))
	case 2:
		sum = checksum(reinterpret[int16](s))
	case 4:
		sum = checksum(reinterpret[uint32](s))
	default:
		sum = checksum(reinterpret[int64](s))
	}
	return Answer{int64(len(s)), int64(sum)}
}

func checksum[T uint8 | int16 | uint32 | int64](s []T) uint32 {
	var total atomic.Uint32
	inParallel(len(s), func(lo, hi int) {
		var sum uint32
		for i := lo; i < hi; i++ {
			folded := uint32(s[i])
			if unsafe.Sizeof(s[i]) == 8 {
				folded += mix(uint32(int64(s[i]) >> 32))
			}
			sum += mix(folded + uint32(i)*golden)
		}
		total.Add(sum)
	})
	return total.Load()
}

func reinterpret[To, From any](s []From) []To {
	n := len(s) * int(unsafe.Sizeof(*new(From))) / int(unsafe.Sizeof(*new(To)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// inParallel gives each core one part of the range 0 to n.
func inParallel(n int, work func(lo, hi int)) {
	var wg sync.WaitGroup
	parts := runtime.GOMAXPROCS(0)
	for part := range parts {
		wg.Go(func() { work(n*part/parts, n*(part+1)/parts) })
	}
	wg.Wait()
}
