package runner

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"covpipe/internal/suite"
	"covpipe/internal/text"
)

var custom = &Runner{
	Form: suite.Custom, list: customTests, writePick: scriptPick, programsOnPath: true,
	filterSyntax: "a regular expression for the names",
	reads:        WholeOutput,
	ranNothing: regexp.MustCompile(`(?m)` + strings.Join([]string{
		`^Test setup error: no test cases matching filter`, // Boost.Test
		`Synthesis: Tested: 0 \|`,                          // Criterion
		`^0 Tests 0 Failures 0 Ignored`,                    // Unity
		`\A1\.\.0\n\z`,                                     // bats
		`^ERROR: not found: .*::|^=* ?\d+ deselected in `,  // pytest
		googleTest.ranNothing.String(), catch2.ranNothing.String(), doctest.ranNothing.String(),
	}, "|")),
}

// NameMark stands for a test's name in the command that runs it.
const NameMark = "{}"

func customTests(ctx context.Context, l *lister) ([]suite.Test, error) {
	script, err := withNameAsArgument(l.Run)
	if err != nil {
		return nil, fmt.Errorf("the shell cannot read `%s`: %w", l.Run, err)
	}
	out, err := l.succeed(ctx, l.Dir, "/bin/sh", "-c", l.List)
	if err != nil {
		return nil, err
	}
	var tests []suite.Test
	seen := map[string]bool{}
	lines := text.Lines(text.NewReader(strings.NewReader(out.stdout.String())), maxListing)
	for lines.Scan() {
		if name := lines.Text(); strings.TrimSpace(name) != "" && !seen[name] {
			seen[name] = true
			tests = append(tests, suite.Test{Name: name, Command: suite.ShellCommand(script, name)})
		}
	}
	switch {
	case lines.Err() != nil:
		return nil, lines.Err()
	case len(tests) == 0:
		return nil, out.failure("`%s` printed no name on standard output", l.List)
	}
	return l.matching(tests)
}

// withNameAsArgument replaces each NameMark by the script's first argument, quoted to suit the quotes around the mark.
// The name thus reaches the command as one word, and the shell never reads it as code.
func withNameAsArgument(script string) (string, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return "", err
	}
	pieces := strings.Split(script, NameMark)
	var result strings.Builder
	offset := 0
	for _, piece := range pieces[:len(pieces)-1] {
		offset += len(piece)
		result.WriteString(piece + firstArgumentAt(file, uint(offset)))
		offset += len(NameMark)
	}
	return result.String() + pieces[len(pieces)-1], nil
}

func firstArgumentAt(file *syntax.File, offset uint) string {
	spelling := `"$1"`
	// The innermost node around the offset is visited last.
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil || offset < node.Pos().Offset() || offset >= node.End().Offset() {
			return false
		}
		switch node.(type) {
		case *syntax.SglQuoted:
			spelling = `'"$1"'`
		case *syntax.DblQuoted:
			spelling = `${1}`
		case *syntax.CmdSubst:
			spelling = `"$1"`
		}
		return true
	})
	return spelling
}
