package build

import (
	"context"

	"covpipe/internal/lists"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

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
		if source := u.Files[0]; !held[source] && in.isFile(source) && in.isFile(u.Notes) && !in.holdsOnlyData(u.Notes) {
			sources = append(sources, source)
		}
	}
	return lists.SortedSet(sources)
}
