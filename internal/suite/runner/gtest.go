package runner

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

var googleTest = &Runner{
	Form: suite.GoogleTest, library: &gtestLibrary, list: gtestLibrary.list, writePick: gtestLibrary.writePick,
	everyCase:    gtestFilter + "*",
	filterSyntax: "as for --gtest_filter, such as Parser.*:-*.Slow",
	ranNothing:   regexp.MustCompile(`(?m)^\[=+\] Running 0 tests`),
	reads:        OutputStart,
	sign:         includes(`gtest\.h|gmock\.h`),
	caseBody:     regexp.MustCompile(`8TestBodyEv$`),
	alias:        regexp.MustCompile(`(?i)g(oogle)?(test|mock)`),
	sources: regexp.MustCompile(`(^|/)(g(test|mock)/(internal/(custom/)?)?g(test|mock)[^/]*\.h|src/g(test|mock)(-[^/]*|_main)?\.(cc|h)` +
		`|(gmock-)?g(test|mock)-all\.cc|_deps/(googletest|googlemock|gtest)-(src|build)/.*)$`),
}

var gtestLibrary = library{
	traces: []string{"N7testing8internal", "N7testing8UnitTest", "Google Test"},
	cases:  (*lister).googleTests,
	selects: func(l *lister, ctx context.Context, binary string, test suite.Test) ([]string, error) {
		tests, err := l.listGoogleTests(ctx, binary, strings.TrimPrefix(test.Args[0], gtestFilter))
		return namesOf(tests), err
	},
	selectAll: func(chosen []suite.Test) []string { return []string{gtestFilterOf(chosen)} },
	format:    func(chosen []suite.Test) string { return gtestFilterOf(chosen) + "\n" },
	args:      func(file string, _ []suite.Test) string { return text.ShellWords("--gtest_flagfile=" + file) },
}

const gtestFilter = "--gtest_filter="

func gtestFilterOf(chosen []suite.Test) string {
	return gtestFilter + joined(chosen, ":", func(t suite.Test) string { return strings.TrimPrefix(t.Args[0], gtestFilter) })
}

// gtestSyntax puts a wildcard in place of the characters that a filter cannot escape. Only custom
// name generators and RegisterTest put them in names.
var gtestSyntax = strings.NewReplacer(":", "?", "-", "?", "*", "?", "\n", "?")

func (l *lister) googleTests(ctx context.Context, binary string) ([]suite.Test, error) {
	tests, err := l.listGoogleTests(ctx, binary, l.Filter)
	if err != nil {
		return nil, err
	}
	var all []suite.Test
	for i, test := range tests {
		pattern := gtestSyntax.Replace(test.Name)
		tests[i].Args = []string{gtestFilter + pattern}
		if !strings.Contains(pattern, "?") {
			continue
		}
		if all == nil {
			if all, err = l.listGoogleTests(ctx, binary, "*"); err != nil {
				return nil, err
			}
		}
		for _, other := range all {
			if other.Name != test.Name && matchesWildcards(pattern, other.Name) {
				return nil, cause.Errorf(ErrBadCase, "no --gtest_filter selects %q without %q; rename it", test.Name, other.Name)
			}
		}
	}
	return tests, nil
}

// matchesWildcards reports whether name fits a pattern in which ? stands for any byte.
func matchesWildcards(pattern, name string) bool {
	if len(pattern) != len(name) {
		return false
	}
	for i := range len(pattern) {
		if pattern[i] != '?' && pattern[i] != name[i] {
			return false
		}
	}
	return true
}

// listGoogleTests reads the list as JSON from a file, because programs print
// what they like on standard output.
func (l *lister) listGoogleTests(ctx context.Context, binary, filter string) ([]suite.Test, error) {
	file := filepath.Join(l.scratch, "list.json")
	words := []string{binary, "--gtest_list_tests", "--gtest_output=json:" + file}
	// Any filter of ours would replace the one that the program's main sets.
	if filter != "" {
		words = append(words, gtestFilter+filter)
	}
	out, err := l.run(ctx, l.Dir, words...)
	if err != nil {
		return nil, err
	}
	data, err := readAndRemove(file)
	if err != nil {
		return nil, out.wrongBinary("--gtest_list_tests gave no list", "GoogleTest 1.8.1")
	} else if out.status != 0 {
		return nil, out.abnormal()
	}
	var list struct {
		Suites []struct {
			Name  string
			Cases []struct {
				Name, File string
				Line       int
			} `json:"testsuite"`
		} `json:"testsuites"`
	}
	if err := json.Unmarshal(escapedByte.ReplaceAllFunc(data, unescapeByte), &list); err != nil {
		return nil, fmt.Errorf("its list is damaged: %w", err)
	}
	var tests []suite.Test
	seen := map[string]bool{}
	for _, s := range list.Suites {
		for _, c := range s.Cases {
			name := s.Name + "." + c.Name
			if !isDisabled(s.Name) && !isDisabled(c.Name) && !seen[name] {
				seen[name] = true
				tests = append(tests, suite.Test{Name: name, Source: fmt.Sprintf("%s:%d", pathname.Short(l.Program.Root, c.File), c.Line)})
			}
		}
	}
	return tests, nil
}

// escapedByte matches how GoogleTest writes each byte of a character beyond ASCII, or else a backslash.
var escapedByte = regexp.MustCompile(`\\u00[89A-F][0-9A-F]|\\\\`)

func unescapeByte(escape []byte) []byte {
	if raw, err := hex.DecodeString(strings.TrimPrefix(string(escape), `\u00`)); err == nil {
		return raw
	}
	return escape
}

func isDisabled(name string) bool { return strings.Contains("/"+name, "/DISABLED_") }
