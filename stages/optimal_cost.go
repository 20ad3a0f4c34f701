package stages

import (
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"covpipe/internal/goal/matrix"
	"covpipe/internal/goal/verify"
	"covpipe/internal/lists"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/stage"
)

// cost is what optimal-reduce charges for a test. Times are in microseconds.
type cost string

const (
	byTime cost = "time"
	bySize cost = "size"
)

func (c cost) unit() setcover.Unit {
	switch c {
	case byTime:
		return setcover.UnitSeconds
	case bySize:
		return setcover.UnitBytes
	}
	return setcover.UnitTests
}

func spellCost(unit setcover.Unit, amount int64) string {
	switch unit {
	case setcover.UnitSeconds:
		return (time.Duration(amount) * time.Microsecond).String()
	case setcover.UnitBytes:
		return humanize.Comma(amount) + " B"
	}
	return text.Count(int(amount), "test")
}

// parseBudget gives zero for no budget.
func (c cost) parseBudget(budget string) (int64, error) {
	switch {
	case budget == "":
		return 0, nil
	case c == byTime:
		var d stage.Duration
		err := d.UnmarshalText([]byte(budget))
		return max(time.Duration(d).Microseconds(), 1), err
	case c == bySize:
		var s stage.Size
		err := s.UnmarshalText([]byte(budget))
		return int64(s), err
	}
	count, err := strconv.ParseInt(budget, 10, 64)
	if err == nil && count < 1 {
		return 0, fmt.Errorf("must be at least 1, not %d; leave it out for no limit", count)
	}
	if err != nil {
		return 0, fmt.Errorf("%q is not a number of tests; for a time set `cost: time`, and for a size `cost: size`", budget)
	}
	return count, nil
}

// pricing gives the cost of each test, and the starts that tests share.
type pricing func(*stage.Context) ([]int64, []setcover.Start, error)

// bind declares the timings only where they are the cost, since they differ on every run.
func (c cost) bind(p *stage.Ports, m func() *matrix.Matrix, tests func() suite.Suite) pricing {
	switch c {
	case byTime:
		timings, program, runs := stage.Need(p, artifact.Timings), stage.Need(p, artifact.Build), stage.Need(p, artifact.Runs)
		return func(c *stage.Context) ([]int64, []setcover.Start, error) {
			starts, err := verify.Starts(c, verify.Job{
				Program: program(), Settings: runs().Settings, Suite: tests(), Matrix: m(), Times: timings(), Scratch: c.Scratch, Jobs: c.Jobs,
			})
			return lists.Map(timings(), func(t time.Duration) int64 { return max(t.Microseconds(), 1) }), starts, err
		}
	case bySize:
		return func(*stage.Context) ([]int64, []setcover.Start, error) {
			sizes, err := tests().Sizes()
			return sizes, nil, err
		}
	}
	return func(*stage.Context) ([]int64, []setcover.Start, error) { return nil, nil, nil }
}
