// Package schemata builds one program that holds all mutants, each behind a switch.
//
// A switch is a macro that is defined at the top of its file, and used where the edit is:
//
//	#define covpipe_7 covpipe_on(1, 7, ...) ? (a <= b) :
//	if ((covpipe_7 (a < b))) ...
//
// So every line keeps its number, and a compiler's error names the line of the definition, which tells the mutant.
package schemata

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"covpipe/internal/mutant/operator"
)

// Mutant is an edit of the file at Path, which is absolute. Mutants are numbered by their places in a list.
type Mutant struct {
	Path string
	operator.Edit
}

// The definitions claim line numbers from firstDefinition on: one for each mutant's switch, and one for its probe.
const firstDefinition = 10_000_000

func switchLine(mutant int) int { return firstDefinition + 2*mutant }

// A place is where the switch of a mutant begins and ends in the rewritten file.
type place struct{ line, column, lastLine int }

// An insertion is text that goes before a byte of the original.
type insertion struct {
	at     int
	text   string
	mutant int
	opens  bool
}

var byteOrderMark = []byte("\ufeff")

// render rewrites one file with the switches of the chosen mutants, and notes their places.
func (s *Schemata) render(text []byte, chosen []int) []byte {
	var out bytes.Buffer
	for _, id := range chosen {
		fmt.Fprintf(&out, "#line %d\n#define covpipe_%d %s\n", switchLine(id), id, s.definition(id))
		fmt.Fprintf(&out, "#define covpipe_probe_%d %s\n", id, s.probe(id))
	}
	out.WriteString("#line 1\n")

	at, line, lineStart := len(text)-len(bytes.TrimPrefix(text, byteOrderMark)), 1, out.Len()
	for _, insert := range s.insertions(chosen) {
		passed := text[at:insert.at]
		if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
			line, lineStart = line+bytes.Count(passed, []byte("\n")), out.Len()+last+1
		}
		out.Write(passed)
		if insert.opens {
			s.places[insert.mutant] = place{line: line, column: out.Len() - lineStart + 1}
		}
		s.places[insert.mutant].lastLine = line
		out.WriteString(insert.text)
		at = insert.at
	}
	out.Write(text[at:])
	return out.Bytes()
}

func (s *Schemata) definition(id int) string {
	m := s.mutants[id]
	arguments := fmt.Sprintf("(1, %d, covpipe_probe_%[1]d)", id)
	if m.Guarded != "" {
		arguments = fmt.Sprintf("(covpipe_running, %d, covpipe_probe_%[1]d)", id)
	}
	on := "covpipe_on" + arguments
	switch m.Form {
	case operator.Value:
		if m.Like != "" {
			on = fmt.Sprintf("sizeof(covpipe_same<const __typeof__((%s)), const __typeof__((%s))>) && %s", m.Like, m.Code, on)
		}
		return fmt.Sprintf("%s ? (%s) :", on, m.Code)
	case operator.Truth:
		return fmt.Sprintf("%s ? %s : !!", on, m.Code)
	case operator.AlwaysTrue:
		return "covpipe_always_true" + arguments
	case operator.AlwaysFalse:
		return "covpipe_always_false" + arguments
	case operator.Negated:
		return "covpipe_negated" + arguments
	case operator.Skipped:
		return on + " ? (void)0 : (void)"
	default:
		return "if (" + on + ") {} else"
	}
}

// probe is true whenever the mutant is reached, unless it has a better test that compiles.
func (s *Schemata) probe(id int) string {
	probe := s.mutants[id].Probe
	if probe == (operator.Probe{}) || s.states[id] == withoutProbe {
		return "1"
	}
	test := "covpipe_differ"
	if form := s.mutants[id].Form; form == operator.Deleted || form == operator.Skipped {
		test = "covpipe_changes"
	} else if probe.Tested {
		return fmt.Sprintf("!(%s) != !(%s)", probe.Original, probe.Mutated)
	}
	return fmt.Sprintf("%s((%s), (%s))", test, probe.Original, probe.Mutated)
}

func overrules(form operator.Form) bool {
	return form == operator.AlwaysTrue || form == operator.AlwaysFalse || form == operator.Negated
}

// insertions nests the switches as their edits are nested. On one expression, those go
// outside that do not keep its value.
func (s *Schemata) insertions(chosen []int) (list []insertion) {
	depth := func(m Mutant) int {
		if m.Form != operator.Value {
			return 0
		}
		return 1
	}
	outerFirst := slices.SortedStableFunc(slices.Values(chosen), func(i, j int) int {
		a, b := s.mutants[i], s.mutants[j]
		return cmp.Or(a.Host.Start-b.Host.Start, b.Host.End-a.Host.End, depth(a)-depth(b))
	})
	var closings []insertion
	for _, id := range outerFirst {
		m, name := s.mutants[id], fmt.Sprint("covpipe_", id)
		opening, closing := "("+name+" (", "))"
		if overrules(m.Form) {
			opening, closing = "((", ") "+name+")"
		} else if m.Form == operator.Deleted {
			opening, closing = " "+name+" ", ""
		}
		list = append(list, insertion{m.Host.Start, opening, id, true})
		closings = append(closings, insertion{m.Host.End, closing, id, false})
	}
	slices.Reverse(closings)
	return slices.SortedStableFunc(slices.Values(append(closings, list...)), func(a, b insertion) int { return a.at - b.at })
}
