package runner

import (
	"io"
	"regexp"
	"strconv"
	"strings"

	"covpipe/internal/suite"
)

// Declared reads the head of a function, given as its tokens with a space after each. It reports whether that
// defines a case whose name is known without a build, and returns the case unless it is disabled.
func (r *Runner) Declared(head string) ([]suite.Test, bool) {
	if r.declared == nil {
		return nil, false
	}
	return r.declared(head)
}

// namedCase matches the macro of Catch2 and doctest, with the name and any tags.
var namedCase = regexp.MustCompile(`^(?:CATCH_|DOCTEST_)?TEST_CASE \( ("[^"\\]+") (, "[^"]*" )?\) $`)

// declaredByName serves a framework that selects a case with one argument.
func declaredByName(argument func(name string) string) func(string) ([]suite.Test, bool) {
	return func(head string) ([]suite.Test, bool) {
		match := namedCase.FindStringSubmatch(head)
		// Catch2 would run a hidden case that is selected by its name.
		if match == nil || strings.Contains(match[2], "[.") || strings.Contains(match[2], "[!hide]") {
			return nil, match != nil
		}
		name, err := strconv.Unquote(match[1])
		return []suite.Test{{Name: name, Command: suite.Command{Args: []string{argument(name)}}}}, err == nil
	}
}

// WriteList writes what a pick's reduced.txt would hold, or nothing for no tests. If whole is
// set and the runner has a way to say "every case", it says that, and so includes new cases too.
func (r *Runner) WriteList(w io.Writer, p Pick, whole bool) error {
	if whole && r.everyCase != "" {
		_, err := io.WriteString(w, r.everyCase+"\n")
		return err
	}
	if len(p.Tests) == 0 {
		return nil
	}
	if r.Form == suite.Files {
		// The pick itself would need the files' contents.
		_, err := io.WriteString(w, nameLines(p.Tests))
		return err
	}
	if r.library == nil && r.Form.HasVerdicts() {
		p.Tests = wholes(p.Tests)
	}
	p.Publish = func(name string, content io.Reader) (err error) {
		if name == suite.ReducedList {
			_, err = io.Copy(w, content)
		}
		return err
	}
	_, err := r.writePick(p)
	return err
}
