package setcover

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func matrixOf(goals int, rows ...[]uint32) *Matrix {
	b := NewBuilder(goals)
	for _, row := range rows {
		b.Add(row)
	}
	return b.Matrix()
}

func randomRow(random *rand.Rand, goals int, density float64) []uint32 {
	var row []uint32
	for goal := range uint32(goals) {
		if random.Float64() < density {
			row = append(row, goal)
		}
	}
	return row
}

func randomMatrix(random *rand.Rand, tests, goals int, density float64) *Matrix {
	b := NewBuilder(goals)
	for test := range tests {
		if test > 0 && random.IntN(10) == 0 {
			b.Repeat(random.IntN(test))
		} else {
			b.Add(randomRow(random, goals, density))
		}
	}
	return b.Matrix()
}

// knottedMatrix gives each goal to a few tests, which leaves the kernel little to remove and the bounds a gap.
func knottedMatrix(random *rand.Rand, tests, goals int) *Matrix {
	rows, holders := make([][]uint32, tests), 2+random.IntN(3)
	blocks := 1 + random.IntN(2)
	for goal := range uint32(goals) {
		block := random.IntN(blocks)
		for range holders {
			test := min(tests-1, random.IntN(tests)/blocks*blocks+block)
			if !slices.Contains(rows[test], goal) {
				rows[test] = append(rows[test], goal)
			}
		}
	}
	return matrixOf(goals, rows...)
}

// randomProblem draws from every mode, small enough for brute force.
func randomProblem(seed uint64) Problem {
	random := rand.New(rand.NewPCG(seed, 0))
	tests, goals := 1+random.IntN(15), 1+random.IntN(64)
	p := Problem{Matrix: randomMatrix(random, tests, goals, random.Float64()*0.5)}
	if random.IntN(3) > 0 {
		p.Matrix = knottedMatrix(random, tests, goals)
	}
	if random.IntN(3) > 0 {
		// Costs with zeros, with a common factor, and so large that a float64 cannot tell them apart.
		kind := [][3]int64{{0, 4, 1}, {1, 20, 1}, {1, 5, 1000}, {1, 1e7, 1}, {1 << 55, 4, 1}}[random.IntN(5)]
		for range tests {
			p.Costs = append(p.Costs, (kind[0]+random.Int64N(kind[1]))*kind[2])
		}
	}
	total := int64(0)
	for test := range tests {
		total += p.cost(test)
	}
	switch random.IntN(3) {
	case 0:
		p.K = 1 + random.IntN(tests+1)
	case 1:
		p.Budget = 1 + random.Int64N(total*2/3+1)
	}
	for random.IntN(4) == 0 {
		p.Keep = append(p.Keep, random.IntN(tests))
	}
	return p
}

// bruteForce returns the most goals within the limit and the least cost of that many, or -1 goals if nothing fits.
func bruteForce(p Problem) (covered int, cost int64) {
	kept := 0
	for _, test := range p.Keep {
		kept |= 1 << test
	}
	goals, costs := make([]uint64, 1<<p.Matrix.Tests()), make([]int64, 1<<p.Matrix.Tests())
	for test := range p.Matrix.Tests() {
		row := uint64(0)
		for _, goal := range p.Matrix.Row(test, nil) {
			row |= 1 << goal
		}
		for others := range 1 << test {
			goals[1<<test|others], costs[1<<test|others] = goals[others]|row, costs[others]+p.cost(test)
		}
	}
	covered, cost = -1, math.MaxInt64
	for subset := range goals {
		if subset&kept != kept || p.K > 0 && bits.OnesCount(uint(subset)) > p.K || p.Budget > 0 && costs[subset] > p.Budget {
			continue
		}
		if n := bits.OnesCount64(goals[subset]); n > covered || n == covered && costs[subset] < cost {
			covered, cost = n, costs[subset]
		}
	}
	return covered, cost
}

// checkPick recounts everything that a pick says of itself.
func checkPick(t *testing.T, p Problem, pick Pick) {
	t.Helper()
	seen, cost := map[uint32]bool{}, int64(0)
	for i, test := range pick.Tests {
		before := len(seen)
		for _, goal := range p.Matrix.Row(test, nil) {
			seen[goal] = true
		}
		cost += p.cost(test)
		if pick.Gains[i] != len(seen)-before || slices.Index(pick.Tests, test) != i {
			t.Fatalf("test %d is repeated or has the wrong gain in %+v", test, pick)
		}
	}
	switch {
	case pick.Covered != len(seen) || pick.Cost != cost:
		t.Fatalf("covers %d for %d, but says %+v", len(seen), cost, pick)
	case p.K > 0 && len(pick.Tests) > p.K || p.Budget > 0 && cost > p.Budget:
		t.Fatalf("%+v passes the limit of %+v", pick, p)
	case pick.Objective == MinCost && len(seen) != p.Matrix.Covered():
		t.Fatalf("%+v loses goals", pick)
	case slices.ContainsFunc(p.Keep, func(test int) bool { return !slices.Contains(pick.Tests, test) }):
		t.Fatalf("%+v lacks some of %v", pick, p.Keep)
	}
}

// checkClaims holds a pick's bound and proof against the true optimum.
func checkClaims(t *testing.T, p Problem, pick Pick) {
	t.Helper()
	checkPick(t, p, pick)
	covered, cost := bruteForce(p)
	holds, best := pick.Bound >= int64(covered), pick.Covered == covered
	if p.K == 0 && p.Budget == 0 {
		holds, best = pick.Bound <= cost, pick.Cost == cost
	}
	if !holds || pick.Optimal && !best {
		t.Fatalf("%+v, but the best pick of %+v covers %d for %d", pick, p, covered, cost)
	}
}

// eachProblem runs check on the seeded problems that have a pick.
func eachProblem(t *testing.T, count uint64, check func(p Problem)) {
	t.Helper()
	seed := uint64(0)
	defer func() {
		if t.Failed() {
			t.Logf("seed %d", seed)
		}
	}()
	for ; seed < count; seed++ {
		p := randomProblem(seed)
		if probe := p; probe.prepare() == nil {
			check(p)
		} else if covered, _ := bruteForce(p); covered > 0 {
			t.Fatalf("%+v is refused, but has a pick of %d goals", p, covered)
		}
	}
}
