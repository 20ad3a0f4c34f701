package schema

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"covpipe/internal/lists"
	"covpipe/internal/text"
)

const (
	maxProblemsShown = 50
	// excerptReach is how many characters an excerpt shows on each side of the caret.
	excerptReach = 60
)

// lineBreak matches what YAML counts as the end of a line.
var lineBreak = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")

// source is YAML text: the pipeline file, or the value of an override.
type source struct {
	name, text string
	// override counts the --set arguments from 1, and is 0 for the file.
	override int
	lines    []string
}

func (s *source) start() place { return place{s, 1, 1} }

// line returns the line with that number, or "" if there is none.
func (s *source) line(number int) string {
	if s.lines == nil {
		s.lines = lineBreak.Split(s.text, -1)
	}
	if number < 1 || number > len(s.lines) {
		return ""
	}
	return s.lines[number-1]
}

func (s *source) placeOf(offset int) place {
	lines := lineBreak.Split(s.text[:offset], -1)
	return place{s, len(lines), utf8.RuneCountInString(lines[len(lines)-1]) + 1}
}

// quoted shows how to write value so that YAML reads it as text.
func (s *source) quoted(value string) string {
	if s.override > 0 {
		return code(`"`+value+`"`) + ", with the whole argument in single quotes for the shell"
	}
	return code(`"` + value + `"`)
}

// place is a position in a source. Lines and columns count from 1, columns in characters.
type place struct {
	source       *source
	line, column int
}

// split returns the place's line, cut in two at the place.
func (p place) split() (before, after string) {
	line, column := p.source.line(p.line), 1
	for offset := range line {
		if column == p.column {
			return line[:offset], line[offset:]
		}
		column++
	}
	return line, ""
}

// excerpt shows the place's line with a caret under it.
func (p place) excerpt() string {
	before, after := p.split()
	if runes := []rune(before); len(runes) > excerptReach {
		before = "…" + string(runes[len(runes)-excerptReach:])
	}
	before = text.Printable(before)
	return fmt.Sprintf("%5d | %s%s\n      | %s^",
		p.line, before, shorten(after, excerptReach), strings.Repeat(" ", utf8.RuneCountInString(before)))
}

type problem struct {
	at      place
	message string
}

func (p problem) String() string {
	message := text.Printable(p.message)
	if p.at.source.override > 0 {
		return shorten(p.at.source.name, 2*excerptReach) + ": " + message
	}
	return fmt.Sprintf("%s:%d:%d: %s\n%s", text.Printable(p.at.source.name), p.at.line, p.at.column, message, p.at.excerpt())
}

// problems collects what is wrong with a pipeline.
type problems []problem

func (ps *problems) add(at place, format string, args ...any) {
	*ps = append(*ps, problem{at, fmt.Sprintf(format, args...)})
}

// err lists the problems in the order of the file, then of the overrides.
func (ps *problems) err() error {
	if len(*ps) == 0 {
		return nil
	}
	slices.SortFunc(*ps, func(a, b problem) int {
		return cmp.Or(a.at.source.override-b.at.source.override, a.at.line-b.at.line, a.at.column-b.at.column,
			strings.Compare(a.message, b.message))
	})
	// An alias repeats the problems of its anchor.
	distinct := slices.Compact(*ps)
	shown := lists.Map(distinct[:min(len(distinct), maxProblemsShown)], problem.String)
	if more := len(distinct) - len(shown); more > 0 {
		shown = append(shown, "and "+text.Count(more, "more problem"))
	}
	return errors.New(strings.Join(shown, "\n"))
}

// shorten makes s printable, and cuts it after that many characters.
func shorten(s string, most int) string {
	for offset := range s {
		if most == 0 {
			return text.Printable(s[:offset]) + "…"
		}
		most--
	}
	return text.Printable(s)
}

// code sets the user's text off in a message.
func code(s string) string {
	if s == "" {
		return "`\"\"`"
	}
	return "`" + shorten(s, excerptReach) + "`"
}

// codes writes a list such as "`a`, `b` or `c`".
func codes(names []string, conjunction string) string {
	return english.WordSeries(lists.Map(names, code), conjunction)
}
