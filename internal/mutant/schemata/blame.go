package schemata

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A location is a place that a compiler names. Only the file's base name is kept, as compilers spell paths in many ways.
type location struct {
	file         string
	line, column int
}

var diagnostic = regexp.MustCompile(`^([^ ].*?):(\d+):(\d+): +(fatal error|error|note|recursively|required|in )`)

// errorsIn lists, for each error of GCC or Clang, its own location and those of the macros and templates that led to it.
func errorsIn(output string) (errors [][]location) {
	var context []location
	for line := range strings.Lines(output) {
		parts := diagnostic.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		at := location{file: filepath.Base(parts[1])}
		at.line, _ = strconv.Atoi(parts[2]) // A number that is too large names no mutant.
		at.column, _ = strconv.Atoi(parts[3])
		switch {
		case strings.HasSuffix(parts[4], "error"):
			errors, context = append(errors, append([]location{at}, context...)), nil
		case parts[4] != "note":
			context = append(context, at) // GCC tells how it came to a template before it tells the error.
		case len(errors) > 0:
			errors[len(errors)-1] = append(errors[len(errors)-1], at)
		}
	}
	return errors
}

// blameByPlace acts on the errors that point into a switch or near one, and reports whether there were any.
func (s *Schemata) blameByPlace(refusals []string) bool {
	verdicts := map[int]state{}
	var unnamed [][]location
	for _, locations := range errorsIn(strings.Join(refusals, "\n")) {
		if id, verdict, ok := s.named(locations); !ok {
			unnamed = append(unnamed, locations)
		} else if verdicts[id] != invalid {
			verdicts[id] = verdict
		}
	}
	blamed := len(verdicts) > 0
	// One error often causes others, so all mutants of a block are suspects only if no error points at a mutant or its line.
	var groups [][]int
	for _, tests := range [][]nearness{{s.beginsAt, s.spansLine}, {s.sharesBlock}} {
		for _, locations := range unnamed {
			if suspects := s.suspectsNear(locations, tests); suspects != nil {
				groups = append(groups, suspects)
			}
		}
		if blamed || len(groups) > 0 {
			break
		}
	}
	for id, verdict := range verdicts {
		s.states[id] = verdict
	}
	for _, suspects := range groups {
		if !slices.ContainsFunc(suspects, func(id int) bool { return verdicts[id] != 0 || !s.included(id) }) {
			s.narrow(suspects)
		}
	}
	return blamed || len(groups) > 0
}

// named finds the mutant in whose definition an error lies. If it lies in the probe, only the probe has to go.
func (s *Schemata) named(locations []location) (id int, verdict state, ok bool) {
	for _, at := range locations {
		mutant := (at.line - firstDefinition) / 2
		if at.line < firstDefinition || mutant >= len(s.mutants) || !s.included(mutant) || s.proved[mutant] {
			continue
		}
		if at.line != switchLine(mutant) && s.states[mutant] == withProbe {
			return mutant, withoutProbe, true
		}
		if !ok {
			id, verdict, ok = mutant, invalid, true
		}
	}
	return id, verdict, ok
}

// A nearness tells whether a mutant is near a location in its own file.
type nearness func(id int, at location) bool

func (s *Schemata) beginsAt(id int, at location) bool {
	return s.places[id].line == at.line && s.places[id].column == at.column && !overrules(s.mutants[id].Form)
}

func (s *Schemata) spansLine(id int, at location) bool {
	return s.places[id].line <= at.line && at.line <= s.places[id].lastLine
}

func (s *Schemata) sharesBlock(id int, at location) bool {
	return s.mutants[id].FirstLine <= at.line && at.line <= s.mutants[id].LastLine
}

// suspectsNear returns the mutants that pass the first test that any passes.
func (s *Schemata) suspectsNear(locations []location, tests []nearness) []int {
	for _, near := range tests {
		for _, at := range locations {
			suspects := s.suspects(func(id int) bool { return near(id, at) && filepath.Base(s.mutants[id].Path) == at.file })
			if suspects != nil {
				return suspects
			}
		}
	}
	return nil
}

// suspectsByFile is for errors without lines, such as a linker's.
func (s *Schemata) suspectsByFile(output string) []int {
	mentioned := map[string]bool{}
	for path := range s.texts {
		mentioned[path] = strings.Contains(output, filepath.Base(path))
	}
	if suspects := s.suspects(func(id int) bool { return mentioned[s.mutants[id].Path] }); suspects != nil {
		return suspects
	}
	return s.suspects(func(int) bool { return true })
}

func (s *Schemata) suspects(matches func(id int) bool) (ids []int) {
	for id := range s.mutants {
		if s.included(id) && !s.proved[id] && matches(id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func firstLines(output string) string {
	const shown = 20
	lines := slices.Collect(strings.Lines(output))
	return strings.TrimSpace(strings.Join(lines[:min(len(lines), shown)], ""))
}
