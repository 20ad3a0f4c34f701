package runner

import (
	"regexp"
	"strconv"
	"strings"
)

// The versions of Meson, as in suite.Expect, that changed how the Test Anything Protocol is judged.
const (
	// From this one on, results may come in any order, and an error counts even where every result is a skip.
	mesonAnyOrder = 107
	// From this one on, should_fail excuses a failure that comes with an exit status.
	mesonExcusesStatus = 111
)

var (
	tapResult = regexp.MustCompile(`^(ok|not ok)\s*(\d+)?[^#]*(?:#\s*((?i)skip|todo\b))?`)
	tapPlan   = regexp.MustCompile(`^1\.\.(\d+)(?:\s*#\s*((?i)skip|todo\b))?`)
)

// tapRun is what a test has printed in the Test Anything Protocol.
type tapRun struct {
	results, skipped, failed int
	// number is that of the last result.
	number, highest int
	planned         int
	// closed says that the plan came after a result, so that no other may follow.
	hasPlan, closed    bool
	broken, disordered bool
}

func (t *tapRun) read(line string, first bool) {
	if result := tapResult.FindStringSubmatch(line); result != nil {
		t.results++
		t.number++
		if result[2] != "" {
			t.number, _ = strconv.Atoi(result[2])
		}
		t.highest, t.disordered, t.broken = max(t.highest, t.number), t.disordered || t.number != t.results, t.broken || t.closed
		switch isOK, directive := result[1] == "ok", strings.ToLower(result[3]); {
		case isOK == (directive == "todo"):
			t.failed++
		case directive == "skip":
			t.skipped++
		}
	} else if plan := tapPlan.FindStringSubmatch(line); plan != nil {
		t.planned, _ = strconv.Atoi(plan[1])
		t.broken = t.broken || t.hasPlan || plan[2] != "" && (t.planned > 0 || !strings.EqualFold(plan[2], "skip"))
		t.hasPlan, t.closed = true, t.results > 0
	} else if strings.HasPrefix(line, "Bail out!") || strings.HasPrefix(line, "TAP version ") && !first {
		t.broken = true
	}
}

// tapVerdict judges as a version of Meson does. An error is a failure that not even should_fail excuses.
func tapVerdict(version, status int, output []byte) (verdict Verdict, isError bool) {
	var t tapRun
	for i, line := range strings.Split(string(output), "\n") {
		t.read(line, i == 0)
	}
	isError = t.broken || t.hasPlan && t.planned != t.results || t.highest != t.results
	if version < mesonAnyOrder {
		isError = (isError || t.disordered) && t.skipped < t.results
	}
	isError = isError || status != 0 && (t.failed == 0 || version < mesonExcusesStatus)
	if t.skipped == t.results {
		return Skipped, isError
	}
	return passedIf(t.failed == 0), isError
}
