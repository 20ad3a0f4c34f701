package coverage

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/text"
)

// The number of files that a fact or a warning names, and that an error does.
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
	if paths = append(paths, all.dropped[frameworkCode]...); len(paths) == 0 {
		return "the program has no instrumented code outside system headers"
	}
	return "the files with code are " + someOf(paths, manyFiles)
}

// check refuses the patterns that cannot be what the user meant.
func (all *sources) check() error {
	var faults []error
	for _, p := range slices.Concat(all.filter.include, all.filter.exclude) {
		switch {
		case p.matched:
		case !doublestar.ValidatePattern(p.glob):
			faults = append(faults, fmt.Errorf("gcov-parse: %q is not a valid glob; close its brackets, or put a backslash before them", p.given))
		case slices.Contains(all.filter.include, p):
			faults = append(faults, fmt.Errorf("gcov-parse.include: %q matches no file with code; patterns start at the pipeline file's folder, and %s", p.given, all.existing()))
		}
	}
	return errors.Join(faults...)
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
		facts = append(facts, fmt.Sprintf("Excluded: %s (%s)", text.Printable(strings.Join(f.Exclude, ", ")), text.Count(len(all.dropped[excluded]), "file")))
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

func (all *sources) warnings() []string {
	var warnings []string
	for _, p := range all.filter.exclude {
		if !p.matched {
			warnings = append(warnings, fmt.Sprintf("gcov-parse.exclude: %q matches no file with code", p.given))
		}
	}
	if missing := all.paths(func(s *source) bool { return s.Text == nil }); len(missing) > 0 {
		warnings = append(warnings, "measured without their text or exclusion markers, because they cannot be read: "+someOf(missing, fewFiles))
	}
	for _, s := range all.kept {
		if faults := s.markers.faults; len(faults) > 0 {
			warnings = append(warnings, text.Printable(s.Path)+":"+text.Some(faults, 1))
		}
	}
	return warnings
}

// caseBody matches the mangled names that GoogleTest and Catch2 give the body of a case.
var caseBody = regexp.MustCompile(`8TestBodyEv$|C_A_T_C_H_+T_E_|CATCH2_INTERNAL_(TEMPLATE_)?TEST_`)

// caseWarnings speaks up where the cases' own code is in scope and nobody asked for that.
func caseWarnings(t *Table, s Scope) []string {
	if !s.DropFrameworks || len(s.Include) > 0 {
		return nil
	}
	var paths []string
	for _, f := range t.Functions {
		if caseBody.MatchString(f.Mangled) {
			paths = append(paths, t.Files[f.File].Path)
		}
	}
	if paths == nil {
		return nil
	}
	return []string{"each case is needed for the branches of its own body, so few can go; name the code under test in gcov-parse.include, " +
		"or the tests in gcov-parse.exclude: " + someOf(slices.Compact(paths), fewFiles)}
}

// newestClang is the last release that the decoder was compared with.
const newestClang = 19

// toolchainWarnings takes the newest GCC release whose format any of the notes claim.
func toolchainWarnings(p *build.Program, s Scope, release int) (warnings []string) {
	family, newest := p.Compiler.Family, gcov.NewestGCC
	if family == toolchain.Clang {
		release, newest = p.Compiler.Major, newestClang
		if s.DropThrows {
			warnings = append(warnings, "Clang does not mark throw branches, so gcov-parse.exceptions drops none")
		}
	}
	if release > newest {
		warnings = append(warnings, fmt.Sprintf(
			"%s %d is newer than covpipe knows, so its data is read as that of %[1]s %[3]d; the rerun stage checks the result against its own gcov",
			family, release, newest))
	}
	return warnings
}
