package functions

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"covpipe/internal/cc/record"
	"covpipe/internal/suite"
)

// Mark stands in each function that a patch has dropped.
const Mark = "/* dropped by covpipe */"

// body is where a function's statements are written: after its head, or within a macro that makes the whole function.
type body struct {
	// source holds the braces.
	*source
	braces
	macro *macro
	// use is the offset, in the function's own file, of the end of the macro's name.
	use int
}

// macro is a definition that holds the body of one function.
type macro struct {
	// start and end are the offsets of the definition, and nameEnd that of the end of its name.
	start, nameEnd, end int
}

// sourceOf gives a file that a patch may change, or else an empty one.
func (s *search) sourceOf(file string) *source {
	if s.sources[file] == nil {
		var content []byte
		path := s.shortPath(file)
		if filepath.IsLocal(path) && !s.isGenerated(file) {
			content, _ = os.ReadFile(file) // A file that only the build has is no use to a patch.
		}
		s.sources[file] = newSource(path, string(content))
	}
	return s.sources[file]
}

// findBodies gives a body to each function that a patch could make return at once, and counts them.
func (s *search) findBodies() (count int) {
	type line struct {
		file   string
		number int
	}
	var rest []*node
	hasBraces := map[line]bool{}
	give := func(n *node, b body) {
		n.body, n.label = &b, s.sourceOf(n.file).label(n.function)
		count++
	}
	for _, n := range s.nodes {
		if !n.isTestCode && !s.isListed(n) || n.special || n.result == otherResult {
			continue
		}
		if b, ok := s.sourceOf(n.file).bracesOf(n.function); ok {
			give(n, body{source: s.sourceOf(n.file), braces: b})
			hasBraces[line{n.file, n.line}] = true
		} else {
			rest = append(rest, n)
		}
	}
	macros := map[string]*body{}
	for _, n := range rest {
		// What a macro makes beside the head of a function only serves that function.
		name, use := s.sourceOf(n.file).wholeMacroAt(n.function)
		if name == "" || hasBraces[line{n.file, n.line}] {
			continue
		}
		if _, known := macros[name]; !known {
			macros[name] = s.findMacro(name)
		}
		if b := macros[name]; b != nil {
			give(n, body{b.source, b.braces, b.macro, use})
		}
	}
	return count
}

// findMacro gives nil unless the project defines the macro once, with the body of one function beside any that registers it.
func (s *search) findMacro(name string) (found *body) {
	definition := regexp.MustCompile(`(?m)^[ \t]*(#[ \t]*define[ \t]+` + name + `)\(`)
	count := 0
	for file := range s.isOwn {
		src := s.sourceOf(file)
		if !strings.Contains(src.content, name) {
			continue
		}
		for _, match := range definition.FindAllStringSubmatchIndex(src.content, -1) {
			count++
			end, _ := src.next(match[2])
			if b, ok := src.onlyFunction(match[3], end); ok {
				found = &body{source: src, braces: b, macro: &macro{match[2], match[3], end}}
			}
		}
	}
	if count != 1 {
		return nil
	}
	return found
}

// dropShared takes the bodies from functions that cannot be dropped one by one, such as the instances of a template.
// Of the functions that one use of a macro makes, the body is that of the one which tries the product.
func (s *search) dropShared() {
	sharers := map[string][]*node{}
	for _, n := range s.nodes {
		if n.body != nil && n.body.macro != nil && !n.usesProduct {
			n.body = nil
		}
		if n.body != nil {
			for _, place := range []string{fmt.Sprint(n.Image, n.file, n.body.braces, n.body.use), n.Image + s.id(n)} {
				sharers[place] = append(sharers[place], n)
			}
		}
	}
	for _, nodes := range sharers {
		for _, n := range nodes {
			if len(nodes) > 1 {
				n.body = nil
			}
		}
	}
}

// edits make a function return a value at once. The body stays in place as the branch of an if, so that nothing becomes
// unused and no declaration follows a statement. The doubled parentheses tell Clang that the dead code is meant.
func (s *search) edits(n *node, value int) []suite.Edit {
	b := n.body
	opening, closing := " if ((1)) { "+returning(n.function, value)+"; "+Mark+" } else {", "} "
	if b.macro == nil {
		return []suite.Edit{b.insert(b.open+1, opening), b.insert(b.close, closing)}
	}
	// Other uses of the macro stay as they are, so this one gets a copy under another name.
	const suffix = "_DROPPED"
	m, text := b.macro, b.content
	copied := text[m.start:m.nameEnd] + suffix + text[m.nameEnd:b.open+1] + opening + text[b.open+1:b.close] + closing + text[b.close:m.end]
	return []suite.Edit{b.insert(m.start, copied+"\n"), s.sourceOf(n.file).insert(b.use, suffix)}
}

func (s *source) insert(offset int, text string) suite.Edit {
	if s.digest == "" {
		s.digest = record.DigestBytes([]byte(s.content))
	}
	return suite.Edit{File: s.path, Digest: s.digest, Offset: offset, Text: text}
}

func returning(f *function, value int) string {
	switch {
	case f.result == noResult:
		return "return"
	case f.isCXX && f.result == boolean:
		return "return " + strconv.FormatBool(value == 1)
	case f.isCXX && f.result != number:
		return "return {}"
	}
	return "return " + strconv.Itoa(value)
}
