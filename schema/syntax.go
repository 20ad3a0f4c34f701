package schema

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

var (
	// A name whose colon lacks its space, and a list entry that lacks its colon.
	tightColon = regexp.MustCompile(`^[\s-]*([\w-]+):[^\s:/\x{a0}]`)
	bareEntry  = regexp.MustCompile(`^\s*- +([\w-]+)\s*(#.*)?$`)
	tightDash  = regexp.MustCompile(`^\s*-[a-z]`)
	// A value that starts with a character which YAML reserves.
	reservedStart = regexp.MustCompile("(?:^|[\\s\\[{,])([*@%`&!|>][^\\s,\\]}]*)$")
	restOfWord    = regexp.MustCompile(`^[^\s,\]}]*`)
)

// explainSyntax returns the place of the source's syntax error, with its cause and its mend.
//
// yaml.v3 gives no column, and often the wrong line, so version 4 is asked for the place.
// That one cannot read the files too: it refuses some that users have, as with `args: [-]`.
func explainSyntax(s *source, complaint error) (place, string) {
	var err error
	for decoder := yaml.NewDecoder(strings.NewReader(s.text)); err == nil; {
		err = decoder.Decode(new(yaml.Node))
	}
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return s.start(), "this is not valid YAML (" + complaint.Error() + ")"
	}
	// The parser marks where it stopped, and where the value began that it was reading.
	at, began, reason := place{s, e.Mark.Line, e.Mark.Column}, place{s, e.ContextMark.Line, e.ContextMark.Column}, e.Message
	switch {
	case strings.Contains(reason, "',' or ']'"):
		return began, bracketHint(began, "[", "]")
	case strings.Contains(reason, "',' or '}'"):
		return began, bracketHint(began, "{", "}")
	case strings.Contains(reason, "end of stream"), strings.Contains(reason, "expected ':'"):
		at = began
	case at.line == 0:
		// A byte that cannot be read has only its offset.
		at = s.placeOf(min(e.Mark.Index, len(s.text)))
	}
	if at, hint := characterHint(at, reason); hint != "" {
		return at, hint
	}
	if at, hint := layoutHint(at, reason); hint != "" {
		return at, hint
	}
	return at, "this is not valid YAML (" + reason + "); if it is meant as text, put it in quotes"
}

// bracketHint explains why the parser could not close the bracket at this place.
func bracketHint(at place, opening, closing string) string {
	if _, after := at.split(); strings.Count(after, opening) > strings.Count(after, closing) {
		return fmt.Sprintf("this `%s` is not closed; end it with `%s`, and put commas between its items", opening, closing)
	}
	return fmt.Sprintf("YAML cannot read what this `%s` holds; "+
		"put commas between the items, a space after each colon, and quotes around text with any of `[]{}?:`", opening)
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
	case strings.HasPrefix(after, "```"):
		return at, "this is Markdown's fence around the YAML; remove this line, and the one that closes it"
	case strings.HasPrefix(after, "\t"):
		return at, "YAML does not allow a tab as indentation; use spaces"
	case strings.Contains(reason, "end of stream"):
		return at, "this quote is not closed; end the text with the same straight quote"
	case strings.Contains(reason, "escape"), strings.Contains(reason, "hexadecimal"):
		return at, "a backslash inside double quotes starts an escape; use single quotes, or double the backslash"
	}
	found := reservedStart.FindStringSubmatch(before + word)
	if found == nil {
		return at, ""
	}
	value := found[1]
	at.column = utf8.RuneCountInString(before+word) - utf8.RuneCountInString(value) + 1
	if strings.Contains(reason, "unknown anchor") {
		return at, fmt.Sprintf("no earlier anchor is named %s; define it, or if this is a glob put it in quotes: %s",
			code("&"+value[1:]), at.source.quoted(value))
	}
	return at, fmt.Sprintf("YAML gives %s a meaning at the start of a value; put the value in quotes: %s",
		code(value[:1]), at.source.quoted(value))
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
	case strings.Contains(reason, "node content"):
		return at, "expected a value here; remove a stray comma or bracket, or close the `[` or `{` before it"
	case misplacedColon, strings.Trim(before, " ") == "" && strings.Contains(reason, "did not find expected"):
		at.column = indentation(at) + 1
		return at, "this line does not line up with those above it; " +
			"indent the items of one list or mapping alike, and start each stage with `- `"
	}
	return at, ""
}

// lineHint explains a mistake that YAML reads as text, and so notices only later.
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
