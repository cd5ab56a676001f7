//go:build !linux

package sandbox

import "errors"

func probe() error {
	return errors.New("commands can be confined only on Linux")
}

// Confine fails: this system has no sandbox.
func (Plan) Confine() error { return Available() }
