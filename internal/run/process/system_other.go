//go:build !linux

package process

import (
	"os"
)

const memoryFolder = ""

func widenPipe(*os.File) {}

// CanPreload says whether this system's loader takes covpipe's libraries.
const CanPreload = false

// Inspect reads how a program is linked.
func Inspect(string) (Binary, error) { return Binary{Foreign: true}, nil }
