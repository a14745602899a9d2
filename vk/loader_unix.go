//go:build unix

package vk

import (
	"runtime"

	"github.com/ebitengine/purego"
)

func findSymbol(library, symbol string) (uintptr, error) {
	// purego reads the reason for a failure from dlerror, which is per thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return 0, err
	}
	return purego.Dlsym(handle, symbol)
}
