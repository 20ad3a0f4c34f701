package build

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/cc/wrapper"
	"covpipe/internal/sandbox"
	"covpipe/internal/subprocess"
)

// A projectBuild is one run of a project's own build system, through the wrappers.
type projectBuild struct {
	Job
	system   System
	wrappers *wrapper.Set
	// box is where the build tool runs, during update.
	box  *sandbox.Box
	last *lastBuild
}

// A product is what a build system left.
type product struct {
	tree, config string
	binaries     []string
	// named is set if the user chose the binaries. Each must then have counters.
	named bool
	survey
}

// startProject installs the wrappers. The compilers cc and cxx may be empty; those in the settings overrule them.
func startProject(ctx context.Context, job Job, system System, s Settings, cc, cxx string) (*projectBuild, error) {
	s = s.expanded(job.Root)
	cc, cxx = cmp.Or(s.Compiler, cc), cmp.Or(s.Compiler, cxx)
	if cc == "" && cxx == "" {
		cc, cxx = variable("CC"), variable("CXX")
	}
	o := wrapper.Settings{
		Root: job.Root, Cache: job.Cache, Site: sandbox.SiteIn(job.layerFolder()),
		Records:    record.Store(filepath.Join(job.Cache, "records-v2", string(system))),
		Replace:    s.Compiler != "",
		Conditions: s.Conditions, Flags: userFlags(s.Flags), LinkFlags: userFlags(s.LinkFlags),
	}
	var err error
	if o.C, err = toolchain.FindCompilerFor(ctx, flags.C, cmp.Or(cc, cxx, "gcc"), job.Root); err != nil {
		return nil, err
	}
	if o.CXX, err = toolchain.FindCompilerFor(ctx, flags.CXX, cmp.Or(cxx, cc, "gcc"), job.Root); err != nil {
		return nil, err
	}
	wrappers, err := wrapper.Install(o)
	return &projectBuild{Job: job, system: system, wrappers: wrappers}, err
}

// missingInLibrary matches a failure that the wrappers cannot mend, since the library is linked already.
var missingInLibrary = regexp.MustCompile(`\.so[\d.]*: undefined reference`)

// run calls a build tool, with the wrappers in place. If it fails, the error quotes the end of its output.
func (b *projectBuild) run(ctx context.Context, what string, words ...string) error {
	// Programs that the build itself runs must leave no counters in its tree.
	counters, err := sandbox.NewScratch()
	if err != nil {
		return err
	}
	defer counters.Close()
	env := append(b.wrappers.Env(), "GCOV_PREFIX="+counters.Dir, "GCOV_PREFIX_STRIP=0")
	if variable("MAKELEVEL") != "" {
		// The options and variables of a make that started covpipe are not meant for this build.
		env = append(env, "MAKEFLAGS=", "MFLAGS=", "MAKELEVEL=")
	}
	log := &buildLog{progress: b.Progress}
	err = subprocess.Command{Words: words, Dir: b.Root, Env: subprocess.Environ(env...), Stdout: log, Stderr: log, Start: b.box.Start}.Run(ctx)
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("%s failed (%w)%s", what, err, strings.TrimRight(":\n"+strings.ReplaceAll(log.tail(), b.wrappers.Site, ""), ":\n"))
		if missingInLibrary.Match(log.last) {
			return cause.Errorf(ErrFlags, "%w\nIf the project links without covpipe, that library may need optimisation, such as -O1", err)
		}
		return explain(err, log.last)
	}
	return err
}

// A buildLog keeps the end of a build's output, and follows the "[ 40%]" of CMake's Makefiles and the "[2/5]" of Ninja.
type buildLog struct {
	last     []byte
	progress func(done, total int)
}

const keptOutput = 16 << 10

var progressMark = regexp.MustCompile(`(?m)^\[ *(\d{1,9})(?:%|/(\d{1,9}))\]`)

func (l *buildLog) Write(output []byte) (int, error) {
	l.last = append(l.last, output...)
	l.last = l.last[max(0, len(l.last)-keptOutput):]
	if marks := progressMark.FindAllSubmatch(output, -1); marks != nil && l.progress != nil {
		mark := marks[len(marks)-1]
		done, _ := strconv.Atoi(string(mark[1]))
		total, _ := strconv.Atoi(cmp.Or(string(mark[2]), "100"))
		l.progress(done, total)
	}
	return len(output), nil
}

func (l *buildLog) tail() string {
	lines := strings.Split(string(bytes.TrimRight(l.last, "\n")), "\n")
	if len(lines) > toolchain.ShownLines {
		lines = append([]string{"..."}, lines[len(lines)-toolchain.ShownLines:]...)
	}
	return strings.Join(lines, "\n")
}
