package tests

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// Go cannot loop over types, but it can loop over values that have them. So each
// check that is generic is a method of elemOf or numberOf, and types are listed once.
type (
	elemOf[T reference.Elem]     struct{}
	numberOf[T reference.Number] struct{ elemOf[T] }
)

type elemChecks interface {
	fmt.Stringer
	flags(*testing.T, *ops.Device)
	lengthsAndOffsets(*testing.T, *ops.Device)
	selection(*testing.T, *ops.Device)
}

type numberChecks interface {
	elemChecks
	closeness(*testing.T, *ops.Device)
	cumSums(*testing.T, *ops.Device)
	differences(*testing.T, *ops.Device)
	norms(*testing.T, *ops.Device)
	order(*testing.T, *ops.Device)
	orderedFlags(*testing.T, *ops.Device)
	reductions(*testing.T, *ops.Device)
	randomFormula(*rapid.T, *ops.Device, scale)
}

var everyNumber = []numberChecks{
	numberOf[uint8]{}, numberOf[int8]{}, numberOf[uint16]{}, numberOf[int16]{},
	numberOf[uint32]{}, numberOf[int32]{}, numberOf[uint64]{}, numberOf[int64]{}, numberOf[uint]{}, numberOf[int]{},
	numberOf[ops.Float16]{}, numberOf[ops.BFloat16]{}, numberOf[float32]{}, numberOf[float64]{},
}

func (elemOf[T]) String() string {
	var zero T
	return strings.TrimPrefix(fmt.Sprintf("%T", zero), "half.")
}

// forNumbers runs check for each numeric type. If few are named, a device that
// is not tested thoroughly gets only those.
func forNumbers(check func(numberChecks, *testing.T, *ops.Device), few ...string) func(*testing.T, *ops.Device) {
	return forTypes(everyNumber, check, few)
}

// forElems is forNumbers with bool as well.
func forElems(check func(elemChecks, *testing.T, *ops.Device), few ...string) func(*testing.T, *ops.Device) {
	types := []elemChecks{elemOf[bool]{}}
	for _, number := range everyNumber {
		types = append(types, number)
	}
	return forTypes(types, check, few)
}

func forTypes[C fmt.Stringer](types []C, check func(C, *testing.T, *ops.Device), few []string) func(*testing.T, *ops.Device) {
	return func(t *testing.T, d *ops.Device) {
		for _, checks := range types {
			if few == nil || thorough(d) || slices.Contains(few, checks.String()) {
				t.Run(checks.String(), func(t *testing.T) { check(checks, t, d) })
			}
		}
	}
}
