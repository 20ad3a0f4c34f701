// Package suite says what a test is, loads the suites that users already
// have, and writes a pick back in the form that it came in.
package suite

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"covpipe/internal/text"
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
	Records    Form = "records" // a part of a data file a test
	Shell      Form = "shell"
	Scripts    Form = "scripts"
	GoogleTest Form = "gtest"
	Catch2     Form = "catch2"
	Doctest    Form = "doctest"
	CTest      Form = "ctest"
	Meson      Form = "meson"
	Automake   Form = "automake"
	Make       Form = "make"
	Custom     Form = "custom"
)

// HasVerdicts reports whether tests of this form pass or fail by themselves. The others are only inputs to a program.
func (f Form) HasVerdicts() bool { return f != Commands && !f.IsFile() }

// IsFile reports whether a test of this form is an input that the program can get as a file.
func (f Form) IsFile() bool { return f == Lines || f == Files || f == Records }

// IsMachineMade reports whether nobody wrote a test of this form and Source: it is a corpus file, or was generated.
func (f Form) IsMachineMade(source string) bool {
	return f == Files || !f.HasVerdicts() && source == ""
}

// Suite is a list of tests that need not fit in memory.
type Suite struct {
	Form Form
	Len  int
	// Adjusted says that the pipeline has filtered the project's tests or changed their limits, so its own command runs something else.
	Adjusted bool
	// GrownFrom is how many runs a search made to find the tests. It is zero for any other suite.
	GrownFrom int
	// Tests yields the tests in order, and may be ranged over many times.
	Tests iter.Seq2[Test, error]
	// Skim, if set, is a quicker Tests that may leave those empty that skip names.
	Skim func(skip func(index int) bool) iter.Seq2[Test, error]
}

// Skipping yields as many tests as Tests does, but those that skip names may be empty.
func (s Suite) Skipping(skip func(index int) bool) iter.Seq2[Test, error] {
	if s.Skim == nil {
		return s.Tests
	}
	return s.Skim(skip)
}

// Of makes a suite of tests that are in memory.
func Of(form Form, tests []Test) Suite {
	return Suite{Form: form, Len: len(tests), Tests: func(yield func(Test, error) bool) {
		for _, test := range tests {
			if !yield(test, nil) {
				return
			}
		}
	}}
}

// Sizes gives each test's length in bytes.
func (s Suite) Sizes() ([]int64, error) {
	sizes := make([]int64, 0, s.Len)
	for test, err := range s.Tests {
		if err != nil {
			return nil, err
		}
		sizes = append(sizes, test.Size)
	}
	return sizes, nil
}

// All loads every test.
func (s Suite) All() (tests []Test, err error) {
	for test, err := range s.Tests {
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	return tests, nil
}

// Pick returns the tests at these indexes, in the order asked.
func (s Suite) Pick(indexes []int) ([]Test, error) {
	picked := make([]Test, len(indexes))
	places := make(map[int][]int, len(indexes))
	for place, index := range indexes {
		if index < 0 || index >= s.Len {
			return nil, fmt.Errorf("there is no test %d in a suite of %s", index+1, text.Count(s.Len, "test"))
		}
		places[index] = append(places[index], place)
	}
	if len(places) == 0 {
		return picked, nil
	}
	index := 0
	for test, err := range s.Skipping(func(index int) bool { return places[index] == nil }) {
		if err != nil {
			return nil, err
		}
		for _, place := range places[index] {
			picked[place] = test
		}
		delete(places, index)
		if len(places) == 0 {
			return picked, nil
		}
		index++
	}
	return nil, fmt.Errorf("the suite ends after %d of its %s", index, text.Count(s.Len, "test"))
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
	// Case is set for a part of a larger test. Unsplit says why a test has no parts, if splitting it was tried.
	Case    *Case
	Unsplit string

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
	// Content is a copy of File, if that is small, and else empty.
	Content string

	// Setup and Cleanup are the fixtures that run before and after the test.
	Setup, Cleanup []Command
	// Needs are the other tests among those steps that the runner does not add by itself. A pick must name them too.
	Needs []Reference
	// Locks name the resources that no two running tests may hold at once.
	Locks []string
	// Serial says that no other test may run beside this one.
	Serial bool
}

// Reference is a test's name and selector.
type Reference struct{ Name, Selector string }

// Steps lists the test's commands in the order that they run.
func (t Test) Steps() []Command { return slices.Concat(t.Setup, []Command{t.Command}, t.Cleanup) }

// Relocate returns the test with the paths in all its commands rewritten.
func (t Test) Relocate(spell func(string) string) Test {
	replace := func(words []string) []string {
		words = slices.Clone(words)
		for i, word := range words {
			words[i] = spell(word)
		}
		return words
	}
	steps := t.Steps()
	for i, c := range steps {
		steps[i].Program, steps[i].Dir = spell(c.Program), spell(c.Dir)
		steps[i].Args, steps[i].Env = replace(c.Args), replace(c.Env)
	}
	own := len(t.Setup)
	t.Setup, t.Command, t.Cleanup = steps[:own:own], steps[own], steps[own+1:]
	return t
}

// The programs that every POSIX system has at these paths.
const (
	shellProgram = "/bin/sh"
	envProgram   = "/usr/bin/env"
)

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

// ShellCommand runs a script, which gets args as $1 and so on.
func ShellCommand(script string, args ...string) Command {
	return Command{Program: shellProgram, Args: append([]string{"-c", script, "sh"}, args...)}
}

// Unset returns the command with these variables removed from the environment that it inherits.
func (c Command) Unset(names []string) Command {
	if len(names) == 0 {
		return c
	}
	if strings.Contains(c.Program, "=") {
		// env would take this path for a variable, start nothing, and succeed.
		c.Program, c.Args = shellProgram, ShellCommand(`exec "$@"`, c.Argv()...).Args
	}
	var options []string
	for _, name := range names {
		options = append(options, "-u", name)
	}
	c.Program, c.Args = envProgram, slices.Concat(options, c.Argv())
	return c
}

// Argv is the program followed by its arguments.
func (c Command) Argv() []string { return append([]string{c.Program}, c.Args...) }

// Expect tells a runner how to judge a command. By its zero value, exit status 0 is a pass.
type Expect struct {
	// WillFail swaps passing and failing.
	WillFail bool
	// SkipStatus holds the exit statuses of a test that skipped itself.
	SkipStatus []int
	// AnyStatus says that the command passes, however it exits.
	AnyStatus bool
	// Pass, Fail and Skip are CMake regular expressions that decide by the command's output.
	Pass, Fail, Skip []string
	// TAP says that the command prints its results in the Test Anything Protocol.
	TAP bool
	// Meson is the version whose rules judge those results, as 107 for 1.7.
	Meson int
}
