package kernel

import (
	"encoding/binary"
	"slices"

	"github.com/vkops/vkops/internal/plan"
)

// The layout of the cells in look_back.glsl.
const (
	CellBytes    = 16
	CarriedBytes = 2 * CellBytes // the cells that last from piece to piece
	headerCells  = 3
)

const (
	// maxScanElements keeps a compaction's count and last position within 30 bits each.
	maxScanElements = 1 << 29
)

// scanSums is the stage of an ordered scan that takes one workgroup; see scan.glsl.
const scanSums = 1

// Stages returns the number of dispatches that each piece takes.
func (k *Kernel) Stages() int {
	if k.ordered() {
		return 3
	}
	return 1
}

// ordered reports whether the order of additions must not depend on timing.
func (k *Kernel) ordered() bool { return k.Form == plan.Scan && k.Folds[0].Type.Float() }

// restarts reports whether a scan has more than one row.
func (k *Kernel) restarts() bool { return k.Form == plan.Scan && k.Row < k.Shape[0] }

// wide reports whether totals have two words.
func (k *Kernel) wide() bool {
	if k.Form == plan.Scan {
		return k.Folds[0].Type.Words() == 2
	}
	return slices.ContainsFunc(k.Finish.Stores, k.IsSpacing)
}

// IsSpacing reports whether a compaction's store takes the distances between
// kept elements, of which there is one fewer.
func (k *Kernel) IsSpacing(s plan.Store) bool { return k.Finish.Instrs[s.Value].Verb == plan.Spacing }

// packs reports whether a compaction has a result whose elements share words.
func (k *Kernel) packs() bool {
	return slices.ContainsFunc(k.Finish.Stores, func(s plan.Store) bool { return k.Operands[s.Operand].Type.Size() < 4 })
}

// cellWords returns the words that a total takes in a cell.
func (k *Kernel) cellWords() int {
	words := 1
	if k.Form == plan.Scan {
		words++
	}
	if k.wide() {
		words++
	}
	return words
}

func (k *Kernel) layScan(t Target) {
	k.groupSize = t.Tuning.ScanGroupSize
	if k.Form == plan.Compact {
		k.groupSize = t.Tuning.CompactGroupSize
	}
	const leastSharedBytes = 64 // of each invocation
	k.groupSize = min(k.groupSize, t.GroupSize, floorPow2(t.SharedBytes/leastSharedBytes))
	k.Step = k.Shape
	k.tile()
	room := t.SharedBytes/4 - 4*k.groupSize // the rest is block_scan's
	bounds := k.bounds(t)
	if k.Form == plan.Scan {
		words := k.Folds[0].Type.Words()
		k.length, k.rows = lanes, t.Tuning.ScanBytes/(4*lanes*words)
		if k.restarts() {
			words++
		}
		k.rows = min(k.rows, floorPow2(room*32/33/(words*k.groupSize)))
		k.scratchWords = words * k.rows * k.groupSize * 33 / 32
	} else {
		k.length = min(k.length, 16)
		k.rows = t.Tuning.CompactFlags / k.length
		listed := t.Tuning.CompactRound
		if k.wide() {
			listed = t.Tuning.RunsRound
		}
		k.round = min(listed, floorPow2(room*32/33/k.groupSize)) * k.groupSize
		k.scratchWords = max(k.round, k.rows*k.groupSize) * 33 / 32
		for _, s := range k.Finish.Stores {
			bounds.Elements = min(bounds.Elements, spanLimit(t)/k.Operands[s.Operand].Type.Size())
		}
	}
	tiles := spanLimit(t)/CellBytes - headerCells
	if k.ordered() {
		tiles = min(tiles, k.groupSize*maxFloatChain/8) // each invocation of scanSums adds a share of them
	}
	bounds.Elements = min(bounds.Elements, maxScanElements, tiles*k.scanTile())
	k.Step = k.Split(bounds)
}

// scanTile returns the elements of one workgroup.
func (k *Kernel) scanTile() int { return k.groupSize * k.rows * k.length }

// CellsBytes returns the size of the cells.
func (k *Kernel) CellsBytes() int {
	return (headerCells + ceilDiv(k.Step[0], k.scanTile())) * CellBytes
}

// Compacted decodes a compaction's report, or the cell that it carries out: how many elements it
// kept, and the position after the last of them.
func Compacted(cell []byte) (count, end int) {
	const payload = 1<<30 - 1
	low, high := binary.LittleEndian.Uint32(cell)&payload, binary.LittleEndian.Uint32(cell[4:])&payload
	return int(low), int(high)
}
