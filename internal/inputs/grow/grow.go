// Package grow searches for the inputs that take a program's branches and kill its mutants, by running it.
//
// Several searchers work side by side. One tries generated inputs. Two are coverage-guided fuzzers, which
// vary the inputs that reached something new. The rest each pursue one comparison that has always
// gone the same way, steered by its branch distance, as in search-based testing.
//
// In each round every searcher proposes one input. The inputs run in parallel, and
// the searchers then see their results one after another. So the search does not
// depend on the number of workers, nor on which run ends first.
//
// The search for inputs that kill mutants, called the hunt, comes after that for branches.
package grow

import (
	"context"
	"errors"
	"slices"

	"github.com/rs/zerolog"

	"covpipe/internal/inputs/generate"
	"covpipe/internal/inputs/literal"
	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
	"covpipe/internal/lists"
	"covpipe/internal/run/sancov"
	"covpipe/internal/suite"
	"covpipe/internal/warning"
)

// MaxInputBytes is the length of the longest input that a search can handle.
const MaxInputBytes = 64 << 10

// maxTimeouts ends the search of a program that sleeps or waits, which no limit of steps can cut short.
const maxTimeouts = 16

// Job describes a search.
type Job struct {
	sancov.Config
	Input *value.Field
	Seed  uint64
	// Runs is how often the program runs.
	Runs     int
	Progress func(done, total int)
	// Mutants, if set, asks for inputs that kill mutants too. It opens a session on the tests that the search for branches has found,
	// and lists the mutants to kill. It may return no session.
	Mutants func(context.Context, []suite.Test) (Session, []int, error)
}

// Result is what a search found.
type Result struct {
	// Inputs holds the words of each input that reached something new, in the order in which they were found.
	Inputs []Input
	// Unsteady, if set, is an input that took another path when it ran again.
	Unsteady []string
	// Finished counts the runs in which the program ended by itself.
	Runs, Finished int
	// CutShort says that the search ended early, because too many runs timed out.
	CutShort bool
	// Killed counts those of the Mutants that the inputs were seen to kill.
	Mutants, Killed int
}

// Input is a test that the search kept.
type Input struct {
	Words []string
	// Crash names the signal that the program died of, if any.
	Crash string
}

// strategies has what each searcher does, over and over. More searchers would keep more cores busy,
// but each would get fewer runs, and deep branches need many runs that build on each other.
var strategies = []func(*searcher){
	(*searcher).generate, (*searcher).explore, (*searcher).explore,
	(*searcher).pursue, (*searcher).pursue, (*searcher).pursue, (*searcher).pursue, (*searcher).pursue,
}

// A search is the state that the searchers share. Only one searcher is active at a time.
type search struct {
	*generate.Mixer
	program *sancov.Program
	// generated returns the next test of the scheme mixed.
	generated func() value.Value

	corpus  corpus
	targets targets
	// hunt is nil until the search for branches is over.
	hunt *hunt
	// extremes is nil unless the suite is to kill mutants.
	extremes *extremes
	// tried holds a hash of every input that has run.
	tried          map[uint64]bool
	runs, timeouts int
	// quickest is the finished run with the fewest steps, which shows what the program needs for any input.
	quickest *testRun
	// longSteps counts the steps of the runs that were allowed longLimit.
	longSteps uint64
	result    Result
}

// Search runs the program job.Runs times. A longer search goes on where a shorter one ends.
func Search(ctx context.Context, job Job) (_ Result, err error) {
	job.Jobs, job.Output = min(job.Jobs, len(strategies)), job.Mutants != nil
	program, err := sancov.Open(ctx, job.Config)
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, program.Close()) }()
	if !sancov.SeesFloats(job.Program) && slices.ContainsFunc(job.Input.All(), func(f *value.Field) bool { return f.Type == value.Float }) {
		warning.Addf(ctx, "Clang does not tell the operands of floating-point comparisons, so the search may miss their branches; GCC does")
	}
	s := newSearch(ctx, job, program)
	if job.Mutants != nil {
		s.extremes = &extremes{seen: map[extreme]bool{}}
	}
	searchers := lists.Map(strategies, s.newSearcher)
	defer stopAll(searchers)
	for s.runs < job.Runs && s.timeouts < maxTimeouts {
		if err := s.round(ctx, searchers[:min(len(searchers), job.Runs-s.runs)]); err != nil {
			return Result{}, err
		}
		job.Progress(s.runs, job.Runs)
	}
	s.result.Runs = s.runs
	var further []*testRun
	if job.Mutants != nil && s.runs == job.Runs && s.result.Finished > 0 {
		if err := s.killMutants(ctx, job); err != nil {
			return Result{}, err
		}
		further, s.result.Runs = slices.Concat(s.hunt.finds(), s.extremes.runs), s.runs+s.hunt.runs
	}
	s.result.Inputs, s.result.CutShort = s.corpus.inputs(further), s.timeouts >= maxTimeouts
	return s.result, nil
}

func newSearch(ctx context.Context, job Job, program *sancov.Program) *search {
	literals, err := literal.Read(job.Program.Files())
	if err != nil {
		zerolog.Ctx(ctx).Info().Err(err).Msg("searching without the literals of the sources")
	}
	spec := generate.Spec{Seed: job.Seed, Input: job.Input, Literals: literals}
	return &search{
		// The generated tests have the streams from 0 up.
		Mixer: generate.NewMixer(spec, new(random.New(job.Seed, -1))), program: program, generated: generate.Mixed.Start(spec),
		corpus:  corpus{counts: map[edge]uint64{}, taken: map[edge]bool{}, crashes: map[crash]bool{}},
		targets: targets{sites: map[uint64]*site{}, instructions: map[instructionKey]*instruction{}},
		tried:   map[uint64]bool{},
	}
}

func stopAll(searchers []*searcher) {
	for _, sr := range searchers {
		sr.stop()
	}
}

func (s *search) round(ctx context.Context, searchers []*searcher) error {
	runs, requests := make([]*testRun, len(searchers)), make([]sancov.Request, len(searchers))
	for i, sr := range searchers {
		runs[i], _ = sr.next()
		requests[i] = sancov.Request{Words: runs[i].input.Written(), Limit: runs[i].limit}
		s.tried[hashOf(requests[i].Words)] = true
	}
	traces, err := s.program.Run(ctx, requests)
	if err != nil {
		return err
	}
	for i, t := range runs {
		t.Trace = traces[i]
		s.observe(t)
	}
	return nil
}
