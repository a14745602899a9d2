package vk

// The comment after each constant is the C expression that it is tested against.

// DeviceType is the kind of a physical device.
type DeviceType uint32

// The kinds of device.
const (
	DeviceOther      DeviceType = 0 // VK_PHYSICAL_DEVICE_TYPE_OTHER
	DeviceIntegrated DeviceType = 1 // VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU
	DeviceDiscrete   DeviceType = 2 // VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
	DeviceVirtual    DeviceType = 3 // VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU
	DeviceCPU        DeviceType = 4 // VK_PHYSICAL_DEVICE_TYPE_CPU
)

// QueueFlags says what a queue family can do.
type QueueFlags uint32

// The abilities of a queue family. One that computes can always transfer.
const (
	QueueGraphics QueueFlags = 0x1 // VK_QUEUE_GRAPHICS_BIT
	QueueCompute  QueueFlags = 0x2 // VK_QUEUE_COMPUTE_BIT
	QueueTransfer QueueFlags = 0x4 // VK_QUEUE_TRANSFER_BIT
)

// MemoryFlags holds the properties of a memory type.
type MemoryFlags uint32

// The properties of a memory type.
const (
	MemoryDeviceLocal  MemoryFlags = 0x1 // VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
	MemoryHostVisible  MemoryFlags = 0x2 // VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT
	MemoryHostCoherent MemoryFlags = 0x4 // VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
	MemoryHostCached   MemoryFlags = 0x8 // VK_MEMORY_PROPERTY_HOST_CACHED_BIT
)

// BufferUsage says what a buffer may be used for.
type BufferUsage uint32

// The uses of a buffer.
const (
	UsageTransferSrc BufferUsage = 0x01 // VK_BUFFER_USAGE_TRANSFER_SRC_BIT
	UsageTransferDst BufferUsage = 0x02 // VK_BUFFER_USAGE_TRANSFER_DST_BIT
	UsageUniform     BufferUsage = 0x10 // VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
	UsageStorage     BufferUsage = 0x20 // VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
)

// Stage is a set of pipeline stages.
type Stage uint32

// The stages that compute work passes through.
const (
	StageTop      Stage = 0x00001 // VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT
	StageCompute  Stage = 0x00800 // VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
	StageTransfer Stage = 0x01000 // VK_PIPELINE_STAGE_TRANSFER_BIT
	StageBottom   Stage = 0x02000 // VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT
	StageHost     Stage = 0x04000 // VK_PIPELINE_STAGE_HOST_BIT
	StageAll      Stage = 0x10000 // VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
)

// Access is a set of kinds of memory access.
type Access uint32

// The kinds of access.
const (
	AccessUniformRead   Access = 0x00008 // VK_ACCESS_UNIFORM_READ_BIT
	AccessShaderRead    Access = 0x00020 // VK_ACCESS_SHADER_READ_BIT
	AccessShaderWrite   Access = 0x00040 // VK_ACCESS_SHADER_WRITE_BIT
	AccessTransferRead  Access = 0x00800 // VK_ACCESS_TRANSFER_READ_BIT
	AccessTransferWrite Access = 0x01000 // VK_ACCESS_TRANSFER_WRITE_BIT
	AccessHostRead      Access = 0x02000 // VK_ACCESS_HOST_READ_BIT
	AccessHostWrite     Access = 0x04000 // VK_ACCESS_HOST_WRITE_BIT
	AccessMemoryRead    Access = 0x08000 // VK_ACCESS_MEMORY_READ_BIT
	AccessMemoryWrite   Access = 0x10000 // VK_ACCESS_MEMORY_WRITE_BIT
)

// CommandUsage says how often a recording may be submitted.
type CommandUsage uint32

// The ways to submit a recording.
const (
	// Reusable allows a new submission once the previous one has finished.
	Reusable CommandUsage = 0 // (VkCommandBufferUsageFlags)0
	// OneTime allows one submission.
	OneTime CommandUsage = 0x1 // VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
	// Simultaneous allows a new submission while earlier ones are pending.
	Simultaneous CommandUsage = 0x4 // VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
)

// Independence says which float widths may have a float-control mode of their own.
type Independence uint32

// The degrees of independence.
const (
	Independent32BitOnly Independence = 0 // VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY
	IndependentAll       Independence = 1 // VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL
	IndependentNone      Independence = 2 // VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE
)

// Version11 is the version of Vulkan that this package uses.
const Version11 Version = 1<<22 | 1<<12 // VK_API_VERSION_1_1

// WholeSize is the size of a range that runs to the end of its buffer.
const WholeSize = -1 // VK_WHOLE_SIZE

// ExtFloatControls is the device extension that shaders need to declare the modes of [FloatControls].
const ExtFloatControls = "VK_KHR_shader_float_controls" // VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME

const (
	extDebugUtils             = "VK_EXT_debug_utils"             // VK_EXT_DEBUG_UTILS_EXTENSION_NAME
	extValidationFeatures     = "VK_EXT_validation_features"     // VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME
	extPortabilityEnumeration = "VK_KHR_portability_enumeration" // VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME
	extPortabilitySubset      = "VK_KHR_portability_subset"      // VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME
	extMaintenance4           = "VK_KHR_maintenance4"            // VK_KHR_MAINTENANCE_4_EXTENSION_NAME
)

const (
	instanceEnumeratePortability = 0x1    // VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR
	validateSynchronization      = 4      // VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
	severityWarning              = 0x0100 // VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT
	severityError                = 0x1000 // VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT
	messageGeneral               = 0x1    // VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT
	messageValidation            = 0x2    // VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT
	messagePerformance           = 0x4    // VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT
	heapDeviceLocal              = 0x1    // VK_MEMORY_HEAP_DEVICE_LOCAL_BIT
	shaderStageCompute           = 0x20   // VK_SHADER_STAGE_COMPUTE_BIT
	bindPointCompute             = 1      // VK_PIPELINE_BIND_POINT_COMPUTE
	descriptorUniformBuffer      = 6      // VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
	descriptorStorageBuffer      = 7      // VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
	poolResetCommandBuffer       = 0x2    // VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT
	fenceSignaled                = 0x1    // VK_FENCE_CREATE_SIGNALED_BIT
	queryTimestamp               = 2      // VK_QUERY_TYPE_TIMESTAMP
	queryResult64                = 0x1    // VK_QUERY_RESULT_64_BIT
)

const (
	typeApplicationInfo               = 0          // VK_STRUCTURE_TYPE_APPLICATION_INFO
	typeInstanceCreateInfo            = 1          // VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO
	typeDeviceQueueCreateInfo         = 2          // VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO
	typeDeviceCreateInfo              = 3          // VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO
	typeSubmitInfo                    = 4          // VK_STRUCTURE_TYPE_SUBMIT_INFO
	typeMemoryAllocateInfo            = 5          // VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO
	typeFenceCreateInfo               = 8          // VK_STRUCTURE_TYPE_FENCE_CREATE_INFO
	typeQueryPoolCreateInfo           = 11         // VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO
	typeBufferCreateInfo              = 12         // VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO
	typeShaderModuleCreateInfo        = 16         // VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO
	typePipelineShaderStageCreateInfo = 18         // VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO
	typeComputePipelineCreateInfo     = 29         // VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO
	typePipelineLayoutCreateInfo      = 30         // VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO
	typeDescriptorSetLayoutCreateInfo = 32         // VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO
	typeDescriptorPoolCreateInfo      = 33         // VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO
	typeDescriptorSetAllocateInfo     = 34         // VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO
	typeWriteDescriptorSet            = 35         // VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET
	typeCommandPoolCreateInfo         = 39         // VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO
	typeCommandBufferAllocateInfo     = 40         // VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO
	typeCommandBufferBeginInfo        = 42         // VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO
	typeMemoryBarrier                 = 46         // VK_STRUCTURE_TYPE_MEMORY_BARRIER
	typeProperties2                   = 1000059001 // VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2
	typeMessengerCreateInfo           = 1000128004 // VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT
	typeMaintenance3Properties        = 1000168000 // VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES
	typeFloatControlsProperties       = 1000197000 // VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES
	typeValidationFeatures            = 1000247000 // VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT
	typeMaintenance4Properties        = 1000413001 // VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES
)
