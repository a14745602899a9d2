package vk

import (
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"
)

// Message is a warning or an error from the loader, a layer or a driver.
type Message struct {
	ID      string // for a broken rule, its VUID
	Text    string
	Error   bool // false for a warning
	Finding bool // it reports invalid use of Vulkan
}

func (m Message) String() string { return m.Text }

var findings struct {
	sync.Mutex
	count  int
	recent []Message
}

// Findings reports the invalid uses of Vulkan that validation has seen in this
// process: how many there were, and the latest 32, oldest first.
func Findings() (count int, recent []Message) {
	findings.Lock()
	defer findings.Unlock()
	return findings.count, append([]Message(nil), findings.recent...)
}

func addFinding(message Message) {
	findings.Lock()
	defer findings.Unlock()
	findings.count++
	if len(findings.recent) == 32 {
		findings.recent = findings.recent[1:]
	}
	findings.recent = append(findings.recent, message)
}

// purego never frees a callback, so all instances share one, and their
// messages are told apart by a key into listeners.
var (
	messageCallback = sync.OnceValue(func() uintptr { return purego.NewCallback(receiveMessage) })
	listeners       sync.Map
	lastListener    atomic.Uintptr
)

func addListener(onMessage func(Message)) uintptr {
	key := lastListener.Add(1)
	if onMessage != nil {
		listeners.Store(key, onMessage)
	}
	return key
}

func messengerInfo(listener uintptr) *vkDebugUtilsMessengerCreateInfoEXT {
	return &vkDebugUtilsMessengerCreateInfoEXT{
		sType:           typeMessengerCreateInfo,
		messageSeverity: severityWarning | severityError,
		messageType:     messageGeneral | messageValidation | messagePerformance,
		pfnUserCallback: messageCallback(),
		pUserData:       listener,
	}
}

// receiveMessage is a PFN_vkDebugUtilsMessengerCallbackEXT.
func receiveMessage(severity, kind uint32, data *vkDebugUtilsMessengerCallbackDataEXT, listener uintptr) uintptr {
	message := Message{
		ID:      goString(data.pMessageIDName),
		Text:    goString(data.pMessage),
		Error:   severity&severityError != 0,
		Finding: kind&messageValidation != 0,
	}
	if message.Finding {
		addFinding(message)
	}
	if onMessage, ok := listeners.Load(listener); ok {
		onMessage.(func(Message))(message)
	}
	return 0
}
