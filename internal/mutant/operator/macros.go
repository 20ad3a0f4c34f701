package operator

import (
	"regexp"
	"slices"
	"strings"
)

// macros holds every definition of each of the project's macros. Which one is in force is not known.
type macros map[string][]*macro

type macro struct {
	// parameters is nil for a macro that takes no arguments.
	parameters []string
	body       string
	parsed     *node
}

var (
	definition = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)(\([^)]*\))?((?:.*\\\r?\n)*.*)`)
	comment    = regexp.MustCompile(`/\*.*?(\*/|$)|//.*`)
	word       = regexp.MustCompile(`[A-Za-z_]\w*`)
)

func (ms macros) read(text string) {
	for _, match := range definition.FindAllStringSubmatch(text, -1) {
		m := &macro{body: strings.TrimSpace(comment.ReplaceAllString(lineEnds.Replace(match[3]), " "))}
		if match[2] != "" {
			m.parameters = append(word.FindAllString(match[2], -1), "__VA_ARGS__")
		}
		ms[match[1]] = append(ms[match[1]], m)
	}
}

// all reports whether a property holds for each definition of a name, and of every macro that those use.
// It holds for a name that is no macro.
func (ms macros) all(name string, holds func(*macro) bool) bool {
	if ms[name] == nil {
		return true
	}
	names := []string{name}
	for i := 0; i < len(names); i++ {
		for _, m := range ms[names[i]] {
			if !holds(m) {
				return false
			}
			for _, used := range word.FindAllString(m.body, -1) {
				if ms[used] != nil && !slices.Contains(names, used) {
					names = append(names, used)
				}
			}
		}
	}
	return true
}

// statement returns the body as one statement, or nil if it is anything else.
func (m *macro) statement() *node {
	if m.parsed == nil {
		m.parsed = parse("void f() { "+m.body+"; }", true)
	}
	if m.parsed.Broken {
		return nil
	}
	return only(only(m.parsed).Field("body"))
}

// expression returns the body as one expression, or nil.
func (m *macro) expression() *node {
	if statement := m.statement(); statement.Is("expression_statement") {
		return only(statement)
	}
	return nil
}

// isOneOperand is false for a body such as 1 + 2, which the operators around the macro can pull apart.
func (m *macro) isOneOperand() bool {
	return !m.expression().Is("binary_expression", "conditional_expression", "comma_expression")
}

// isOneStatement is false for a body that declares a name, or that an "if" before it would govern only in part.
func (m *macro) isOneStatement() bool {
	return m.expression() != nil || m.statement().Is("do_statement", "goto_statement", "return_statement", "throw_statement")
}

// shieldsArguments reports whether the macro takes each argument as a value, as a function would.
// It does not if it prints an argument's text, or sets it next to an operator without parentheses.
func (m *macro) shieldsArguments() bool {
	for _, at := range word.FindAllStringIndex(m.body, -1) {
		name := m.body[at[0]:at[1]]
		before, after := strings.TrimSpace("("+m.body[:at[0]]), strings.TrimSpace(m.body[at[1]:]+")")
		shielded := strings.ContainsAny(before[len(before)-1:], "([,") && strings.ContainsAny(after[:1], ")],")
		if specialCall.MatchString(name) || slices.Contains(m.parameters, name) && !shielded {
			return false
		}
	}
	return true
}

var attribute = regexp.MustCompile(`^(__attribute|__declspec|\[\[|__cdecl|__stdcall|(__)?inline|(__)?restrict|noexcept|override$|extern\b)`)

func (m *macro) isAttribute(ms macros) bool {
	return m.parameters == nil && (m.body == "" || attribute.MatchString(m.body) || ms[m.body] != nil)
}

var directiveOrWord = regexp.MustCompile(`(?m)^[ \t]*#(?:.*\\\r?\n)*.*|\w+`)

// hideAttributes puts spaces in place of macros such as the API in "class API Node", at which the parser would lose its way.
func (ms macros) hideAttributes(text string) string {
	hidden := map[string]bool{}
	for name := range ms {
		hidden[name] = capitals.MatchString(name) && ms.all(name, func(m *macro) bool { return m.isAttribute(ms) })
	}
	return directiveOrWord.ReplaceAllStringFunc(text, func(found string) string {
		if hidden[found] {
			return strings.Repeat(" ", len(found))
		}
		return found
	})
}
