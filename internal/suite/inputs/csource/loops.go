package csource

import "covpipe/internal/cc/syntax"

const (
	// maxRounds is enough for a loop over the digits of an int, or over a short array.
	maxRounds = 12
	// hintedRounds are those whose branches are recorded. Later ones would mostly repeat them.
	hintedRounds = 2
)

func (w *walker) loop(condition, advance, body *syntax.Node) {
	decision := w.evaluate(condition).value
	w.branch(decision)
	if w.unrolling && decision != unknown {
		w.allRounds(decision, condition, advance, body)
	} else {
		w.firstRound(decision, advance, body)
	}
}

// firstRound suits a loop of any length. What it assigns is unknown afterwards.
func (w *walker) firstRound(decision term, advance, body *syntax.Node) {
	firstWrite := len(w.writes)
	w.enclose(outOfLoop, func() {
		w.here = w.and(w.here, decision)
		w.statement(body)
		w.evaluate(advance)
	})
	for _, v := range w.writes[firstWrite:] {
		v.value = unknown
	}
	w.writes = w.writes[:firstWrite]
}

// allRounds knows what a loop computes, but only for the inputs that end it
// within maxRounds. The loops inside it get their first round.
func (w *walker) allRounds(decision term, condition, advance, body *syntax.Node) {
	w.unrolling = false
	w.enclose(noJump, func() {
		w.here = w.and(w.here, decision)
		for round := 0; round == 0 || round < maxRounds && w.here != never; round++ {
			w.muted = round >= hintedRounds
			broke := never
			w.enclose(outOfLoop, func() {
				w.statement(body)
				broke = w.left[outOfSwitch]
			})
			w.here = w.and(w.here, w.not(broke))
			w.evaluate(advance)
			again := w.evaluate(condition).value
			w.here = w.and(w.here, again)
		}
		w.jump(outOfProgram)
	})
	w.unrolling, w.muted = true, false
}
