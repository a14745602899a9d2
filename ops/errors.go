package ops

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/vkops/vkops/internal/expr"
)

// Causes of an [Error], for use with [errors.Is].
var (
	ErrShape    = expr.ErrShape    // shapes or axes do not fit together, or a size is too large
	ErrRange    = expr.ErrRange    // a literal, an option or a position is out of range
	ErrReadOnly = expr.ErrReadOnly // the destination cannot be written
	ErrClosed   = expr.ErrClosed   // a tensor, plan or device is closed, or the zero value
	ErrMemory   = expr.ErrMemory   // the device's memory is full; the device still works
	ErrDevice   = expr.ErrDevice   // a device is missing, has failed, or is not the tensor's
)

// An Error records the call that failed, which may be long before the call
// that reports it.
type Error struct {
	Op  string // such as "AbsDiff"
	Pos string // the caller's file:line
	Err error
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s: %v", e.Pos, e.Op, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// blame attributes err to the call in progress, unless an earlier one has it.
func blame(name string, err error) error {
	if err == nil {
		return nil
	}
	return blameAt(name, "", err)
}

func blameAt(name, pos string, err error) error {
	//nolint:errorlint // a context's own error passes as it is, but not one stored in a tensor
	if _, blamed := errors.AsType[*Error](err); blamed || err == context.Canceled || err == context.DeadlineExceeded {
		return err
	}
	if pos == "" {
		pos = caller()
	}
	return &Error{Op: name, Pos: pos, Err: err}
}

// caller returns the place from which this package was called.
func caller() string {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for {
		frame, more := frames.Next()
		inside := strings.HasPrefix(frame.Function, "github.com/vkops/vkops/ops.") ||
			strings.HasPrefix(frame.Function, "github.com/vkops/vkops/internal/")
		if !inside || !more {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
}

// result returns n as the result of the named call.
func result[R Elem](name string, n *expr.Node) Tensor[R] {
	if n.Err != nil {
		n = expr.Fail(blame(name, n.Err))
	}
	return Tensor[R]{n}
}

// derive returns build(args) as the result of the named call. If a shape is not
// known yet, it leaves the building to Run; see expr.Defer for counts.
func derive[R Elem](name string, build expr.Builder, args []*expr.Node, counts ...int) Tensor[R] {
	if failed := expr.Failed(args...); failed != nil {
		return result[R](name, failed)
	}
	var given [3]*expr.Node
	for i, arg := range args {
		if given[i] = arg; arg.Shape.Known() {
			continue
		}
		pos := caller()
		later := func(a, b, c *expr.Node) *expr.Node {
			n := build(a, b, c)
			if n.Err != nil {
				return expr.Fail(blameAt(name, pos, n.Err))
			}
			return n
		}
		return Tensor[R]{expr.Defer(typeOf[R](), later, args, counts...)}
	}
	return result[R](name, build(given[0], given[1], given[2]))
}

// nodes shortens the argument lists of derive.
func nodes(args ...*expr.Node) []*expr.Node { return args }
