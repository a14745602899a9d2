package tests

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkops/vkops/internal/engine"
	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
	"github.com/vkops/vkops/spirv"
)

// portableMath makes a device run the library that one with no float guarantees would.
var portableMath = variant{"portable-math", engine.Options{PortableMath: true}}

// eachLibrary is eachDevice, and also runs test with portable floats on the best Vulkan device.
func eachLibrary(t *testing.T, test func(t *testing.T, d *ops.Device)) {
	t.Helper()
	eachDevice(t, test)
	if best := targets[0]; best.info.Kind != "go" {
		best.eachVariant(t, test, portableMath)
	}
}

// A row ties an operation to its reference.
type row[T reference.Elem] func(a, b, c operand[T]) expectation

func unaryRow[R, T reference.Elem](name string, f func(ops.Tensor[T]) ops.Tensor[R], want func([]R, []T)) row[T] {
	return func(a, _, _ operand[T]) expectation {
		return gives(f(a.tensor), mapped(want, a.values)...).about("%s", name)
	}
}

func binaryRow[R, T reference.Elem](name string, f func(a, b ops.Tensor[T]) ops.Tensor[R], want func(dst []R, a, b []T)) row[T] {
	return func(a, b, _ operand[T]) expectation {
		return gives(f(a.tensor, b.tensor), zipped(want, a.values, b.values)...).about("%s", name)
	}
}

func ternaryRow[T reference.Elem](name string, f func(a, b, c ops.Tensor[T]) ops.Tensor[T], want func(dst, a, b, c []T)) row[T] {
	return func(a, b, c operand[T]) expectation {
		dst := make([]T, len(a.values))
		want(dst, a.values, b.values, c.values)
		return gives(f(a.tensor, b.tensor, c.tensor), dst...).about("%s", name)
	}
}

// whereRow chooses a or b by whether c is zero.
func whereRow[T reference.Elem]() row[T] {
	return ternaryRow("Where",
		func(a, b, c ops.Tensor[T]) ops.Tensor[T] { return ops.Where(ops.Cast[bool](c), a, b) },
		func(dst, a, b, c []T) { reference.Where(dst, converted[bool](c), a, b) })
}

func elemRows[T reference.Elem]() []row[T] {
	return []row[T]{
		binaryRow("Equal", ops.Equal[T, ops.Tensor[T]], reference.Equal[T]),
		binaryRow("NotEqual", ops.NotEqual[T, ops.Tensor[T]], reference.NotEqual[T]),
		whereRow[T](),
	}
}

func boolRows() []row[bool] {
	return append(elemRows[bool](),
		binaryRow("And", ops.And, reference.And),
		binaryRow("Or", ops.Or, reference.Or),
		unaryRow("Not", ops.Not, reference.Not),
		unaryRow("Mask", ops.Mask, reference.Mask),
	)
}

func numberRows[T reference.Number]() []row[T] {
	return append(elemRows[T](),
		binaryRow("Add", ops.Add[T, ops.Tensor[T]], reference.Add[T]),
		binaryRow("Sub", ops.Sub[T, ops.Tensor[T]], reference.Sub[T]),
		binaryRow("Mul", ops.Mul[T, ops.Tensor[T]], reference.Mul[T]),
		binaryRow("AbsDiff", ops.AbsDiff[T, ops.Tensor[T]], reference.AbsDiff[T]),
		unaryRow("Abs", ops.Abs[T], reference.Abs[T]),
		binaryRow("Minimum", ops.Minimum[T, ops.Tensor[T]], reference.Minimum[T]),
		binaryRow("Maximum", ops.Maximum[T, ops.Tensor[T]], reference.Maximum[T]),
		ternaryRow("Clamp", ops.Clamp[T, ops.Tensor[T], ops.Tensor[T]], reference.Clamp[T]),
		binaryRow("Less", ops.Less[T, ops.Tensor[T]], reference.Less[T]),
		binaryRow("LessEqual", ops.LessEqual[T, ops.Tensor[T]], reference.LessEqual[T]),
		binaryRow("Greater", ops.Greater[T, ops.Tensor[T]], reference.Greater[T]),
		binaryRow("GreaterEqual", ops.GreaterEqual[T, ops.Tensor[T]], reference.GreaterEqual[T]),
		unaryRow("IsNaN", ops.IsNaN[T], reference.IsNaN[T]),
		unaryRow("IsFinite", ops.IsFinite[T], reference.IsFinite[T]),
	)
}

func integerRows[T reference.Integer]() []row[T] {
	return append(numberRows[T](),
		ternaryRow("MadSat", ops.MadSat[T, ops.Tensor[T], ops.Tensor[T]], reference.MadSat[T]),
		binaryRow("AddSat", ops.AddSat[T, ops.Tensor[T]], reference.AddSat[T]),
		binaryRow("SubSat", ops.SubSat[T, ops.Tensor[T]], reference.SubSat[T]),
		binaryRow("BitAnd", ops.BitAnd[T, ops.Tensor[T]], reference.BitAnd[T]),
		binaryRow("BitOr", ops.BitOr[T, ops.Tensor[T]], reference.BitOr[T]),
		binaryRow("BitXor", ops.BitXor[T, ops.Tensor[T]], reference.BitXor[T]),
		unaryRow("BitNot", ops.BitNot[T], reference.BitNot[T]),
		binaryRow("Lsh", ops.Lsh[T, ops.Tensor[T]], reference.Lsh[T]),
		binaryRow("Rsh", ops.Rsh[T, ops.Tensor[T]], reference.Rsh[T]),
		unaryRow("OnesCount", ops.OnesCount[T], reference.OnesCount[T]),
	)
}

func floatRows[T reference.Float]() []row[T] {
	return append(numberRows[T](),
		binaryRow("Div", ops.Div[T, ops.Tensor[T]], reference.Div[T]),
		unaryRow("Sqrt", ops.Sqrt[T], reference.Sqrt[T]),
	)
}

func castRow[R, T reference.Elem]() row[T] {
	return unaryRow("Cast to "+elemOf[R]{}.String(), ops.Cast[R, T], reference.Cast[R, T])
}

func castRows[T reference.Elem]() []row[T] {
	return []row[T]{
		castRow[bool, T](),
		castRow[uint8, T](), castRow[uint16, T](), castRow[uint32, T](), castRow[uint64, T](), castRow[uint, T](),
		castRow[int8, T](), castRow[int16, T](), castRow[int32, T](), castRow[int64, T](), castRow[int, T](),
		castRow[ops.Float16, T](), castRow[ops.BFloat16, T](), castRow[float32, T](), castRow[float64, T](),
	}
}

func checkRows[T reference.Elem](t *testing.T, d *ops.Device, rows []row[T], a, b, c operand[T]) {
	t.Helper()
	expectations := make([]expectation, len(rows))
	for i, r := range rows {
		expectations[i] = r(a, b, c)
	}
	verify(t, d, expectations...)
}

// checkNumber tests the rows, every cast from T, and literals.
func checkNumber[T reference.Number](t *testing.T, d *ops.Device, rows []row[T]) {
	t.Run(elemOf[T]{}.String(), func(t *testing.T) {
		a, b, c := operandsOf[T](t, d)
		checkRows(t, d, rows, a, b, c)
		x := operandOf(t, d, a.values, castEdges[T]())
		checkRows(t, d, castRows[T](), x, x, x)
		checkLiterals(t, d, operandOf(t, d, edges[T]()))
	})
}

// checkLiterals expects each value of x, as a literal, to act as a tensor of it would.
func checkLiterals[T reference.Number](t *testing.T, d *ops.Device, x operand[T]) {
	t.Helper()
	for _, literal := range x.values {
		copies := slices.Repeat([]T{literal}, len(x.values))
		verify(t, d,
			gives(ops.Minimum(x.tensor, literal), zipped(reference.Minimum[T], x.values, copies)...).about("Minimum with %v", literal),
			gives(ops.Equal(x.tensor, literal), zipped(reference.Equal[T], x.values, copies)...).about("Equal to %v", literal),
		)
	}
}

func TestIntegerOperationsMatchTheReference(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		checkNumber(t, d, integerRows[uint8]())
		checkNumber(t, d, integerRows[int8]())
		checkNumber(t, d, integerRows[uint16]())
		checkNumber(t, d, integerRows[int16]())
		checkNumber(t, d, integerRows[uint32]())
		checkNumber(t, d, integerRows[int32]())
		checkNumber(t, d, integerRows[uint64]())
		checkNumber(t, d, integerRows[int64]())
		checkNumber(t, d, integerRows[uint]())
		checkNumber(t, d, integerRows[int]())
	})
}

func TestFloatOperationsMatchTheReference(t *testing.T) {
	eachLibrary(t, func(t *testing.T, d *ops.Device) {
		checkNumber(t, d, floatRows[ops.Float16]())
		checkNumber(t, d, floatRows[ops.BFloat16]())
		checkNumber(t, d, floatRows[float32]())
		checkNumber(t, d, floatRows[float64]())
	})
}

func TestBoolOperationsMatchTheReference(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := triples([]bool{false, true})
		checkRows(t, d, append(boolRows(), castRows[bool]()...), operandOf(t, d, x[0]), operandOf(t, d, x[1]), operandOf(t, d, x[2]))
	})
}

// checkNearTies tests quotients and roots that lie next to the halfway point between two floats.
func checkNearTies(t *testing.T, d *ops.Device) {
	t.Helper()
	divisors := ordinary[float32](1, sampleSize)
	dividends, squares := make([]float32, sampleSize), make([]float32, sampleSize)
	for i, x := range ordinary[float32](2, sampleSize) {
		halfway := (float64(x) + float64(math.Nextafter32(x, 0))) / 2
		dividends[i] = float32(halfway * float64(divisors[i]))
		squares[i] = float32(halfway * halfway)
	}
	verify(t, d,
		gives(ops.Div(ops.Of(dividends), ops.Of(divisors)), zipped(reference.Div[float32], dividends, divisors)...),
		gives(ops.Sqrt(ops.Of(squares)), mapped(reference.Sqrt[float32], squares)...),
	)
}

func TestQuotientsAndRootsNearTiesRoundCorrectly(t *testing.T) { eachLibrary(t, checkNearTies) }

// These conversions are the ones that depend on the device's own rounding.
func TestInexactConversionsRoundOnceInEveryLibrary(t *testing.T) {
	eachLibrary(t, func(t *testing.T, d *ops.Device) {
		bytes := fromBits[int8](counting[uint64](256))
		const scale, zero = float32(5.0 / 255), 20
		dequantized := make([]float32, len(bytes))
		for i, q := range bytes {
			dequantized[i] = float32(int(q)-zero) * scale
		}
		verify(t, d, slices.Concat(
			toFloats[uint32](), toFloats[int32](), toFloats[uint64](), toFloats[int64](),
			[]expectation{gives(ops.Quantized(ops.Of(bytes), scale, zero), dequantized...)},
		)...)
	})
}

func toFloats[T reference.Integer]() []expectation {
	x := slices.Concat(castEdges[T](), fewBits[T](1, sampleSize))
	return []expectation{
		gives(ops.Cast[float32](ops.Of(x)), converted[float32](x)...),
		gives(ops.Cast[float64](ops.Of(x)), converted[float64](x)...),
	}
}

func TestEveryLibraryHasEveryFunction(t *testing.T) {
	for name, module := range map[string]*spirv.Module{
		"portable": spirv.Portable(), "float32": spirv.Float32(), "float64": spirv.Float64(),
	} {
		for _, f := range op.Funcs() {
			assert.True(t, module.Has(f.Name()), "%s.spv lacks %s", name, f.Name())
		}
	}
}
