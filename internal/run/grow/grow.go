// Package grow searches for the inputs that take a program's branches, by running it.
//
// Several lanes search side by side. Some try generated inputs, some mutate the
// inputs that reached something new, and most pursue one comparison that has
// always gone the same way, steered by the gap between its operands.
//
// In each round every lane proposes one input. The inputs run in parallel, and
// the lanes then see their results one after another. So the search does not
// depend on the number of workers, nor on which run ends first.
package grow

import (
	"context"
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rs/zerolog"

	"covpipe/internal/run/sancov"
	"covpipe/internal/suite/inputs"
	"covpipe/internal/warning"
)

// MaxInputBytes is the length of the longest input that a search can handle.
const MaxInputBytes = 64 << 10

// maxTimeouts ends the search of a program that sleeps or waits, which no limit of steps can cut short.
const maxTimeouts = 16

// Job describes a search.
type Job struct {
	sancov.Config
	Fields []inputs.Field
	Seed   uint64
	// Runs is how often the program runs.
	Runs int
	// Progress may be nil.
	Progress func(done, total int)
}

// Result is what a search found.
type Result struct {
	// Inputs holds the words of each input that reached something new, in the order in which they were found.
	Inputs []Input
	// Unsteady, if set, is an input that took another path when it ran again.
	Unsteady []string
	// Runs is less than the job's if too many timed out. Finished counts those in which the program ended by itself.
	Runs, Finished int
}

// Input is a test that the search kept.
type Input struct {
	Words []string
	// Crash names the signal that the program died of, if any.
	Crash string
}

// strategies has what each lane does, over and over. More lanes would keep more cores busy,
// but each would get fewer runs, and deep branches need many runs that build on each other.
var strategies = []func(*lane){
	(*lane).generate, (*lane).explore, (*lane).explore,
	(*lane).pursue, (*lane).pursue, (*lane).pursue, (*lane).pursue, (*lane).pursue,
}

// A search is the state that the lanes share. Only one lane is active at a time.
type search struct {
	mutator
	shape   *shape
	program *sancov.Program
	// generated returns the next test of the scheme mixed.
	generated func() ([]string, bool)

	corpus  corpus
	targets targets
	// tried holds a hash of every input that has run.
	tried          map[uint64]bool
	runs, timeouts int
	// quickest is the finished trial with the fewest steps, which shows what the program needs for any input.
	quickest *trial
	// longSteps counts the steps of the runs that were allowed longLimit.
	longSteps uint64
	result    Result
}

// Search runs the program job.Runs times. A longer search goes on where a shorter one ends.
func Search(ctx context.Context, job Job) (_ Result, err error) {
	job.Jobs = min(job.Jobs, len(strategies))
	program, err := sancov.Open(ctx, job.Config)
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, program.Close()) }()
	if !sancov.SeesFloats(job.Program) && hasFloats(job.Fields) {
		warning.Addf(ctx, "Clang does not tell the operands of floating-point comparisons, so the search may miss their branches; GCC does")
	}
	constants, err := inputs.ReadConstants(job.Program.Files())
	if err != nil {
		zerolog.Ctx(ctx).Info().Err(err).Msg("searching without the literals of the sources")
	}
	spec := inputs.Spec{Scheme: "mixed", Seed: job.Seed, Fields: job.Fields, Constants: constants}
	generated, stop := iter.Pull(inputs.Generate(spec, math.MaxInt))
	defer stop()
	s := &search{
		mutator: mutator{rand.New(rand.NewPCG(job.Seed, 0)), constants.Hints},
		shape:   tupleOf(job.Fields), program: program, generated: generated,
		corpus:  corpus{counts: map[edge]uint64{}, taken: map[edge]bool{}, crashes: map[crash]bool{}},
		targets: targets{sites: map[uint64]*site{}, places: map[placeKey]*place{}},
		tried:   map[uint64]bool{},
	}
	lanes := make([]*lane, len(strategies))
	for i, strategy := range strategies {
		lanes[i] = s.newLane(strategy)
		defer lanes[i].stop()
	}
	for s.runs < job.Runs && s.timeouts < maxTimeouts {
		if err := s.round(ctx, lanes[:min(len(lanes), job.Runs-s.runs)]); err != nil {
			return Result{}, err
		}
		if job.Progress != nil {
			job.Progress(s.runs, job.Runs)
		}
	}
	s.result.Inputs, s.result.Runs = s.corpus.inputs(), s.runs
	return s.result, nil
}

func hasFloats(fields []inputs.Field) bool {
	return slices.ContainsFunc(fields, func(f inputs.Field) bool {
		return f.Type == inputs.Float || f.Item != nil && hasFloats([]inputs.Field{*f.Item})
	})
}

func (s *search) round(ctx context.Context, lanes []*lane) error {
	trials, requests := make([]*trial, len(lanes)), make([]sancov.Request, len(lanes))
	for i, l := range lanes {
		trials[i], _ = l.next()
		requests[i] = sancov.Request{Words: trials[i].input.appendWords(nil), Limit: trials[i].limit}
		s.tried[hashOf(requests[i].Words)] = true
	}
	traces, err := s.program.Run(ctx, requests)
	if err != nil {
		return err
	}
	for i, t := range trials {
		t.Trace = traces[i]
		s.observe(t)
	}
	return nil
}
