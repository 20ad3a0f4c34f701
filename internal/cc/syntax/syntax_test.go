package syntax

import (
	"slices"
	"testing"
)

func first(root *Node, kind string) *Node {
	for n := range root.All() {
		if n.Is(kind) {
			return n
		}
	}
	return nil
}

func TestNodesKnowTheirPlace(t *testing.T) {
	const source = "int f(a)\nint a;\n{\n  return a /* why */ < 3;\n}\n"
	root := Parse("old.c", []byte(source))
	less := first(root, "binary_expression")
	if root.Broken || less.Line != 4 || source[less.Start:less.End] != less.Text {
		t.Fatalf("got %+v", less)
	}
	if operands := less.Operands(); len(operands) != 2 || operands[1].Text != "3" || less.Field("operator").Kind != "<" {
		t.Errorf("the parts of %q are %+v", less.Text, less.Children)
	}
	if function := less.Inside("function_definition"); function.Line != 1 || function.EndLine() != 5 {
		t.Errorf("the function has the lines %d to %d", function.Line, function.EndLine())
	}
}

func TestHeadersMayBeEitherLanguage(t *testing.T) {
	for _, source := range []string{
		"template <class T> struct Box { T get() const { return value; } T value; };",
		"static inline void *make(int new) { int class = new; return get(class, new); }",
	} {
		if root := Parse("any.h", []byte(source)); root.Broken {
			t.Errorf("%s has errors", source)
		}
	}
}

func TestErrorsStayLocal(t *testing.T) {
	functions := Parse("p.c", []byte("int f(void) { return 1 +; }\nint g(void) { return 2; }\n")).Operands()
	if len(functions) != 2 || !functions[0].Broken || functions[1].Broken {
		t.Errorf("got %+v", functions)
	}
}

func TestComparisonsAreNoTemplate(t *testing.T) {
	for code, want := range map[string][]string{
		"x < -9 || x > -5":      {"<", "||", ">"},
		"p.x < 1 && y > -5":     {"<", "&&", ">"},
		"x < low || x > (high)": {"<", "||", ">"},
		"any<A || B>(x) < 3":    {"||", "<"},
	} {
		var operators []string
		for n := range Parse("p.cpp", []byte("int f() { return "+code+"; }")).All() {
			if n.Role == "operator" && n.Parent.Is("binary_expression") {
				operators = append(operators, n.Kind)
			}
		}
		if !slices.Equal(operators, want) {
			t.Errorf("%s has the operators %v, want %v", code, operators, want)
		}
	}
}
