package schema

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

var (
	yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	// A name whose colon lacks its space, and a list entry that lacks its colon.
	tightColon = regexp.MustCompile(`^[\s-]*([\w-]+):[^\s:/]`)
	bareEntry  = regexp.MustCompile(`^\s*- +([\w-]+)\s*(#.*)?$`)
	tightDash  = regexp.MustCompile(`^\s*-[a-z]`)
	// A value that starts with a character which YAML reserves.
	reservedStart = regexp.MustCompile("(?:^|[\\s\\[{,])([*@%`&!|>][^\\s,\\]}]*)$")
	restOfWord    = regexp.MustCompile(`^[^\s,\]}]*`)
)

// parse returns the source's one document, or nil if it has a problem that hides the rest.
func (l *loader) parse(s *source) *node {
	if offset := firstInvalidByte(s.text); offset >= 0 {
		l.add(s.placeOf(offset), "this is not UTF-8 text; save it as UTF-8")
		return nil
	}
	documents, err := parseDocuments(s.text)
	if err != nil {
		at, message := explainSyntax(s)
		l.add(at, "%s", message)
		return nil
	}
	if len(documents) == 0 {
		return &node{at: s.start()}
	}
	if len(documents) > 1 {
		l.add(place{s, documents[1].Line, documents[1].Column}, "a second YAML document starts here; remove the `---`, or give each pipeline its own file")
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
func parseDocuments(content string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(content)); len(documents) < 2; {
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

// syntaxError is yaml.v3's complaint about content, or "". An empty line goes
// first, because yaml.v3 takes a mark on the first line for no mark.
func syntaxError(content string) string {
	if _, err := parseDocuments("\n" + content); err != nil {
		return err.Error()
	}
	return ""
}

// explainSyntax finds and explains the source's syntax error. yaml.v3 gives no
// column, and often the line where the enclosing value began; the shortest
// start of the text that draws the same complaint ends at the offending character.
func explainSyntax(s *source) (place, string) {
	complaint := syntaxError(s.text)
	parts := yamlError.FindStringSubmatch(complaint)
	reason := parts[2]
	switch {
	case strings.Contains(reason, "',' or ']'"):
		return unclosed(s, parts[1], '[', ']')
	case strings.Contains(reason, "',' or '}'"):
		return unclosed(s, parts[1], '{', '}')
	}
	offset := sort.Search(len(s.text), func(i int) bool { return syntaxError(s.text[:i+1]) == complaint })
	for offset > 0 && (offset == len(s.text) || !utf8.RuneStart(s.text[offset])) {
		offset--
	}
	at := s.placeOf(offset)
	if at, hint := characterHint(at, reason); hint != "" {
		return at, hint
	}
	if at, hint := layoutHint(at, reason); hint != "" {
		return at, hint
	}
	return at, "this is not valid YAML (" + reason + "); if it is meant as text, put it in quotes"
}

// unclosed points at the bracket that the parser could not close, on the line that it names.
func unclosed(s *source, number string, opening, closing rune) (place, string) {
	line, _ := strconv.Atoi(number)
	at := place{s, max(line, 1), 1}
	var open []int
	for i, r := range []rune(s.line(at.line)) {
		switch {
		case r == opening:
			open, at.column = append(open, i+1), i+1
		case r == closing && len(open) > 0:
			at.column, open = open[len(open)-1], open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		at.column = open[len(open)-1]
		return at, fmt.Sprintf("this `%c` is not closed; end it with `%c`, and put commas between its items", opening, closing)
	}
	return at, fmt.Sprintf("YAML cannot read what this `%c` holds; put commas between the items, a space after each colon, and quotes around text with any of `[]{}?:`", opening)
}

// characterHint explains an error that one character causes.
func characterHint(at place, reason string) (place, string) {
	before, after := at.split()
	word := restOfWord.FindString(after)
	switch {
	case strings.Contains(reason, "max depth"):
		return at, tooDeep()
	case strings.Contains(reason, "control characters"):
		return at, "YAML allows no control code here; remove it, and save the file as plain UTF-8 text"
	case strings.HasPrefix(after, "\t"):
		return at, "YAML does not allow a tab as indentation; use spaces"
	case strings.Contains(reason, "end of stream"):
		return at, "this quote is not closed; end the text with the same straight quote"
	case strings.Contains(reason, "escape"), strings.Contains(reason, "hexdecimal"):
		return at, "a backslash inside double quotes starts an escape; use single quotes, or double the backslash"
	}
	found := reservedStart.FindStringSubmatch(before + word)
	if found == nil {
		return at, ""
	}
	value := found[1]
	at.column = utf8.RuneCountInString(before+word) - utf8.RuneCountInString(value) + 1
	if strings.Contains(reason, "unknown anchor") {
		return at, fmt.Sprintf("no earlier anchor is named %s; define it, or if this is a glob put it in quotes: %s", code("&"+value[1:]), at.source.quoted(value))
	}
	return at, fmt.Sprintf("YAML gives %s a meaning at the start of a value; put the value in quotes: %s", code(value[:1]), at.source.quoted(value))
}

// layoutHint explains an error in the shape of a line, or of the one above it.
func layoutHint(at place, reason string) (place, string) {
	above := at
	for above.line--; above.line > 0; above.line-- {
		if line := strings.TrimSpace(at.source.line(above.line)); line != "" && line[0] != '#' {
			break
		}
	}
	for _, suspect := range []place{above, at} {
		if where, hint := lineHint(suspect); hint != "" {
			return where, hint
		}
	}
	before, _ := at.split()
	misplacedColon := strings.Contains(reason, "mapping values are not allowed")
	entry := bareEntry.FindStringSubmatchIndex(at.source.line(above.line))
	switch {
	case misplacedColon && strings.Contains(before, ": "):
		return at, "a second `: ` on one line; put the value in quotes if it is text, or put options in braces or on lines of their own"
	case misplacedColon && entry != nil:
		above.column = entry[3] + 1
		return above, "options follow, so this name needs a colon after it"
	case strings.Contains(reason, "expected ':'"):
		return at, "expected `name: value` here; add the colon and a space, or `- ` before an item of a list"
	case misplacedColon, strings.Trim(before, " ") == "" && strings.Contains(reason, "did not find expected"):
		at.column = indentation(at) + 1
		return at, "this line does not line up with those above it; indent the items of one list or mapping alike, and start each stage with `- `"
	}
	return at, ""
}

// lineHint explains a slip that YAML reads as text, and so notices only later.
func lineHint(at place) (place, string) {
	line := at.source.line(at.line)
	at.column = indentation(at) + 1
	if found := tightColon.FindStringSubmatchIndex(line); found != nil {
		at.column = found[3] + 1
		return at, "put a space after the colon of " + code(line[found[2]:found[3]])
	}
	if tightDash.MatchString(line) {
		return at, "put a space after the dash"
	}
	if offset := strings.IndexAny(line, "“„‘\u00a0"); offset >= 0 {
		at.column = utf8.RuneCountInString(line[:offset]) + 1
		return at, pastedHint(line[offset:])
	}
	return at, ""
}

func indentation(at place) int {
	line := at.source.line(at.line)
	return len(line) - len(strings.TrimLeft(line, " "))
}

func tooDeep() string {
	return fmt.Sprintf("the nesting passes the limit of %d levels here; flatten it", maxDepth)
}
