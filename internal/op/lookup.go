package op

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/vkops/vkops/half"
	"github.com/vkops/vkops/reference"
)

// A Loop applies a Func to n elements without allocating. It ignores operands
// beyond its arity. dst may be the same memory as an operand of the same size.
type Loop func(dst, a, b, c unsafe.Pointer, n int)

// String returns the name of o within GLSL function names.
func (o Op) String() string { return all.names[o] }

// Arity returns the number of o's operands.
func (o Op) Arity() int { return all.arities[o] }

// Name returns the name of the GLSL function that computes f.
func (f Func) Name() string {
	switch f.Op {
	case Cast, Wrap:
		return f.Op.String() + "_" + f.In.Suffix() + "_" + f.Out.Suffix()
	case Unrank, UnrankDown:
		return f.Op.String() + "_" + f.Out.Suffix()
	}
	return f.Op.String() + "_" + f.In.Suffix()
}

// Operands returns the types of f's operands, or nil if f does not exist.
// The caller must not change them.
func (f Func) Operands() []Type { return all.forms[f].operands }

// Reference returns the Go form of f, or nil if f does not exist.
func (f Func) Reference() Loop { return all.forms[f].loop }

// Funcs returns every Func that exists, sorted by Op, In and Out.
func Funcs() []Func {
	return slices.SortedFunc(maps.Keys(all.forms), func(f, g Func) int {
		return cmp.Or(cmp.Compare(f.Op, g.Op), cmp.Compare(f.In, g.In), cmp.Compare(f.Out, g.Out))
	})
}

var all = newTable()

type table struct {
	names    [opCount]string
	arities  [opCount]int
	forms    map[Func]form
	reducers map[Reduction]form
}

// A form is a reference function with its types erased.
type form struct {
	operands []Type
	out      Type
	loop     Loop
}

func (t *table) def(o Op, name string, forms ...form) {
	t.names[o] = name
	t.also(o, forms...)
}

func (t *table) also(o Op, forms ...form) {
	for _, f := range forms {
		in := f.operands[0]
		if o == Where {
			in = f.operands[1]
		}
		t.arities[o] = len(f.operands)
		t.forms[Func{o, in, f.out}] = f
	}
}

// conversions drops the forms that would convert a type to itself.
func conversions(forms ...form) []form {
	return slices.DeleteFunc(forms, func(f form) bool { return f.operands[0] == f.out })
}

func unary[R, A any](f func([]R, []A)) form {
	return form{[]Type{typeOf[A]()}, typeOf[R](), func(dst, a, _, _ unsafe.Pointer, n int) {
		f(unsafe.Slice((*R)(dst), n), unsafe.Slice((*A)(a), n))
	}}
}

func binary[R, A, B any](f func([]R, []A, []B)) form {
	return form{[]Type{typeOf[A](), typeOf[B]()}, typeOf[R](), func(dst, a, b, _ unsafe.Pointer, n int) {
		f(unsafe.Slice((*R)(dst), n), unsafe.Slice((*A)(a), n), unsafe.Slice((*B)(b), n))
	}}
}

func ternary[R, A, B, C any](f func([]R, []A, []B, []C)) form {
	operands := []Type{typeOf[A](), typeOf[B](), typeOf[C]()}
	return form{operands, typeOf[R](), func(dst, a, b, c unsafe.Pointer, n int) {
		f(unsafe.Slice((*R)(dst), n), unsafe.Slice((*A)(a), n), unsafe.Slice((*B)(b), n), unsafe.Slice((*C)(c), n))
	}}
}

var goTypes = [typeCount]reflect.Type{
	Bool: reflect.TypeFor[bool](),
	U8:   reflect.TypeFor[uint8](),
	I8:   reflect.TypeFor[int8](),
	U16:  reflect.TypeFor[uint16](),
	I16:  reflect.TypeFor[int16](),
	U32:  reflect.TypeFor[uint32](),
	I32:  reflect.TypeFor[int32](),
	U64:  reflect.TypeFor[uint64](),
	I64:  reflect.TypeFor[int64](),
	F16:  reflect.TypeFor[half.Float16](),
	BF16: reflect.TypeFor[half.BFloat16](),
	F32:  reflect.TypeFor[float32](),
	F64:  reflect.TypeFor[float64](),
	U128: reflect.TypeFor[reference.U128](),
	U192: reflect.TypeFor[reference.U192](),
}

func typeOf[T any]() Type { return Type(slices.Index(goTypes[:], reflect.TypeFor[T]())) }
