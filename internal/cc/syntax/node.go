package syntax

import (
	"iter"
	"slices"
	"strings"
)

// Error is the kind of a node that holds text which the parser could not place.
const Error = "ERROR"

// Node is a piece of a source file. Field, Operands and Is also accept a nil node, so that calls can be chained.
type Node struct {
	// Kind is the grammar's rule, such as "if_statement". For a keyword or a sign it is the token itself.
	Kind string
	// Role is the field of its parent that the node fills, such as "condition". It may be empty.
	Role string
	// Named is false for keywords and signs.
	Named bool
	// Broken says that the node is, or holds, an error or a token that the parser had to make up.
	Broken bool
	// Text is the file's bytes from Start up to End. Line counts from 1.
	Text             string
	Start, End, Line int

	Parent *Node
	// Children include keywords, signs and comments.
	Children []*Node
}

// Is reports whether the node has one of the kinds.
func (n *Node) Is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// Field returns the first child with the role, or nil.
func (n *Node) Field(role string) *Node {
	if n != nil {
		for _, child := range n.Children {
			if child.Role == role {
				return child
			}
		}
	}
	return nil
}

// Operands returns the children that are neither keywords, signs nor comments.
func (n *Node) Operands() (operands []*Node) {
	if n != nil {
		for _, child := range n.Children {
			if child.Named && child.Kind != "comment" {
				operands = append(operands, child)
			}
		}
	}
	return operands
}

// Inside returns the nearest node above n that has one of the kinds, or nil.
func (n *Node) Inside(kinds ...string) *Node {
	above := n.Parent
	for above != nil && !above.Is(kinds...) {
		above = above.Parent
	}
	return above
}

// EndLine is the line on which the node ends.
func (n *Node) EndLine() int { return n.Line + strings.Count(strings.TrimSuffix(n.Text, "\n"), "\n") }

// All yields the node and everything below it, in the order of the source.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// errors counts the places at which the parser lost its way.
func (n *Node) errors() (count int) {
	for node := range n.All() {
		if node.Kind == Error || node.Broken && len(node.Children) == 0 {
			count++
		}
	}
	return count
}
