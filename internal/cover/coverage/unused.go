package coverage

import (
	"errors"
	"maps"
	"slices"

	"covpipe/internal/cause"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/pathname"
)

// The kinds of code that the build compiled and that no test can have measured.
var (
	ErrUnlinked = errors.New("a source is in no program")
	ErrNeverRan = errors.New("a program or library never ran")
)

// unlinkedWarnings names the sources in scope that no program holds. A pattern that leaves one out counts as used.
func (all *sources) unlinkedWarnings() []error {
	var paths []string
	for _, path := range all.program.Unlinked {
		if s := all.locate(resolveLinks(path), path); all.filter.judge(s) == kept {
			paths = append(paths, s.Path)
		}
	}
	if paths == nil {
		return nil
	}
	return []error{cause.Errorf(ErrUnlinked, "the totals leave out what was compiled but no program holds: %s", someOf(paths, fewFiles))}
}

// NeverRan names the programs and libraries whose own sources are in scope, and of which no decoded run has counters.
// It returns nil if there are none.
func (d *Decoder) NeverRan() error {
	ran := map[string]bool{"": true}
	for i, o := range d.program.Objects {
		ran[o.Holder] = ran[o.Holder] || d.ran[i].Load()
	}
	// A source is often built twice, as for a static and a shared library. One copy that runs is enough.
	reachable := map[int]bool{gcov.Unwanted: true}
	for i, o := range d.program.Objects {
		for _, file := range d.objects[i].files {
			reachable[file] = reachable[file] || ran[o.Holder]
		}
	}
	idle := map[string]bool{}
	for i, o := range d.program.Objects {
		if slices.ContainsFunc(d.objects[i].files, func(file int) bool { return !reachable[file] }) {
			idle[pathname.Short(d.program.Root, pathname.Short(d.program.Tree, o.Holder))] = true
		}
	}
	if len(idle) == 0 {
		return nil
	}
	return cause.Errorf(ErrNeverRan, "no test ran %s, whose code counts in the totals", someOf(slices.Sorted(maps.Keys(idle)), fewFiles))
}
