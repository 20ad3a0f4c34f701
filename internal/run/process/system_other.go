//go:build !linux

package process

import (
	"os"
)

func widenPipe(*os.File) {}

// Inspect reads how a program is linked.
func Inspect(string) (Binary, error) { return Binary{Foreign: true}, nil }
