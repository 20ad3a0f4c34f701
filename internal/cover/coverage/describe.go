package coverage

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/pathname"
	"covpipe/internal/suite/runner"
	"covpipe/internal/text"
)

// The kinds of error and of warning that the caller can give advice on.
var (
	ErrUnusedInclude = errors.New("an include pattern matches nothing")
	ErrUnusedExclude = errors.New("an exclude pattern matches nothing")
	ErrCasesInScope  = errors.New("the test cases are in scope")
	ErrNewCompiler   = errors.New("the compiler is newer than the decoder")
)

// A fact or a warning names a few files, and an error names many.
const (
	fewFiles  = 3
	manyFiles = 12
)

func someOf(paths []string, most int) string { return text.Printable(text.Some(paths, most)) }

func (all *sources) paths(chosen func(*source) bool) []string {
	var paths []string
	for _, s := range all.kept {
		if chosen(s) {
			paths = append(paths, s.Path)
		}
	}
	return paths
}

// existing says which files a pattern could name.
func (all *sources) existing() string {
	paths := all.paths(func(*source) bool { return true })
	paths = slices.Concat(paths, all.dropped[notIncluded], all.dropped[excluded])
	slices.Sort(paths)
	paths = append(paths, all.dropped[frameworkCode]...)
	if len(paths) == 0 {
		return "the program has no instrumented code outside system headers"
	}
	return "the files with code are " + someOf(paths, manyFiles)
}

// check refuses the patterns that cannot be what the user meant.
func (all *sources) check() error {
	var errs []error
	for _, p := range slices.Concat(all.filter.include, all.filter.exclude) {
		switch {
		case p.given == "":
			errs = append(errs, errors.New("a pattern is empty; remove it"))
		case p.matched:
		case !doublestar.ValidatePattern(p.glob):
			errs = append(errs, fmt.Errorf("%q is not a valid glob; close its brackets, or put a backslash before them", p.given))
		case slices.Contains(all.filter.include, p):
			errs = append(errs, cause.Errorf(ErrUnusedInclude, "%q matches no file with code; %s", p.given, all.existing()))
		}
	}
	return errors.Join(errs...)
}

func (all *sources) nothingInScope() error {
	return fmt.Errorf("nothing is in scope (%s); %s", strings.Join(all.omissions(), "; "), all.existing())
}

// omissions says which files and lines were left out.
func (all *sources) omissions() []string {
	f := all.filter
	files := "Files: all but system headers"
	if len(f.Include) > 0 {
		files = "Files: those that match " + text.Printable(strings.Join(f.Include, ", "))
	}
	facts := []string{files}
	if len(f.Exclude) > 0 {
		patterns := text.Printable(strings.Join(f.Exclude, ", "))
		facts = append(facts, fmt.Sprintf("Excluded: %s (%s)", patterns, text.Count(len(all.dropped[excluded]), "file")))
	}
	if n := len(all.dropped[frameworkCode]); n > 0 {
		facts = append(facts, fmt.Sprintf("Test framework: its own code is left out (%s)", text.Count(n, "file")))
	}
	if marked := all.paths(func(s *source) bool { return s.markers.lines != nil }); len(marked) > 0 {
		facts = append(facts, "Exclusion markers: honoured in "+someOf(marked, fewFiles))
	}
	return facts
}

func (all *sources) describe() []string {
	facts := all.omissions()
	if all.filter.IgnoreMarkers {
		facts = append(facts, "Exclusion markers: ignored")
	}
	throws, instances := "Throw branches: kept", "Template instances: separate"
	if all.filter.DropThrows {
		throws = "Throw branches: dropped"
	}
	if all.filter.MergeInstances {
		instances = "Template instances: merged"
	}
	return append(facts, throws, instances)
}

func (all *sources) warnings() []error {
	var warnings []error
	for _, p := range all.filter.exclude {
		// A name that exists is not mistyped, even if this build compiles nothing there.
		if _, err := os.Stat(pathname.Abs(all.program.Root, p.given)); !p.matched && err != nil {
			warnings = append(warnings, cause.Errorf(ErrUnusedExclude, "%q matches no file with code", p.given))
		}
	}
	if missing := all.paths(func(s *source) bool { return s.Text == nil }); len(missing) > 0 {
		const unreadable = "measured without their text or exclusion markers, because they cannot be read: %s"
		warnings = append(warnings, fmt.Errorf(unreadable, someOf(missing, fewFiles)))
	}
	for _, s := range all.kept {
		if mistakes := s.markers.mistakes; len(mistakes) > 0 {
			warnings = append(warnings, fmt.Errorf("%s:%s", text.Printable(s.Path), text.Some(mistakes, 1)))
		}
	}
	return warnings
}

// caseWarnings warns if the test cases' own code is in scope, although no pattern asked for it.
func caseWarnings(t *Table, s Scope) []error {
	if !s.DropFrameworks || len(s.Include) > 0 {
		return nil
	}
	var paths []string
	for _, f := range t.Functions {
		if runner.IsCase(f.Mangled) {
			paths = append(paths, t.Files[f.File].Path)
		}
	}
	if paths == nil {
		return nil
	}
	const needed = "each case is needed for the branches of its own body, so few can go: %s"
	return []error{cause.Errorf(ErrCasesInScope, needed, someOf(slices.Compact(paths), fewFiles))}
}

// newestClang is the last release that the decoder was compared with.
const newestClang = 19

// toolchainWarnings takes the newest GCC release whose format any of the notes claim.
func toolchainWarnings(p *build.Program, s Scope, release int) (warnings []error) {
	family, newest := p.Compiler.Family, gcov.NewestGCC
	if family == toolchain.Clang {
		release, newest = p.Compiler.Major, newestClang
		if s.DropThrows {
			warnings = append(warnings, errors.New("the compiler is Clang, which does not mark throw branches, so none are dropped"))
		}
	}
	if release > newest {
		warnings = append(warnings, cause.Errorf(ErrNewCompiler,
			"%s %d is newer than covpipe knows, so its data is read as that of %[1]s %[3]d", family, release, newest))
	}
	return warnings
}
