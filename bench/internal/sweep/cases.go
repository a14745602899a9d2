// Package sweep times every operation on every type and layout, and ranks the
// cases by how far they fall short of the memory limit. It does not check
// results; the tests do that.
package sweep

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The interfaces through which a case is run.
const (
	Run    = "run"    // Device.Run into a device tensor, back to back
	Plan   = "plan"   // Plan.Run likewise
	Item   = "item"   // Tensor.Item, for results of one element
	Values = "values" // Tensor.Values
)

// Interfaces lists the interfaces.
var Interfaces = []string{Run, Plan, Item, Values}

// A Case is an operation on one type and layout, at one size, through one interface.
type Case struct {
	op     operation
	layout layout
	Size   int // bytes in the widest full-size operand
	Via    string
}

// Name returns operation/type/layout.
func (c Case) Name() string { return c.op.name + "/" + c.op.elem + "/" + c.layout.name }

func (c Case) String() string { return fmt.Sprintf("%s %s %s", c.Name(), FormatSize(c.Size), c.Via) }

// Exempt reports whether the case is only reported: these two are bound by arithmetic.
func (c Case) Exempt() bool {
	return c.op.elem == "float64" && (c.op.name == "Div" || c.op.name == "Sqrt")
}

var (
	// typical cases stand for the rest in layouts other than flat.
	typical = regexp.MustCompile(`^(Copy|AbsDiff|Where|FlagHeads|Sum|Max|ArgMax|DistanceL2|MaskedL1|Count|CumSum|Select|RunLengths)/` +
		`(uint8|int16|float32|int64|bool)/`)
	// scaled cases stand for the rest at other sizes and through other interfaces.
	scaled = regexp.MustCompile(`^(AbsDiff/uint8/(flat|rect)|Greater/float32/flat|DistanceLInf/uint8/flat|` +
		`Sum/float32/(flat|last-100)|CumSum/int32/flat|Select/int32/flat)$`)
)

// Cases returns each case whose name matches, at each size through each interface. The order is
// that of importance, for when time runs out: flat and typical cases, then the rest, shuffled.
func Cases(match *regexp.Regexp, sizes []int, interfaces []string) []Case {
	var cases []Case
	for _, op := range operations() {
		for _, l := range op.layouts {
			c := Case{op: op, layout: l}
			if !match.MatchString(c.Name()) {
				continue
			}
			for _, c.Size = range sizes {
				for _, c.Via = range interfaces {
					cases = append(cases, c)
				}
			}
		}
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	byRank := make([][]Case, 3)
	for _, c := range cases {
		byRank[c.rank()] = append(byRank[c.rank()], c)
	}
	return slices.Concat(byRank...)
}

func (c Case) rank() int {
	switch {
	case typical.MatchString(c.Name()):
		return 0
	case c.layout.name == flatLayout.name:
		return 1
	default:
		return 2
	}
}

// Default returns a few matching cases through every interface at sizes from
// 1 KiB to four times large, and then all the other matching cases through Run at size large.
func Default(match *regexp.Regexp, large int) []Case {
	sizes := []int{4 * large, large}
	for _, size := range []int{1 << 10, 30_000, 1 << 20, 6_220_800, 100_000_008} {
		if size < large {
			sizes = append(sizes, size)
		}
	}
	few := slices.DeleteFunc(Cases(scaled, sizes, Interfaces), func(c Case) bool {
		// At the larger sizes, Values would spend the time budget on clearing Go memory.
		return !match.MatchString(c.Name()) || c.Via == Values && c.Size >= large
	})
	slices.SortStableFunc(few, func(a, b Case) int { return cmp.Compare(a.Size, b.Size) })
	rest := slices.DeleteFunc(Cases(match, []int{large}, []string{Run}), func(c Case) bool {
		return scaled.MatchString(c.Name())
	})
	return append(few, rest...)
}

var units = []struct {
	suffix string
	bytes  int
}{{"G", 1 << 30}, {"M", 1 << 20}, {"K", 1 << 10}, {"", 1}}

// FormatSize writes a size with the largest of the binary suffixes K, M and G that divides it.
func FormatSize(bytes int) string {
	unit := 0
	for bytes%units[unit].bytes != 0 {
		unit++
	}
	return fmt.Sprint(bytes/units[unit].bytes, units[unit].suffix)
}

// ParseSize reads what [FormatSize] writes, from 1K to 64G.
func ParseSize(text string) (int, error) {
	for _, unit := range units {
		digits, found := strings.CutSuffix(text, unit.suffix)
		n, err := strconv.Atoi(digits)
		if found && err == nil && n > 0 && n <= 64<<30/unit.bytes && n*unit.bytes >= 1<<10 {
			return n * unit.bytes, nil
		}
	}
	return 0, fmt.Errorf("%q is not a size from 1K to 64G, such as 30000, 64K or 256M", text)
}
