package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"covpipe/internal/report/doc"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

// How many characters of users' text are shown.
const (
	nameWidth  = 120
	proseWidth = 600
)

// Proof says how good a pick is known to be: "proven optimal", or how far from the best it can be.
func Proof(s setcover.Selection) string { return proof(s, "goal") }

func proof(s setcover.Selection, noun string) string {
	if s.Optimal {
		return "proven optimal"
	}
	gap := amount(s.Cost-s.Bound, s.Unit)
	if s.Objective == setcover.MaxCoverage {
		gap = text.Count(int(s.Bound)-s.Covered, noun)
	}
	return "at most " + gap + " from the best"
}

// amount writes a cost with its unit.
func amount(cost int64, unit setcover.Unit) string {
	switch unit {
	case setcover.UnitSeconds:
		return duration(time.Duration(cost) * time.Microsecond)
	case setcover.UnitBytes:
		return text.Count(int(cost), "byte")
	case setcover.UnitCost:
		return humanize.Comma(cost) + " in cost"
	}
	return text.Count(int(cost), "test")
}

func (r *Report) goalNoun() string { return r.in.Goals.Noun() }

func (r *Report) goalPlural() string { return text.Plural(r.goalNoun()) }

func capitalize(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

func clipName(name string) string { return doc.Clip(name, nameWidth) }

func head[T any](items []T, most int) []T { return items[:min(most, len(items))] }

// label shows a test's name, which may be empty: a command without arguments.
func (t testRef) label() string {
	if t.name == "" {
		return "(empty)"
	}
	return doc.Clip(t.name, nameWidth)
}

func (t testRef) number() string { return strconv.Itoa(t.index + 1) }

func comma(n int) string { return humanize.Comma(int64(n)) }

// share is a part of a whole.
type share struct {
	part, whole int
}

// percent rounds as gcov does, in single precision, so that the two always print the same.
func (s share) percent() string {
	if s.whole == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%.2f%%", 100*float32(s.part)/float32(s.whole))
}

func (s share) counts() string { return comma(s.part) + "/" + comma(s.whole) }

// keptPercent rounds down, so that 100% means all and a missed threshold never looks met.
func keptPercent(part, whole int) string {
	hundredths := 10000 * part / max(whole, 1)
	return fmt.Sprintf("%d.%02d%%", hundredths/100, hundredths%100)
}

// duration keeps about three digits.
func duration(d time.Duration) string {
	switch {
	case d < 100*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	case d < 100*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}
