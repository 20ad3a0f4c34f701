// Package syntax parses C and C++ with tree-sitter, and returns the tree as plain Go values.
//
// It reads a file as written: macros are not expanded, and every arm of an #if is in the tree.
// Kinds and fields have the names that the grammars tree-sitter-c and tree-sitter-cpp give them.
package syntax

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	sitter "github.com/tree-sitter/go-tree-sitter"
	c "github.com/tree-sitter/tree-sitter-c/bindings/go"
	cpp "github.com/tree-sitter/tree-sitter-cpp/bindings/go"
)

// A grammar is a language with its names, which are slow to ask for node by node.
type grammar struct {
	language      *sitter.Language
	kinds, fields []string
}

var (
	grammarC   = sync.OnceValue(func() *grammar { return newGrammar(sitter.NewLanguage(c.Language())) })
	grammarCXX = sync.OnceValue(func() *grammar { return newGrammar(sitter.NewLanguage(cpp.Language())) })
)

func newGrammar(language *sitter.Language) *grammar {
	g := &grammar{language: language}
	for id := range uint16(language.NodeKindCount()) {
		g.kinds = append(g.kinds, language.NodeKindForId(id))
	}
	for id := range uint16(language.FieldCount()) + 1 {
		g.fields = append(g.fields, language.FieldNameForId(id))
	}
	return g
}

// Parse returns the tree of a source file. It never fails: what it cannot read becomes nodes that are Broken.
// The path's extension picks the grammar. A header that ends in .h is C, unless it reads better as C++.
func Parse(path string, source []byte) *Node {
	ext := filepath.Ext(path)
	if ext != ".c" && !strings.EqualFold(ext, ".h") {
		return grammarCXX().parse(source)
	}
	root := grammarC().parse(source)
	if ext != ".c" {
		if other := grammarCXX().parse(source); other.errors() <= root.errors() {
			return other
		}
	}
	return root
}

// parse corrects one misreading: the grammar of C++ takes `x < -9 || x > -5` for a template x<-9 || x>, minus 5.
// With the first sign turned round, the expression has the same shape and can be no template.
func (g *grammar) parse(source []byte) *Node {
	text := string(source)
	root := g.parseAs(source, text)
	turned := slices.Clone(source)
	for n := range root.All() {
		if n.Is("&&", "||", "and", "or") && n.Parent.Parent.Is("template_argument_list") && holdsComparisons(n.Parent, text) {
			turned[n.Parent.Parent.Start] = '>'
		}
	}
	if bytes.Equal(turned, source) {
		return root
	}
	root = g.parseAs(turned, text)
	for n := range root.All() {
		if n.Is(">") {
			n.Kind = n.Text
		}
	}
	return root
}

// holdsComparisons reports whether a supposed argument of a template is rather the middle of two comparisons:
// the same name stands before both signs, or a signed number follows the second.
func holdsComparisons(argument *Node, text string) bool {
	list, last := argument.Parent, argument.Field("right")
	after := strings.TrimSpace(text[list.End:])
	return last != nil && strings.HasSuffix(strings.TrimSpace(text[:list.Start]), last.Text) ||
		strings.HasPrefix(after, "-") && !strings.HasPrefix(after, "->")
}

// parseAs parses source, and gives the nodes their text from another of the same length.
func (g *grammar) parseAs(source []byte, text string) *Node {
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(g.language); err != nil {
		panic(err) // go.mod names grammars that the library cannot read.
	}
	tree := parser.Parse(source, nil)
	defer tree.Close()
	cursor := tree.Walk()
	defer cursor.Close()
	return g.convert(cursor, nil, text)
}

func (g *grammar) convert(cursor *sitter.TreeCursor, parent *Node, source string) *Node {
	from := cursor.Node()
	start, end := from.ByteRange()
	n := &Node{
		Kind: Error, Role: g.fields[cursor.FieldId()], Named: from.IsNamed(), Broken: from.HasError(),
		Text: source[start:end], Start: int(start), End: int(end), Line: int(from.StartPosition().Row) + 1, Parent: parent,
	}
	if !from.IsError() {
		n.Kind = g.kinds[from.KindId()]
	}
	if cursor.GotoFirstChild() {
		for more := true; more; more = cursor.GotoNextSibling() {
			n.Children = append(n.Children, g.convert(cursor, n, source))
		}
		cursor.GotoParent()
	}
	return n
}
