package grow

import (
	"math"
	"math/big"
	"slices"

	"covpipe/internal/run/sancov"
	"covpipe/internal/suite/inputs/csource"
)

// sawtooth supposes that the gap is a straight line modulo some number, as for (7*x + 3) % 97. It returns the slope for
// one stride, and the modulus, which divides every difference between that line and the gap. The modulus is 0 if none fits.
func (n *line) sawtooth() (slope, modulus int64) {
	_ = n.visited[-n.stride] || n.visit(n.stride, false) || n.visit(-n.stride, false)
	n.visitFar()
	n.visitFar()
	origin := n.origin()
	beside := slices.IndexFunc(n.points, func(p point) bool { return math.Abs(p.step) == n.stride })
	if beside < 0 {
		return 0, 0
	}
	slope = csource.Truncate((n.points[beside].miss - origin.miss) * n.stride / n.points[beside].step)
	widest := 0.0
	for _, p := range n.points {
		modulus = gcd(modulus, csource.Truncate(p.miss-origin.miss)-slope*csource.Truncate(p.step/n.stride))
		widest = max(widest, math.Abs(p.miss-origin.miss))
	}
	if widest >= 2*float64(modulus) {
		return 0, 0
	}
	return slope, modulus
}

func (n *line) origin() point {
	return n.points[slices.IndexFunc(n.points, func(p point) bool { return p.step == 0 })]
}

// solveRemainder finds the number of strides k for which miss + k*slope is a multiple of the sawtooth's modulus.
func (n *line) solveRemainder() {
	slope, modulus := n.sawtooth()
	if modulus < 2 {
		return
	}
	common := gcd(modulus, slope)
	period := big.NewInt(modulus / common)
	k := new(big.Int).ModInverse(big.NewInt(slope/common), period)
	if k == nil {
		return
	}
	k.Mul(k, big.NewInt(-csource.Truncate(n.origin().miss)/common)).Mod(k, period)
	n.visit(float64(k.Int64())*n.stride, true)
	n.visit(float64(k.Int64()-period.Int64())*n.stride, true)
}

// wraps reports whether the gap goes up and down along the line more than a parabola would.
func (n *line) wraps() bool {
	turns := 0
	for i := 2; i < len(n.points); i++ {
		if (n.points[i].miss-n.points[i-1].miss)*(n.points[i-1].miss-n.points[i-2].miss) < 0 {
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

// combine is for a gap that wraps around without a whole slope, as the upper bits of a hash do. There the way from one
// point to another changes the gap by about the same amount wherever it starts, so a multiple of it leads on from the best.
func (n *line) combine() {
	for idle := 0; idle < 6 && !n.done(); idle++ {
		// Improving the second and third best points too yields the small differences that the best one needs.
		best := slices.SortedStableFunc(slices.Values(n.points), compareMisses)
		best = best[:min(len(best), 12)]
		bar := math.Abs(best[min(len(best)-1, 2)].miss)
		next := point{miss: bar}
		for _, from := range best[:min(len(best), 3)] {
			for i, a := range best {
				for _, b := range best[:i] {
					times := math.Round(from.miss / (b.miss - a.miss))
					// Each time may be off by the bits that the program dropped.
					p := point{from.step + times*(a.step-b.step), math.Abs(from.miss+times*(a.miss-b.miss)) + math.Abs(times)/4}
					if p.miss < next.miss && !n.visited[p.step] && n.allows(p.step) {
						next = p
					}
				}
			}
		}
		if !n.visit(next.step, true) {
			n.visitFar()
		} else if slices.ContainsFunc(n.points, func(p point) bool { return p.step == next.step && math.Abs(p.miss) < bar }) {
			idle = 0
		}
	}
}

// allows reports whether a step keeps the variable within its range, and on its side of zero, where % changes its sign.
func (n *line) allows(step float64) bool {
	moved := n.variable.plus(step)
	return moved.minus(n.variable.value) == step && (moved.n < 0) == (n.variable.n < 0)
}

// visitFar takes a random step that may be long enough to wrap around.
func (n *line) visitFar() {
	for range 8 {
		if step := n.sign() * math.Round(math.Ldexp(1+n.Float64(), 4+n.IntN(14))) * n.stride; n.allows(step) {
			n.visit(step, false)
			return
		}
	}
}

// findStride looks for steps that keep the remainders on the way to the comparison, such as 77 after x%7 == 3 && x%11 == 5.
func (n *line) findStride() bool {
	for range 3 {
		missed, found := n.missedTurn(n.lost, n.from, n.goal)
		if !found || missed.want != equal || missed.in(n.from).Kind == sancov.Float {
			return false
		}

		along := n.newLine(n.from, missed, n.variable, nil)
		along.stride, along.measuring = n.stride, true
		slope, modulus := along.sawtooth()
		period := modulus / max(gcd(modulus, slope), 1)
		if period > 1 {
			n.stride *= float64(period)
		} else { // It is no remainder, but another variable may follow a longer step, as in 2*x + 3*y == 100.
			n.stride *= float64(2 + n.IntN(4))
		}
		if n.visit(n.stride, period <= 1) || n.visit(-n.stride, false) {
			return true
		}
	}
	return false
}
