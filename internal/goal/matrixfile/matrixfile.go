// Package matrixfile reads and writes coverage matrices as text.
package matrixfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

// Format is a way to write a matrix down.
type Format string

const (
	// Dense has one line for each test, with a 0 or 1 for each goal.
	Dense Format = "dense"
	// CSV has a header of goals and a first column of test names.
	CSV Format = "csv"
	// Sparse has the line "tests goals", and then "cost goal goal ..." for each test.
	Sparse Format = "sparse"
)

// The largest matrix that Read takes.
const (
	MaxTests     = 50_000_000
	MaxGoals     = 16_000_000
	MaxLineBytes = 256 << 20
)

// File is a matrix with what else its file says of the tests.
type File struct {
	Matrix *setcover.Matrix
	Names  []string // nil: none
	Costs  []int64  // nil: all 1
}

// Read reads a matrix, gzipped or not. An empty format is worked out from the
// content. Errors start with name and, where there is one, the line of the mistake.
func Read(ctx context.Context, r io.Reader, name string, format Format) (*File, error) {
	file, err := read(ctx, r, format)
	if mistake, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %s", name, mistake.line, mistake.message)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

func read(ctx context.Context, r io.Reader, format Format) (*File, error) {
	r, err := unzip(r)
	if err != nil {
		return nil, err
	}
	in := newLines(ctx, text.NewReader(r))
	if format == "" {
		format, err = detect(in)
		if err != nil {
			return nil, err
		}
	}
	switch format {
	case Dense:
		return readDense(in)
	case CSV:
		return readCSV(in)
	case Sparse:
		return readSparse(in)
	}
	return nil, fmt.Errorf("unknown format %q: use %s, %s or %s", format, Dense, CSV, Sparse)
}

func unzip(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, 1<<16)
	magic, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return buffered, nil
	}
	unzipped, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, explainRead(err)
	}
	return unzipped, nil
}

// lineError is a mistake in the file's content.
type lineError struct {
	line    int
	message string
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.message) }

func errorAt(line int, format string, args ...any) error {
	return &lineError{line: line, message: fmt.Sprintf(format, args...)}
}

// quote shows a piece of the file in a message.
func quote[T string | []byte](value T) string {
	const most = 40
	if len(value) > most {
		return `"` + text.Printable(string(value[:most])) + `..."`
	}
	return `"` + text.Printable(string(value)) + `"`
}

var errNoTests = errors.New("the file holds no tests")

// checkSize refuses a matrix past the limits.
func checkSize(line int, tests, goals int64) error {
	switch {
	case tests > MaxTests:
		return errorAt(line, "more than the limit of %s: split the matrix", text.Count(MaxTests, "test"))
	case goals > MaxGoals:
		return errorAt(line, "more than the limit of %s: split the matrix", text.Count(MaxGoals, "goal"))
	}
	return nil
}
