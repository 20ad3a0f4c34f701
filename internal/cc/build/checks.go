package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// A leftoverError is a fault that a build from nothing may mend.
type leftoverError struct{ message string }

func (e *leftoverError) Error() string { return e.message }

func (in *inspection) leftover(format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if !in.isCMake() {
		message += "\nRemove the old objects and programs (`make clean`), or have instrument.build always do so (`make -B`)."
	}
	return &leftoverError{message}
}

func (in *inspection) uninstrumented(finding string) error {
	const byPath = "the build calls its compiler by a full path, which bypasses covpipe's wrappers"
	if in.isCMake() {
		return in.leftover("%s: it was not built by CMake from C or C++, or %s; do not set CMAKE_C_COMPILER or "+
			"CMAKE_CXX_COMPILER in CMakeLists.txt or a toolchain file, but name the compiler in instrument.compiler", finding, byPath)
	}
	return in.leftover("%s: either old objects were not compiled again, or %s (then pass it a bare name, as in `make CC=gcc CXX=g++`)", finding, byPath)
}

// checkComplete looks for project sources that were linked in without counters.
func (in *inspection) checkComplete(ctx context.Context) error {
	measured := map[string]bool{}
	for _, u := range in.units {
		for _, file := range u.files {
			if languageOf(file).measured() {
				measured[pathname.Resolved(file)] = true
			}
		}
	}
	for _, m := range in.images {
		var missed []string
		for _, name := range in.unaccounted(m) {
			for _, source := range endingIn(in.inputs, name) {
				if !measured[pathname.Resolved(source)] {
					missed = append(missed, in.spell(source))
				}
			}
		}
		if missed == nil {
			continue
		}
		finding := fmt.Sprintf("%s has no coverage counters for %s", in.spell(m.path), text.Some(sortedSet(missed), 5))
		if !in.isCMake() {
			return in.uninstrumented(finding)
		}
		// CMake's tree is covpipe's own, so this is a library that was built beforehand on purpose.
		zerolog.Ctx(ctx).Warn().Msg(finding + ", which CMake did not compile through covpipe's wrappers")
	}
	return nil
}

// unaccounted lists the base names of an image's sources that no instrumented unit explains.
func (in *inspection) unaccounted(m *image) []string {
	explained := map[string]int{}
	for _, counters := range m.counters {
		for _, name := range in.units[counters].sourceNames() {
			explained[name]++
		}
	}
	var names []string
	for _, name := range m.sources {
		if explained[name]--; explained[name] < 0 && languageOf(name).measured() && !in.adoptHollow(name) {
			names = append(names, name)
		}
	}
	return names
}

// sourceNames are the base names that the unit's source may have.
func (u *foundUnit) sourceNames() []string {
	if u.record != nil {
		return []string{filepath.Base(u.files[0])}
	}
	names := []string{stem(u.counters)}
	for _, file := range u.files {
		names = append(names, filepath.Base(file))
	}
	for _, ext := range []string{".c", ".cc", ".cpp", ".cxx"} {
		names = append(names, stem(u.counters)+ext)
	}
	return sortedSet(names)
}

// adoptHollow looks for the notes of a source that holds only data. GCC leaves
// no trace of those in the binary, but they can be out of date like any other.
func (in *inspection) adoptHollow(source string) bool {
	for _, path := range in.notes {
		name := stem(path)
		counters := withExt(path, countersExt)
		if name != source && name != stem(source) && !strings.HasSuffix(name, "-"+stem(source)) {
			continue
		}
		known := in.units[counters] != nil
		if u, err := in.loadUnit(counters); err == nil && u.hollow() {
			u.traceless = u.traceless || !known
			return true
		}
		if !known {
			delete(in.units, counters)
		}
	}
	return false
}

// checkOrigin refuses objects that were compiled with other settings, or in
// the folder that this project is a copy of.
func (in *inspection) checkOrigin(context.Context) error {
	folders := append(in.folders(in.Root), in.tree)
	for _, u := range in.sortedUnits() {
		notes := notesOf(u.counters)
		if !pathname.Within(pathname.Resolved(notes), folders...) && slices.ContainsFunc(endingIn(in.notes, filepath.Base(notes)), u.hasCopy) {
			return in.leftover("the objects were compiled in %s, and copied here with the project", text.Printable(u.dir))
		}
		if u.record != nil && u.record.settings != in.wrappers.settings {
			return in.leftover("%s was compiled with another compiler or other flags than the pipeline now asks for", in.spell(u.files[0]))
		}
	}
	return nil
}

func (u *foundUnit) hasCopy(path string) bool {
	data, err := os.ReadFile(path)
	return err == nil && string(data) == string(u.data)
}
