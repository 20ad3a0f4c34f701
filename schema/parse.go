package schema

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// parse returns the source's one document, or nil if it has a problem that hides the rest.
func (l *loader) parse(s *source) *node {
	if offset := firstInvalidByte(s.text); offset >= 0 {
		l.add(s.placeOf(offset), "this is not UTF-8 text; save it as UTF-8")
		return nil
	}
	if offset := strings.IndexRune(s.text, '\ufeff'); offset >= 0 {
		l.add(s.placeOf(offset), "a byte-order mark may stand only at the start of the file; remove this one")
		return nil
	}
	documents, err := parseDocuments(strings.NewReader(s.text))
	if err != nil {
		at, message := explainSyntax(s, err)
		l.add(at, "%s", message)
		return nil
	}
	if len(documents) == 0 {
		return &node{at: s.start()}
	}
	if len(documents) > 1 {
		l.add(place{s, documents[1].Line, documents[1].Column},
			"a second YAML document starts here; remove the `---`, or give each pipeline its own file")
		return nil
	}
	e := expander{problems: &l.problems, source: s}
	root := e.expand(documents[0].Content[0])
	if e.refused {
		return nil
	}
	return root
}

func firstInvalidByte(s string) int {
	for offset, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[offset:], string(utf8.RuneError)) {
			return offset
		}
	}
	return -1
}

// parseDocuments returns the first two documents that hold anything.
func parseDocuments(r io.Reader) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(r); len(documents) < 2; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Tag != "!!null" || root.Value != "" {
			documents = append(documents, document)
		}
	}
	return documents, nil
}
