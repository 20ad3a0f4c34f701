package coverage

import (
	"bytes"
	"fmt"
	"regexp"
)

// exclusion is what markers leave out of a line.
type exclusion uint8

const (
	wholeLine exclusion = 1 << iota
	allBranches
	throwBranches
)

var (
	marker     = regexp.MustCompile(`\b(?:LCOV|GCOVR|GCOV)_EXCL_(BR_|EXCEPTION_BR_)?([A-Z_]+)`)
	exclusions = map[string]exclusion{"": wholeLine, "BR_": allBranches, "EXCEPTION_BR_": throwBranches}
	hint       = []byte("_EXCL_")
)

// markers is what a source's comments ask to leave out.
type markers struct {
	// lines is indexed by line number. It is nil for a source without markers.
	lines []exclusion
	// mistakes describes the markers that are unpaired or unknown. Each starts with a line number.
	mistakes []string
}

func (m markers) at(line int) exclusion {
	if line < len(m.lines) {
		return m.lines[line]
	}
	return 0
}

// readMarkers follows lcov and gcovr: a section includes the line of its START, but not that of its STOP.
func readMarkers(source []byte) markers {
	if !bytes.Contains(source, hint) {
		return markers{}
	}
	// Compilers take a lone carriage return for a line's end too.
	source = bytes.ReplaceAll(bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	r := markerReader{markers: markers{lines: []exclusion{0}}, unclosed: map[exclusion]string{}}
	for line := range bytes.Lines(source) {
		here := exclusion(0)
		if bytes.Contains(line, hint) {
			for _, found := range marker.FindAllStringSubmatch(string(line), -1) {
				here |= r.obey(found[0], exclusions[found[1]], found[2])
			}
		}
		r.lines = append(r.lines, here|r.open)
	}
	for what := wholeLine; what <= throwBranches; what <<= 1 {
		if r.open&what != 0 {
			r.mistakes = append(r.mistakes, r.unclosed[what]+" has no STOP, so it holds to the end of the file")
		}
	}
	return r.markers
}

type markerReader struct {
	markers
	open exclusion
	// unclosed says where each open section started.
	unclosed map[exclusion]string
}

// obey acts on a marker, and returns what it leaves out of its own line.
func (r *markerReader) obey(name string, what exclusion, verb string) exclusion {
	where := fmt.Sprintf("%d: %s", len(r.lines), name)
	switch verb {
	case "LINE":
		return what
	case "START":
		if r.open&what == 0 {
			r.open, r.unclosed[what] = r.open|what, where
		}
		return what
	case "STOP":
		if r.open&what == 0 {
			r.mistakes = append(r.mistakes, where+" has no START")
		}
		r.open &^= what
	default:
		r.mistakes = append(r.mistakes, where+" is not a marker that covpipe knows, and has no effect")
	}
	return 0
}
