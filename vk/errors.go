package vk

import (
	"errors"
	"fmt"
)

// ErrNoLoader reports that no Vulkan loader could be opened.
var ErrNoLoader = errors.New("no Vulkan loader")

// Result is a VkResult. Test for one with [errors.Is].
type Result int32

const (
	success    Result = 0 // VK_SUCCESS
	notReady   Result = 1 // VK_NOT_READY
	timedOut   Result = 2 // VK_TIMEOUT
	incomplete Result = 5 // VK_INCOMPLETE
)

// The failures that this package's calls can report.
const (
	ErrOutOfHostMemory      Result = -1          // VK_ERROR_OUT_OF_HOST_MEMORY
	ErrOutOfDeviceMemory    Result = -2          // VK_ERROR_OUT_OF_DEVICE_MEMORY
	ErrInitializationFailed Result = -3          // VK_ERROR_INITIALIZATION_FAILED
	ErrDeviceLost           Result = -4          // VK_ERROR_DEVICE_LOST
	ErrMemoryMapFailed      Result = -5          // VK_ERROR_MEMORY_MAP_FAILED
	ErrLayerNotPresent      Result = -6          // VK_ERROR_LAYER_NOT_PRESENT
	ErrExtensionNotPresent  Result = -7          // VK_ERROR_EXTENSION_NOT_PRESENT
	ErrFeatureNotPresent    Result = -8          // VK_ERROR_FEATURE_NOT_PRESENT
	ErrIncompatibleDriver   Result = -9          // VK_ERROR_INCOMPATIBLE_DRIVER
	ErrTooManyObjects       Result = -10         // VK_ERROR_TOO_MANY_OBJECTS
	ErrFragmentedPool       Result = -12         // VK_ERROR_FRAGMENTED_POOL
	ErrUnknown              Result = -13         // VK_ERROR_UNKNOWN
	ErrOutOfPoolMemory      Result = -1000069000 // VK_ERROR_OUT_OF_POOL_MEMORY
)

var resultText = map[Result]string{
	ErrOutOfHostMemory:      "out of host memory",
	ErrOutOfDeviceMemory:    "out of device memory",
	ErrInitializationFailed: "initialization failed",
	ErrDeviceLost:           "device lost",
	ErrMemoryMapFailed:      "memory map failed",
	ErrLayerNotPresent:      "layer not present",
	ErrExtensionNotPresent:  "extension not present",
	ErrFeatureNotPresent:    "feature not present",
	ErrIncompatibleDriver:   "no compatible driver",
	ErrTooManyObjects:       "too many objects",
	ErrFragmentedPool:       "fragmented pool",
	ErrUnknown:              "unknown error",
	ErrOutOfPoolMemory:      "out of pool memory",
}

func (r Result) Error() string {
	if text, ok := resultText[r]; ok {
		return text
	}
	return fmt.Sprintf("VkResult %d", int32(r))
}

// Error is a failed Vulkan call.
type Error struct {
	Call   string // the C name, such as "vkQueueSubmit"
	Result Result
}

func (e *Error) Error() string { return e.Call + ": " + e.Result.Error() }

// Unwrap returns e.Result.
func (e *Error) Unwrap() error { return e.Result }
