// Package syntax parses C and C++ with tree-sitter, and returns the tree as plain Go values.
//
// It reads a file as written: macros are not expanded, and every arm of an #if is in the tree.
// Kinds and fields have the names that the grammars tree-sitter-c and tree-sitter-cpp give them.
package syntax

import (
	"path/filepath"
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

func (g *grammar) parse(source []byte) *Node {
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(g.language); err != nil {
		panic(err) // go.mod names grammars that the library cannot read.
	}
	tree := parser.Parse(source, nil)
	defer tree.Close()
	cursor := tree.Walk()
	defer cursor.Close()
	return g.convert(cursor, nil, string(source))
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
