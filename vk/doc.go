// Package vk is a thin wrapper of the compute part of Vulkan 1.1. It needs no
// cgo: it finds the Vulkan loader at run time on 64-bit Linux, Windows and macOS.
//
// Each method makes the Vulkan call of the same name and adds no checks, so
// Vulkan's valid-usage rules are the caller's to keep. Develop with
// [InstanceOptions].Validate on. Sizes and offsets are in bytes.
//
// # Lifetimes
//
// Nothing is freed by the garbage collector. Destroy each object once the
// device has finished with it, and before the object that made it. Destroy does
// nothing on a nil or already destroyed object. Use objects through the
// pointers that this package returns, and never copy them.
//
// Handle methods give the raw Vulkan handles, for use with other bindings.
//
// # Concurrency
//
// The package takes no locks. As in Vulkan, only one goroutine at a time may use
//   - a [Queue], which includes [Device.WaitIdle];
//   - a [CommandPool] and all of its command buffers, also while recording;
//   - a [DescriptorPool], or one [DescriptorSet] for an update;
//   - a [Fence], to submit or reset it;
//   - a [Memory], to map or unmap it, or a [Buffer], to bind it;
//   - any object, to destroy it.
//
// Creating objects needs no lock. Many goroutines may poll or wait for one fence,
// but not while another submits or resets it. No call is tied to an
// operating-system thread.
//
// Recording commands, updating descriptor sets, submitting and the fence calls
// allocate no Go memory once warm.
package vk
