package impact

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

// effect is what edits of the sources mean for the tests that were measured.
type effect struct {
	baseline *Baseline
	runner   *runner.Runner
	// byLine holds the words whose meaning depends on their line. uncounted holds the
	// specifiers that let a function run without a call that its counters would show.
	byLine, uncounted map[string]bool

	// causes are the edits that can concern any test.
	causes []string
	// entered says, by the number of a function, which edit concerns the tests that entered it.
	entered map[int]string
	// mains holds, by its number, the main function of each edited source that has one.
	mains map[int]string
	// unseen is an edit of a function that a test may have entered without a count; see Baseline.LeftEarly.
	unseen string
	// added and removed are the framework's cases that came and went.
	added, removed []suite.Test
	edits          []bodyEdit
}

// bodyEdit is the body of a function before an edit and after it.
type bodyEdit struct {
	path     string
	old, now []token
}

func newEffect(b *Baseline, form suite.Form) *effect {
	return &effect{baseline: b, runner: runner.For(form), entered: map[int]string{}, mains: map[int]string{}}
}

func (e *effect) concernAll(format string, args ...any) {
	e.causes = append(e.causes, fmt.Sprintf(format, args...))
}

// addSource works out the effect of a source's new text.
func (e *effect) addSource(s *Source, text []byte) {
	if bytes.Equal(s.Text, text) {
		return
	}
	if e.byLine == nil {
		m := findMacros(e.baseline.Sources)
		e.byLine = m.expandingTo("__LINE__", "__builtin_LINE", "source_location")
		e.uncounted = m.expandingTo("constexpr", "consteval", "constructor", "destructor")
	}
	old, now := newOutline(s.Path, s.Text, e.byLine), newOutline(s.Path, text, e.byLine)
	if firstDifference(old.tokens, now.tokens) == 0 {
		return
	}
	removed, added := e.independent(s, old, now, &e.removed), e.independent(s, now, old, &e.added)
	if line := firstDifference(old.rest(removed), now.rest(added)); line > 0 {
		e.concernAll("%s:%d changed outside a function's body", s.Path, line)
		return
	}
	kept := slices.DeleteFunc(slices.Clone(now.definitions), func(d definition) bool { return added[d] })
	for i, before := range slices.DeleteFunc(slices.Clone(old.definitions), func(d definition) bool { return removed[d] }) {
		head, body := old.head(before), old.body(before)
		if firstDifference(body, now.body(kept[i])) > 0 {
			e.addBody(s, head, old.declaration(before), bodyEdit{s.Path, body, now.body(kept[i])})
		}
		if nameOf(head) == "main" {
			for _, function := range s.functionsOf(head, body) {
				e.mains[function] = s.Path
			}
		}
	}
}

// independent finds the definitions that only one of two texts has, and that mean nothing to the other code:
// a framework's cases, which it also lists, and static C functions whose names the project never used.
func (e *effect) independent(s *Source, o, other *outline, cases *[]suite.Test) map[definition]bool {
	shared := map[string]bool{}
	for _, d := range other.definitions {
		shared[joinTokens(other.head(d))] = true
	}
	found := map[definition]bool{}
	for _, d := range o.definitions {
		head := o.head(d)
		if shared[joinTokens(head)] {
			continue
		}
		declared, isCase := e.runner.Declared(joinTokens(head))
		*cases = append(*cases, declared...)
		isNewHelper := filepath.Ext(s.Path) == ".c" && head[0].text == "static" && !e.baseline.mentions(nameOf(head))
		found[d] = (isCase || isNewHelper) && !e.runsUncounted(o.declaration(d)) && !reachesOut(o.body(d))
	}
	return found
}

// runsUncounted also goes by the names of macros such as BOOST_CONSTEXPR, since the system's headers are not read.
func (e *effect) runsUncounted(declaration []token) bool {
	return slices.ContainsFunc(declaration, func(t token) bool { return e.uncounted[t.text] || strings.Contains(t.text, "CONSTEXPR") })
}

// deducesType reports whether a function takes its return type from its body. It does unless a type follows the last auto.
func deducesType(declaration []token) bool {
	deduces := false
	for i, t := range declaration {
		isArrow := t.text == "->" && i > 0 && declaration[i-1].text != "operator"
		deduces = t.text == "auto" || deduces && !isArrow
	}
	return deduces
}

// reachesOut reports whether a body has a directive that also acts on the code after it.
func reachesOut(body []token) bool {
	conditionals := 0
	for i, t := range body[1:] {
		if body[i].text != "#" {
			continue
		}
		switch {
		case strings.HasPrefix(t.text, "if"):
			conditionals++
		case t.text == "endif" && conditionals > 0:
			conditionals--
		case !strings.HasPrefix(t.text, "el") || conditionals == 0:
			return true
		}
	}
	return conditionals != 0 || holds(body, "_Pragma", "__COUNTER__")
}

var lineDirective = regexp.MustCompile(`(?m)^\s*#\s*(line\b|\d)`)

func (e *effect) addBody(s *Source, head, declaration []token, edit bodyEdit) {
	name, _, _ := strings.Cut(nameOf(head), "@")
	what := fmt.Sprintf("%s (%s:%d)", name, s.Path, firstDifference(edit.old, edit.now))
	functions := s.functionsOf(head, edit.old)
	switch {
	case e.baseline.Imprecise != "":
		e.concernAll("%s changed, and %s", what, e.baseline.Imprecise)
	case e.runsUncounted(declaration), deducesType(declaration):
		e.concernAll("%s changed, and it can take effect without a call", what)
	case reachesOut(edit.old) || reachesOut(edit.now) || lineDirective.Match(s.Text):
		e.concernAll("%s changed, and it has a preprocessor directive that acts beyond it", what)
	case len(functions) == 0:
		e.concernAll("%s changed, and no counters show which tests enter it", what)
	}
	for _, function := range functions {
		e.entered[function] = "it enters " + what
	}
	if hasCall(edit.old) {
		e.unseen = "it may have entered " + what + ", since it left some function without returning"
	}
	e.edits = append(e.edits, edit)
}

func hasCall(body []token) bool {
	for i, t := range body[1:] {
		before := body[i]
		called := isOneOf(before, ")", "]", ">") || wordPattern.MatchString(before.text)
		if t.text == "(" && called && !isOneOf(before, "if", "for", "while", "switch", "return", "sizeof") {
			return true
		}
	}
	return false
}

// reason says why the edits of bodies concern a test with these counters, and is empty if they do not.
func (e *effect) reason(profiles []gcov.Profile) (string, error) {
	if len(e.entered) == 0 {
		return "", nil
	}
	for _, profile := range profiles {
		for record, err := range records(profile) {
			if err != nil {
				return "", err
			}
			if reason := e.entered[e.baseline.number(record)]; reason != "" {
				return reason, nil
			}
		}
		if e.unseen != "" && len(e.baseline.LeftEarly) > 0 && e.baseline.LeftEarly[profileID(profile)] {
			return e.unseen, nil
		}
	}
	return "", nil
}
