package decode

import (
	"context"
	"crypto/sha256"
	"iter"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/run/measure"
)

// Reach gives what each test reached, but not how often. Most inputs of a corpus differ only
// in their counts, and so share one measurement. classOfTest holds each test's place in runs.
// The result's Class is filled in once its Measurements have been ranged over.
func Reach(ctx context.Context, d *coverage.Decoder, runs iter.Seq2[measure.Run, error], classOfTest []uint32, jobs int) coverage.Suite {
	s := coverage.Suite{Table: d.Table(), Class: make([]uint32, len(classOfTest))}
	firstOfEachClass := func(yield func(measure.Run, error) bool) {
		var classOfRun []uint32
		classes := map[[sha256.Size]byte]uint32{}
		for r, err := range inParallel(ctx, runs, jobs, func(r *keyedRun, run measure.Run) error { return r.fill(d, run) }) {
			class, known := classes[r.key]
			if !known || err != nil {
				class = uint32(len(classes))
				classes[r.key] = class
				if !yield(r.Run, err) || err != nil {
					return
				}
			}
			classOfRun = append(classOfRun, class)
		}
		for test, run := range classOfTest {
			s.Class[test] = classOfRun[run]
		}
	}
	s.Measurements = func(yield func(coverage.Measurement, error) bool) {
		for m, err := range Runs(ctx, d, firstOfEachClass, jobs) {
			for i := range m.Runs {
				dropCounts(&m.Runs[i])
			}
			if !yield(m, err) {
				return
			}
		}
	}
	return s
}

// A keyedRun has the key of every run that ended alike and reached the same.
type keyedRun struct {
	measure.Run
	key     [sha256.Size]byte
	scratch []byte
}

func (r *keyedRun) fill(d *coverage.Decoder, run measure.Run) (err error) {
	r.Run, run.Profiles = run, nil
	r.scratch = run.Append(r.scratch[:0])
	for i := 0; i < len(r.Profiles) && err == nil; i++ {
		r.scratch, err = d.AppendReach(r.scratch, r.Profiles[i])
	}
	r.key = sha256.Sum256(r.scratch)
	return err
}

// dropCounts keeps one test's counts from being taken for those of its whole class.
func dropCounts(c *coverage.Counts) {
	for _, hits := range [][]coverage.Hit{c.Branches, c.Lines, c.Functions} {
		for i := range hits {
			hits[i].Count = 1
		}
	}
	c.Taken100 = c.Taken100[:0]
}
