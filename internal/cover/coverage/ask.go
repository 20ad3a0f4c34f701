package coverage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/subprocess"
	"covpipe/internal/text"
)

// gcovMode is one way to run gcov.
type gcovMode struct {
	flags  []string
	read   func(io.Reader) (*gcov.Report, error)
	starts gcov.Starts
}

var (
	countModes = map[toolchain.Family]gcovMode{
		toolchain.GCC:   {flags: []string{"--json-format"}, read: gcov.ReadJSON},
		toolchain.Clang: {flags: []string{"-c"}, read: gcov.ReadText, starts: gcov.TopStarts},
	}
	percentModes = map[toolchain.Family]gcovMode{
		toolchain.GCC:   {read: gcov.ReadText, starts: gcov.SpreadStarts},
		toolchain.Clang: {read: gcov.ReadText},
	}
)

// AskGcov has the toolchain's own gcov count the .gcda files under prefix. Every
// figure comes from gcov; the decoder only says where in the table it belongs.
// Taken100 is filled only if asked for. progress is told how many of the objects are done.
func (d *Decoder) AskGcov(ctx context.Context, prefix string, taken100 bool, progress func(done, total int)) (Counts, error) {
	// Whatever a killed run leaves here is swept away with the counters.
	dir, err := os.MkdirTemp(prefix, "gcov-")
	if err != nil {
		return Counts{}, err
	}
	defer os.RemoveAll(dir)
	q := &gcovQuery{Decoder: d, dir: dir, prefix: prefix, taken100: taken100, tally: newTally(d.table)}
	if err := q.writePlaceholders(); err != nil {
		return Counts{}, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var inScope []int
	for i, o := range d.objects {
		if len(o.functions) > 0 {
			inScope = append(inScope, i)
		}
	}
	var done atomic.Int64
	progress(0, len(inScope))
	for _, i := range inScope {
		group.Go(func() error {
			err := q.askObject(ctx, i)
			progress(int(done.Add(1)), len(inScope))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Counts{}, err
	}
	var counts Counts
	q.tally.drain(&counts)
	return counts, nil
}

// gcovQuery is one call of AskGcov.
type gcovQuery struct {
	*Decoder
	dir, prefix string
	taken100    bool

	mutex sync.Mutex
	tally *tally
}

// highestLine bounds line numbers, since gcov takes memory for every line up to a file's last.
const highestLine = 10_000_000

func (q *gcovQuery) writePlaceholders() error {
	for file, last := range q.lastLines {
		if last > highestLine {
			return fmt.Errorf("gcov cannot be asked about line %d, as the limit is %d; lower the number in its #line directive",
				last, highestLine)
		}
		if err := os.WriteFile(filepath.Join(q.dir, gcov.Placeholder(file)), bytes.Repeat([]byte(" \n"), last), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// askObject gives gcov one object at a time, since it would merge several in ways of its own.
func (q *gcovQuery) askObject(ctx context.Context, i int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	path := filepath.Join(q.prefix, q.program.Objects[i].Counters)
	counters, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // no test loaded the object
	} else if err != nil {
		return err
	}
	notes, data, err := readNotes(q.program.Objects[i])
	if err != nil {
		return err
	}
	// Some gcovs take a truncated or stale file for zeros.
	if _, err := notes.AppendProfile(nil, i, counters); err != nil {
		return fmt.Errorf("%s: %w", text.Printable(path), err)
	}
	o, base := &q.objects[i], filepath.Join(q.dir, fmt.Sprint("object-", i))
	if err := os.WriteFile(base+".gcda", counters, 0o666); err != nil {
		return err
	}
	ask := func(mode gcovMode, add func(*object, *gcov.Report) error) error {
		if err := os.WriteFile(base+".gcno", notes.WithPlaceholders(data, o.files, mode.starts), 0o666); err != nil {
			return err
		}
		report, err := q.run(ctx, mode, filepath.Base(base)+".gcda")
		if err == nil {
			q.mutex.Lock()
			defer q.mutex.Unlock()
			err = add(o, report)
		}
		if err != nil {
			return fmt.Errorf("%s on %s: %w", q.program.Gcov.Version, text.Printable(filepath.Base(path)), err)
		}
		return nil
	}
	counting := countModes[q.program.Compiler.Family]
	if len(q.table.Conditions) > 0 {
		counting.flags = slices.Concat(counting.flags, []string{"--conditions"})
	}
	if err := ask(counting, q.addCounts); err != nil || !q.taken100 {
		return err
	}
	return ask(percentModes[q.program.Compiler.Family], q.addPercentages)
}

func (q *gcovQuery) run(ctx context.Context, mode gcovMode, counters string) (*gcov.Report, error) {
	words := slices.Concat(q.program.Gcov.Command, []string{"-b", "-t"}, mode.flags, []string{counters})
	output, err := subprocess.Command{Words: words, Dir: q.dir, Env: toolchain.Environment()}.Output(ctx)
	if err != nil {
		return nil, err
	}
	report, err := mode.read(bytes.NewReader(output))
	if err != nil {
		return nil, fmt.Errorf("its output cannot be read: %w", err)
	}
	return report, nil
}
