package build

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/objfile"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// checkOthers looks at the project's programs and libraries that have no counters, but that a test may run.
// If the user named no binary, that is any of them. Otherwise it is the libraries that dlopen could load.
func (in *inspection) checkOthers(ctx context.Context) error {
	var openers [][]byte
	for _, image := range in.images {
		if _, opens := image.Symbols["dlopen"]; opens && len(image.Counters) > 0 {
			content, err := os.ReadFile(image.Path)
			if err != nil {
				return err
			}
			openers = append(openers, content)
		}
	}
	if openers == nil && in.named {
		return nil
	}
	var missed []string
	for _, path := range slices.Concat(in.libraries, in.programs) {
		if slices.ContainsFunc(in.images, func(image *objfile.Image) bool { return image.Path == pathname.Resolved(path) }) {
			continue
		}
		image, err := objfile.ReadImage(path)
		if err != nil || len(image.Counters) > 0 {
			continue
		}
		name := filepath.Base(path)
		mentions := func(code []byte) bool { return bytes.Contains(code, []byte(name)) }
		loaded := objfile.IsLibraryName(name) && slices.ContainsFunc(openers, mentions)
		sources := in.unmeasuredSources(image)
		if loaded && sources != nil && in.system == FromCommand {
			return in.uninstrumented("the plugin " + in.spell(path) + " has no coverage counters for " + text.Some(sources, 5))
		}
		if sources != nil || loaded && !in.hasInstrumented(name) {
			missed = append(missed, in.spell(path))
		}
	}
	if missed != nil {
		warning.Addf(ctx, "these were built without counters, so what tests run of them is not measured: %s; "+
			"if they are old, remove them, so that the build makes them anew", text.Some(missed, 5))
	}
	return nil
}

func (in *inspection) hasInstrumented(name string) bool {
	return slices.ContainsFunc(in.images, func(image *objfile.Image) bool { return strings.HasPrefix(filepath.Base(image.Path), name) })
}

// warnOfOptimised names the sources whose branches are not those of -O0.
func (in *inspection) warnOfOptimised(ctx context.Context) {
	var sources []string
	for _, u := range in.units {
		if u.Optimised {
			sources = append(sources, in.spell(u.Files[0]))
		}
	}
	if sources != nil {
		warning.Addf(ctx, "%s could be built only with the project's own optimisation, which merges and removes branches",
			text.Some(lists.SortedSet(sources), 5))
	}
}

// unlinked lists the sources that were compiled but went into no program, as happens to a
// member of a static library that nothing calls. The sources of other programs are not listed.
func (in *inspection) unlinked() []string {
	named := map[string]bool{}
	for _, link := range in.allLinks {
		for _, input := range link.Inputs() {
			named[input] = true
		}
	}
	held := map[string]bool{}
	for _, u := range in.allUnits {
		held[u.Files[0]] = held[u.Files[0]] || named[u.Object]
	}
	for _, u := range in.units {
		for _, file := range u.Files {
			held[file] = true
		}
	}
	var sources []string
	for _, u := range in.allUnits {
		if source := u.Files[0]; !held[source] && pathname.IsFile(source) && pathname.IsFile(u.Notes) && !holdsOnlyData(u.Notes) {
			sources = append(sources, source)
		}
	}
	return lists.SortedSet(sources)
}
