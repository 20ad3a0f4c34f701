package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"covpipe/internal/cause"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/wrapper"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// errLeftover marks trouble that a build from nothing may mend.
var errLeftover = errors.New("the build left old files")

func (in *inspection) leftover(format string, args ...any) error {
	if in.system == FromCommand {
		format += "\nRemove the old objects and programs (`make clean`), or have the build command always do so (`make -B`)"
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
		if explained[name] >= 0 || in.sources[name] == nil || in.mayHoldOnlyData(name) {
			continue
		}
		for _, source := range in.sources[name] {
			if !in.isMeasured(source) {
				missed = append(missed, in.spell(source))
			}
		}
	}
	return lists.SortedSet(missed)
}

func (in *inspection) isMeasured(source string) bool {
	name, resolved := filepath.Base(source), pathname.Resolved(source)
	isSource := func(file string) bool { return filepath.Base(file) == name && pathname.Resolved(file) == resolved }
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
	for name, paths := range in.notes {
		if (stem(name) == source || strings.HasSuffix("-"+stem(name), "-"+stem(source))) && slices.ContainsFunc(paths, holdsOnlyData) {
			return true
		}
	}
	return false
}

// checkOrigin refuses objects that were compiled in the folder that this project is a copy of, or with other settings.
func (in *inspection) checkOrigin(context.Context) error {
	for _, u := range in.units {
		isCopy := func(path string) bool {
			return path != pathname.Resolved(u.Notes) && record.DigestFile(path) == record.DigestFile(u.Notes)
		}
		if !pathname.Within(pathname.Resolved(u.Notes), in.Root, in.tree) && slices.ContainsFunc(in.notes[filepath.Base(u.Notes)], isCopy) {
			return in.leftover("the objects were compiled in %s, and copied here with the project", text.Printable(u.Dir))
		}
		if u.Compiler != nil && u.Settings != in.wrappers.Digest {
			return in.leftover("%s was compiled with another compiler or other flags than the pipeline now asks for", in.spell(u.Files[0]))
		}
	}
	return nil
}

// errUnrecorded asks for the build to be run again.
var errUnrecorded = errors.New("the objects have no records")

// checkRecorded looks for objects that the wrappers made, but whose records are gone with the
// workdir. It dates them back, so that the build tool takes them for out of date.
func (in *inspection) checkRecorded(context.Context) error {
	var made []string
	for _, image := range in.images {
		if !in.mayRetry || !slices.ContainsFunc(image.SearchPath, wrapper.IsLibraryFolder) {
			continue
		}
		for _, counters := range image.Counters {
			if u := in.objects[counters].unit; u.Compiler == nil {
				// Libtool's objects lie in .libs, and its rules go by a .lo file in the folder above.
				libtool := filepath.Join(filepath.Dir(u.Notes), "..", stem(u.Notes)+".lo")
				made = append(made, image.Path, pathname.WithExt(u.Notes, ".o"), pathname.WithExt(u.Notes, ".lo"), libtool)
			}
		}
	}
	made = slices.DeleteFunc(made, func(path string) bool { return !pathname.Within(path, in.Root, in.tree) || !pathname.IsFile(path) })
	if len(made) == 0 {
		return nil
	}
	longAgo := time.Date(1990, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, path := range made {
		if err := os.Chtimes(path, longAgo, longAgo); err != nil {
			return err
		}
	}
	return errUnrecorded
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
			now, generated := digests.Of(file), slices.Contains(u.Generated, file)
			switch {
			case u.Compiler == nil && record.Modified(file).After(record.Modified(u.Notes)):
				// Without a record, the times are all that there is to go by.
			case now == u.Contents[i], now == "" && generated:
				continue
			case u.Build.Equal(in.wrappers.Installed) && (now == "" || generated):
				// A build may remove a source once it is compiled, or write a header anew for the next one.
				u.Contents[i] = now
				if err := in.wrappers.Records.SaveCompiled(*u); err != nil {
					return err
				}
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

// warnOfNewerRules looks for a Makefile that is newer than an object. That is no error, since most edits change no object.
func (in *inspection) warnOfNewerRules(ctx context.Context) {
	if in.system != FromCommand {
		return
	}
	for _, makefile := range in.scripts {
		written := record.Modified(makefile)
		for _, u := range in.units {
			if len(u.Files) > 0 && record.Modified(u.Notes).Before(written) && !written.After(in.wrappers.Installed) {
				warning.Addf(ctx, "%s is newer than the object of %s, which the build did not compile again; "+
					"if its flags have changed, run `make clean`", in.spell(makefile), in.spell(u.Files[0]))
				return
			}
		}
	}
}
