package measure

import (
	"fmt"
	"strconv"
	"testing"

	"covpipe/internal/suite"
)

func lineSuite(n int) suite.Suite {
	return suite.Suite{Form: suite.Lines, Len: n, Tests: func(yield func(suite.Test, error) bool) {
		for i := range n {
			if !yield(suite.LineTest(strconv.Itoa(i)), nil) {
				return
			}
		}
	}}
}

func BenchmarkRun(b *testing.B) {
	p := actor(b)
	for _, mode := range bothModes {
		for _, jobs := range []int{1, 2} {
			b.Run(fmt.Sprintf("%s/jobs=%d", mode, jobs), func(b *testing.B) {
				job := newJob(b, p, lineSuite(b.N), Settings{Mode: mode})
				job.Jobs = jobs
				check(b, must(Open(b.Context(), job))(b).Run(b.Context(), Shard{}))
			})
		}
	}
}

func BenchmarkOpenAMillion(b *testing.B) {
	job := newJob(b, actor(b), lineSuite(1_000_000), Settings{})
	for b.Loop() {
		must(Open(b.Context(), job))(b)
	}
}
