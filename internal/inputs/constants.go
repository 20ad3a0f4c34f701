package inputs

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"

	"covpipe/internal/text"
)

// Constants are the literals of a program's sources.
type Constants struct {
	ints []int64
}

// ReadConstants finds the literals of C and C++ sources.
func ReadConstants(paths []string) (Constants, error) {
	var c Constants
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return c, fmt.Errorf("reading `constants`: %w", err)
		}
		source, err := io.ReadAll(text.NewReader(file))
		file.Close()
		if err != nil {
			return c, fmt.Errorf("reading `constants`: %w", err)
		}
		for _, digits := range regexp.MustCompile(`\b\d+\b`).FindAll(source, -1) {
			if n, err := strconv.ParseInt(string(digits), 0, 64); err == nil {
				c.ints = append(c.ints, n)
			}
		}
	}
	return c, nil
}
