package measure

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"covpipe/internal/run/process"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/trace"
)

// Task is one test for a Worker.
type Task struct {
	Test suite.Test
	// Env holds NAME=value pairs for this run only. In a forked test they are set after its libraries have loaded.
	Env []string
	// Limits that are not zero replace those of the test and of the settings.
	Limits process.Limits
}

// Observation is all that is learnt from running a test.
type Observation struct {
	Result
	Behaviour
	// CPU is the processor time of the test's own command, and PeakMemory the resident bytes of its largest process.
	CPU        time.Duration
	PeakMemory int64
	// Transcript is what its commands printed, if the pool asks for that. Skipped says that it skipped itself.
	Transcript []byte
	Skipped    bool
	// inputChanged is when the test's corpus file had last been changed, if the executor has looked.
	inputChanged time.Time

	// log is what the sandbox saw, until it is turned into trace.
	log   sandbox.Log
	trace trace.Trace
}

// Behaviour is what a test shows of a program from outside.
type Behaviour struct {
	// Output is a digest of what it printed, if the pool asks for that. It is zero
	// for a test that was stopped at a limit, since how far that got is chance.
	Output [16]byte
	Ending process.Ending
}

// task is a Task on its way through a worker.
type task struct {
	Task
	index int
	// trial decides the executor for the test's program. Without one, the test is a fresh process.
	trial *trial
	// ordinal counts the earlier tasks of that trial.
	ordinal int
}

// reporter takes the observation of the task with this index.
type reporter = func(index int, o Observation) error

// Worker runs one test at a time, with scratch files and processes of its own. It is not safe for concurrent use.
type Worker struct {
	pool *Pool
	name string
	// dir is a scratch folder, in memory where the system allows.
	dir string
	// instances holds the executors that are running, each with the last program that it was asked for.
	instances map[*executor]runningInstance
	// batch holds the limits of the executor which ran last.
	batch batchLimits
}

type runningInstance struct {
	instance
	program, dir string
}

// NewWorker returns a worker. The context of its first Run must last for as long as it is used.
func (p *Pool) NewWorker() (*Worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// Names are of one length, since a program's counts may depend on that.
	name := fmt.Sprintf("%04d", len(p.workers))
	w := &Worker{pool: p, name: name, dir: filepath.Join(p.memory.Dir, name), instances: map[*executor]runningInstance{}}
	w.batch = smallBatches
	p.workers = append(p.workers, w)
	return w, os.MkdirAll(w.dir, 0o700)
}

// Close ends the worker's processes. Closing its pool does so too.
func (w *Worker) Close() {
	for e := range w.instances {
		w.stop(e)
	}
}

// Run runs tasks in order, and calls visit as each ends. After an error the worker must be closed before it runs more.
func (w *Worker) Run(ctx context.Context, tasks []Task, visit func(index int, o Observation) error) error {
	batch := make([]task, len(tasks))
	for i, t := range tasks {
		batch[i] = task{Task: t, index: i}
	}
	if err := w.pool.enrol(ctx, batch); err != nil {
		return err
	}
	err := w.runBatch(ctx, batch, visit)
	for i := 0; err != nil && i < len(batch); i++ {
		// This sample may not have run, and later tasks would then wait for its trial for ever.
		if batch[i].isSample() {
			batch[i].trial.decide(execExecutor)
		}
	}
	return err
}

// RunOne runs a single task.
func (w *Worker) RunOne(ctx context.Context, t Task) (result Observation, err error) {
	err = w.Run(ctx, []Task{t}, keep(&result))
	return result, err
}

func keep(result *Observation) reporter {
	return func(_ int, o Observation) error {
		*result = o
		return nil
	}
}

// runBatch hands over together the tasks that the same executor can run in one go.
func (w *Worker) runBatch(ctx context.Context, batch []task, report reporter) error {
	for len(batch) > 0 {
		first, n := &batch[0], 1
		for first.goesInBatches() && n < len(batch) && batch[n].goesInBatches() && batch[n].trial == first.trial {
			n++
		}
		e, err := first.executor(ctx)
		if err != nil {
			return err
		}
		w.batch = e.batch
		if first.isSample() {
			err = w.runSample(ctx, *first, report)
		} else {
			err = w.runWith(ctx, e, batch[:n], report)
		}
		if err != nil {
			return err
		}
		batch = batch[n:]
	}
	return nil
}

func (t *task) goesInBatches() bool {
	return !t.precedesDecision() && t.Test.Program == "" && t.Test.Dir == "" && len(t.Test.Locks) == 0 && !t.Test.Serial
}

// runWith runs tasks that share a program, a folder and their locks.
func (w *Worker) runWith(ctx context.Context, e *executor, tasks []task, report reporter) error {
	running, err := w.instance(ctx, e, &tasks[0])
	if err != nil {
		return err
	}
	release, err := w.pool.locks.hold(ctx, &tasks[0].Test)
	if err != nil {
		return err
	}
	defer release()
	return running.run(ctx, tasks, report)
}

// instance starts an executor for a task, unless it is running already.
func (w *Worker) instance(ctx context.Context, e *executor, t *task) (instance, error) {
	var program, dir string
	if e != execExecutor {
		program, dir = t.trial.program, w.pool.folder(t.Test.Command)
		if w.pool.isolates(t.Test.Command) {
			dir = w.dir
		}
	}
	if running, ok := w.instances[e]; ok && running.program == program && running.dir == dir {
		return running, nil
	}
	w.stop(e)
	started, err := e.start(ctx, w, program, dir)
	if err != nil && e != execExecutor && ctx.Err() == nil {
		err = e.unusable(program, err)
	}
	if err != nil {
		return nil, err
	}
	w.instances[e] = runningInstance{started, program, dir}
	return started, nil
}

func (w *Worker) stop(e *executor) {
	if running, ok := w.instances[e]; ok {
		running.close()
		delete(w.instances, e)
	}
}
