//go:build !novulkan

package engine

func surveyVulkan() survey { return survey{release: func() {}} }
