package schema

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"gopkg.in/yaml.v3"
)

// These limits hold with every alias written out.
const (
	maxDepth         = 32
	maxValues        = 100_000
	maxExpandedBytes = 4 << 20
)

type nodeKind int

const (
	nullNode nodeKind = iota
	scalarNode
	listNode
	mappingNode
	// brokenNode stands for a value whose problem is already reported.
	brokenNode
)

// node is a YAML value with its aliases and merges written out. No node is
// shared, so an override changes one place only.
type node struct {
	kind  nodeKind
	at    place
	text  string
	items []*node
	pairs []pair
}

type pair struct {
	key   string
	at    place
	value *node
}

// String names the value in a message.
func (n *node) String() string {
	switch n.kind {
	case listNode:
		return "a list"
	case mappingNode:
		return "a mapping"
	default:
		return code(n.text)
	}
}

func (n *node) get(key string) *node {
	for _, p := range n.pairs {
		if p.key == key {
			return p.value
		}
	}
	return nil
}

func (n *node) remove(key string) {
	n.pairs = slices.DeleteFunc(n.pairs, func(p pair) bool { return p.key == key })
}

func (n *node) set(key string, value *node) {
	n.remove(key)
	n.pairs = append(n.pairs, pair{key, value.at, value})
}

// asList reads a lone value as a list of one item.
func (n *node) asList() []*node {
	if n.kind == listNode {
		return n.items
	}
	return []*node{n}
}

// expander turns yaml.v3's graph into a tree of nodes.
type expander struct {
	*problems
	source *source
	// open holds the values that enclose the one being expanded.
	open          []*yaml.Node
	values, bytes int
	refused       bool
}

func (e *expander) place(y *yaml.Node) place { return place{e.source, y.Line, y.Column} }

func (e *expander) expand(y *yaml.Node) *node {
	n := &node{kind: brokenNode, at: e.place(y)}
	if !e.admit(y) {
		return n
	}
	e.open = append(e.open, y)
	defer func() { e.open = e.open[:len(e.open)-1] }()

	switch {
	case y.Kind == yaml.AliasNode:
		return e.expand(y.Alias)
	case y.Style&yaml.TaggedStyle != 0 && y.Tag != "!!str":
		e.add(n.at, "YAML reads %s as a tag, and covpipe takes none; remove it, or put the value in quotes", code(y.Tag))
	case y.Kind == yaml.SequenceNode:
		n.kind = listNode
		for _, item := range y.Content {
			n.items = append(n.items, e.expand(item))
		}
	case y.Kind == yaml.MappingNode:
		n.kind, n.pairs = mappingNode, e.pairs(y)
	case y.Tag == "!!null":
		n.kind, n.text = nullNode, y.Value
	case y.Style == 0 && pastedHint(y.Value) != "":
		e.add(n.at, "%s", pastedHint(y.Value))
	default:
		n.kind, n.text = scalarNode, y.Value
	}
	return n
}

// admit counts a value against the limits. The first one past them ends the expansion.
func (e *expander) admit(y *yaml.Node) bool {
	e.values++
	e.bytes += len(y.Value)
	switch {
	case e.refused:
	case y.Kind == yaml.AliasNode && slices.Contains(e.open, y.Alias):
		e.add(e.place(y), "the alias %s is inside the value that it stands for; write the value out", code("*"+y.Value))
	case len(e.open) >= maxDepth:
		e.add(e.place(y), "%s", tooDeep())
	case e.values > maxValues || e.bytes > maxExpandedBytes:
		e.add(e.place(e.outermostAlias(y)),
			"with its aliases written out, the pipeline passes the limit of %s values or %s here; use fewer",
			humanize.Comma(maxValues), humanize.IBytes(maxExpandedBytes))
	default:
		return true
	}
	e.refused = true
	return false
}

func (e *expander) outermostAlias(otherwise *yaml.Node) *yaml.Node {
	for _, y := range e.open {
		if y.Kind == yaml.AliasNode {
			return y
		}
	}
	return otherwise
}

// pairs returns a mapping's own pairs, then the merged ones that they do not replace.
func (e *expander) pairs(y *yaml.Node) []pair {
	var pairs, merged []pair
	seen := map[string]place{}
	for keyValue := range slices.Chunk(y.Content, 2) {
		key, value := e.expand(keyValue[0]), e.expand(keyValue[1])
		first, repeated := seen[key.text]
		switch {
		case key.kind == brokenNode:
			continue
		case key.kind == listNode || key.kind == mappingNode:
			e.add(key.at, "a key must be a name, not %s; if this is text, put it in quotes", key)
			continue
		case repeated:
			e.add(key.at, "%s is given twice, first on line %d; keep one", code(key.text), first.line)
			continue
		case keyValue[0].Tag == "!!merge":
			merged = append(merged, e.merge(value)...)
		default:
			pairs = append(pairs, pair{key.text, key.at, value})
		}
		seen[key.text] = key.at
	}
	for _, p := range merged {
		if _, replaced := seen[p.key]; !replaced {
			seen[p.key] = p.at
			pairs = append(pairs, p)
		}
	}
	return pairs
}

func (e *expander) merge(value *node) (pairs []pair) {
	for _, item := range value.asList() {
		if item.kind != mappingNode && item.kind != brokenNode {
			e.add(item.at, "`<<` merges mappings, not %s; write it like `<<: *name`", item)
		}
		pairs = append(pairs, item.pairs...)
	}
	return pairs
}

// pastedHint explains text that starts as a word processor or a web page left it, or is "".
func pastedHint(s string) string {
	switch {
	case strings.IndexAny(s, "“”„‘’") == 0:
		return "YAML does not read curly quotes as quotes; type straight ones (\" or ')"
	case strings.HasPrefix(s, "\u00a0"):
		return "this is a no-break space, which YAML does not read as a space; type plain spaces"
	}
	return ""
}
