//go:build !linux

package process

import "time"

// abandonStart waits a little, so that a start that was only slow is undone before
// this process exits.
func abandonStart(over <-chan struct{}) {
	select {
	case <-over:
	case <-time.After(startPatience):
	}
}
