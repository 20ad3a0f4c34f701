package measure

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/run/process"
	"covpipe/internal/suite"
	"covpipe/internal/trace"
)

// persistentExecutor runs many inputs of a fuzz target in one process. The fuzz driver
// reads the counters and restores the memory after each, and stops at an input that goes wrong in
// any way. That input is then run as a fresh process, and a new process takes the rest.
var persistentExecutor = &executor{
	mode: Persistent, title: "persistent mode", batch: batchLimits{tests: 4096, bytes: 64 << 20, time: 250 * time.Millisecond},
	check: checkPersistent,
	start: startPersistent,
}

// What the fuzz driver reads from its environment. It exits with rejectedStatus for an input that the target rejects.
const (
	batchVariable    = "COVPIPE_BATCH"
	rejectedVariable = "COVPIPE_REJECTED_STATUS"
	rejectedStatus   = 113
)

var rejection = process.Ending{Kind: process.Exited, Code: rejectedStatus}

// mostBatchInputs bounds the files that a batch reads, all of which are stored with each of its tests.
const mostBatchInputs = 64

// errNoFuzzTarget is not logged under Auto, since it holds for most programs.
var errNoFuzzTarget = errors.New("it takes a fuzz target, which has LLVMFuzzerTestOneInput and no main, and a suite of files or lines")

// fuzzes reports whether each test of the program is one input of a fuzz target.
func fuzzes(p *build.Program, program string, form suite.Form) bool {
	return slices.Contains(p.FuzzTargets, program) && form.IsFile()
}

func checkPersistent(p *Pool, program string) error {
	binary, err := process.Inspect(p.actual(program))
	switch {
	case !fuzzes(p.program, program, p.config.Form) || !p.config.Counters:
		return errNoFuzzTarget
	case err != nil:
		return err
	case binary.Foreign:
		return errors.New("this system is not Linux")
	case p.Isolate:
		return errors.New("each test is to have a folder of its own")
	case slices.ContainsFunc(p.Args, func(arg string) bool { return arg != fileMark && !strings.HasPrefix(arg, "-") }):
		return errors.New("its arguments name further inputs")
	}
	return nil
}

// persistent is the instance of persistentExecutor. Each of its processes is one request to a server of its own.
type persistent struct {
	*serverInstance
	program  string
	counters *counterMap
}

func startPersistent(ctx context.Context, w *Worker, program, _ string) (instance, error) {
	s, err := w.launch(ctx)
	if err != nil {
		return nil, err
	}
	e := &persistent{serverInstance: s, program: program}
	e.counters, err = w.pool.counterMap(Persistent, program, func(marking *counterMap, visit func(*process.Outcome) error) error {
		r := e.request(marking, nil, 0)
		r.Capture, r.Keep = process.Stderr, wholeOutput
		return s.runOnce(r, visit)
	})
	if err != nil {
		s.close()
		return nil, err
	}
	return e, nil
}

func (e *persistent) resultsPath() string { return filepath.Join(e.dir, "results") }

// request makes the file that persistent.c reads. It holds 64-bit numbers, and strings behind their
// lengths: the paths of the counter map and of the results, the number of inputs, the memory limit, and the largest file's size.
// Then each input is a file's size and its path, or else the largest number and the input itself.
func (e *persistent) request(counters *counterMap, tasks []task, repeat int) process.Request {
	p := e.pool
	var batch []byte
	number := func(n uint64) { batch = binary.NativeEndian.AppendUint64(batch, n) }
	text := func(s, end string) {
		number(uint64(len(s) + len(end)))
		batch = append(append(batch, s...), end...)
	}
	largest := int64(0)
	for i := range tasks {
		largest = max(largest, tasks[i].Test.Size)
	}
	text(counters.path, "\x00")
	text(e.resultsPath(), "\x00")
	number(uint64(len(tasks) * repeat))
	number(uint64(p.Memory))
	number(uint64(largest))
	for i := range len(tasks) * repeat {
		if t := &tasks[i/repeat].Test; t.File != "" && t.Content == "" {
			number(uint64(t.Size))
			text(p.corpusFile(*t), "\x00")
		} else {
			number(math.MaxUint64)
			text(cmp.Or(t.Content, t.Stdin), "")
		}
	}
	options := slices.DeleteFunc(slices.Clone(p.Args), func(arg string) bool { return strings.Contains(arg, fileMark) })
	return process.Request{
		Path: e.program, Argv: append([]string{e.program}, options...), Dir: p.dir,
		// A function that was bound on its first call would be bound again for each input.
		Env: []string{batchVariable + "=" + e.inputPath(), "LD_BIND_NOW=1"},
		// With the time of one test for the whole process, no input that finishes has taken too long.
		Input: string(batch), Limits: process.Limits{Timeout: p.Timeout, Memory: p.Memory},
	}
}

func (e *persistent) run(ctx context.Context, tasks []task, report reporter) error {
	// A process should spend little of its time on starting.
	e.batch.time = max(e.batch.time, 20*e.counters.startup)
	for len(tasks) > 0 {
		seen, err := e.runProcess(ctx, tasks)
		if errors.Is(err, errSpoiled) && len(tasks) > 1 {
			// Halving the batch finds the input that is to blame.
			if err := e.run(ctx, tasks[:len(tasks)/2], report); err != nil {
				return err
			}
			return e.run(ctx, tasks[len(tasks)/2:], report)
		}
		if err != nil && !errors.Is(err, errSpoiled) {
			return err
		}
		for i, o := range seen {
			if err := report(tasks[i].index, o); err != nil {
				return err
			}
		}
		if len(seen) == len(tasks) {
			return nil
		}
		if err := e.serverInstance.run(ctx, tasks[len(seen):][:1], report); err != nil {
			return err
		}
		tasks = tasks[len(seen)+1:]
	}
	return nil
}

// errSpoiled says that something went wrong in a process, and that no one input can be blamed.
var errSpoiled = errors.New("the results of a process cannot be used")

// runProcess returns the observations of those first tasks that one process got through.
func (e *persistent) runProcess(ctx context.Context, tasks []task) (seen []Observation, err error) {
	repeat := e.pool.Repeat
	var read trace.Trace
	var clean bool
	err = e.runOnce(e.request(e.counters, tasks, repeat), func(o *process.Outcome) error {
		read = e.traceOf(ctx, &suite.Test{}, o.Log)
		clean = o.Ending == process.Ending{Kind: process.Exited} && len(o.Files) == 0
		return nil
	})
	if err != nil {
		return nil, err
	}
	seen, err = e.readResults(len(tasks), repeat, read)
	if err == nil && (len(seen) == len(tasks) && !clean || len(read.Inputs) > mostBatchInputs && len(tasks) > 1) {
		return nil, errSpoiled
	}
	return seen, err
}

// readResults reads, for each run, its nanoseconds, when its file was last changed, and its profile behind its length.
// An input that came in the batch counts as never changed. A rejected input has an empty profile.
func (e *persistent) readResults(tasks, repeat int, read trace.Trace) ([]Observation, error) {
	data, err := readComplete(e.resultsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err := errors.Join(err, os.Remove(e.resultsPath())); err != nil {
		return nil, err
	}
	const headSize = 24
	seen, o := make([]Observation, 0, tasks), Observation{trace: read}
	for run := 1; run <= tasks*repeat && len(data) >= headSize; run++ {
		took, size := binary.NativeEndian.Uint64(data), binary.NativeEndian.Uint64(data[16:])
		if size > uint64(len(data)-headSize) {
			break
		}
		profile, err := e.counters.Profile(data[headSize:][:size:size])
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errSpoiled, err)
		}
		o.inputChanged = time.Unix(0, int64(binary.NativeEndian.Uint64(data[8:])))
		data = data[headSize+size:]
		o.add(profile)
		o.Time += time.Duration(took)
		if run%repeat == 0 {
			seen, o = append(seen, o.finish(repeat)), Observation{trace: read}
		}
	}
	return seen, nil
}

// readComplete reads the part of the results that is complete. The file starts with its length, and a number for the driver.
func readComplete(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var head struct{ Length, _ uint64 }
	if binary.Read(file, binary.NativeEndian, &head) != nil {
		return nil, nil // The process ended before its first input.
	}
	if info, err := file.Stat(); err != nil || head.Length > uint64(info.Size()) {
		return nil, errSpoiled
	}
	data := make([]byte, head.Length)
	_, err = io.ReadFull(file, data)
	return data, err
}
