package suite

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/cause"
	"covpipe/internal/pathname"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// LineTest is the test that gets line, and a line feed, on standard input.
func LineTest(line string) Test {
	stdin := line + "\n"
	// The name shares the memory of the input, which matters in a suite of millions.
	return Test{Name: stdin[:len(line)], Stdin: stdin, Size: int64(len(stdin))}
}

// ReadLines yields a test for each line of a file that is not empty.
func ReadLines(ctx context.Context, root, path string) iter.Seq2[Test, error] {
	return stream(func(emit func(Test) error) error {
		warned := false
		parse := func(line string) (Test, error) { return LineTest(line), nil }
		return readList(ctx, root, path, "empty line", parse, func(t Test) error {
			// It may be an input on purpose, or an empty line that an editor indented.
			if !warned && strings.TrimSpace(t.Name) == "" {
				warned = true
				warning.Addf(ctx, "%s holds only blanks; such a line is a test, so empty it if it is not meant as one", t.Source)
			}
			return emit(t)
		})
	})
}

// ErrNeedsFiles is the kind of error for tests that ReadFiles can load, but a list cannot.
var ErrNeedsFiles = errors.New("the tests must be files of their own")

var (
	errStopped  = errors.New("the consumer has seen enough")
	errNoTest   = errors.New("the line holds no test")
	errLongLine = cause.Errorf(ErrNeedsFiles,
		"the line is longer than the limit of %d MiB; put large inputs in files of their own", MaxLineBytes>>20)
	errTooMany = fmt.Errorf("the suite has more than the limit of %s; split it", text.Count(MaxTests, "test"))
)

// stream turns a function that emits tests and may fail into a sequence.
func stream(produce func(emit func(Test) error) error) iter.Seq2[Test, error] {
	return func(yield func(Test, error) bool) {
		err := produce(func(t Test) error {
			if !yield(t, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Test{}, err)
		}
	}
}

// readList emits the tests of a file that has one a line. filler is what messages call a line that holds no test.
func readList(ctx context.Context, root, path, filler string, parse func(line string) (Test, error), emit func(Test) error) error {
	file, err := openList(ctx, root, path)
	if err != nil {
		return err
	}
	defer file.Close()

	tests, skipped := 0, 0
	err = eachLine(ctx, file, path, func(number int, line []byte) error {
		test, err := Test{}, errNoTest
		if len(line) > 0 {
			test, err = parse(string(line))
		}
		if errors.Is(err, errNoTest) {
			skipped++
			return nil
		}
		test.Source = path + ":" + strconv.Itoa(number)
		if err != nil {
			return fmt.Errorf("%s: %w", test.Source, err)
		}
		tests++
		return emit(test)
	})
	switch {
	case err != nil:
		return err
	case tests+skipped == 0:
		return fmt.Errorf("%s holds no tests: the file is empty", path)
	case tests == 0:
		return fmt.Errorf("%s holds no tests, only %s", path, text.Count(skipped, filler))
	case skipped > 0:
		zerolog.Ctx(ctx).Info().Msgf("%s: skipped %s", path, text.Count(skipped, filler))
	}
	return nil
}

// openList opens a list of tests, unless it is past a limit.
func openList(ctx context.Context, root, path string) (*os.File, error) {
	info, err := os.Stat(pathname.Abs(root, path))
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, fmt.Errorf("%s does not exist; paths are relative to %s", path, root)
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, cause.Errorf(ErrNeedsFiles, "%s is a folder", path)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a pipe or a device, which cannot be read twice; save the tests in a file", path)
	}
	// A smaller file has no room for a line that is too long, or for too many.
	if info.Size() > min(MaxLineBytes/2, MaxTests) {
		if err := checkLimits(ctx, root, path); err != nil {
			return nil, err
		}
	}
	return os.Open(pathname.Abs(root, path))
}

func checkLimits(ctx context.Context, root, path string) error {
	file, err := os.Open(pathname.Abs(root, path))
	if err != nil {
		return err
	}
	defer file.Close()
	filled := 0
	return eachLine(ctx, file, path, func(_ int, line []byte) error {
		if len(line) > 0 {
			filled++
		}
		if filled > MaxTests {
			return fmt.Errorf("%s: %w", path, errTooMany)
		}
		return nil
	})
}

// eachLine visits the lines of r without their ends, numbered from 1.
func eachLine(ctx context.Context, r io.Reader, name string, visit func(number int, line []byte) error) error {
	scanner := text.RawLines(text.NewReader(r), MaxLineBytes)
	number := 1
	for ; scanner.Scan(); number++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := visit(number, scanner.Bytes()); err != nil {
			return err
		}
	}
	if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: %w", name, number, errLongLine)
	} else if err != nil {
		return fmt.Errorf("%s:%d: %w", name, number, err)
	}
	return nil
}
