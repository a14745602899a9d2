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
	// maxScanElements keeps a compaction's count and last position within 60 bits.
	maxScanElements = 1 << 27
	// maxOrderedTiles bounds the totals that each tile of a float scan adds up.
	maxOrderedTiles = 1024
)

// A Stage is one of the dispatches that a piece of a scan takes.
type Stage uint32

// The stages, as in scan.glsl.
const (
	onePass Stage = iota
	totalsOnly
	fromTotals
)

var (
	unorderedStages = []Stage{onePass}
	orderedStages   = []Stage{totalsOnly, fromTotals}
)

// Stages returns the dispatches of each piece.
func (k *Kernel) Stages() []Stage {
	if k.ordered() {
		return orderedStages
	}
	return unorderedStages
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
	k.groupSize = min(t.Tuning.ScanGroupSize, t.GroupSize)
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
		flags := min(t.Tuning.CompactFlags, floorPow2(room/k.groupSize))
		k.length = min(k.length, flags, 16)
		k.rows, k.scratchWords = flags/k.length, flags*k.groupSize
		for _, s := range k.Finish.Stores {
			bounds.Elements = min(bounds.Elements, spanLimit(t)/k.Operands[s.Operand].Type.Size())
		}
	}
	tiles := spanLimit(t)/CellBytes - headerCells
	if k.ordered() {
		tiles = min(tiles, maxOrderedTiles)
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

// Compacted decodes the cell that a compaction carries out: how many elements it
// kept, and the position after the last of them.
func Compacted(cell []byte) (count, end int) {
	const payload = 1<<30 - 1
	low, high := binary.LittleEndian.Uint32(cell)&payload, binary.LittleEndian.Uint32(cell[4:])&payload
	return int(low), int(high >> 2)
}
