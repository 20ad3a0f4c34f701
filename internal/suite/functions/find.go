package functions

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/record"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
)

// search finds the cases of one test.
type search struct {
	*Splitter
	Candidate
	// scratch is a folder of its own.
	scratch string
	nodes   []*node
	sources map[string]*source
}

// found is the outcome of a search. It is cached.
type found struct {
	Cases []foundCase
	// Others holds the IDs of the functions that the test needs though they are not its cases.
	Others []string
	// Unsplit says why there are no cases.
	Unsplit string
	// Matched says that a function matched the user's globs.
	Matched bool
}

type foundCase struct {
	Symbol symbol
	Label  string
	// Source is where it is defined.
	Source string
	// Value is what the function returns in place of running, and Needs holds the indexes of earlier cases.
	Value    int
	Needs    []int
	Function suite.Function
}

// unsplit is the error that says why a test stays whole.
type unsplit string

func (u unsplit) Error() string { return string(u) }

// find returns what an earlier run found if the test code is the same, so that an edit of the product costs no search.
func (s *search) find(ctx context.Context) (found, error) {
	var result found
	key, err := s.readPrograms()
	cached := filepath.Join(s.Cache, "found", record.Digest(s.Test.Name))
	type entry struct {
		Key   string
		Found found
	}
	if old := record.Load[entry](cached); err == nil && old != nil && old.Key == key && !s.Force {
		return old.Found, nil
	}
	passed := false
	if err == nil {
		passed, err = s.watch(ctx, &result)
	}
	if reason, ok := errors.AsType[unsplit](err); ok {
		result.Unsplit, err = string(reason), nil
	}
	if err != nil || !passed {
		return result, err
	}
	return result, record.Save(cached, entry{key, result})
}

// version rises whenever the same program could get other cases.
const version = "3"

var testPath = regexp.MustCompile(`(?i)test|(^|/)(checks?|specs?|unit|t)/`)

// readPrograms makes the nodes, and returns a digest of what decides the cases.
func (s *search) readPrograms() (key string, err error) {
	parts := slices.Concat([]string{version, fmt.Sprint(s.Test.Steps())}, s.Globs)
	for _, program := range s.Programs {
		functions, err := s.image(program)
		if err != nil {
			return "", unsplit("its program has no symbols or debugging information that covpipe can read")
		}
		mainFile := ""
		if i := slices.IndexFunc(functions, func(f *function) bool { return f.Name == "main" }); i >= 0 {
			if s.IsBare || testPath.MatchString(filepath.Base(program)) {
				mainFile = functions[i].file
			}
		}
		for _, f := range functions {
			n := &node{function: f, isTestCode: f.file == mainFile || testPath.MatchString(s.shortPath(f.file))}
			if s.nodes = append(s.nodes, n); n.isTestCode || s.isListed(n) {
				parts = append(parts, s.digests.Of(f.file)+f.Name)
			}
		}
	}
	// A header of the test code may have no function, and yet hold the macro that makes them.
	for file := range s.isOwn {
		if strings.HasPrefix(filepath.Ext(file), ".h") && testPath.MatchString(s.shortPath(file)) {
			parts = append(parts, s.digests.Of(file))
		}
	}
	return record.Digest(lists.SortedSet(parts)...), nil
}

// shortPath keeps the names of the folders around the project from counting.
func (s *search) shortPath(file string) string {
	if tree := pathname.Resolved(s.Program.Tree); s.isGenerated(file) {
		return pathname.Rel(tree, file)
	}
	return pathname.Rel(pathname.Resolved(s.Program.Root), file)
}

func (s *search) isGenerated(file string) bool {
	p := s.Program
	return (p.System == build.FromCMake || p.System == build.FromMeson) && pathname.Within(file, pathname.Resolved(p.Tree)) ||
		!pathname.IsFile(file) && p.Layer.IsFile(file)
}

func (s *search) isListed(n *node) bool {
	return slices.ContainsFunc(s.Globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, n.name) || doublestar.MatchUnvalidated(glob, qualifiedName(n.Name)) ||
			n.label != "" && doublestar.MatchUnvalidated(glob, n.label)
	})
}

const noCases = "its program calls no two test functions that could be dropped by themselves"

// watch traces the test, and then tries the cases that this shows. It reports whether the whole passed.
func (s *search) watch(ctx context.Context, result *found) (passed bool, err error) {
	if s.findBodies() < 2 {
		return true, unsplit(noCases)
	}
	calls, err := s.observe(ctx)
	if err != nil {
		return false, err
	}
	s.dropShared()
	listed := slices.DeleteFunc(slices.Clone(calls.entered), func(n *node) bool { return n.body == nil || !s.isListed(n) })
	if slices.ContainsFunc(listed, func(n *node) bool { return n.isTestCode }) {
		listed = slices.DeleteFunc(listed, func(n *node) bool { return !n.isTestCode })
	}
	if result.Matched = len(listed) > 0; !result.Matched {
		listed = nil
	}
	t := thinning{search: s, whole: calls.whole, passesAlone: calls.passesAlone, nodes: calls.cases(listed)}
	switch {
	case len(calls.entered) == 0:
		err = unsplit("its program takes no preloaded library, as a static one does not, or the test never starts it")
	case len(t.nodes) < 2:
		err = unsplit(noCases)
	default:
		result.Cases, err = t.run(ctx)
	}
	for _, n := range calls.entered {
		if n.body != nil && (err != nil || !slices.Contains(t.nodes, n)) {
			result.Others = append(result.Others, s.id(n))
		}
	}
	return calls.whole.Passed, err
}

// id stays the same when other functions are edited.
func (s *search) id(n *node) string { return record.Digest(s.shortPath(n.file), n.label)[:10] }
