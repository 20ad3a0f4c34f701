package csource

import (
	"regexp"
	"strings"

	"covpipe/internal/cc/syntax"
)

// parse reads code, and where the grammar misreads it, reads it again in other words that mean the same.
func parse(path, code string) *syntax.Node {
	root := syntax.Parse(path, []byte(code))
	var reworded strings.Builder
	copied := 0
	for n := range root.All() {
		if start, end, words := reword(n, code); words != "" && start >= copied {
			reworded.WriteString(code[copied:start] + words)
			copied = end
		}
	}
	if reworded.Len() == 0 {
		return root
	}
	return syntax.Parse(path, []byte(reworded.String()+code[copied:]))
}

var untypedFunction = regexp.MustCompile(`^\w+\s*\(\s*[\w)]`)

// reword returns the words that should replace a part of the code, if the node shows that it was misread.
func reword(n *syntax.Node, code string) (start, end int, words string) {
	switch {
	// Old C leaves out the type of a function, as in `main() {`.
	case n.Parent.Is("translation_unit") && !n.Is("return_statement") && untypedFunction.MatchString(n.Text):
		return n.Start, n.Start, "int "
	// C++ takes `x < -9 || x > -5` for a template x<-9 || x>, minus 5, unless the first x is in brackets.
	case n.Is("&&", "||", "and", "or") && n.Parent.Parent.Is("template_argument_list"):
		list := n.Parent.Parent
		name := list.Parent
		if name.Is("template_method") {
			name = name.Parent
		}
		return name.Start, list.Start, "(" + code[name.Start:list.Start] + ")"
	}
	return 0, 0, ""
}
