package schemata

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
	"github.com/rs/zerolog"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/cc/variant"
	"covpipe/internal/csrc"
	"covpipe/internal/lists"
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
func (s *Schemata) Build(ctx context.Context, job Job) (*variant.Variant, error) {
	b, err := s.newBuilder(job)
	if err != nil {
		return nil, err
	}
	return b.finish(ctx)
}

// A Judge reports whether a build behaves as the original does.
type Judge func(*variant.Variant) (bool, error)

// Vet is for a program that behaves otherwise than the original while no mutant is on. It drops the mutants whose
// switches are at fault, and builds it again. If it does not find them, Disturbs is true from then on.
func (s *Schemata) Vet(ctx context.Context, job Job, thorough bool, behaves Judge) (*variant.Variant, error) {
	b, err := s.newBuilder(job)
	if err == nil && !s.disturbs {
		err = s.vet(func(replace map[string][]byte) (bool, error) {
			if refusals, err := b.compile(ctx, replace); refusals != nil || err != nil {
				return false, err
			}
			return behaves(b.built)
		}, thorough)
	}
	if err != nil {
		return nil, err
	}
	return b.finish(ctx)
}

// A builder compiles the program as often as it takes.
type builder struct {
	*Schemata
	Job
	built *variant.Variant
}

func (b *builder) include() string { return filepath.Join(b.Dir, "include") }

// memo holds a letter for each mutant, and one more if the program is disturbed.
func (b *builder) memo() string { return filepath.Join(b.Memo, "states-v1") }

func (s *Schemata) newBuilder(job Job) (*builder, error) {
	b := &builder{Schemata: s, Job: job}
	if known, err := os.ReadFile(b.memo()); err == nil && len(known) >= len(s.states) {
		s.states, s.disturbs = known[:len(s.states)], len(known) > len(s.states)
	}
	return b, csrc.Write(b.include())
}

func (b *builder) compile(ctx context.Context, replace map[string][]byte) (refusals []string, err error) {
	b.built, err = variant.Build(ctx, b.Program, variant.Spec{
		Dir: b.Dir, Programs: b.Programs, Replace: replace, Jobs: b.Jobs, Progress: b.Progress,
		RewrittenFlags: b.flags(b.include(), b.Program.Compiler.Family),
	})
	refused, ok := errors.AsType[*variant.Error](err)
	if !ok {
		return nil, err
	}
	zerolog.Ctx(ctx).Debug().Msgf("building the mutants: %v", refused)
	return lists.Map(refused.Failures, func(f variant.Failure) string { return f.Output }), nil
}

func (b *builder) finish(ctx context.Context) (*variant.Variant, error) {
	if err := b.settle(func(replace map[string][]byte) ([]string, error) { return b.compile(ctx, replace) }); err != nil {
		return nil, err
	}
	known := slices.Clone(b.states)
	if b.disturbs {
		known = append(known, 'd')
	}
	return b.built, renameio.WriteFile(b.memo(), known, 0o666, renameio.WithTempDir(b.Memo))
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
