package csource

import (
	"regexp"
	"strings"

	"covpipe/internal/cc/syntax"
)

var untypedFunction = regexp.MustCompile(`^\w+\s*\(\s*[\w)]`)

// parse reads code. Old C leaves out the type of a function, as in `main() {`, which the grammar needs.
func parse(path, code string) *syntax.Node {
	root := syntax.Parse(path, []byte(code))
	var typed strings.Builder
	copied := 0
	for _, n := range root.Children {
		if !n.Is("return_statement") && untypedFunction.MatchString(n.Text) {
			typed.WriteString(code[copied:n.Start] + "int ")
			copied = n.Start
		}
	}
	if typed.Len() == 0 {
		return root
	}
	return syntax.Parse(path, []byte(typed.String()+code[copied:]))
}
