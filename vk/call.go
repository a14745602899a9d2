package vk

import (
	"errors"
	"reflect"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/vkops/vkops/internal/fault"
)

// proc is one Vulkan function.
//
// A pointer passed as a uintptr goes stale if it points into a stack that then
// moves. call, status and try prevent that by moving its target to the heap,
// provided that uintptr(unsafe.Pointer(p)) is written in their argument list; that
// costs allocations. Their fast forms allocate nothing, and take only addresses
// inside objects that are on the heap already and that the caller keeps alive.
type proc struct {
	name    string
	address uintptr
}

// argumentLists keeps fastCall's arguments off the allocator: SyscallN makes the
// slice that it is given escape. vkCmdPipelineBarrier has the longest list.
var argumentLists = sync.Pool{New: func() any { return new([10]uintptr) }}

func (p *proc) fastCall(args ...uintptr) uintptr {
	list := argumentLists.Get().(*[10]uintptr)
	copy(list[:], args)
	result, _, _ := purego.SyscallN(p.address, list[:len(args)]...)
	argumentLists.Put(list)
	return result
}

// fastStatus is the one way to call a function that can fail.
func (p *proc) fastStatus(args ...uintptr) Result {
	if result, override := fault.Check(p.name); override {
		return Result(result)
	}
	return Result(p.fastCall(args...))
}

func (p *proc) fastTry(args ...uintptr) error {
	return p.check(p.fastStatus(args...))
}

//go:uintptrescapes
func (p *proc) call(args ...uintptr) uintptr {
	return p.fastCall(args...)
}

//go:uintptrescapes
func (p *proc) status(args ...uintptr) Result {
	return p.fastStatus(args...)
}

//go:uintptrescapes
func (p *proc) try(args ...uintptr) error {
	return p.fastTry(args...)
}

func (p *proc) check(result Result) error {
	if result == success {
		return nil
	}
	return &Error{Call: p.name, Result: result}
}

// ready interprets the result of a call that may find its work unfinished.
func (p *proc) ready(result Result) (bool, error) {
	if result == notReady || result == timedOut {
		return false, nil
	}
	return result == success, p.check(result)
}

// resolve fills a struct of procs, whose fields are named as in C less the "vk".
// p is vkGetInstanceProcAddr or vkGetDeviceProcAddr. Functions that the driver
// lacks get the address 0.
func (p *proc) resolve(owner uintptr, table any) {
	for field, value := range reflect.ValueOf(table).Elem().Fields() {
		name := "vk" + field.Name
		address := p.call(owner, uintptr(unsafe.Pointer(cString(name))))
		value.Set(reflect.ValueOf(proc{name: name, address: address}))
	}
}

// enumerate asks for a count and then for the items, again if the count grew in between.
func enumerate[T any](list func(count *uint32, items *T) error) ([]T, error) {
	for {
		var count uint32
		if err := list(&count, nil); err != nil || count == 0 {
			return nil, err
		}
		items := make([]T, count)
		err := list(&count, &items[0])
		if err == nil {
			return items[:count], nil
		}
		if !errors.Is(err, incomplete) {
			return nil, err
		}
	}
}

// pin returns p, pinned, as Go requires of a pointer stored in memory that C reads.
func pin[T any](pinner *runtime.Pinner, p *T) *T {
	pinner.Pin(p)
	return p
}

// pinSlice returns the pinned address of the first item, or nil if there is none.
func pinSlice[T any](pinner *runtime.Pinner, items []T) *T {
	if len(items) == 0 {
		return nil
	}
	return pin(pinner, &items[0])
}

func pinStrings(pinner *runtime.Pinner, names []string) **byte {
	pointers := make([]*byte, len(names))
	for i, name := range names {
		pointers[i] = pin(pinner, cString(name))
	}
	return pinSlice(pinner, pointers)
}

func cString(s string) *byte {
	return &append([]byte(s), 0)[0]
}

func goString(p *byte) string {
	if p == nil {
		return ""
	}
	length := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(p), length)) != 0 {
		length++
	}
	return string(unsafe.Slice(p, length))
}

func cBool(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
