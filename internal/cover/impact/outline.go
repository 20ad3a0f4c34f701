package impact

import (
	"slices"
	"sort"
	"strconv"

	"covpipe/internal/cc/syntax"
)

// outline is a source file cut into the bodies of its functions and the rest.
type outline struct {
	tokens      []token
	definitions []definition
}

// definition is a function: its head is tokens[head:body], and its body tokens[body:end].
// Its specifiers can start before the head, at tokens[start], since a head stops at any directive or brace.
type definition struct{ start, head, body, end int }

func (o *outline) head(d definition) []token { return o.tokens[d.head:d.body] }
func (o *outline) body(d definition) []token { return o.tokens[d.body:d.end] }

// declaration returns the head together with the specifiers before it, from every arm of an #if.
func (o *outline) declaration(d definition) []token {
	return slices.DeleteFunc(slices.Clone(o.tokens[d.start:d.body]), func(t token) bool { return t.directive })
}

// newOutline adds the line's number to each word in byLine, so that moving such a word changes the text.
func newOutline(path string, source []byte, byLine map[string]bool) *outline {
	o := &outline{tokens: tokenize(source)}
	for i, t := range o.tokens {
		if byLine[t.text] && !t.directive {
			o.tokens[i].text += "@" + strconv.Itoa(t.line)
		}
	}
	o.find(syntax.Parse(path, source))
	return o
}

// find adds the outermost blocks that are bodies. It does not insist on the node of a function,
// since the parser does not take a macro such as TEST_CASE("name") for the head of one.
func (o *outline) find(n *syntax.Node) {
	if n.Is("compound_statement") && !n.Parent.Is("lambda_expression") {
		if d, ok := o.define(n); ok {
			o.definitions = append(o.definitions, d)
			return
		}
	}
	for _, child := range n.Children {
		o.find(child)
	}
}

func (o *outline) define(block *syntax.Node) (definition, bool) {
	d := definition{body: o.at(block.Start), end: o.at(block.End)}
	if !isBlock(o.body(d)) {
		return d, false
	}
	// A constructor's initialisers run when it is entered, as its body does.
	for _, part := range block.Parent.Children {
		if part.Is("field_initializer_list") && block.Parent.Is("function_definition") {
			d.body = o.at(part.Start)
		}
	}
	d.head = d.body
	for d.head > 0 && !o.tokens[d.head-1].directive && !isOneOf(o.tokens[d.head-1], ";", "{", "}") {
		d.head--
	}
	d.start = d.head
	if block.Parent.Is("function_definition") {
		d.start = min(d.start, o.at(block.Parent.Start))
	}
	for d.start > 0 && (o.tokens[d.start-1].directive || !isOneOf(o.tokens[d.start-1], ";", "{", "}")) {
		d.start--
	}
	return d, isFunctionHead(o.head(d))
}

// at returns the index of the first token at or after an offset.
func (o *outline) at(offset int) int {
	return sort.Search(len(o.tokens), func(i int) bool { return o.tokens[i].offset >= offset })
}

// isBlock reports whether the first brace is closed by the last one. The arms of an #if can mislead the parser.
func isBlock(tokens []token) bool {
	depth := 0
	for i, t := range tokens {
		switch t.text {
		case "{":
			depth++
		case "}":
			depth--
		}
		if depth == 0 {
			return i > 0 && i == len(tokens)-1
		}
	}
	return false
}

// isFunctionHead refuses what the parser mistakes for the head of a function, such as `class EXPORT Name`.
func isFunctionHead(head []token) bool {
	if holds(head, "class", "struct", "union", "enum", "namespace") {
		return isOneOf(head[len(head)-1], ")", "const", "noexcept", "override")
	}
	return holds(head, ")")
}

// nameOf returns the word before the head's first bracket.
func nameOf(head []token) string {
	if i := slices.IndexFunc(head, func(t token) bool { return t.text == "(" }); i > 0 {
		return head[i-1].text
	}
	return ""
}

func isOneOf(t token, texts ...string) bool { return slices.Contains(texts, t.text) }

func holds(tokens []token, texts ...string) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return isOneOf(t, texts...) })
}

// rest returns the tokens outside the bodies. Of a definition that is left out, the head goes too.
func (o *outline) rest(leftOut map[definition]bool) []token {
	var rest []token
	next := 0
	for _, d := range o.definitions {
		if leftOut[d] {
			rest = append(rest, o.tokens[next:d.head]...)
		} else {
			rest = append(append(rest, o.tokens[next:d.body]...), token{text: "{}", line: o.tokens[d.body].line})
		}
		next = d.end
	}
	return append(rest, o.tokens[next:]...)
}

// firstDifference returns the line at which the new tokens first differ from the old, or 0 if they are equal.
func firstDifference(old, now []token) int {
	for i, t := range now {
		if i >= len(old) || old[i].text != t.text {
			return t.line
		}
	}
	if len(old) > len(now) {
		return old[len(now)].line
	}
	return 0
}
