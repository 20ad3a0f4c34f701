package impact

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cc/build"
	"covpipe/internal/cover/coverage"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// Query asks which tests a change affects. Its relative paths start at Root.
type Query struct {
	Root string
	// Own lists the folders that covpipe writes to.
	Own []string
	// Patch is the change. If it is nil, the change is all that differs on disk.
	Patch *Patch

	// The stored measurement. Class gives each test's place in Runs. Coverage may be empty.
	Program  *build.Program
	Baseline *Baseline
	Suite    suite.Suite
	Runs     iter.Seq2[measure.Run, error]
	Class    []uint32
	Coverage coverage.Suite

	// Reloaded is the suite as it is today, if that may differ.
	Reloaded *suite.Suite
	// Watched holds the files that the stages are known to depend on.
	Watched map[string]Watched
	// Causes are changes that concern all tests and are not of a file, such as another compiler.
	Causes []string
}

// Answer is the affected tests.
type Answer struct {
	Tests []Affected
	// Total is the size of the suite.
	Total int
	// Causes are the changes that concern all tests. If there are any, Tests is the whole suite.
	Causes []string
	// Unrun are the changed lines that no test runs.
	Unrun []Line
	// Ignored are the changed files that were taken not to matter.
	Ignored []string
}

// Affected is a test, and the reason why it is named.
type Affected struct {
	suite.Test
	Reason string
}

const isNew = "it is new or changed"

// Affected answers the query from what is stored. It builds and runs nothing.
func (q *Query) Affected(ctx context.Context) (*Answer, error) {
	e, answer := newEffect(q.Baseline, q.Suite.Form), &Answer{}
	e.causes = slices.Clone(q.Causes)
	q.unwatchListings()
	changes, complete := q.changesOnDisk(ctx)
	if q.Patch != nil {
		if mismatched := q.addPatch(ctx, changes); mismatched != nil {
			e.concernAll("the stored measurement is not of the change's base (%s differs)", text.Some(mismatched, 3))
			changes = nil
		}
	} else if !complete {
		e.concernAll("the project has too many files to compare them all, so the change must come from git or a diff")
	}
	inputs, err := q.sortChanges(changes, e, answer)
	if err != nil {
		return nil, err
	}
	if err := q.findTools(e); err != nil {
		return nil, err
	}
	answer.Unrun, err = unrunLines(e.edits, q.Coverage)
	if err != nil {
		return nil, err
	}
	answer.Causes = e.causes
	return answer, cmp.Or(q.nameTests(e, changes, inputs, answer), ctx.Err())
}

// sortChanges passes the changes of sources to the effect, and returns the changed files that only some tests read.
func (q *Query) sortChanges(changes map[string]change, e *effect, answer *Answer) (inputs []string, err error) {
	ownFiles, err := q.testFiles(changes)
	if err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		c, role := changes[path], q.roleOf(path)
		if role.has(TestInput) {
			inputs = append(inputs, path)
		}
		switch s := q.Baseline.source(path); {
		case s != nil:
			e.addChangedSource(s, c)
		case role.has(BuildInput):
			e.concernAll("%s changed, and the build reads it", path)
		case role.has(SuiteFile) && !c.onDisk:
			return nil, fmt.Errorf("the diff changes the tests in %s; apply it first, so that the new ones can be named", path)
		case role != 0, ownFiles[path]:
		case q.cannotMatter(path, c):
			answer.Ignored = append(answer.Ignored, path)
		default:
			e.concernAll("%s changed, and the build or any test may read it", path)
		}
	}
	return inputs, nil
}

func (e *effect) addChangedSource(s *Source, c change) {
	switch {
	case c.gone:
		e.concernAll("%s was removed or renamed", s.Path)
	case s.Text == nil:
		e.concernAll("%s changed between the build and the measurement", s.Path)
	default:
		e.addSource(s, c.text)
	}
}

// findTools looks for edited programs that no test runs. The build may run such a one, to generate code or data.
func (q *Query) findTools(e *effect) error {
	if q.Program.Recipe != nil || len(e.mains) == 0 {
		return nil
	}
	for run, err := range q.Runs {
		if err != nil {
			return err
		}
		for _, profile := range run.Profiles {
			for record := range records(profile) {
				delete(e.mains, q.Baseline.number(record))
			}
		}
	}
	for _, path := range slices.Compact(slices.Sorted(maps.Values(e.mains))) {
		e.concernAll("%s changed, a program that no test runs, and that the build may", path)
	}
	return nil
}

// testFiles finds the changed files that are themselves tests, as those of a corpus are.
func (q *Query) testFiles(changes map[string]change) (map[string]bool, error) {
	found := map[string]bool{}
	for _, tests := range []*suite.Suite{&q.Suite, q.Reloaded} {
		if tests == nil || len(changes) == 0 {
			continue
		}
		for test, err := range tests.Tests {
			if err != nil {
				return nil, err
			}
			file := q.fileOf(test)
			if file == "" {
				break
			}
			if _, changed := changes[file]; changed {
				found[file] = true
			}
		}
	}
	return found, nil
}

// fileOf returns the path of a test that is a file, and is empty for any other.
func (q *Query) fileOf(t suite.Test) string {
	if q.Suite.Form != suite.Files && q.Suite.Form != suite.Scripts {
		return ""
	}
	return pathname.Rel(q.Root, pathname.Abs(q.Root, t.Source))
}

func (q *Query) nameTests(e *effect, changes map[string]change, inputs []string, answer *Answer) error {
	reasons, err := q.classReasons(e)
	if err != nil {
		return err
	}
	tests, measuredAs, err := q.currentTests()
	if err != nil {
		return err
	}
	readers := q.findReaders(changes, inputs, answer)
	replaced, skipped := map[string]bool{}, map[string]bool{}
	for _, test := range slices.Concat(e.removed, e.added) {
		replaced[test.Name] = true
	}
	index := -1
	for test, err := range tests.Tests {
		if err != nil {
			return err
		}
		index++
		if replaced[test.Name] && !skipped[test.Name] {
			skipped[test.Name] = true
			continue
		}
		answer.Total++
		reason := isNew
		if measured := measuredAs(index, test); measured >= 0 {
			reason = cmp.Or(reasons[q.Class[measured]], readers[measured])
		}
		// Where cases share a name, it is not known which of them was the one that went.
		if _, edited := changes[q.fileOf(test)]; edited || replaced[test.Name] {
			reason = isNew
		}
		if reason == "" && len(answer.Causes) > 0 {
			reason = answer.Causes[0]
		}
		if reason != "" {
			answer.Tests = append(answer.Tests, Affected{test, reason})
		}
	}
	for _, test := range e.added {
		answer.Total++
		answer.Tests = append(answer.Tests, Affected{test, isNew})
	}
	return nil
}

// classReasons gives the reason, if any, for each class of tests with equal runs.
func (q *Query) classReasons(e *effect) ([]string, error) {
	// A large suite has millions of records, so they are searched on all cores.
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var reasons []*string
	for run, err := range q.Runs {
		if err != nil {
			return nil, cmp.Or(group.Wait(), err)
		}
		reason := new(string)
		reasons = append(reasons, reason)
		if run.Unmeasured != "" {
			*reason = "it is unmeasured (" + run.Unmeasured + ")"
			continue
		}
		group.Go(func() (err error) {
			*reason, err = e.reason(run.Profiles)
			return err
		})
	}
	err := group.Wait()
	return lists.Map(reasons, func(reason *string) string { return *reason }), err
}

// currentTests returns today's suite, and a way to find each of its tests in the measured one (-1 if it is not there).
func (q *Query) currentTests() (suite.Suite, func(int, suite.Test) int, error) {
	if q.Reloaded == nil {
		return q.Suite, func(index int, _ suite.Test) int { return index }, nil
	}
	measured, present := strings.NewReplacer(q.Program.Root, ""), strings.NewReplacer(q.Root, "")
	identify := func(t suite.Test, withoutRoot *strings.Replacer) [sha256.Size]byte {
		t.Source = "" // A test that only moves to another line stays the same.
		return sha256.Sum256(fmt.Appendf(nil, "%#v", t.Relocate(withoutRoot)))
	}
	// The places count from 1, so that a test that was not measured comes out as -1.
	places, count := map[[sha256.Size]byte]int{}, 0
	for test, err := range q.Suite.Tests {
		if err != nil {
			return suite.Suite{}, nil, err
		}
		count++
		places[identify(test, measured)] = count
	}
	return *q.Reloaded, func(_ int, t suite.Test) int { return places[identify(t, present)] - 1 }, nil
}
