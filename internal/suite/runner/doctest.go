package runner

import (
	"context"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

var doctest = &Runner{
	Form: suite.Doctest, library: &doctestLibrary, list: doctestLibrary.list, writePick: doctestLibrary.writePick,
	everyCase:    "*",
	filterSyntax: "as for --test-case, such as parse*,print*, or else one option, such as --test-suite-exclude=slow",
	reads:        OutputStart,
	ranNothing:   regexp.MustCompile(`(?m)^\[doctest\] test cases: +0 \|`),
	sign:         includes(`doctest(_fwd)?\.h`),
	caseBody:     regexp.MustCompile(`DOCTEST_ANON_(FUNC|TMP|CLASS)_`),
	alias:        regexp.MustCompile(`(?i)doctest`),
	sources:      regexp.MustCompile(`(^|/)(doctest(_fwd)?\.h|doctest/(parts|extensions)/.*|_deps/doctest-(src|build)/.*)$`),
}

var doctestLibrary = library{
	traces: []string{"N7doctest", "[doctest] "},
	cases:  (*lister).doctestTests,
	selects: func(l *lister, ctx context.Context, binary string, test suite.Test) ([]string, error) {
		tests, err := l.listDoctests(ctx, binary, test.Args...)
		return namesOf(tests), err
	},
	selectAll: func(chosen []suite.Test) []string {
		return append([]string{doctestInclude + joined(chosen, ",", doctestPattern)}, doctestNarrowing(chosen, nil)...)
	},
	format: func(chosen []suite.Test) string { return joined(chosen, ",", doctestPattern) + "\n" },
	args: func(file string, chosen []suite.Test) string {
		return doctestInclude + contentOf(file) + " " + text.ShellWords(doctestNarrowing(chosen, nil)...)
	},
}

// Options have the prefix dt-, since a project may turn off their short forms.
const (
	doctestInclude = "--dt-test-case="
	doctestExclude = "--dt-test-case-exclude="
)

// doctestSyntax puts a wildcard in place of the characters that not every version of doctest can escape.
var doctestSyntax = strings.NewReplacer("*", "?", ",", "?", `\`, "?", "\n", "?")

func doctestPattern(t suite.Test) string { return strings.TrimPrefix(t.Args[0], doctestInclude) }

func (l *lister) doctestTests(ctx context.Context, binary string) ([]suite.Test, error) {
	all, err := l.listDoctests(ctx, binary)
	if err != nil {
		return nil, err
	}
	wanted := all
	if filter := l.Filter; filter != "" {
		if !strings.HasPrefix(filter, "--") {
			filter = doctestInclude + filter
		}
		if wanted, err = l.listDoctests(ctx, binary, filter); err != nil {
			return nil, err
		}
	}
	var tests []suite.Test
	var merged []string
	uses := map[string]int{}
	for _, test := range wanted {
		if test.Name == "" {
			return nil, cause.Errorf(ErrBadCase, "the case at %s has no name to select it by; name it", test.Source)
		}
		pattern := doctestSyntax.Replace(test.Name)
		uses[pattern]++
		switch uses[pattern] {
		case 1:
			test.Args = []string{doctestInclude + pattern}
			test.Args = append(test.Args, doctestNarrowing([]suite.Test{test}, lookalikes(pattern, all))...)
			tests = append(tests, test)
		case 2:
			merged = append(merged, text.Printable(test.Name))
		}
	}
	if merged != nil {
		warning.Addf(ctx, "doctest selects cases by name, so those that share one count as one test: %s", text.Some(merged, 3))
	}
	return tests, nil
}

// lookalikes returns the patterns of the other cases that a pattern's wildcards match.
func lookalikes(pattern string, all []suite.Test) []string {
	if !strings.Contains(pattern, "?") {
		return nil
	}
	var others []string
	for _, other := range all {
		if matchesWildcards(pattern, other.Name) {
			others = append(others, doctestSyntax.Replace(other.Name))
		}
	}
	return others
}

// doctestNarrowing returns the arguments that keep the patterns of the chosen tests from selecting more than those.
// It excludes the given patterns, and those that the tests' own arguments exclude, unless they match a chosen test.
func doctestNarrowing(chosen []suite.Test, excluded []string) []string {
	for _, test := range chosen {
		if list, ok := strings.CutPrefix(test.Args[len(test.Args)-1], doctestExclude); ok {
			excluded = append(excluded, strings.Split(list, ",")...)
		}
	}
	excluded = slices.DeleteFunc(excluded, func(pattern string) bool {
		return slices.ContainsFunc(chosen, func(t suite.Test) bool { return matchesWildcards(pattern, doctestPattern(t)) })
	})
	args := []string{"--dt-case-sensitive=true"}
	if len(excluded) > 0 {
		args = append(args, doctestExclude+strings.Join(lists.SortedSet(excluded), ","))
	}
	return args
}

// listDoctests reads the list from a file, because programs print what they like on standard output.
func (l *lister) listDoctests(ctx context.Context, binary string, args ...string) ([]suite.Test, error) {
	file := filepath.Join(l.scratch, "list.xml")
	words := []string{binary, "--dt-list-test-cases", "--dt-reporters=xml", "--dt-order-by=file", "--dt-out=" + file}
	out, err := l.run(ctx, l.Dir, append(words, args...)...)
	if err != nil {
		return nil, err
	}
	data, err := readAndRemove(file)
	if err != nil {
		return nil, out.wrongBinary("--dt-list-test-cases gave no list", "doctest 2.3")
	} else if out.status != 0 {
		return nil, out.abnormal()
	}
	var list struct {
		Cases []struct {
			Name string `xml:"name,attr"`
			File string `xml:"filename,attr"`
			Line string `xml:"line,attr"`
		} `xml:"TestCase"`
	}
	if err := xml.Unmarshal(data, &list); err != nil {
		return nil, fmt.Errorf("its list is damaged: %w", err)
	}
	var tests []suite.Test
	for _, c := range list.Cases {
		test := suite.Test{Name: c.Name}
		if c.File != "" {
			test.Source = pathname.Short(l.Program.Root, c.File) + ":" + c.Line
		}
		tests = append(tests, test)
	}
	return tests, nil
}
