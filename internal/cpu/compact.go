package cpu

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/reference"
)

// A tally describes the kept elements of one part, or of all before one.
type tally struct{ count, last int }

// compact counts first, so that the results can have their exact size and each part its own place in them.
func (j *job) compact() error {
	if !j.share((*worker).tallyPart) {
		return nil
	}
	for part := range j.parts {
		before, own := j.tallies[part], &j.tallies[part+1]
		if own.count == 0 {
			own.last = before.last
		}
		own.count += before.count
	}
	for _, s := range j.Finish.Stores {
		o := &j.Operands[s.Operand]
		size := max(j.tallies[j.parts].count-j.skipped(s)-s.Trim, 0) * o.Type.Size()
		if err := j.executor.reserve(size); err != nil {
			return err
		}
		j.memory[o.Buffer] = aligned(size)
	}
	j.share((*worker).compactPart)
	return nil
}

// skipped returns how many kept elements at the start give s no result.
func (p *pass) skipped(s plan.Store) int {
	if p.Finish.Instrs[s.Value].Verb == plan.Spacing {
		return 1
	}
	return 0
}

// keeps returns a 1 for each element of the block that is kept, and a 0 for the others.
func (w *worker) keeps() []byte { return bytesAt(w.value(&w.ofBody, len(w.Body.Instrs)-1), w.count) }

func (w *worker) tallyPart(part int) {
	var t tally
	for block, end := w.blocksOf(part); block < end && w.running(); block++ {
		w.seek(block, false)
		keeps := w.keeps()
		if n := reference.Count(unsafe.Slice((*bool)(unsafe.Pointer(&keeps[0])), w.count)); n > 0 {
			t = tally{t.count + n, w.index[0] + bytes.LastIndexByte(keeps, 1)}
		}
	}
	w.tallies[part+1] = t
}

func (w *worker) compactPart(part int) {
	before, total := w.tallies[part], w.tallies[part+1].count
	for block, end := w.blocksOf(part); block < end && before.count < total && w.running(); block++ {
		w.seek(block, false)
		kept := positions(unsafe.Slice((*uint64)(w.at(w.positions)), w.count), w.keeps())
		if len(kept) == 0 {
			continue
		}
		for _, s := range w.Finish.Stores {
			w.append(s, kept, before)
		}
		before = tally{before.count + len(kept), w.index[0] + int(kept[len(kept)-1])}
	}
}

// append writes the results of s for the kept elements of the block.
func (w *worker) append(s plan.Store, kept []uint64, before tally) {
	o := &w.Operands[s.Operand]
	size, first, previous := o.Type.Size(), before.count-w.skipped(s), uint64(before.last-w.index[0])
	if first < 0 {
		first, previous, kept = 0, kept[0], kept[1:]
	}
	count := min(len(kept), len(w.memory[o.Buffer])/size-first) // the last few may be trimmed
	if count <= 0 {
		return
	}
	dst := unsafe.Pointer(&w.memory[o.Buffer][first*size])
	if w.Finish.Instrs[s.Value].Verb != plan.Spacing {
		pick(dst, w.value(&w.ofFinish, s.Value), size, kept[:count], 0, w.count)
		return
	}
	spacings := unsafe.Slice((*uint64)(dst), count)
	spacings[0] = kept[0] - previous
	reference.Sub(spacings[1:], kept[1:], kept)
}

// positions returns where flags has a 1, in the memory of dst. It packs the flags
// into words first, because a branch on each would often be mispredicted.
func positions(dst []uint64, flags []byte) []uint64 {
	const lowBitsToTopByte = 0x0102_0408_1020_4080
	count, start := 0, 0
	for ; start+64 <= len(flags); start += 64 {
		var word uint64
		group := (*[64]byte)(flags[start:])
		for i := 0; i < 64; i += 8 {
			word = word>>8 | binary.LittleEndian.Uint64(group[i:])*lowBitsToTopByte&(0xFF<<56)
		}
		for ; word != 0; word &= word - 1 {
			dst[count] = uint64(start + bits.TrailingZeros64(word))
			count++
		}
	}
	for i := start; i < len(flags); i++ {
		dst[count] = uint64(i)
		count += int(flags[i])
	}
	return dst[:count]
}
