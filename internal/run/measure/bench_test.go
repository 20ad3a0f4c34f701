package measure

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"covpipe/internal/cc/gcov"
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

// BenchmarkBookkeeping does all that a session does for a file of a corpus, except to run it.
func BenchmarkBookkeeping(b *testing.B) {
	p := actor(b)
	shell(b, p.Root, "mkdir corpus; echo a > corpus/file")
	started = time.Now().Add(time.Second)
	digest, profile := strings.Repeat("0", 64), make([]byte, 300)
	tests := suite.Suite{Form: suite.Files, Len: b.N, Tests: func(yield func(suite.Test, error) bool) {
		for i := range b.N {
			if !yield(suite.Test{File: "corpus/file", FileDigest: digest[:56] + strconv.Itoa(i)}, nil) {
				return
			}
		}
	}}
	b.ResetTimer()
	s := must(Open(b.Context(), newJob(b, p, tests, Settings{})))(b)
	writer, index := s.store.NewWriter(), 0
	for range tests.Tests {
		binary.LittleEndian.PutUint32(profile, uint32(index))
		r := record{Result: Result{Run: Run{Profiles: []gcov.Profile{profile}}}}
		check(b, writer.Add(index, must(r.encode())(b)))
		index++
	}
	check(b, writer.Flush())
	finish(b, s)
}
