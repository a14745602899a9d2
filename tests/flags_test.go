package tests

import (
	"math"
	"testing"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// A predicate is one comparison in both its forms.
type predicate[T reference.Elem] struct {
	name      string
	formula   ops.Predicate[T]
	reference reference.Predicate[T]
}

func notEqual[T reference.Elem]() predicate[T] {
	return predicate[T]{"NotEqual", ops.NotEqual[T, ops.Tensor[T]], reference.NotEqual[T]}
}

func equal[T reference.Elem]() predicate[T] {
	return predicate[T]{"Equal", ops.Equal[T, ops.Tensor[T]], reference.Equal[T]}
}

func less[T reference.Number]() predicate[T] {
	return predicate[T]{"Less", ops.Less[T, ops.Tensor[T]], reference.Less[T]}
}

func greater[T reference.Number]() predicate[T] {
	return predicate[T]{"Greater", ops.Greater[T, ops.Tensor[T]], reference.Greater[T]}
}

func (p predicate[T]) heads(data []T, n int, predecessor *T) []bool {
	return byRow(data, n, func(dst []bool, row []T) { reference.FlagHeads(dst, row, predecessor, p.reference) })
}

func (p predicate[T]) tails(data []T, n int, successor *T) []bool {
	return byRow(data, n, func(dst []bool, row []T) { reference.FlagTails(dst, row, successor, p.reference) })
}

// everyForm expects the flags of rows of n elements, with and without a neighbour at the edge.
func (p predicate[T]) everyForm(x ops.Tensor[T], data []T, n int) []expectation {
	edge := data[0]
	heads, tails := ops.FlagHeadsAndTails(x, p.formula)
	return []expectation{
		gives(heads, p.heads(data, n, nil)...).about("%s heads", p.name),
		gives(tails, p.tails(data, n, nil)...).about("%s tails", p.name),
		gives(ops.FlagHeadsAfter(x, edge, p.formula), p.heads(data, n, &edge)...).about("%s heads after", p.name),
		gives(ops.FlagTailsBefore(x, edge, p.formula), p.tails(data, n, &edge)...).about("%s tails before", p.name),
	}
}

// rocPRIMData returns values from 0 to 10, in 32 segments of which every fourth is constant.
func rocPRIMData[T reference.Elem](n int) []T {
	x := below[T](n, n, 11)
	segment := max(n/32, 1)
	for i := range x {
		if i/segment%4 == 0 {
			x[i] = x[i/segment*segment]
		}
	}
	return x
}

func TestFlagsWorkOnEveryType(t *testing.T) {
	eachDevice(t, forElems(elemChecks.flags))
}

func TestFlagsCarryAcrossPieces(t *testing.T) {
	eachVariant(t, forElems(elemChecks.flags, "uint8", "int32"), tiny, asGPU)
}

func (elemOf[T]) flags(t *testing.T, d *ops.Device) {
	const rows, n = 3, 7001
	data := rocPRIMData[T](rows * n)
	x := upload(t, d, data, rows, n)
	for _, p := range affordable(d, 1, []predicate[T]{notEqual[T](), equal[T]()}) {
		verify(t, d, p.everyForm(x, data, n)...)
	}
}

func TestPredicatesTakeTheLaterElementFirst(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := ops.Of([]int32{3, 3, 5, 2, 2, 7})
		verify(t, d,
			gives(ops.Cast[uint8](ops.FlagHeads(x, ops.Less)), 1, 0, 0, 1, 0, 0),
			gives(ops.Cast[int64](ops.FlagTails(x, ops.Less)), 0, 0, 1, 0, 0, 1),
			gives(ops.Cast[int8](ops.FlagHeads(x, ops.Greater)), 1, 0, 1, 0, 0, 1),
			gives(ops.Cast[uint32](ops.FlagTails(x, ops.Greater)), 0, 1, 0, 0, 1, 1))
		forNumbers(numberChecks.orderedFlags, "int8", "BFloat16")(t, d)
	})
}

func (numberOf[T]) orderedFlags(t *testing.T, d *ops.Device) {
	const n = 1000
	data := noise[T](1, n)
	for _, p := range affordable(d, 1, []predicate[T]{less[T](), greater[T]()}) {
		verify(t, d, p.everyForm(ops.Of(data), data, n)...)
	}
}

func TestEachNaNIsAHeadAndZerosAreEqual(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := ops.Of([]float64{math.NaN(), math.NaN(), 0, math.Copysign(0, -1)})
		verify(t, d,
			gives(ops.FlagHeads(x, ops.NotEqual), true, true, true, false),
			gives(ops.FlagHeads(x, ops.Equal), true, false, false, true))
	})
}

func TestCustomPredicatesFlag(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		jumps := func(later, earlier ops.Tensor[int32]) ops.Tensor[bool] {
			return ops.Greater(ops.Sub(later, earlier), 10)
		}
		verify(t, d, gives(ops.FlagHeadsAfter(ops.Of([]int32{5, 15, 26, 0, 11}), 0, jumps), false, false, true, false, true))

		// rocPRIM's pairs, in lexicographic order.
		first, second := ops.Of([]int32{1, 1, 1, 0, 2}), ops.Of([]int32{5, 4, 4, 9, 0})
		falls := ops.Or(ops.FlagHeads(first, ops.Less), ops.And(ops.FlagHeads(first, ops.Equal), ops.FlagHeads(second, ops.Less)))
		verify(t, d, gives(falls, true, true, false, true, false))
	})
}

// checkTiles flags 20 tiles as rocPRIM's test does. By its number modulo 4, a tile
// gets its real successor, both neighbours, its real predecessor, or neither.
func checkTiles(t *testing.T, d *ops.Device, p predicate[int32], n int) {
	const tiles = 20
	data := rocPRIMData[int32](tiles * n)
	x := upload(t, d, data, tiles, n)
	everyFourth := func(first int) []view { return []view{slice(0, first, tiles), stride(0, 4)} }
	for phase := range 4 {
		own := viewed(x, everyFourth(phase)...)
		heads, wantHeads := ops.FlagHeads(own, p.formula), p.heads(data, n, nil)
		tails, wantTails := ops.FlagTails(own, p.formula), p.tails(data, n, nil)
		if phase == 1 || phase == 2 {
			heads = ops.FlagHeadsAfter(own, viewed(x, everyFourth(phase-1)...).Slice(1, n-1, n), p.formula)
			wantHeads = p.heads(data, len(data), nil)
		}
		if phase == 0 || phase == 1 {
			tails = ops.FlagTailsBefore(own, viewed(x, everyFourth(phase+1)...).Slice(1, 0, 1), p.formula)
			wantTails = p.tails(data, len(data), nil)
		}
		l := layoutOf([]int{tiles, n}, everyFourth(phase)...)
		verify(t, d,
			gives(heads, read(wantHeads, l)...).about("%s heads, tiles of %d, phase %d", p.name, n, phase),
			gives(tails, read(wantTails, l)...).about("%s tails, tiles of %d, phase %d", p.name, n, phase))
	}
}

func TestRocPRIMTilePatterns(t *testing.T) {
	type config struct {
		p     predicate[int32]
		items int
	}
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		for _, c := range affordable(d, 1, []config{
			{greater[int32](), 7}, {greater[int32](), 15}, {less[int32](), 1}, {less[int32](), 2},
			{equal[int32](), 4}, {equal[int32](), 5}, {notEqual[int32](), 32},
		}) {
			for _, block := range affordable(d, 2, []int{64, 129, 128, 162, 192, 255, 256}) {
				checkTiles(t, d, c.p, block*c.items)
			}
		}
	})
}

func TestFlagsOfShortRows(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		for _, n := range affordable(d, 2, []int{1, 3, 2, 4, 5, 16, 17}) {
			data := below[uint8](n, 101*n, 3)
			verify(t, d, notEqual[uint8]().everyForm(ops.Of(data, 101, n), data, n)...)
		}
		verify(t, d, gives(ops.FlagHeads(ops.Of([]uint8{}), ops.Less)))
	})
}

func TestShiftFillsWhatItVacates(t *testing.T) {
	const rows, n = 5, 1003
	data, fills := noise[int16](1, rows*n), noise[int16](2, rows*n)
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		x := upload(t, d, data, rows, n)
		for _, by := range affordable(d, 4, []int{1, -3, n - 1, math.MinInt, 0, -1, 2, 8, -n, n + 1, math.MaxInt}) {
			want := byRow(data, n, func(dst, row []int16) { reference.Shift(dst, row, by, -7) })
			verify(t, d, gives(ops.Shift(x, by, -7), want...).about("by %d", by))
		}
		want := byRow(data, n, func(dst, row []int16) { reference.Shift(dst, row, 2, 0) })
		for row := range rows {
			copy(want[row*n:][:2], fills[row*n:])
		}
		verify(t, d, gives(ops.Shift(x, 2, ops.Of(fills, rows, n)), want...))
	})
}

func TestDifferencesOfNeighbours(t *testing.T) {
	eachDevice(t, forNumbers(numberChecks.differences, "uint8", "int64", "float32"))
}

func (numberOf[T]) differences(t *testing.T, d *ops.Device) {
	const rows = 4
	for _, n := range affordable(d, 1, []int{1025, 2, 1}) {
		data := noise[T](n, rows*n)
		x, want := ops.Of(data, rows, n), byRow(data, n, reference.AdjacentDifference[T])
		verify(t, d,
			gives(ops.AdjacentDifference(x), want...),
			gives(ops.Diff(x), read(want, layoutOf([]int{rows, n}, slice(1, 1, n)))...))
	}
	verify(t, d, gives(ops.Diff(ops.Of([]T{}))))
}
