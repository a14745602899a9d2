//go:build novulkan

package engine

import "errors"

func surveyVulkan(func(error)) survey {
	return survey{skipped: []error{errors.New("this program was built with the novulkan tag")}, release: func() {}}
}
