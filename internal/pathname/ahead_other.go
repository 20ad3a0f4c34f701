//go:build !linux

package pathname

// ReadAhead does nothing on this system.
func ReadAhead([]string) {}
