package cpu

import (
	"bytes"
	"slices"
	"unsafe"
)

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// fill writes count elements whose low bits are bits.
func fill(dst unsafe.Pointer, size, count int, bits uint64) {
	all := bytesAt(dst, size*count)
	for i := range min(size, len(all)) {
		all[i] = byte(bits >> (8 * i))
	}
	repeat(all, size)
}

// repeat fills all with copies of its first size bytes.
func repeat(all []byte, size int) {
	for done := size; done < len(all); done *= 2 {
		copy(all[done:], all[:done])
	}
}

// move copies count elements of the given size. Strides are in bytes.
func move(dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, size, count int) {
	switch {
	case count == 1 || dstStride == size && srcStride == size:
		copy(bytesAt(dst, size*count), bytesAt(src, size*count))
	case dstStride == size && srcStride == 0:
		copy(bytesAt(dst, size), bytesAt(src, size))
		repeat(bytesAt(dst, size*count), size)
	case size == 1:
		moveEach[uint8](dst, dstStride, src, srcStride, count)
	case size == 2:
		moveEach[uint16](dst, dstStride, src, srcStride, count)
	case size == 4:
		moveEach[uint32](dst, dstStride, src, srcStride, count)
	default:
		for word := 0; word < size; word += 8 {
			moveEach[uint64](unsafe.Add(dst, word), dstStride, unsafe.Add(src, word), srcStride, count)
		}
	}
}

func moveEach[T any](dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, count int) {
	for i := range count {
		*(*T)(unsafe.Add(dst, i*dstStride)) = *(*T)(unsafe.Add(src, i*srcStride))
	}
}

// pick sets dst[i] to the element at position at[i], where table has it.
// The table has length elements, from position first on.
func pick[P uint8 | uint64](dst, table unsafe.Pointer, size int, at []P, first, length int) {
	switch size {
	case 1:
		pickEach[uint8](dst, table, at, first, length)
	case 2:
		pickEach[uint16](dst, table, at, first, length)
	case 4:
		pickEach[uint32](dst, table, at, first, length)
	default:
		pickEach[uint64](dst, table, at, first, length)
	}
}

func pickEach[T any, P uint8 | uint64](dstData, tableData unsafe.Pointer, at []P, first, length int) {
	dst, table := unsafe.Slice((*T)(dstData), len(at)), unsafe.Slice((*T)(tableData), length)
	for i, position := range at {
		if k := uint64(position) - uint64(first); k < uint64(len(table)) {
			dst[i] = table[k]
		}
	}
}

// find returns the position of the first of count elements whose bits are bits.
func find(x unsafe.Pointer, size, count int, bits uint64) int {
	switch size {
	case 1:
		return bytes.IndexByte(bytesAt(x, count), uint8(bits))
	case 2:
		return slices.Index(unsafe.Slice((*uint16)(x), count), uint16(bits))
	case 4:
		return slices.Index(unsafe.Slice((*uint32)(x), count), uint32(bits))
	}
	return slices.Index(unsafe.Slice((*uint64)(x), count), bits)
}
