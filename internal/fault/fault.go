// Package fault lets tests replace the result of any Vulkan call that can fail.
package fault

import "sync/atomic"

// Hook is asked before each fallible call, by its C name ("vkQueueSubmit").
// If override is true the driver is not called, and result is the call's
// VkResult: an error, or VK_NOT_READY or VK_TIMEOUT for a fence that never
// signals. A Hook runs on whichever goroutine makes the call.
type Hook func(call string) (result int32, override bool)

var current atomic.Pointer[Hook]

// Set installs hook for the whole process, until restore is called.
func Set(hook Hook) (restore func()) {
	previous := current.Swap(&hook)
	return func() { current.Store(previous) }
}

// Check asks the installed hook, if there is one, about a call.
func Check(call string) (result int32, override bool) {
	hook := current.Load()
	if hook == nil {
		return 0, false
	}
	return (*hook)(call)
}
