//go:build !linux

package process

import (
	"errors"
	"os"
)

const memoryFolder = ""

func widenPipe(*os.File) {}

// Preloadable says why a library cannot be preloaded into a program.
func Preloadable(string) error { return errors.New("this system is not Linux") }
