package runner

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

var catch2 = &Runner{
	Form: suite.Catch2, library: &catchLibrary, list: catchLibrary.list, writePick: catchLibrary.writePick,
	everyCase:    "~[.]",
	filterSyntax: "a Catch2 test spec, such as [parser]~[slow]",
	ranNothing:   regexp.MustCompile(`(?m)^No test cases matched`),
	reads:        OutputStart,
	sign:         includes(`catch2?\.hpp|catch_\w+\.hpp`),
	caseBody:     regexp.MustCompile(`C_A_T_C_H_+T_E_|CATCH2_INTERNAL_(TEMPLATE_)?TEST_`),
	alias:        regexp.MustCompile(`(?i)catch`),
	sources: regexp.MustCompile(
		`(^|/)(catch2?\.hpp|catch_amalgamated\.[ch]pp|catch2/(.*/)?catch_[^/]*\.[ch]pp|_deps/catch2?-(src|build)/.*)$`),
}

var catchLibrary = library{
	traces: []string{"N5Catch", "libidentify"},
	cases:  (*lister).catchTests,
	selects: func(l *lister, ctx context.Context, binary string, test suite.Test) ([]string, error) {
		b, err := l.catchBinary(ctx, binary)
		if err != nil {
			return nil, err
		}
		return b.names(ctx, test.Args[0])
	},
	selectAll: func(chosen []suite.Test) []string {
		return append([]string{joined(chosen, ",", func(t suite.Test) string { return t.Args[0] })}, chosen[0].Args[1:]...)
	},
	format: catchInputFile,
	args: func(file string, chosen []suite.Test) string {
		return text.ShellWords(append([]string{"--input-file", file}, chosen[0].Args[1:]...)...)
	},
}

var catchVersion = regexp.MustCompile(`framework: +Catch.*\nversion: +(\d+)\.`)

// catchBinary is a program that is linked with Catch2.
type catchBinary struct {
	*lister
	path string
	isV2 bool
}

func (l *lister) catchBinary(ctx context.Context, path string) (*catchBinary, error) {
	out, err := l.run(ctx, l.Dir, path, "--libidentify")
	if err != nil {
		return nil, err
	}
	version := catchVersion.FindStringSubmatch(out.stdout.String())
	if version == nil {
		return nil, out.wrongBinary("--libidentify gave no version", "Catch2 2")
	}
	return &catchBinary{lister: l, path: path, isV2: version[1] == "2"}, nil
}

func (l *lister) catchTests(ctx context.Context, path string) ([]suite.Test, error) {
	b, err := l.catchBinary(ctx, path)
	if err != nil {
		return nil, err
	}
	visible, err := b.names(ctx)
	if err != nil {
		return nil, err
	}
	hidden, err := b.names(ctx, catchHidden)
	if err != nil {
		return nil, err
	}
	wanted := visible
	if l.Filter != "" {
		if wanted, err = b.names(ctx, l.Filter); err != nil {
			return nil, err
		}
	}
	tests := b.tests(ctx, wanted, catchNames{visible: byCatchKey(visible), hidden: byCatchKey(hidden)})
	return tests, b.checkSelectable(ctx, tests)
}

// tests makes one test of each set of cases that Catch2 can select.
func (b catchBinary) tests(ctx context.Context, wanted []string, all catchNames) []suite.Test {
	var tests []suite.Test
	seen := map[string]bool{}
	for _, name := range wanted {
		key := catchKey(name)
		twins := all.visible[key]
		if seen[key] || len(twins) == 0 {
			continue
		}
		seen[key] = true
		if len(twins) > 1 {
			warning.Addf(ctx, "Catch2 cannot select the cases %q one by one, so they count as one test", twins)
		}
		test := suite.Test{Name: name, Command: suite.Command{Args: []string{all.spec(name)}}}
		if !b.isV2 {
			test.Args = AfterShared(b.args, slices.Concat(test.Args, slices.Concat(catchOptions...)))
		}
		tests = append(tests, test)
	}
	return tests
}

// catchOptions are for Catch2 3. Without them a case that skips itself ends like a failure, and each run has another seed.
var catchOptions = [][]string{{"--allow-running-no-tests"}, {"--rng-seed", "1"}}

// AfterShared gives the arguments of a test that are to follow those which all tests get. Catch2 takes no option twice.
func AfterShared(shared, own []string) []string {
	for _, option := range catchOptions {
		at := slices.Index(own, option[0])
		isGiven := func(arg string) bool { return strings.HasPrefix(arg, option[0]) }
		if at > 0 && at+len(option) <= len(own) && slices.ContainsFunc(shared, isGiven) {
			own = slices.Concat(own[:at], own[at+len(option):])
		}
	}
	return own
}

// checkSelectable asks Catch2 whether it finds every case again by its spec.
func (b catchBinary) checkSelectable(ctx context.Context, tests []suite.Test) error {
	if len(tests) == 0 {
		return nil
	}
	file := filepath.Join(b.scratch, "specs.txt")
	if err := os.WriteFile(file, []byte(catchInputFile(tests)), 0o600); err != nil {
		return err
	}
	names, err := b.names(ctx, "--input-file", file)
	if err != nil {
		return err
	}
	found := byCatchKey(names)
	for _, test := range tests {
		if found[catchKey(test.Name)] == nil {
			return cause.Errorf(ErrBadCase, "the case %q selects nothing: its name has a line break, or changes from run to run; rename it",
				test.Name)
		}
	}
	return nil
}

// names lists the cases that args select, in the order of their declaration.
func (b catchBinary) names(ctx context.Context, args ...string) ([]string, error) {
	list := b.listV3
	if b.isV2 {
		list = b.listV2
	}
	names, err := list(ctx, append([]string{"--order", "decl"}, args...))
	for i, name := range names {
		// Catch2 quotes a name that would be a comment in an input file.
		if strings.HasPrefix(name, `"#`) && strings.HasSuffix(name, `"`) {
			names[i] = name[1 : len(name)-1]
		}
	}
	return names, err
}

// listV2 knows the list from the program's other output by the position that follows each name.
func (b catchBinary) listV2(ctx context.Context, args []string) ([]string, error) {
	out, err := b.run(ctx, b.Dir, slices.Concat([]string{b.path, "--list-test-names-only", "--verbosity", "high"}, args)...)
	if err != nil {
		return nil, err
	}
	var names []string
	for line := range strings.Lines(out.stdout.String()) {
		if end := strings.LastIndex(line, "\t@"); end >= 0 {
			names = append(names, line[:end])
		}
	}
	if len(names) == 0 && out.status != 0 {
		return nil, refusal(out, args)
	}
	// Catch2 exits with the number of cases, which a main may cut to a byte or a bit.
	if !slices.Contains([]int{0, 1, min(len(names), 255), len(names) % 256}, out.status) {
		return nil, out.abnormal()
	}
	return names, nil
}

func (b catchBinary) listV3(ctx context.Context, args []string) ([]string, error) {
	file := filepath.Join(b.scratch, "list.txt")
	words := []string{b.path, "--list-tests", "--verbosity", "quiet", "--reporter", "console", "--out", file}
	out, err := b.run(ctx, b.Dir, append(words, args...)...)
	if err != nil {
		return nil, err
	}
	data, err := readAndRemove(file)
	if err != nil || out.status != 0 {
		return nil, refusal(out, args)
	}
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' }), nil
}

func refusal(out *listing, args []string) error {
	return out.failure("it refused to list them with %s (exit status %d)", text.ShellWords(args...), out.status)
}

const catchHidden = "[.]"

// catchNames holds a binary's cases by their keys.
type catchNames struct{ visible, hidden map[string][]string }

func byCatchKey(names []string) map[string][]string {
	groups := map[string][]string{}
	for _, name := range names {
		key := catchKey(name)
		groups[key] = append(groups[key], name)
	}
	return groups
}

// catchKey is a name as Catch2 compares it: trimmed, with ASCII letters in lower case.
func catchKey(name string) string {
	key := []byte(strings.Trim(name, catchSpace))
	for i, c := range key {
		if 'A' <= c && c <= 'Z' {
			key[i] += 'a' - 'A'
		}
	}
	return string(key)
}

const catchSpace = " \t\r\n"

// spec selects the visible cases that have this name, and no other.
func (n catchNames) spec(name string) string {
	own, key := newCatchPattern(name), catchKey(name)
	var excluded []string
	if n.hidden[key] != nil || own.hasWildcard() {
		excluded = append(excluded, catchHidden)
	}
	if own.hasWildcard() {
		// Any other name that holds this one is longer, so excluding it spares this one.
		for other, names := range n.visible {
			if other != key && strings.Contains(other, key) {
				excluded = append(excluded, newCatchPattern(names[0]).String())
			}
		}
		slices.Sort(excluded)
	}
	return strings.Join(append([]string{own.String()}, excluded...), "~")
}

// catchPattern matches a name as closely as Catch2 allows. A star at either end of a name, or a leading "exclude:",
// cannot be escaped. It becomes plain text only if a wildcard stands beside it, so such a pattern may match other names too.
type catchPattern struct{ before, name, after string }

func newCatchPattern(name string) catchPattern {
	p := catchPattern{name: strings.Trim(name, catchSpace)}
	if strings.HasPrefix(p.name, "*") || strings.HasPrefix(p.name, "exclude:") {
		p.before = "*"
	}
	if strings.HasSuffix(p.name, "*") {
		p.after = "*"
	}
	return p
}

func (p catchPattern) hasWildcard() bool { return p.before != "" || p.after != "" }

// catchEscapes covers what is special within quotes; "[@" would start a tag alias.
var catchEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, ",", `\,`, "[@", `[\@`)

func (p catchPattern) String() string {
	return `"` + p.before + catchEscapes.Replace(p.name) + p.after + `"`
}

// catchInputFile is a file for --input-file.
func catchInputFile(chosen []suite.Test) string {
	return joined(chosen, "", func(t suite.Test) string { return t.Args[0] + "\n" })
}
