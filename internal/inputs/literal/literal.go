// Package literal finds the numbers and strings in C and C++ sources, which hint at the inputs that matter.
//
// It accepts any text. A wrong hint costs one test, and never a wrong measurement.
package literal

import (
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"covpipe/internal/cc/syntax"
	"covpipe/internal/text"
)

// maxSourceBytes limits all the sources together.
const maxSourceBytes = 16 << 20

// Set holds the literals of a program.
type Set struct {
	// Numbers are in the order of the sources, repeats included. Characters are among them.
	Numbers []Number
	// Compared has those that stand beside a comparison, or after % or case.
	Compared []Number
	// Strings holds each string and character once, with its escapes decoded.
	Strings []string
}

// Read reads the sources of one program. The extension of a path says whether it is C or C++.
func Read(paths []string) (Set, error) {
	var tokens []*syntax.Node
	room := maxSourceBytes
	for _, path := range paths {
		source, err := readAtMost(path, room+1)
		if err != nil {
			return Set{}, err
		}
		room -= len(source)
		if room < 0 {
			return Set{}, fmt.Errorf("the sources pass the limit of %s at %s; list only those that examine the input",
				humanize.IBytes(maxSourceBytes), path)
		}
		tokens = append(tokens, tokensOf(path, source)...)
	}
	return setOf(tokens), nil
}

func readAtMost(path string, size int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(text.NewReader(file), int64(size)))
}
