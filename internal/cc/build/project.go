package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/glob"
	"covpipe/internal/pathname"
)

// Project builds a program with its own build system.
type Project struct {
	// Command is for the shell, and runs in the root. Without one, CMake builds.
	Command string
	// CMakeSource is the folder of CMakeLists.txt; empty means the root.
	CMakeSource string
	CMakeArgs   []string
	// Binaries are names or globs. For CMake, none means every instrumented program.
	Binaries []string
	// Compiler is a command; empty means CC and CXX, or whichever the build calls.
	Compiler string
	// Flags and LinkFlags come after the build's own, and after covpipe's.
	Flags, LinkFlags []string
}

func (p Project) isCMake() bool { return p.Command == "" }

// FromProject runs the project's build with compilers that add counters, and
// checks that what it made is instrumented throughout and up to date.
func FromProject(ctx context.Context, job Job, p Project) (*Result, error) {
	if !p.isCMake() && len(p.Binaries) == 0 {
		return nil, errors.New("instrument.build needs instrument.binary, the program that the command makes")
	}
	if err := errors.Join(checkFlags(p.Flags, p.LinkFlags), checkWords("cmake.args", p.CMakeArgs, severalCMakeArgs)); err != nil {
		return nil, err
	}
	c, err := p.findCompilers(ctx, job.Root)
	if err != nil {
		return nil, err
	}
	w, err := installWrappers(job, p, c)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(w.strays)
	before, err := p.survey(ctx, job.Root, job.Ignore)
	if err != nil {
		return nil, err
	}
	b := &projectBuild{Job: job, Project: p, wrappers: w, before: before, atStart: contents{}}
	for _, input := range before.inputs {
		b.atStart.of(input)
	}
	if p.isCMake() {
		return b.withCMake(ctx)
	}
	return b.withCommand(ctx)
}

// A projectBuild is one run of FromProject.
type projectBuild struct {
	Job
	Project
	wrappers *wrappers
	// before and atStart show the project as it was when the run began.
	before  survey
	atStart contents
}

// A product is what a build system left.
type product struct {
	tree     string
	binaries []string
	// named is set if the user chose the binaries. Each must then have counters.
	named bool
	// survey covers the project and the tree.
	survey
}

func (b *projectBuild) withCommand(ctx context.Context) (*Result, error) {
	if err := b.run(ctx, "the build command "+strconv.Quote(b.Command), "/bin/sh", "-c", b.Command); err != nil {
		return nil, err
	}
	after, err := b.surveyAgain(ctx)
	if err != nil {
		return nil, err
	}
	binaries, err := findBinaries(b.Binaries, []string{b.Root}, nil)
	if err != nil {
		return nil, err
	}
	after.inputs = append(after.inputs, mentioned(b.Command, b.Root)...)
	return b.inspect(ctx, product{tree: b.Root, binaries: binaries, named: true, survey: after})
}

func (b *projectBuild) surveyAgain(ctx context.Context) (survey, error) {
	after, err := b.survey(ctx, b.Root, b.Ignore)
	if err != nil {
		return survey{}, err
	}
	return after, noteGenerated(b.Job, b.before, after)
}

// run calls a build tool, with the wrappers in place.
func (b *projectBuild) run(ctx context.Context, what string, words ...string) error {
	c := command{words: words, dir: b.Root, env: b.wrappers.environment()}
	if b.Progress != nil {
		c.watch = progressWatcher(b.Progress)
	}
	output, err := c.run(ctx)
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return fmt.Errorf("%s failed (%w)%s", what, err, strings.TrimRight(":\n"+output.tail(), ":\n"))
	}
	return err
}

// A progressWatcher follows the "[ 40%]" of CMake's Makefiles and the "[2/5]" of Ninja.
type progressWatcher func(done, total int)

var progressMark = regexp.MustCompile(`^\[ *(\d{1,9})(?:%|/(\d{1,9}))\]`)

func (report progressWatcher) Write(output []byte) (int, error) {
	for line := range bytes.Lines(output) {
		if mark := progressMark.FindSubmatch(line); mark != nil {
			done, _ := strconv.Atoi(string(mark[1]))
			total, err := strconv.Atoi(string(mark[2]))
			if err != nil {
				total = 100
			}
			report(done, total)
		}
	}
	return len(output), nil
}

// findBinaries tries each pattern in the first folder, then as the name of a CMake target or
// its file, and last in the other folders, where another build may have left a namesake.
func findBinaries(patterns, folders []string, targets []target) ([]string, error) {
	var binaries []string
	for _, pattern := range patterns {
		found, err := findBinary(pattern, folders, targets)
		if err != nil {
			return nil, fmt.Errorf("instrument.binary: %w", err)
		}
		for _, path := range found {
			if !slices.Contains(binaries, path) {
				binaries = append(binaries, path)
			}
		}
	}
	return binaries, nil
}

func findBinary(pattern string, folders []string, targets []target) ([]string, error) {
	var named, others []string
	for _, t := range matchTargets(targets, pattern) {
		named = append(named, t.file)
	}
	for _, folder := range folders {
		matches, _, err := glob.Expand(folder, pattern)
		if err != nil {
			return nil, err
		}
		others = append(others, matches...)
		if programs := slices.DeleteFunc(matches, func(path string) bool { return !isProgram(path) }); len(programs) > 0 {
			return programs, nil
		}
		if named != nil {
			break
		}
	}
	switch {
	case len(named) > 1 && !strings.ContainsAny(pattern, "*?[{"):
		return nil, fmt.Errorf("%q could be any of %s; give its path", pattern, strings.Join(fromRoot(folders[0], named), ", "))
	case len(named) > 0:
		return named, nil
	case len(others) > 0:
		return nil, fmt.Errorf("%s is not a compiled program; if it is a script, name the program that it starts (libtool keeps it in .libs)",
			pathname.Short(folders[0], others[0]))
	case len(targets) > 0:
		return nil, fmt.Errorf("the build made no %q; its programs are %s", pattern, listTargets(targets))
	}
	return nil, fmt.Errorf("the build made no %q in %s", pattern, folders[0])
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o111 != 0 && !sharedLibrary.MatchString(path) && isLinked(path)
}
