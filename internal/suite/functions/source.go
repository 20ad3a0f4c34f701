package functions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// source is a file of the test code. A parser would not do for it, since macros make up the heads of many cases.
type source struct {
	// path is relative to the project's root.
	path, content, digest string
	// lines holds the offset of each line.
	lines []int
}

func newSource(path, content string) *source {
	s, offset := &source{path: path, content: content}, 0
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
	case match[2] >= 0 && !s.startsLine(offset):
		return offset + 1, "" // an operator within a macro
	case match[2] >= 0:
		directive = rest[match[2]:match[3]]
	case match[4] >= 0:
		_, after, _ := strings.Cut(rest[match[1]:], ")"+rest[match[4]:match[5]]+`"`)
		return len(s.content) - len(after), ""
	}
	return offset + match[1], directive
}

// startsLine reports whether only blanks stand before an offset, on a line that does not continue another.
func (s *source) startsLine(offset int) bool {
	before := strings.TrimRight(s.content[:offset], " \t")
	return before == "" || before == "\ufeff" || strings.HasSuffix(before, "\n") && !strings.HasSuffix(strings.TrimRight(before, "\r\n"), `\`)
}

// braces holds the offsets of those around a function's statements.
type braces struct{ open, close int }

// bracesOf finds the first braces after a function's name. It fails if they are not this function's: a macro
// may define other functions beside the one whose body follows it, or hold the whole of a function.
func (s *source) bracesOf(f *function) (braces, bool) {
	if f.line < 1 || f.line > len(s.lines) {
		return braces{}, false
	}
	parentheses := 0
	for at := s.lines[f.line-1]; at < len(s.content) && s.position(at).compare(f.last) < 0; {
		end, directive := s.next(at)
		switch word := s.content[at:end]; {
		case directive != "" || word == ";" || word == "try":
			return braces{}, false
		case word == "(":
			parentheses++
		case word == ")":
			parentheses--
		case word == "{" && parentheses <= 0:
			last, ok := s.closing(at, len(s.content))
			// The code that a macro puts after the braces may stand on the next line.
			return braces{at, last}, ok && f.last.line <= s.position(last).line+afterBody(s.content[last+1:])
		}
		at = end
	}
	return braces{}, false
}

// wholeMacroAt gives the name, and the offset of its end, of a macro whose one use holds all the code of a function.
func (s *source) wholeMacroAt(f *function) (name string, end int) {
	if f.line < 1 || f.line > len(s.lines) || f.last.line != f.line {
		return "", 0
	}
	head := macroHead.FindStringSubmatchIndex(s.content[s.lines[f.line-1]:])
	if head == nil || f.last.column > head[3] {
		return "", 0
	}
	return s.content[s.lines[f.line-1]:][head[2]:head[3]], s.lines[f.line-1] + head[3]
}

// onlyFunction finds the body of the one function between two offsets that is not marked as a constructor.
func (s *source) onlyFunction(start, end int) (found braces, ok bool) {
	count := 0
	for at, head := start, start; at < end; {
		next, _ := s.next(at)
		if s.content[at:next] == "{" {
			last, closed := s.closing(at, end)
			if !closed {
				return braces{}, false
			}
			if before := s.content[head:at]; endsInParameters.MatchString(before) && !strings.Contains(before, "constructor") {
				found, count = braces{at, last}, count+1
			}
			next, head = last+1, last+1
		}
		at = next
	}
	return found, count == 1
}

var endsInParameters = regexp.MustCompile(`\)[\s\\]*$`)

var closingMacro = regexp.MustCompile(`^\s*[A-Z_]+\b`)

// afterBody counts the lines from a closing brace to a macro such as END_TEST.
func afterBody(rest string) int { return strings.Count(closingMacro.FindString(rest), "\n") }

// closing finds the brace that matches the one at an offset. Of the branches of an #if, only the first counts.
// It fails if the two lie in different branches, since an edit of both would then not hold for every build.
func (s *source) closing(open, limit int) (int, bool) {
	depth := 0
	var counted []bool // for each open #if
	for at := open; at < limit; {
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
func (s *source) label(f *function) string {
	head := macroHead.FindStringSubmatch(s.content[s.lines[f.line-1]:])
	switch {
	case head == nil || head[1] == f.name || head[2] == "" && !strings.Contains(f.Name, head[3]):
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
