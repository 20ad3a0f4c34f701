package schemata

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/rs/zerolog"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/cc/variant"
	"covpipe/internal/csrc"
)

// Job says where a program is built with its mutants.
type Job struct {
	Program *build.Program
	// Dir keeps the objects from build to build. It also gets the programs, unless Programs names another folder.
	Dir, Programs string
	// Memo is a folder that belongs to this program and these mutants. It remembers which do not compile.
	Memo     string
	Jobs     int
	Progress func(done, total int)
}

// Build makes a program that holds every mutant that compiles.
func (s *Schemata) Build(ctx context.Context, job Job) (built *variant.Variant, err error) {
	include, memo := filepath.Join(job.Dir, "include"), filepath.Join(job.Memo, "states-v1")
	if err := csrc.Write(include); err != nil {
		return nil, err
	}
	if known, err := os.ReadFile(memo); err == nil && len(known) == len(s.states) {
		s.states = known
	}
	flags, rounds := s.flags(include, job.Program.Compiler.Family), 0
	err = s.settle(func(replace map[string][]byte) (refusals []string, err error) {
		rounds++
		built, err = variant.Build(ctx, job.Program, variant.Spec{
			Dir: job.Dir, Programs: job.Programs, Replace: replace, RewrittenFlags: flags, Jobs: job.Jobs, Progress: job.Progress,
		})
		refused, ok := errors.AsType[*variant.Error](err)
		if !ok {
			return nil, err
		}
		zerolog.Ctx(ctx).Debug().Msgf("build %d of the mutants: %v", rounds, refused)
		for _, failure := range refused.Failures {
			refusals = append(refusals, failure.Output)
		}
		return refusals, nil
	})
	if err != nil {
		return nil, err
	}
	return built, renameio.WriteFile(memo, s.states, 0o666, renameio.WithTempDir(job.Memo))
}

// flags are for each unit that has a switch. covpipe's headers are in the folder include.
func (s *Schemata) flags(include string, family toolchain.Family) []string {
	flags := []string{"-include", filepath.Join(include, "covpipe-mutants.h"), fmt.Sprint("-DCOVPIPE_MUTANTS=", len(s.mutants))}
	return append(flags, diagnosticFlags[family]...)
}

// diagnosticFlags ask for every error, as plain lines, with all the macros and templates that led to it.
var diagnosticFlags = map[toolchain.Family][]string{
	toolchain.GCC: {
		"-fmax-errors=0", "-Wno-fatal-errors", "-fdiagnostics-color=never", "-fno-diagnostics-show-caret", "-fshow-column",
		"-fmessage-length=0", "-ftrack-macro-expansion=2",
	},
	toolchain.Clang: {
		"-ferror-limit=0", "-Wno-fatal-errors", "-fno-color-diagnostics", "-fno-caret-diagnostics", "-fshow-column",
		"-fmacro-backtrace-limit=0",
	},
}
