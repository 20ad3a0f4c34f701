package suite

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"covpipe/internal/text"
)

// lineEnds spells the line ends within a single-quoted word on one line.
var lineEnds = strings.NewReplacer("\n", `'$'\n''`, "\r", `'$'\r''`)

// ArgsTest is the test that gets args as its arguments. Its name is a line
// that ReadCommands reads back as the same test.
func ArgsTest(args []string) Test {
	line := lineEnds.Replace(text.ShellWords(args...))
	if len(args) == 0 {
		line = "< " + os.DevNull // an empty line would be skipped
	}
	return Test{Name: line, Command: Command{Args: args}, Size: int64(len(line))}
}

// ReadCommands yields a test for each command line of a file: the words after
// the program's name, with POSIX quoting and "< file". Nothing is expanded.
func ReadCommands(ctx context.Context, root, path string) iter.Seq2[Test, error] {
	return stream(func(emit func(Test) error) error {
		parser := syntax.NewParser(syntax.Variant(syntax.LangPOSIX))
		parse := func(line string) (Test, error) { return parseCommand(parser, line) }
		return readList(ctx, root, path, "empty or comment line", parse, emit)
	})
}

// maxNesting keeps the parser's recursion, on substitutions within
// substitutions, far from the end of the stack.
const maxNesting = 10_000

func tooNested(line string) bool {
	return strings.Count(line, "(")+strings.Count(line, "{") > maxNesting
}

func parseCommand(parser *syntax.Parser, line string) (Test, error) {
	if strings.ContainsRune(line, 0) {
		return Test{}, errors.New("an argument cannot hold a NUL byte; pass such input with `< file`")
	}
	if tooNested(line) {
		return Test{}, fmt.Errorf("the line has more than the limit of %s; pass such input with `< file`",
			text.Count(maxNesting, "opening bracket"))
	}
	// The parser takes only UTF-8, so each byte goes through it as one character.
	widened, err := charmap.ISO8859_1.NewDecoder().String(line)
	if err != nil {
		return Test{}, err
	}
	// After a program's name, keywords and assignments are ordinary words.
	source := commandLine("program " + widened)
	file, err := parser.Parse(strings.NewReader(string(source)), "")
	if err != nil {
		return Test{}, explain(err)
	}
	stmt := file.Stmts[0]
	call, err := simpleCall(stmt)
	if err != nil {
		return Test{}, err
	}
	if len(call.Args) == 1 && len(stmt.Redirs) == 0 {
		return Test{}, errNoTest
	}
	test := Test{Name: line, Size: int64(len(line))}
	for _, word := range call.Args[1:] {
		arg, err := source.unquote(word.Parts, bareEscape)
		if err != nil {
			return Test{}, err
		}
		test.Args = append(test.Args, arg)
	}
	test.StdinFile, err = source.input(stmt.Redirs)
	return test, err
}

// explain drops the position from the parser's error: it is not the file's.
func explain(err error) error {
	problem := err.Error()
	if e, ok := errors.AsType[syntax.ParseError](err); ok {
		problem = e.Text
	} else if e, ok := errors.AsType[syntax.LangError](err); ok {
		problem = "POSIX has no " + e.Feature
	}
	problem = strings.Replace(problem, "EOF", "the end of the line", 1)
	return fmt.Errorf("%s; a test is one line, with its special characters in single quotes", text.Printable(problem))
}

func needsShell(what, mend string) error {
	return fmt.Errorf("%s needs a shell, and none is started; %s, or put it in single quotes if it is part of an argument", what, mend)
}

// simpleCall returns the one command that a line may hold.
func simpleCall(stmt *syntax.Stmt) (*syntax.CallExpr, error) {
	const split = "give each test a line of its own"
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		if stmt.Background {
			return nil, needsShell("`&`", split)
		}
		if stmt.Semicolon.IsValid() {
			return nil, needsShell("`;`", split)
		}
		return cmd, nil
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe {
			return nil, needsShell("a pipe (`|`)", "save the program's input in a file and write `< file`")
		}
		return nil, needsShell("`"+cmd.Op.String()+"`", split)
	}
	return nil, needsShell("`(`", "remove it")
}

// commandLine is the text that the parser read.
type commandLine string

// input returns the file that a line's redirections give as standard input.
func (c commandLine) input(redirects []*syntax.Redirect) (string, error) {
	for _, r := range redirects {
		if r.Op != syntax.RdrIn || r.N != nil && r.N.Value != "0" {
			return "", needsShell("the redirection `"+string(c[r.Pos().Offset():r.OpPos.Offset()])+r.Op.String()+"`",
				"remove it (only `< file` is understood)")
		}
	}
	if len(redirects) == 0 {
		return "", nil
	}
	if len(redirects) > 1 {
		return "", errors.New("a test has one standard input; keep one `< file`")
	}
	path, err := c.unquote(redirects[0].Word.Parts, bareEscape)
	switch {
	case err != nil || path == os.DevNull:
		return "", err
	case path == "":
		return "", errors.New("the name after `<` is empty; name a file")
	}
	return path, nil
}

// What a backslash escapes, outside quotes and within double quotes.
var (
	bareEscape   = regexp.MustCompile(`\\(.)`)
	quotedEscape = regexp.MustCompile("\\\\([$`\"\\\\])")
)

// unquote removes a word's quoting, and leaves variables and patterns as written.
func (c commandLine) unquote(parts []syntax.WordPart, escape *regexp.Regexp) (string, error) {
	var word strings.Builder
	for i, part := range parts {
		var piece string
		var err error
		switch part := part.(type) {
		case *syntax.Lit:
			if !opensDollarQuote(parts, i) {
				piece, err = unescape(part.Value, escape)
			}
		case *syntax.SglQuoted:
			piece, err = narrow(part.Value)
			if err == nil && i > 0 && opensDollarQuote(parts, i-1) {
				piece, _, err = expand.Format(&expand.Config{}, piece, nil)
				piece, _, _ = strings.Cut(piece, "\x00")
			}
		case *syntax.DblQuoted:
			piece, err = c.unquote(part.Parts, quotedEscape)
		default:
			piece, err = c.verbatim(part)
		}
		if err != nil {
			return "", err
		}
		word.WriteString(piece)
	}
	return word.String(), nil
}

// opensDollarQuote reports whether parts[i] is the $ of $'...', which POSIX
// has had since 2024 and which alone can spell a line end. Older lists, such as
// the Siemens suite's, mean a plain $ there, so the quotes must hold an escape.
func opensDollarQuote(parts []syntax.WordPart, i int) bool {
	if lit, ok := parts[i].(*syntax.Lit); !ok || lit.Value != "$" || i+1 == len(parts) {
		return false
	}
	quoted, ok := parts[i+1].(*syntax.SglQuoted)
	return ok && strings.Contains(quoted.Value, `\`)
}

func unescape(literal string, escape *regexp.Regexp) (string, error) {
	if trailing := len(literal) - len(strings.TrimRight(literal, `\`)); trailing%2 == 1 {
		return "", errors.New(`a test cannot go on in the next line; join the lines, or write \\ for a backslash`)
	}
	if strings.Contains(literal, `\`) {
		literal = escape.ReplaceAllString(literal, "$1")
	}
	return narrow(literal)
}

// verbatim returns a variable as it was written, and refuses a substitution.
func (c commandLine) verbatim(part syntax.WordPart) (string, error) {
	substitutes := false
	syntax.Walk(part, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.CmdSubst, *syntax.ArithmExp:
			substitutes = true
		}
		return !substitutes
	})
	if substitutes {
		return "", needsShell("a substitution, $(...) or `...`,", "write its result in its place")
	}
	return narrow(string(c[part.Pos().Offset():part.End().Offset()]))
}

// narrow turns the parser's characters back into the line's bytes.
func narrow(s string) (string, error) { return charmap.ISO8859_1.NewEncoder().String(s) }
