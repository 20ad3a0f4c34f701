package functions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// source is a file of the test code. A parser would not do for it, since macros make up the heads of many cases.
type source struct {
	content string
	// lines holds the offset of each line.
	lines []int
}

func newSource(content string) *source {
	s, offset := &source{content: content}, 0
	for line := range strings.Lines(content) {
		s.lines, offset = append(s.lines, offset), offset+len(line)
	}
	return s
}

func (s *source) position(offset int) position {
	line, _ := slices.BinarySearch(s.lines, offset+1)
	return position{line, offset - s.lines[line-1] + 1}
}

// token matches what bears on the nesting of braces, and all that could hide one.
var token = regexp.MustCompile(`(?s)^(?://(?:\\\r?\n|[^\n])*|/\*.*?\*/|#[ \t]*(\w*)(?:\\\r?\n|/\*.*?\*/|[^\n])*` +
	`|(?:u8|[uUL])?R"([^(\s]*)\(|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d[\w']*|\w+|\s+|.)`)

// next gives the end of the token at an offset, and its name if it is a directive.
func (s *source) next(offset int) (end int, directive string) {
	rest := s.content[offset:]
	match := token.FindStringSubmatchIndex(rest)
	switch {
	case match[2] >= 0:
		directive = rest[match[2]:match[3]]
	case match[4] >= 0:
		_, after, _ := strings.Cut(rest[match[1]:], ")"+rest[match[4]:match[5]]+`"`)
		return len(s.content) - len(after), ""
	}
	return offset + match[1], directive
}

// body holds the offsets of the braces around a function's statements.
type body struct{ open, close int }

// bodyOf finds the first braces after a function's name. It fails if they are not this function's: a macro
// may define other functions beside the one whose body follows it, or hold the whole of a function.
func (s *source) bodyOf(f *function) (body, bool) {
	if f.line < 1 || f.line > len(s.lines) {
		return body{}, false
	}
	parentheses := 0
	for at := s.lines[f.line-1]; at < len(s.content) && s.position(at).compare(f.last) < 0; {
		end, directive := s.next(at)
		switch word := s.content[at:end]; {
		case directive != "" || word == ";" || word == "try":
			return body{}, false
		case word == "(":
			parentheses++
		case word == ")":
			parentheses--
		case word == "{" && parentheses <= 0:
			last, ok := s.closing(at)
			// The code that a macro puts after the braces may stand on the next line.
			return body{at, last}, ok && f.last.line <= s.position(last).line+afterBody(s.content[last+1:])
		}
		at = end
	}
	return body{}, false
}

var closingMacro = regexp.MustCompile(`^\s*[A-Z_]+\b`)

// afterBody counts the lines from a closing brace to a macro such as END_TEST.
func afterBody(rest string) int { return strings.Count(closingMacro.FindString(rest), "\n") }

// closing finds the brace that matches the one at an offset. Of the branches of an #if, only the first counts.
// It fails if the two lie in different branches, since an edit of both would then not hold for every build.
func (s *source) closing(open int) (int, bool) {
	depth := 0
	var counted []bool // for each open #if
	for at := open; at < len(s.content); {
		end, directive := s.next(at)
		switch word := s.content[at:end]; {
		case strings.HasPrefix(directive, "if"):
			counted = append(counted, true)
		case len(counted) == 0 && (directive == "endif" || strings.HasPrefix(directive, "el")):
			return 0, false
		case directive == "endif":
			counted = counted[:len(counted)-1]
		case strings.HasPrefix(directive, "el"):
			counted[len(counted)-1] = false
		case slices.Contains(counted, false):
		case word == "{":
			depth++
		case word == "}" && depth == 1:
			return at, len(counted) == 0
		case word == "}":
			depth--
		}
		at = end
	}
	return 0, false
}

var (
	macroHead = regexp.MustCompile(`^\s*(\w+)\s*\(\s*(?:"((?:\\.|[^"\\])+)"|(\w+)(?:\s*,\s*([A-Za-z_]\w*))?)`)
	structor  = regexp.MustCompile(`(?:^|::)(\w+)(?:<.*>)?::~?(\w+)$`)
)

// label is a function's name as its source shows it. Where a macro makes the name, that is the macro's first arguments.
func (s *source) label(f *function, b body) string {
	head := macroHead.FindStringSubmatch(s.content[s.lines[f.line-1]:b.open])
	switch {
	case head == nil || head[1] == f.name:
		return qualifiedName(f.Name)
	case head[4] != "" && strings.Contains(f.Name, head[4]):
		return head[3] + "." + head[4]
	}
	return head[2] + head[3]
}

func qualifiedName(symbol string) string {
	return strings.ReplaceAll(demangle.Filter(symbol, demangle.NoParams), "(anonymous namespace)::", "")
}

// isStructor reports whether a symbol is that of a constructor or a destructor.
func isStructor(symbol string) bool {
	names := structor.FindStringSubmatch(qualifiedName(symbol))
	return names != nil && names[1] == names[2]
}
