package build

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/lists"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// errLeftover marks trouble that a build from nothing may mend.
var errLeftover = errors.New("the build left old files")

func (in *inspection) leftover(format string, args ...any) error {
	if in.system == FromCommand {
		format += "\nHave the build command start from nothing, as `make clean all` or `make -B` does; that leaves your own files as they are"
	}
	return cause.Errorf(errLeftover, format, args...)
}

func (in *inspection) uninstrumented(finding string) error {
	const byPath = "the build calls its compiler by a full path, which bypasses covpipe's wrappers"
	if in.system != FromCommand {
		return in.leftover("%s: it was not built from C or C++, or %s (CMake 3.21 and later allow for that)", finding, byPath)
	}
	return in.leftover("%s: either old objects were not compiled again, or %s (then pass it a bare name, as in `make CC=gcc CXX=g++`)",
		finding, byPath)
}

// checkComplete looks for the project's sources that were linked in without counters.
func (in *inspection) checkComplete(ctx context.Context) error {
	for _, image := range in.images {
		missed := in.unmeasuredSources(image)
		if missed == nil {
			continue
		}
		finding := fmt.Sprintf("%s has no coverage counters for %s", in.spell(image.Path), text.Some(missed, 5))
		if in.system == FromCommand {
			return in.uninstrumented(finding)
		}
		// The tree is covpipe's own, so this is a library that was built beforehand on purpose.
		warning.Addf(ctx, "%s, which the build did not compile through covpipe's wrappers", finding)
	}
	return nil
}

// unmeasuredSources lists the project's sources that the image seems to hold without counters. Its symbol table gives
// only the base name of each unit, so a name is suspect if it occurs more often than the instrumented units explain.
func (in *inspection) unmeasuredSources(image *objfile.Image) []string {
	explained := map[string]int{}
	for _, counters := range image.Counters {
		for _, name := range in.objects[counters].sourceNames() {
			explained[name]++
		}
	}
	var missed []string
	for _, name := range image.Sources {
		explained[name]--
		if explained[name] >= 0 || in.Sources[name] == nil || in.mayHoldOnlyData(name) {
			continue
		}
		for _, source := range in.Sources[name] {
			if !in.isMeasured(source) {
				missed = append(missed, in.spell(source))
			}
		}
	}
	return lists.SortedSet(missed)
}

func (in *inspection) isMeasured(source string) bool {
	name, resolved := filepath.Base(source), in.layer.Resolved(source)
	isSource := func(file string) bool { return filepath.Base(file) == name && in.layer.Resolved(file) == resolved }
	return slices.ContainsFunc(in.units, func(u *record.Compiled) bool { return slices.ContainsFunc(u.Files, isSource) })
}

// sourceNames are the base names that the object's source may have.
func (o *foundObject) sourceNames() []string {
	if o.unit.Compiler != nil {
		return []string{filepath.Base(o.unit.Source)}
	}
	names := lists.Map(o.unit.Files, filepath.Base)
	for _, ext := range []string{"", ".c", ".cc", ".cpp", ".cxx"} {
		names = append(names, stem(o.counters)+ext)
	}
	return lists.SortedSet(names)
}

// mayHoldOnlyData looks for the empty notes of a source that the user compiled with counters.
func (in *inspection) mayHoldOnlyData(source string) bool {
	for name, paths := range in.Notes {
		if (stem(name) == source || strings.HasSuffix("-"+stem(name), "-"+stem(source))) && slices.ContainsFunc(paths, in.holdsOnlyData) {
			return true
		}
	}
	return false
}

// checkCurrent refuses an object whose source or header changed without the build noticing,
// as where a Makefile does not list headers.
func (in *inspection) checkCurrent(p *Program) error {
	var digests record.Digests
	for _, u := range in.units {
		for i, file := range u.Files {
			if p.isSystem(file) {
				continue
			}
			now, generated := digests.Of(in.layer.Find(file)), slices.Contains(u.Generated, file)
			switch {
			case u.Compiler == nil && record.Modified(in.layer.Find(file)).After(record.Modified(in.layer.Find(u.Notes))):
				// Without a record, the times are all that there is to go by.
			case now == u.Contents[i], now == "" && generated:
				continue
			case !u.Build.Before(in.last.Began) && (now == "" || generated):
				// A build may remove a source once it is compiled, or write a header anew for the next one.
				continue
			case now == "":
				return in.leftover("%s is gone, but the program still holds its code", in.spell(file))
			}
			return in.leftover("%s changed, but the build did not compile %s again; its rule may not list that file",
				in.spell(file), in.spell(u.Files[0]))
		}
	}
	return nil
}
