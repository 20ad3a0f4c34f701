package coverage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/text"
)

// question is one way to run gcov.
type question struct {
	flags  []string
	read   func(io.Reader) (*gcov.Report, error)
	starts gcov.Starts
}

var (
	countQuestions = map[toolchain.Family]question{
		toolchain.GCC:   {flags: []string{"--json-format"}, read: gcov.ReadJSON},
		toolchain.Clang: {flags: []string{"-c"}, read: gcov.ReadText, starts: gcov.TopStarts},
	}
	percentQuestions = map[toolchain.Family]question{
		toolchain.GCC:   {read: gcov.ReadText, starts: gcov.SpreadStarts},
		toolchain.Clang: {read: gcov.ReadText},
	}
)

// AskGcov has the toolchain's own gcov count the .gcda files under prefix. Every
// figure comes from gcov; the decoder only says where in the table it belongs.
// Taken100 is filled only if asked for.
func (d *Decoder) AskGcov(ctx context.Context, prefix string, taken100 bool) (Counts, error) {
	// Whatever a killed run leaves here is swept away with the counters.
	dir, err := os.MkdirTemp(prefix, "gcov-")
	if err != nil {
		return Counts{}, err
	}
	defer os.RemoveAll(dir)
	q := &inquiry{Decoder: d, dir: dir, prefix: prefix, taken100: taken100, tally: newTally(d.table)}
	if err := q.writeStandIns(); err != nil {
		return Counts{}, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, o := range d.objects {
		if len(o.routines) > 0 {
			group.Go(func() error { return q.askObject(ctx, i) })
		}
	}
	if err := group.Wait(); err != nil {
		return Counts{}, err
	}
	return q.tally.drain(), nil
}

// inquiry is one call of AskGcov.
type inquiry struct {
	*Decoder
	dir, prefix string
	taken100    bool

	mutex sync.Mutex
	tally *tally
}

// highestLine bounds line numbers, since gcov takes memory for every line up to a file's last.
const highestLine = 10_000_000

func (q *inquiry) writeStandIns() error {
	for file, last := range q.lastLines {
		if last > highestLine {
			return fmt.Errorf("gcov cannot be asked about line %d, as the limit is %d; lower the number in its #line directive", last, highestLine)
		}
		if err := os.WriteFile(filepath.Join(q.dir, gcov.StandIn(file)), bytes.Repeat([]byte(" \n"), last), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// askObject gives gcov one object at a time, since it would merge several in ways of its own.
func (q *inquiry) askObject(ctx context.Context, i int) error {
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
	ask := func(what question, add func(*object, *gcov.Report) error) error {
		if err := os.WriteFile(base+".gcno", notes.WithStandIns(data, o.files, what.starts), 0o666); err != nil {
			return err
		}
		report, err := q.run(ctx, what, filepath.Base(base)+".gcda")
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
	if err := ask(countQuestions[q.program.Compiler.Family], q.addCounts); err != nil || !q.taken100 {
		return err
	}
	return ask(percentQuestions[q.program.Compiler.Family], q.addPercentages)
}

func (q *inquiry) run(ctx context.Context, what question, counters string) (*gcov.Report, error) {
	words := slices.Concat(q.program.Gcov.Command, []string{"-b", "-t"}, what.flags, []string{counters})
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	var complaints strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = q.dir, toolchain.Environment(), &complaints, time.Second
	output, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("%w: %s", err, strings.TrimSpace(complaints.String()))
	}
	report, err := what.read(bytes.NewReader(output))
	if err != nil {
		return nil, fmt.Errorf("its output cannot be read: %w", err)
	}
	return report, nil
}
