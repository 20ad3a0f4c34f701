package runner

import (
	"context"
	"io"
	"path/filepath"
	"slices"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/build"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// OfProject returns the runner that the project itself runs its tests with.
func OfProject(p *build.Program) *Runner {
	has := func(file string) bool {
		return p.Tree != "" && p.Layer.IsFile(filepath.Join(folderWith(p, file), file))
	}
	switch {
	case has("CTestTestfile.cmake"):
		return ctestRunner
	case has(mesonTestsFile):
		return meson
	case has("config.status") && has("Makefile.am"), has("config.status") && pathname.IsFile(filepath.Join(p.Root, "Makefile.am")):
		return automake
	}
	return makeRunner
}

// warnOfMissing names the tests of the project that the filter, or the choice of a framework, leaves out of a suite.
func (l *lister) warnOfMissing(ctx context.Context, tests []suite.Test) {
	// A list that fails is no reason to stop, since a filter is the way to leave out what cannot be listed.
	list := func(r *Runner) []suite.Test {
		own := *l
		own.runner, own.Filter = r, ""
		quiet, _ := warning.Collect(zerolog.New(io.Discard).WithContext(ctx))
		all, _ := r.list(quiet, &own)
		return all
	}
	warn := func(format string, missing []suite.Test) {
		if len(missing) > 0 {
			warning.Addf(ctx, format, text.Count(len(missing), "test"), text.Printable(text.Some(namesOf(missing), 5)))
		}
	}
	all := tests
	if l.Filter != "" {
		all = list(l.runner)
		names := map[string]bool{}
		for _, test := range withNeeds(tests) {
			names[test.Name] = true
		}
		warn("the filter leaves %s out of the suite: %s", slices.DeleteFunc(slices.Clone(all), func(t suite.Test) bool { return names[t.Name] }))
	}
	if l.runner.library == nil {
		return
	}
	listed := map[string]bool{}
	for _, test := range slices.Concat(tests, all) {
		listed[l.Program.Binaries[test.Binary]] = true
	}
	warn("the project declares %s with no "+string(l.runner.Form)+" cases, which the suite lacks: %s; set `split: true` to keep all",
		slices.DeleteFunc(list(OfProject(l.Program)), func(t suite.Test) bool {
			return slices.ContainsFunc(l.programsNamed(t), func(program string) bool { return listed[program] })
		}))
}
