package kill

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"covpipe/internal/cause"
	"covpipe/internal/mutant/schemata"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/process"
	"covpipe/internal/sandbox"
)

// tracingSlowdown allows for the cost of the switches, against the limit that the user set for the original.
const tracingSlowdown = 10

// learn runs each test on the original, and then with the switches off, where it must behave alike.
func (s *Session) learn(ctx context.Context) error {
	s.expected, s.reach = make([]expectation, len(s.Tests)), newReach(len(s.Tests), s.Mutants)
	size := s.largestBatch()
	// Half of the time is kept for the search, which goes on without the tests that were not tried by then.
	half := &budget{deadline: s.Deadline}
	half.reserve(time.Until(s.Deadline) / 2)
	var done atomic.Int64
	err := s.within(ctx, half, func(ctx context.Context) error {
		return s.each(ctx, (len(s.Tests)+size-1)/size, func(w *worker, batch int) error {
			first := batch * size
			var tasks []measure.Task
			for test := first; test < min(first+size, len(s.Tests)); test++ {
				tasks = append(tasks, w.task(test, schemata.Off, process.Limits{}))
			}
			originals, err := w.run(ctx, onOriginal, tasks...)
			for i := 0; i < len(originals) && err == nil; i++ {
				err = w.learnTest(ctx, first+i, originals[i])
				s.Progress(int(done.Add(1)), len(s.Tests))
			}
			return err
		})
	})
	s.differing = slices.Concat(s.excluded(varies), s.excluded(statusVaries))
	s.partial = s.Untried() != nil
	s.judgeStatuses()
	return err
}

// Check returns ErrNoTests if the tests have all been tried, and none is of use.
func (s *Session) Check() error {
	switch {
	case s.excluded(usable) != nil || s.partial:
		return nil
	case s.Varying() != nil:
		return cause.Errorf(ErrNoTests, "every test that passes behaves differently on a second run, with no mutant on")
	}
	return cause.Errorf(ErrNoTests, "every test fails on the original")
}

// Agrees reports whether every test behaved in the build with the mutants as it did on the original.
func (s *Session) Agrees() bool { return len(s.differing) == 0 }

// Disturbed returns a few tests that behave otherwise in the build with the mutants, and always alike on the original.
// Not these tests are to blame then, but that build.
func (s *Session) Disturbed(ctx context.Context) (tests []int, err error) {
	const most, runs = 4, 6
	sample := slices.Clone(s.differing)
	shuffle(sample)
	err = s.within(ctx, &budget{deadline: s.Deadline}, func(ctx context.Context) error {
		w := s.workers[0]
		for _, test := range sample[:min(len(sample), most)] {
			seen, err := w.run(ctx, onOriginal, slices.Repeat([]measure.Task{w.task(test, schemata.Off, process.Limits{})}, runs)...)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(seen, func(o measure.Observation) bool {
				return !s.passes(o) || s.Compare != Verdict && o.Behaviour != seen[0].Behaviour
			}) {
				tests = append(tests, test)
			}
		}
		return nil
	})
	return tests, err
}

// judgeStatuses blames the program if many tests end with another status in another build, and otherwise blames those tests.
func (s *Session) judgeStatuses() {
	tests := s.excluded(statusVaries)
	s.ignoresStatus = len(tests) > len(s.Tests)/4
	for _, test := range tests {
		s.expected[test].exclusion = varies
		if s.ignoresStatus {
			s.expected[test].exclusion = usable
		}
	}
}

// IgnoresStatus reports whether exit statuses had to be left out of the comparison.
func (s *Session) IgnoresStatus() bool { return s.ignoresStatus }

// largestBatch is how many tests go to a server at once. Those with verdicts are too slow to gain from that.
func (s *Session) largestBatch() int {
	if s.Form.HasVerdicts() {
		return 1
	}
	return 32
}

func (w *worker) learnTest(ctx context.Context, test int, original measure.Observation) error {
	if !w.passes(original) {
		w.expected[test].exclusion = fails
		return nil
	}
	// A probe may have side effects that could not be seen in the source. Without probes, every mutant that is reached counts as infected.
	settings := []string{schemata.Probing, schemata.Reaching}
	if w.SkipProbes {
		settings = settings[1:]
	}
	for _, setting := range settings {
		traced, marks, err := w.runTraced(ctx, test, setting)
		if err != nil {
			return fmt.Errorf("running the program that holds the mutants: %w", err)
		}
		differs := w.differs(expect(original), traced)
		if !differs || w.Compare == All && !w.Form.HasVerdicts() && onlyStatusDiffers(expect(original), traced) {
			if setting == schemata.Reaching {
				marks.Infected, marks.Traits = marks.Reached, marks.Reached
			}
			w.expected[test] = expect(traced)
			if differs {
				w.expected[test].exclusion = statusVaries
			}
			w.add(test, marks)
			return nil
		}
	}
	w.expected[test].exclusion = varies
	return nil
}

func (w *worker) runTraced(ctx context.Context, test int, setting string) (o measure.Observation, marks schemata.Marks, err error) {
	if w.trace == nil {
		if w.scratch, err = sandbox.NewMemoryScratch(); err != nil {
			return o, marks, err
		}
		if w.trace, err = schemata.NewTrace(w.scratch.Dir, w.Mutants); err != nil {
			return o, marks, err
		}
	}
	task := w.task(test, setting, process.Limits{Timeout: tracingSlowdown * max(w.Settings.Timeout, w.Tests[test].Timeout)})
	task.Env = append(task.Env, w.trace.Variable())
	seen, err := w.run(ctx, quick, task)
	if err != nil {
		return o, marks, err
	}
	marks, err = w.trace.Take()
	return seen[0], marks, err
}

// Failing lists the tests that kill nothing because they fail on the original.
func (s *Session) Failing() []int { return s.excluded(fails) }

// Varying lists the tests that kill nothing because they do not always behave alike with no mutant on.
func (s *Session) Varying() []int { return s.excluded(varies) }

// Untried lists the tests that kill nothing because the time limit came first.
func (s *Session) Untried() []int { return s.excluded(untried) }

func (s *Session) excluded(f exclusion) (tests []int) {
	for test, e := range s.expected {
		if e.exclusion == f {
			tests = append(tests, test)
		}
	}
	return tests
}
