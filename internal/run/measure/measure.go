// Package measure runs the tests of a suite, each with counters of its own,
// and keeps what they counted.
package measure

import (
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/suite"
)

// Mode is the way a test's process comes to be.
type Mode string

// The modes.
const (
	Auto Mode = "auto" // Fork where a few tests show it to agree with Exec
	Fork Mode = "fork" // a copy of the program, loaded once and stopped before its own code
	Exec Mode = "exec" // a fresh process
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
}

// Run is what a test counted.
type Run struct {
	// Unmeasured is why there are no counters, such as "SIGFPE" or "timeout".
	Unmeasured string
	// Failed says that a framework's case did not pass.
	Failed bool
	// Profiles are the distinct ones among the test's repeats, sorted.
	Profiles []gcov.Profile
}

// Result is a Run and the mean time of its repeats.
type Result struct {
	Run
	Time time.Duration
}

// Job is a suite to be measured.
type Job struct {
	Program *build.Program
	// BuildID is the build's fingerprint, equal in copies of the project.
	BuildID  string
	Suite    suite.Suite
	Settings Settings
	// Cache is a folder that belongs to this package and lasts between runs.
	Cache    string
	Jobs     int
	Progress func(done, total int)
}

// Shard is slice Index, from 1, out of Of. The zero value is the whole suite.
type Shard struct{ Index, Of int }

// holds deals tests out in turn, which spreads a run of slow ones over all shards.
func (s Shard) holds(test int) bool { return s.Of == 0 || test%s.Of == s.Index-1 }

// Behaviour is what a test shows of a program from outside.
type Behaviour struct {
	// Output is a digest of standard output. It is zero for a test that was
	// stopped at a limit, since how far that got is chance.
	Output [16]byte
	// Ending is such as "exit 0", "SIGSEGV" or "timeout".
	Ending string
}
