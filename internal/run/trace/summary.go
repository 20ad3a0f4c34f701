package trace

import (
	"maps"
	"slices"
	"strings"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/watch"
)

// Summary gathers the traces of a whole suite.
type Summary struct {
	Project
	// Changed, Uncopied, Outlived, Killed and Bypass list the tests whose traces say so.
	Changed, Uncopied, Outlived, Killed, Bypass []Finding

	files     map[string]*sharing
	variables map[string]bool
}

// Finding is a test, by its place in the suite, and the file that concerns it.
type Finding struct {
	Test int
	Path string
}

// sharing is what the tests did with one file.
type sharing struct {
	writers, readers group
	// dependents are the readers that found the file there without having written it.
	dependents group
	// parallel lists the writers and readers that ran beside other tests.
	parallel []int32
	isInput  bool
}

// group counts tests, and remembers the first two.
type group struct {
	size  int
	first [2]int
}

func (g *group) add(test int) {
	if g.size < len(g.first) {
		g.first[g.size] = test
	}
	g.size++
}

// pair finds a test in each group, such that the two differ.
func pair(a, b group) (inA, inB int, ok bool) {
	for _, inA := range a.first[:min(a.size, len(a.first))] {
		for _, inB := range b.first[:min(b.size, len(b.first))] {
			if inA != inB {
				return inA, inB, true
			}
		}
	}
	return 0, 0, false
}

// NewSummary returns an empty summary.
func NewSummary(p Project) *Summary {
	return &Summary{Project: p, files: map[string]*sharing{}, variables: map[string]bool{}}
}

// Add takes in the trace of one test.
func (s *Summary) Add(test int, t Trace) {
	for _, in := range t.Inputs {
		if in.Kind == Variable {
			s.variables[in.Name] = true
			continue
		}
		file := s.file(in.Name, test, t.Parallel)
		file.isInput = true
		file.readers.add(test)
		if in.State != watch.Absent || in.Name == t.Changed {
			file.dependents.add(test)
		}
	}
	for _, w := range t.Writes {
		file := s.file(w.Path, test, t.Parallel)
		file.writers.add(test)
		if w.Read {
			file.readers.add(test)
		}
	}
	if t.Changed != "" {
		s.Changed = append(s.Changed, Finding{test, s.Show(t.Changed)})
	}
	if t.Uncopied != "" {
		s.Uncopied = append(s.Uncopied, Finding{test, s.Show(t.Uncopied)})
	}
	if t.Outlived {
		s.Outlived = append(s.Outlived, Finding{Test: test})
	}
	if t.Bypass != "" {
		s.Bypass = append(s.Bypass, Finding{test, s.Show(t.Bypass)})
	}
	if t.Killed {
		s.Killed = append(s.Killed, Finding{Test: test})
	}
}

func (s *Summary) file(name string, test int, parallel bool) *sharing {
	if s.files[name] == nil {
		s.files[name] = &sharing{}
	}
	file := s.files[name]
	if parallel {
		file.parallel = append(file.parallel, int32(test))
	}
	return file
}

// names lists, sorted, the files that keep accepts.
func (s *Summary) names(keep func(*sharing) bool) []string {
	var names []string
	for name, file := range s.files {
		if keep(file) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Inputs lists the files and folders that tests read or looked for.
func (s *Summary) Inputs() []string {
	return lists.Map(s.names(func(file *sharing) bool { return file.isInput }), s.absolute)
}

// Variables lists the inherited variables that tests asked for.
func (s *Summary) Variables() []string { return slices.Sorted(maps.Keys(s.variables)) }

// Written lists the files in the project or the tests' folder that tests wrote.
func (s *Summary) Written() (paths []string) {
	for _, name := range s.names(func(file *sharing) bool { return file.writers.size > 0 }) {
		if pathname.Within(s.absolute(name), s.Root, s.Dir) && !strings.HasPrefix(name, treeMark) {
			paths = append(paths, s.Show(name))
		}
	}
	return paths
}

// Conflicts lists the files that one test writes and another looks at, and
// the tests which touched those while others ran, and so may have been spoiled.
func (s *Summary) Conflicts() (paths []string, tests []int32) {
	for _, name := range s.names(func(file *sharing) bool {
		_, _, ok := pair(file.writers, file.readers)
		return ok
	}) {
		paths, tests = append(paths, s.Show(name)), append(tests, s.files[name].parallel...)
	}
	return paths, lists.SortedSet(tests)
}

// Dependency finds a test that read a file which another test writes, if there is one.
func (s *Summary) Dependency() (reader Finding, writer int, ok bool) {
	for _, name := range s.names(func(file *sharing) bool { return file.writers.size > 0 }) {
		if writer, reader, ok := pair(s.files[name].writers, s.files[name].dependents); ok {
			return Finding{reader, s.Show(name)}, writer, true
		}
	}
	return Finding{}, 0, false
}
