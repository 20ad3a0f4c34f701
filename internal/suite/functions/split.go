package functions

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/record"
	"covpipe/internal/csrc"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// Splitter divides the tests of one build into functions.
type Splitter struct {
	Program *build.Program
	// Globs, unless empty, name the cases of the programs in which they match a function.
	Globs []string
	// Cache holds what the cases need in order to run, and what was found, which Force ignores.
	// The tests may write in Scratch.
	Cache, Scratch string
	Force          bool
	Jobs           int
	// Run runs a test within a time limit, or within the test's own if that is zero. It is called concurrently.
	Run func(ctx context.Context, test suite.Test, limit time.Duration) (Outcome, error)

	images  sync.Map
	digests record.Digests
	// isOwn holds the real paths of the project's files.
	isOwn map[string]bool
}

// Outcome is how a run of a test went.
type Outcome struct {
	Passed bool
	Time   time.Duration
}

// Candidate is a test that starts programs of the build, whose file names must differ from those of all others.
type Candidate struct {
	Test     suite.Test
	Programs []string
	// IsBare says that the program gets no arguments, and so is a test by itself, whatever its name.
	IsBare bool
}

// Split returns for each candidate its cases, or else the test itself with the reason why it stays whole.
func (s *Splitter) Split(ctx context.Context, candidates []Candidate) ([][]suite.Test, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	results, err := s.findAll(ctx, candidates)
	if err != nil {
		return nil, err
	}
	if len(s.Globs) > 0 && !slices.ContainsFunc(results, func(f found) bool { return f.Matched }) {
		warning.Addf(ctx, "no test calls a function that matches %s and has a body of its own", text.Some(s.Globs, 3))
	}
	// A patch drops a function for all tests, so it must be a case of each that calls it.
	pinned := map[string]bool{}
	for _, f := range results {
		for _, id := range f.Others {
			pinned[id] = true
		}
	}
	// A function that is not listed runs with every case, so stored results must not outlive what decides the list.
	basis := append([]string{version}, s.Globs...)
	for _, f := range results {
		for _, c := range f.Cases {
			if pinned[c.Function.ID] {
				basis = append(basis, c.Function.ID)
			}
		}
	}
	dir := filepath.Join(s.Cache, "cases-"+record.Digest(basis...))
	var lines []listed
	parts := make([][]suite.Test, len(candidates))
	for i, f := range results {
		parts[i] = s.tests(candidates[i].Test, f, pinned, dir)
		for _, c := range f.Cases {
			if !pinned[c.Function.ID] {
				lines = append(lines, c.line())
			}
		}
	}
	return parts, writeLists(dir, lines)
}

func (s *Splitter) libraryPath() string { return filepath.Join(s.Cache, library.Name) }

func (s *Splitter) findAll(ctx context.Context, candidates []Candidate) ([]found, error) {
	results := make([]found, len(candidates))
	if err := os.MkdirAll(s.Cache, 0o777); err != nil {
		return nil, err
	}
	compiler := s.Program.Compiler
	if _, err := csrc.NewToolkit(compiler.Command, compiler.Identity(), s.Cache).Build(ctx, library); err != nil {
		for i := range results {
			results[i].Unsplit = "functions can be cases only on Linux, for x86-64 and arm64"
		}
		warning.Addf(ctx, "no test is split into functions: %v", err)
		return results, ctx.Err()
	}
	s.isOwn = map[string]bool{}
	for _, file := range s.Program.Files() {
		s.isOwn[pathname.Resolved(file)] = true
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.Jobs)
	for i, candidate := range candidates {
		group.Go(func() (err error) {
			own := search{Splitter: s, Candidate: candidate, scratch: filepath.Join(s.Scratch, strconv.Itoa(i)), sources: map[string]*source{}}
			results[i], err = own.find(ctx)
			return err
		})
	}
	return results, group.Wait()
}

// image reads a program or a library once.
func (s *Splitter) image(path string) ([]*function, error) {
	read, _ := s.images.LoadOrStore(path, sync.OnceValues(func() ([]*function, error) {
		return readImage(s.Program, path, func(file string) bool { return s.isOwn[file] })
	}))
	return read.(func() ([]*function, error))()
}

func (s *Splitter) tests(whole suite.Test, f found, pinned map[string]bool, listsDir string) (tests []suite.Test) {
	names := caseNames(whole.Name, f.Cases)
	for i, c := range f.Cases {
		if pinned[c.Function.ID] {
			continue
		}
		for _, earlier := range c.Needs {
			if id := f.Cases[earlier].Function.ID; !pinned[id] {
				c.Function.Needs = append(c.Function.Needs, suite.NeededFunction{Name: names[earlier], ID: id})
			}
		}
		test := whole
		test.Name, test.Source = names[i], c.Source
		test.Case = &suite.Case{Of: whole.Name, Function: &c.Function}
		test.Env = keeping(whole.Env, s.libraryPath(), listsDir, kept([]suite.Test{test}))
		tests = append(tests, test)
	}
	if tests != nil {
		return tests
	}
	if whole.Unsplit = f.Unsplit; f.Cases != nil {
		whole.Unsplit = "another test, which stays whole, calls the same functions"
	}
	return []suite.Test{whole}
}

// caseNames tells functions of one name apart by their files.
func caseNames(test string, cases []foundCase) []string {
	uses := map[string]int{}
	for _, c := range cases {
		uses[c.Label]++
	}
	return lists.Map(cases, func(c foundCase) string {
		if uses[c.Label] > 1 {
			return suite.CaseName(test, c.Source[:strings.LastIndex(c.Source, ":")+1]+c.Label)
		}
		return suite.CaseName(test, c.Label)
	})
}
