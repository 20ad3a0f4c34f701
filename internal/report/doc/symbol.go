package doc

import "regexp"

var (
	abiMarks        = regexp.MustCompile(`\b(std::)(?:__cxx11|__1)::|\[abi:\w+\]`)
	defaultArgument = regexp.MustCompile(`^, std::(?:allocator|char_traits|default_delete|less|hash|equal_to)<`)
	charTemplate    = regexp.MustCompile(`\bstd::basic_(\w+)<char>`)
	standardName    = regexp.MustCompile(`(?:^|[^\w:])std::\w+$`)
)

// Symbol shows a demangled name with the standard library's types as people
// write them: std::string is otherwise 80 characters long.
func Symbol(name string, most int) string {
	name = withoutDefaults(abiMarks.ReplaceAllString(name, "$1"))
	return Clip(charTemplate.ReplaceAllString(name, "std::$1"), most)
}

// withoutDefaults drops the allocators, traits and comparisons of standard templates.
func withoutDefaults(name string) string {
	type bracket struct {
		standard bool
		// cut is where a default argument starts in the result, or 0.
		cut int
	}
	const longestTemplate = 40
	var kept []byte
	open := []bracket{{}}
	for i := range len(name) {
		inner := &open[len(open)-1]
		switch c := name[i]; {
		case c == '<' || c == '(':
			open = append(open, bracket{standard: c == '<' && standardName.MatchString(name[max(0, i-longestTemplate):i])})
		case c == ',':
			if !inner.standard || !defaultArgument.MatchString(name[i:]) {
				inner.cut = 0 // only the last arguments can be defaults
			} else if inner.cut == 0 {
				inner.cut = len(kept)
			}
		case (c == '>' || c == ')') && len(open) > 1:
			if inner.cut > 0 {
				kept = kept[:inner.cut]
			}
			open = open[:len(open)-1]
		}
		kept = append(kept, name[i])
	}
	return string(kept)
}
