// Package suite says what a test is, loads the suites that users already
// have, and writes a pick back in the form that it came in.
package suite

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Limits on a suite, set well above real use.
const (
	MaxTests     = 10_000_000
	MaxLineBytes = 16 << 20
)

// Form is the way a suite came in.
type Form string

// The forms of a suite.
const (
	Lines      Form = "lines"    // a line of standard input a test, loaded or generated
	Commands   Form = "commands" // a command line a test, loaded or generated
	Files      Form = "files"
	GoogleTest Form = "gtest"
	Catch2     Form = "catch2"
	CTest      Form = "ctest"
)

// IsFramework reports whether tests of this form pass or fail by themselves.
func (f Form) IsFramework() bool { return f == GoogleTest || f == Catch2 || f == CTest }

// Environ returns env without the variables that make a framework's binary run
// other cases than its arguments select, or run them more than once.
func (f Form) Environ(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return f.IsFramework() && (strings.HasPrefix(entry, "GTEST_") || strings.HasPrefix(entry, "TESTBRIDGE_"))
	})
}

// selectedNothing is how GoogleTest and Catch2 begin when their arguments match no case.
var selectedNothing = regexp.MustCompile(`(?m)^(\[=+\] Running 0 tests|No test cases matched)`)

// RanNothing reports whether output is that of a framework's binary which found no case to run.
func (f Form) RanNothing(output []byte) bool {
	return (f == GoogleTest || f == Catch2) && selectedNothing.Match(output)
}

// Suite is a list of tests that need not fit in memory.
type Suite struct {
	Form Form
	Len  int
	// Tests yields the tests in order, and may be ranged over many times.
	Tests iter.Seq2[Test, error]
}

// Test is one run of the program. Its strings may hold any bytes.
type Test struct {
	// Name is the test as its user knows it: the line itself, the file's path
	// within its corpus, or the case's name.
	Name string
	// Source is where a loaded test stands, such as "tests.txt:3".
	Source string
	// Size is the input's length in bytes.
	Size int64

	Args  []string
	Stdin string
	// StdinFile is the target of "<", relative to the folder that tests run in.
	StdinFile string

	// File is a corpus file, relative to the project's root or absolute, and
	// FileDigest identifies its content.
	File       string
	FileDigest string

	// Binary indexes the build's binaries.
	Binary int
	// Case is set where a test driver dictates how the test is run.
	Case *Case
}

// Case is a test with its own command and surroundings, as CTest declares them.
type Case struct {
	Command
	// Number is the driver's own number for the test.
	Number int
	// Setup and Cleanup are the fixtures that run before and after it.
	Setup, Cleanup []Command
	// WillFail says that a non-zero exit status is a pass.
	WillFail bool
	// SkipStatus, unless zero, is the exit status of a test that skipped itself.
	SkipStatus int
	// ByOutput says that the driver judges the test by what it prints.
	ByOutput bool
	// Locks name the resources that no two running tests may hold at once.
	Locks []string
	// Serial says that no other test may run beside it.
	Serial bool
}

// Fails reports whether an exit status shows that the case did not pass.
func (c *Case) Fails(status int) bool {
	skipped := status != 0 && status == c.SkipStatus
	return !c.ByOutput && !skipped && (status != 0) != c.WillFail
}

// Command is a whole command line, with absolute paths.
type Command struct {
	Argv    []string
	Dir     string
	Env     []string      // NAME=value, added to the inherited environment
	Timeout time.Duration // zero leaves it to the runner
	// AnyStatus says that a fixture's exit status does not show whether it failed.
	AnyStatus bool
}
