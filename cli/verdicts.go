package cli

import (
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"covpipe/internal/text"
	"covpipe/stages"
)

// verdicts prints how tests end, and keeps that by their places in the suite.
type verdicts struct {
	print func(lines string)

	mu     sync.Mutex
	byTest map[int]stages.Verdict
}

func newVerdicts(show func(lines string)) *verdicts {
	return &verdicts{print: show, byTest: map[int]stages.Verdict{}}
}

// mostOutput is how much of a failed test's output is shown: half from its start, and half from its end.
const mostOutput = 32 << 10

// add prints nothing of a mere input that did not crash, since there may be a million.
func (vs *verdicts) add(v stages.Verdict) {
	if cut := len(v.Output) - mostOutput; cut > 0 {
		v.Output = fmt.Sprintf("%s\n[%d bytes left out]\n%s", v.Output[:mostOutput/2], cut, v.Output[mostOutput/2+cut:])
	}
	vs.mu.Lock()
	defer vs.mu.Unlock()
	vs.byTest[v.Index] = v
	switch name := text.Printable(v.Name); {
	case v.Failure != "":
		var lines strings.Builder
		fmt.Fprintf(&lines, "FAIL %s (%s)\n", name, v.Failure)
		for line := range strings.Lines(v.Output) {
			fmt.Fprintf(&lines, "    %s\n", strings.TrimRight(line, "\r\n"))
		}
		vs.print(lines.String() + "  Repeat it with: " + v.Command)
	case v.Skipped:
		vs.print("SKIP " + name)
	case v.Judged:
		vs.print("PASS " + name)
	}
}

func (vs *verdicts) inOrder() []stages.Verdict {
	return slices.SortedFunc(maps.Values(vs.byTest), func(a, b stages.Verdict) int { return a.Index - b.Index })
}

// failures names the tests that failed.
func (vs *verdicts) failures() (names []string) {
	for _, v := range vs.inOrder() {
		if v.Failure != "" {
			names = append(names, text.Printable(v.Name))
		}
	}
	return names
}

func (vs *verdicts) summary(total int) string {
	if len(vs.byTest) == 0 {
		return "No test needs to run: nothing has changed for any of " + text.Count(total, "test") + "."
	}
	failed := "none"
	if n := len(vs.failures()); n > 0 {
		failed = humanize.Comma(int64(n))
	}
	return fmt.Sprintf("Ran %s of %s, and %s failed.", humanize.Comma(int64(len(vs.byTest))), text.Count(total, "test"), failed)
}

type junitReport struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
	Skipped *struct{}     `xml:"skipped"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Output  string `xml:",chardata"`
}

// writeJUnit lists the tests that ran.
func (vs *verdicts) writeJUnit(path, name string) error {
	all, seconds := junitSuite{Name: name, Tests: len(vs.byTest)}, 0.0
	for _, v := range vs.inOrder() {
		c := junitCase{Name: v.Name, Class: name, Time: fmt.Sprintf("%.3f", v.Time.Seconds())}
		if v.Failure != "" {
			c.Failure = &junitFailure{v.Failure, v.Output + "\nRepeat it with: " + v.Command}
			all.Failures++
		} else if v.Skipped {
			c.Skipped = &struct{}{}
			all.Skipped++
		}
		all.Cases, seconds = append(all.Cases, c), seconds+v.Time.Seconds()
	}
	all.Time = fmt.Sprintf("%.3f", seconds)
	content, err := xml.MarshalIndent(junitReport{Suite: all}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, fmt.Appendf(nil, "%s%s\n", xml.Header, content), 0o666)
}
