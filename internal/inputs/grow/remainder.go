package grow

import (
	"math"
	"math/big"
	"slices"

	"covpipe/internal/inputs/value"
	"covpipe/internal/run/sancov"
)

// sawtooth supposes that the gap is a straight line modulo some number, as for (7*x + 3) % 97. It returns the slope for
// one stride, and the modulus, which divides every difference between that line and the gap. The modulus is 0 if none fits.
func (ls *lineSearch) sawtooth() (slope, modulus int64) {
	if !ls.visited[-ls.stride] {
		ls.visitEither(ls.stride)
	}
	ls.visitFar()
	ls.visitFar()
	origin := ls.origin()
	beside := slices.IndexFunc(ls.points, func(p point) bool { return math.Abs(p.step) == ls.stride })
	if beside < 0 {
		return 0, 0
	}
	slope = value.Truncate((ls.points[beside].miss - origin.miss) * ls.stride / ls.points[beside].step)
	widest := 0.0
	for _, p := range ls.points {
		modulus = gcd(modulus, value.Truncate(p.miss-origin.miss)-slope*value.Truncate(p.step/ls.stride))
		widest = max(widest, math.Abs(p.miss-origin.miss))
	}
	if widest >= 2*float64(modulus) {
		return 0, 0
	}
	return slope, modulus
}

func (ls *lineSearch) origin() point {
	return ls.points[slices.IndexFunc(ls.points, func(p point) bool { return p.step == 0 })]
}

// solveRemainder finds the number of strides k for which miss + k*slope is a multiple of the sawtooth's modulus.
func (ls *lineSearch) solveRemainder() {
	slope, modulus := ls.sawtooth()
	if modulus < 2 {
		return
	}
	common := gcd(modulus, slope)
	period := big.NewInt(modulus / common)
	k := new(big.Int).ModInverse(big.NewInt(slope/common), period)
	if k == nil {
		return
	}
	k.Mul(k, big.NewInt(-value.Truncate(ls.origin().miss)/common)).Mod(k, period)
	ls.visit(float64(k.Int64())*ls.stride, true)
	ls.visit(float64(k.Int64()-period.Int64())*ls.stride, true)
}

// wraps reports whether the gap goes up and down along the line more than a parabola would.
func (ls *lineSearch) wraps() bool {
	turns := 0
	for i := 2; i < len(ls.points); i++ {
		if (ls.points[i].miss-ls.points[i-1].miss)*(ls.points[i-1].miss-ls.points[i-2].miss) < 0 {
			turns++
		}
	}
	return turns > 1
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// combine is for a gap that wraps around without a whole slope, as the upper bits of a hash do. There the step between
// two points changes the gap by about the same amount wherever it starts, so combine adds multiples of such steps to the best points.
func (ls *lineSearch) combine() {
	const attempts, sources, improved = 6, 12, 3
	for idle := 0; idle < attempts && !ls.done(); idle++ {
		// Improving the second and third best points too yields the small differences that the best one needs.
		best := slices.SortedStableFunc(slices.Values(ls.points), compareMisses)
		best = best[:min(len(best), sources)]
		bar := math.Abs(best[min(len(best), improved)-1].miss)
		next := point{miss: bar}
		for _, from := range best[:min(len(best), improved)] {
			for i, a := range best {
				for _, b := range best[:i] {
					times := math.Round(from.miss / (b.miss - a.miss))
					// Each time may be off by the bits that the program dropped.
					p := point{from.step + times*(a.step-b.step), math.Abs(from.miss+times*(a.miss-b.miss)) + math.Abs(times)/4}
					if p.miss < next.miss && !ls.visited[p.step] && ls.allows(p.step) {
						next = p
					}
				}
			}
		}
		if !ls.visit(next.step, true) {
			ls.visitFar()
		} else if slices.ContainsFunc(ls.points, func(p point) bool { return p.step == next.step && math.Abs(p.miss) < bar }) {
			idle = 0
		}
	}
}

// allows reports whether a step keeps the variable within its range, and on its side of zero, where % changes its sign.
func (ls *lineSearch) allows(step float64) bool {
	moved := ls.variable.Plus(step)
	return moved.Minus(ls.variable.Value) == step && (moved.N < 0) == (ls.variable.N < 0)
}

// visitFar takes a random step that may be long enough to wrap around.
func (ls *lineSearch) visitFar() {
	const attempts, leastBits, moreBits = 8, 4, 14
	for range attempts {
		if step := ls.Sign() * math.Round(math.Ldexp(ls.Real(1, 2), leastBits+ls.Below(moreBits))) * ls.stride; ls.allows(step) {
			ls.visit(step, false)
			return
		}
	}
}

// findStride looks for steps that keep the remainders on the way to the comparison, such as 77 after x%7 == 3 && x%11 == 5.
func (ls *lineSearch) findStride() bool {
	const mostRemainders, largestFactor = 3, 5
	for range mostRemainders {
		missed, found := ls.criticalBranch(ls.lost, ls.from, ls.objective)
		if !found || missed.want != equal || missed.in(ls.from).Kind == sancov.Float {
			return false
		}

		along := ls.newLineSearch(ls.from, missed, ls.variable, nil)
		along.stride, along.measuring = ls.stride, true
		slope, modulus := along.sawtooth()
		period := modulus / max(gcd(modulus, slope), 1)
		if period > 1 {
			ls.stride *= float64(period)
		} else { // It is no remainder, but another variable may follow a longer step, as in 2*x + 3*y == 100.
			ls.stride *= float64(ls.Between(2, largestFactor))
		}
		if ls.visit(ls.stride, period <= 1) || ls.visit(-ls.stride, false) {
			return true
		}
	}
	return false
}
