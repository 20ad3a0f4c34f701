// Package measure runs the tests of a suite, each with counters of its own,
// and keeps what they counted.
//
// A Worker of a Pool runs tests. It starts each through an executor, and gets its
// counters from a collector. A Session runs those tests of a suite that have no stored result.
package measure

import (
	"errors"
	"iter"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
)

// The kinds of error that a user can mend with an option.
var (
	ErrNoDir          = errors.New("the tests' folder does not exist")
	ErrArgs           = errors.New("the arguments do not suit the tests")
	ErrNoBinary       = errors.New("the build has no binary")
	ErrMode           = errors.New("the mode does not suit the program")
	ErrAborts         = errors.New("aborts cannot be measured")
	ErrLibraries      = errors.New("a program does not find its libraries")
	ErrSelectsNothing = errors.New("a case selects nothing")
)

// Mode is the way a test's process comes to be.
type Mode string

// The modes.
const (
	Auto       Mode = "auto"       // the fastest that a few tests show to agree with Exec
	Persistent Mode = "persistent" // one process for many inputs of a fuzz target
	Fork       Mode = "fork"       // a copy of the program, loaded once and stopped before its own code
	Exec       Mode = "exec"       // a fresh process
)

// Settings say how every test is run.
type Settings struct {
	// Args come before the test's own; "@@" stands for the test's file.
	Args []string
	// Dir is where tests run, relative to the root or absolute.
	Dir string
	// Isolate gives each test an empty folder instead.
	Isolate bool
	// Env holds NAME=value pairs, added to covpipe's own environment.
	Env []string
	// Timeout and Memory, in resident bytes of any one process, are limits; zero is none.
	Timeout time.Duration
	Memory  int64
	Repeat  int
	// MeasureAborts keeps the counters of a test that calls abort.
	MeasureAborts bool
	Mode          Mode
	// Folders lie outside the project, and hold files that tests are given. Tests may write there as in the project.
	Folders []string
}

// Job is a suite to be measured.
type Job struct {
	Program *build.Program
	// BuildID is the build's fingerprint, equal in copies of the project.
	BuildID  string
	Suite    suite.Suite
	Settings Settings
	// Watch lists more files and folders that every test depends on.
	Watch []string
	// Cache is a folder that belongs to this package and lasts between runs.
	Cache    string
	Jobs     int
	Progress func(done, total int)
	// Ran, if set, is told of each test that has run, with its transcript. All workers call it at once.
	Ran func(index int, t suite.Test, o Observation)
}

// Shard is slice Index, from 1, out of Of. The zero value is the whole suite.
type Shard struct{ Index, Of int }

// holds deals tests out in turn, which spreads a run of slow ones over all shards.
func (s Shard) holds(test int) bool { return s.Of == 0 || test%s.Of == s.Index-1 }

// size counts the members of the shard among n.
func (s Shard) size(n int) int { return (n + s.Of - s.Index) / max(s.Of, 1) }

// Members yields those of the numbers below n that the shard holds.
func (s Shard) Members(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := max(s.Index-1, 0); i < n; i += max(s.Of, 1) {
			if !yield(i) {
				return
			}
		}
	}
}
