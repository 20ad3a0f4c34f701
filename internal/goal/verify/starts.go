package verify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"covpipe/internal/lists"
	"covpipe/internal/run/measure"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

// Starts measures, in microseconds, the time that the cases of each test spend alike, such as on loading the program.
// It runs the quickest few of them together: what that saves is the start of all but one.
func Starts(ctx context.Context, job Job) ([]setcover.Start, error) {
	all, err := job.testsWithCases()
	if err != nil {
		return nil, err
	}
	_, groups := runner.AsDeclared(all)
	groups = slices.DeleteFunc(groups, func(group []int) bool { return len(group) < 2 })
	var starts []setcover.Start
	var samples [][]int
	var probes []suite.Test
	for _, group := range groups {
		if sample := job.quickest(group); len(sample) > 1 {
			together, _ := runner.Together(lists.Map(sample, func(test int) suite.Test { return all[test] }))
			probes, samples = append(probes, job.withTimeFor(together[0], sample)), append(samples, sample)
			starts = append(starts, setcover.Start{Tests: group})
		}
	}
	if probes == nil {
		return nil, nil
	}
	return starts, measure.Accumulate(ctx, job.Program, job.Settings, job.Suite.Form, stream(probes...), job.Scratch, job.Jobs,
		func(i int, o measure.Observation) {
			sample := samples[i]
			saved := (job.timeOf(sample) - o.Time) / time.Duration(len(sample)-1)
			starts[i].Cost = max(0, min(saved, job.Times[sample[0]]).Microseconds())
		})
}

func (j Job) mayHaveCases() bool { return j.Suite.Form.HasVerdicts() || j.Suite.Form == suite.Records }

// testsWithCases reads the suite, unless it is of a form that has no cases, and may be too large for that.
func (j Job) testsWithCases() (all []suite.Test, err error) {
	if !j.mayHaveCases() {
		return nil, nil
	}
	return j.Suite.Pick(j.everyTest())
}

// quickest takes enough of the cases that passed to even out noise, but not much of their time.
func (j Job) quickest(group []int) []int {
	const most, share = 16, 10
	passed := slices.DeleteFunc(slices.Clone(group), j.failedBefore)
	slices.SortStableFunc(passed, func(a, b int) int { return cmp.Compare(j.Times[a], j.Times[b]) })
	sample := passed[:min(most, len(passed))]
	for limit := j.timeOf(group) / share; len(sample) > 2 && j.timeOf(sample) > limit; {
		sample = sample[:len(sample)-1]
	}
	return sample
}
