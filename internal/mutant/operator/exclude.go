package operator

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

var marker = regexp.MustCompile(`\bCOVPIPE_NO_MUTANTS(\w*)`)

// readMarkers notes the lines that comments keep free of mutants. As in lcov, a section has the line of its START, but not of its STOP.
func (f *file) readMarkers() {
	mark := func(first, last int) {
		for line := first; line <= last; line++ {
			f.marked[line] = true
		}
	}
	mistake := func(line int, what string) {
		f.mistakes = append(f.mistakes, fmt.Sprintf("%d: COVPIPE_NO_MUTANTS%s", line, what))
	}
	start := 0
	for n := range f.root.All() {
		if !n.Is("comment") {
			continue
		}
		for _, at := range marker.FindAllStringSubmatchIndex(n.Text, -1) {
			line := n.Line + strings.Count(n.Text[:at[0]], "\n")
			switch verb := n.Text[at[2]:at[3]]; {
			case verb == "":
				mark(n.Line, f.subjectOf(n).EndLine())
			case verb == "_START" && start == 0:
				start = line
			case verb == "_STOP" && start == 0:
				mistake(line, "_STOP has no START")
			case verb == "_STOP":
				mark(start, max(line-1, start))
				start = 0
			case verb != "_START":
				mistake(line, verb+" is not a marker that covpipe knows, and has no effect")
			}
		}
	}
	if start > 0 {
		mark(start, f.root.EndLine())
		mistake(start, "_START has no STOP, so it holds to the end of the file")
	}
}

// subjectOf returns what follows a comment that has its lines to itself, and otherwise the comment.
func (f *file) subjectOf(comment *node) *node {
	before := f.text[strings.LastIndexByte(f.text[:comment.Start], '\n')+1 : comment.Start]
	siblings := comment.Parent.Operands()
	next := slices.IndexFunc(siblings, func(n *node) bool { return n.Start >= comment.End })
	if strings.Trim(before, " \t\ufeff") != "" || next < 0 || siblings[next].Line == comment.EndLine() {
		return comment
	}
	return siblings[next]
}

func (f *file) isMarked(n *node) bool {
	for line := n.Line; len(f.marked) > 0 && line <= n.EndLine(); line++ {
		if f.marked[line] {
			return true
		}
	}
	return false
}

// Mistakes describes the markers of a file that are unpaired or unknown. Each starts with a line number.
func (p *Project) Mistakes(path string) []string { return p.files[path].mistakes }

var lastName = regexp.MustCompile(`(\w+)\s*(<.*>)?$`)

// shortName is the info of log::info, log->info and info<int>.
func shortName(callee string) string {
	if parts := lastName.FindStringSubmatch(callee); parts != nil {
		return parts[1]
	}
	return callee
}

// isSkippedCall reports whether n is a call that SkipCalls names, or feeds one with <<.
func (f *file) isSkippedCall(n *node) bool {
	for isBinary(n, "<<") {
		n = n.Field("left")
	}
	if !n.Is("call_expression") || len(f.SkipCalls) == 0 {
		return false
	}
	callee := f.source(n.Field("function"))
	return slices.ContainsFunc(f.SkipCalls, func(pattern string) bool {
		whole, _ := path.Match(pattern, callee) // The stage has checked the pattern.
		short, _ := path.Match(pattern, shortName(callee))
		return whole || short
	})
}
