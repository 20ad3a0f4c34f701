package inputs

import (
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"covpipe/internal/suite/inputs/csource"
	"covpipe/internal/text"
)

// maxSourceBytes limits all the sources of constants together.
const maxSourceBytes = 16 << 20

// Constants are the literals of a program's sources, and the conditions that they stand in.
type Constants struct{ Hints csource.Hints }

// ReadConstants reads C and C++ sources.
func ReadConstants(paths []string) (Constants, error) {
	sources := make([]csource.Source, len(paths))
	room := maxSourceBytes
	for i, path := range paths {
		source, err := readAtMost(path, room+1)
		if err != nil {
			return Constants{}, err
		}
		room -= len(source)
		if room < 0 {
			return Constants{}, fmt.Errorf("the sources pass the limit of %s at %s; list only those that examine the input",
				humanize.IBytes(maxSourceBytes), path)
		}
		sources[i] = csource.Source{Path: path, Text: source}
	}
	return Constants{csource.Skim(sources...)}, nil
}

func readAtMost(path string, size int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(text.NewReader(file), int64(size)))
}
