// Package suite says what a test is, loads the suites that users already
// have, and writes a pick back in the form that it came in.
package suite

import (
	"iter"
	"slices"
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

// HasVerdicts reports whether tests of this form pass or fail by themselves. The others are only inputs to a program.
func (f Form) HasVerdicts() bool { return f != Lines && f != Commands && f != Files }

// Suite is a list of tests that need not fit in memory.
type Suite struct {
	Form Form
	Len  int
	// Tests yields the tests in order, and may be ranged over many times.
	Tests iter.Seq2[Test, error]
}

// Test is one command and its input. Its strings may hold any bytes.
type Test struct {
	// Name is the test as its user knows it: the line itself, the file's path
	// within its corpus, or the case's name.
	Name string
	// Source is where a loaded test stands, such as "tests.txt:3".
	Source string
	// Size is the input's length in bytes.
	Size int64
	// Selector is what the test's runner knows it by, where that is not its name.
	Selector string

	Command
	// Binary indexes the build's binaries. That one is run if the command names no program.
	Binary int

	Stdin string
	// StdinFile is the target of "<", relative to the folder that tests run in.
	StdinFile string
	// File is a corpus file, relative to the project's root or absolute, and
	// FileDigest identifies its content.
	File       string
	FileDigest string

	// Setup and Cleanup are the fixtures that run before and after the test.
	Setup, Cleanup []Command
	// Locks name the resources that no two running tests may hold at once.
	Locks []string
	// Serial says that no other test may run beside this one.
	Serial bool
}

// Steps lists the test's commands in the order that they run.
func (t Test) Steps() []Command { return slices.Concat(t.Setup, []Command{t.Command}, t.Cleanup) }

// Command starts one program. What it leaves empty is up to the settings that all tests share.
type Command struct {
	// Program and Dir are absolute.
	Program string
	Args    []string
	Dir     string
	// Env holds NAME=value pairs, which are added to the inherited environment.
	Env     []string
	Timeout time.Duration
	Expect  Expect
}

// Argv is the program followed by its arguments.
func (c Command) Argv() []string { return append([]string{c.Program}, c.Args...) }

// Expect tells a runner how to judge a command. By its zero value, exit status 0 is a pass.
type Expect struct {
	// WillFail swaps passing and failing.
	WillFail bool
	// SkipStatus, unless zero, is the exit status of a test that skipped itself.
	SkipStatus int
	// AnyStatus says that the exit status does not show whether the command failed.
	AnyStatus bool
}
