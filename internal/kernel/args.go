package kernel

import (
	"math/bits"
	"slices"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

// An arg names one 32-bit argument of a kernel.
type arg struct {
	kind  argKind
	index int // an operand, a literal or a digit
	word  int // which word, or which axis
}

type argKind uint8

const (
	argCount   argKind = iota
	argLength          // of the vector axis
	argRadix           // of a digit: words 0 to 2 are a divisor
	argAddress         // of an operand; word 1 and 2 are a wide ramp's base
	argStride          // of an operand along an axis
	argPartStride
	argTable // words 0 and 1 are −First, and 2 is the length
	argLiteral

	argTeamShift
	argKeptTiles // a divisor
	argReducedTiles
	argPartStep
	argPartSpan
	argTileStep

	argCarryCell
	argPatience
	argStage
	argRow // a divisor, then the first element's column
	argGap // two words, then the slots to skip
)

// The words of a divisor.
const (
	divisorValue = iota
	divisorMultiplier
	divisorShift
	divisorWords
)

func (k *Kernel) argIndex(a arg) int { return slices.Index(k.args, a) }

func (k *Kernel) need(kind argKind, index, words int) {
	for word := range words {
		if a := (arg{kind, index, word}); k.argIndex(a) < 0 {
			k.args = append(k.args, a)
		}
	}
}

// digit returns the digit with the given index: the kept ones come first.
func (k *Kernel) digit(index int) digit {
	if index < len(k.kept) {
		return k.kept[index]
	}
	return k.reduced[index-len(k.kept)]
}

func (k *Kernel) listArgs() {
	k.need(argCount, 0, 1)
	k.need(argLength, 0, 1)
	switch k.Form {
	case plan.Map:
	case plan.Reduce:
		k.need(argKeptTiles, 0, divisorWords)
		for _, kind := range []argKind{argTeamShift, argReducedTiles, argPartStep, argPartSpan, argTileStep, argPartStride} {
			k.need(kind, 0, 1)
		}
	default:
		for _, kind := range []argKind{argCarryCell, argPatience, argStage} {
			k.need(kind, 0, 1)
		}
		k.need(argRow, 0, divisorWords+1)
		k.need(argGap, 0, 3)
	}
	for i := range len(k.kept) + len(k.reduced) {
		if i != len(k.kept)-1 && i != len(k.kept)+len(k.reduced)-1 { // the last of each takes what is left
			k.need(argRadix, i, divisorWords)
		}
	}
	for i := range k.Operands {
		k.listOperandArgs(i)
	}
	for _, in := range slices.Concat(k.Body.Instrs, k.Finish.Instrs) {
		if in.Verb == plan.Literal {
			k.need(argLiteral, in.Index, in.Type.Words())
		}
	}
}

func (k *Kernel) listOperandArgs(operand int) {
	o, a := &k.Operands[operand], &k.accesses[operand]
	if a.source != operand {
		return
	}
	k.need(argAddress, operand, 1)
	if o.Buffer == plan.NoBuffer && o.Type.Words() == 2 {
		k.need(argAddress, operand, 3)
	}
	if o.Table > 0 {
		k.need(argTable, operand, 3)
	}
	for axis := range k.Shape {
		known := axis == k.vector && a.along != dynamic || axis == k.short && a.across != dynamic
		if a.axes.Has(axis) && !known {
			k.args = append(k.args, arg{argStride, operand, axis})
		}
	}
}

// A Dispatch is one run of a kernel on one piece.
type Dispatch struct {
	Piece    plan.Piece
	Bases    [MaxBindings]int // the address in its buffer at which each window is bound
	Literals []uint64

	Stage     int
	CarryCell int  // the one that a scan reads
	Gap       int  // from a compaction's last kept element before the piece, to the piece
	Fresh     bool // it has kept nothing yet
}

// Args appends the arguments of d to words, and returns the number of workgroups.
func (k *Kernel) Args(words []uint32, d *Dispatch) (args []uint32, groups int) {
	extents := d.Piece.Extents()
	kept, reduced := k.tiles(k.kept, extents), k.tiles(k.reduced, extents)
	count := kept * k.parts
	groups = ceilDiv(count*k.team, k.groupSize)
	if k.Form == plan.Scan || k.Form == plan.Compact {
		count, groups = extents[0], ceilDiv(extents[0], k.scanTile())
	}
	if k.ordered() && d.Stage == scanSums {
		groups = 1
	}
	// A GPU wants the parts interleaved, and a CPU each in one stretch.
	partStep, partSpan, tileStep := k.team, reduced, k.team*k.parts
	if !k.tuning.Teams {
		partSpan = ceilDiv(reduced, k.parts)
		partStep, tileStep = partSpan, 1
	}
	plain := [...]int{
		argCount: count, argLength: extents[k.vector], argPartStride: k.partStride,
		argTeamShift: bits.TrailingZeros(uint(k.team)), argReducedTiles: reduced,
		argPartStep: partStep, argPartSpan: partSpan, argTileStep: tileStep,
		argCarryCell: d.CarryCell, argPatience: k.tuning.Patience, argStage: d.Stage,
	}
	for _, a := range k.args {
		var v int
		switch a.kind {
		case argRadix:
			v = divisor(k.radix(k.digit(a.index), extents), a.word)
		case argKeptTiles:
			v = divisor(kept, a.word)
		case argAddress:
			v = k.address(d, a.index, a.word)
		case argStride:
			v = k.Operands[a.index].Strides[a.word]
		case argTable:
			o := &k.Operands[a.index]
			v = [...]int{-o.First, -o.First >> 32, o.Table}[a.word]
		case argLiteral:
			v = int(d.Literals[a.index] >> (32 * a.word))
		case argRow:
			v = k.row(d, a.word)
		case argGap:
			v = [...]int{d.Gap, d.Gap >> 32, count01(d.Fresh)}[a.word]
		default:
			v = plain[a.kind]
		}
		words = append(words, uint32(v))
	}
	return words, groups
}

func count01(b bool) int {
	if b {
		return 1
	}
	return 0
}

// divisor returns one of the words with which index_divide divides by n.
func divisor(n, word int) int {
	shift := bits.Len(uint(n - 1))
	switch word {
	case divisorValue:
		return n
	case divisorMultiplier:
		return (1<<shift-n)<<32/n + 1
	default:
		return shift
	}
}

func (k *Kernel) address(d *Dispatch, operand, word int) int {
	o, a := &k.Operands[operand], &k.accesses[operand]
	address := o.At(d.Piece.Origin())
	switch {
	case k.Form == plan.Compact && k.Writes(operand):
		isSpacing := func(s plan.Store) bool { return s.Operand == operand && k.IsSpacing(s) }
		if d.Fresh && slices.ContainsFunc(k.Finish.Stores, isSpacing) {
			return -o.Type.Size() // the first slot is skipped
		}
		return 0
	case o.Buffer != plan.NoBuffer:
		return address - a.delta - d.Bases[a.window]
	case o.Type == op.Bool:
		return min(max(address, -2*maxRampSpan), 2*maxRampSpan) // only the sign matters
	case o.Type.Words() == 2:
		return [...]int{0, address, address >> 32}[word]
	}
	return address
}

// row returns a word of argRow. A row longer than any piece is shortened, with
// the same end.
func (k *Kernel) row(d *Dispatch, word int) int {
	if k.Form != plan.Scan {
		return 0
	}
	length := min(k.Row, 2*maxScanElements)
	if word < divisorWords {
		return divisor(length, word)
	}
	column := d.Piece.Origin()[0] % k.Row
	if column == 0 {
		return 0
	}
	return max(length-(k.Row-column), 1)
}
