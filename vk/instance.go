package vk

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"
)

// InstanceOptions configures [NewInstance].
type InstanceOptions struct {
	// Validate turns on the Khronos validation layer, with its synchronization
	// checks. What it finds goes to [Findings]. If the layer is not installed,
	// NewInstance fails with [ErrLayerNotPresent].
	Validate bool

	// OnMessage, if set, receives the warnings and errors of the loader, layers
	// and drivers. It may run on several threads at once, and must neither panic
	// nor call Vulkan.
	OnMessage func(Message)
}

// Instance is a connection to the Vulkan loader.
type Instance struct {
	handle    uintptr
	messenger uint64
	listener  uintptr
	procs     struct {
		DestroyInstance, EnumeratePhysicalDevices, EnumerateDeviceExtensionProperties,
		GetPhysicalDeviceProperties, GetPhysicalDeviceProperties2, GetPhysicalDeviceFeatures,
		GetPhysicalDeviceMemoryProperties, GetPhysicalDeviceQueueFamilyProperties,
		CreateDevice, GetDeviceProcAddr,
		CreateDebugUtilsMessengerEXT, DestroyDebugUtilsMessengerEXT proc
	}
}

// NewInstance opens the loader and creates a Vulkan 1.1 instance. It fails with
// [ErrNoLoader] if there is no loader, and with [ErrIncompatibleDriver] if there
// is no driver.
func NewInstance(options InstanceOptions) (*Instance, error) {
	loader, err := openLoader(loaderNames(runtime.GOOS))
	if err != nil {
		return nil, err
	}
	instance := &Instance{}
	if options.Validate || options.OnMessage != nil {
		instance.listener = addListener(options.OnMessage)
	}
	if err := instance.create(loader, options.Validate); err != nil {
		listeners.Delete(instance.listener)
		if options.Validate && errors.Is(err, ErrLayerNotPresent) {
			return nil, fmt.Errorf("%w (install the Khronos validation layer)", err)
		}
		return nil, err
	}
	loader.resolve(instance.handle, &instance.procs)
	if err := instance.createMessenger(); err != nil {
		instance.Destroy()
		return nil, err
	}
	return instance, nil
}

func (in *Instance) create(loader *proc, validate bool) error {
	var global struct{ CreateInstance, EnumerateInstanceExtensionProperties proc }
	loader.resolve(0, &global)
	available, err := extensionNames(func(count *uint32, items *vkExtensionProperties) error {
		return global.EnumerateInstanceExtensionProperties.try(0, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)))
	})
	if err != nil {
		return err
	}

	var pinner runtime.Pinner
	defer pinner.Unpin()
	info := vkInstanceCreateInfo{
		sType:            typeInstanceCreateInfo,
		pApplicationInfo: pin(&pinner, &vkApplicationInfo{sType: typeApplicationInfo, apiVersion: Version11}),
	}
	var layers, extensions []string
	// Without this the loader hides MoltenVK.
	if slices.Contains(available, extPortabilityEnumeration) {
		extensions = append(extensions, extPortabilityEnumeration)
		info.flags = instanceEnumeratePortability
	}
	if in.listener != 0 {
		// Chained here, the messenger also covers the instance's own creation and destruction.
		extensions = append(extensions, extDebugUtils)
		info.pNext = unsafe.Pointer(pin(&pinner, messengerInfo(in.listener)))
	}
	if validate {
		layers = append(layers, "VK_LAYER_KHRONOS_validation")
		extensions = append(extensions, extValidationFeatures)
		info.pNext = unsafe.Pointer(pin(&pinner, &vkValidationFeaturesEXT{
			sType:                         typeValidationFeatures,
			pNext:                         info.pNext,
			enabledValidationFeatureCount: 1,
			pEnabledValidationFeatures:    pinSlice(&pinner, []uint32{validateSynchronization}),
		}))
	}
	info.enabledLayerCount, info.ppEnabledLayerNames = uint32(len(layers)), pinStrings(&pinner, layers)
	info.enabledExtensionCount, info.ppEnabledExtensionNames = uint32(len(extensions)), pinStrings(&pinner, extensions)
	return global.CreateInstance.try(uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&in.handle)))
}

func (in *Instance) createMessenger() error {
	if in.listener == 0 {
		return nil
	}
	var messenger uint64
	err := in.procs.CreateDebugUtilsMessengerEXT.try(in.handle, uintptr(unsafe.Pointer(messengerInfo(in.listener))), 0, uintptr(unsafe.Pointer(&messenger)))
	if err == nil {
		in.messenger = messenger
	}
	return err
}

// Handle returns the VkInstance.
func (in *Instance) Handle() uintptr { return in.handle }

// Destroy destroys the instance. Its devices must have been destroyed.
func (in *Instance) Destroy() {
	if in == nil || in.handle == 0 {
		return
	}
	if in.messenger != 0 {
		in.procs.DestroyDebugUtilsMessengerEXT.call(in.handle, uintptr(in.messenger), 0)
	}
	in.procs.DestroyInstance.call(in.handle, 0)
	listeners.Delete(in.listener)
	in.handle = 0
}

func extensionNames(list func(*uint32, *vkExtensionProperties) error) ([]string, error) {
	extensions, err := enumerate(list)
	names := make([]string, len(extensions))
	for i := range extensions {
		names[i] = goString(&extensions[i].extensionName[0])
	}
	return names, err
}
