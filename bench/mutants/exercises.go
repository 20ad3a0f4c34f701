package main

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
)

// dice makes random inputs.
type dice struct{ *rand.Rand }

// exercises makes one valid input for each exercise of C-Pack-IPAs.
var exercises = map[string]func(d dice) string{
	"lab02/ex01": func(d dice) string { return d.integers(3) },
	"lab02/ex02": func(d dice) string { return d.integers(2) },
	"lab02/ex03": func(d dice) string { return fmt.Sprintln(d.positive(3), d.positive(2)) },
	"lab02/ex04": func(d dice) string { return d.integers(3) },
	"lab02/ex05": func(d dice) string { return fmt.Sprintln(d.between(1, 50)) },
	"lab02/ex06": dice.reals,
	"lab02/ex07": func(d dice) string { return fmt.Sprintln(d.positive(3)) },
	"lab02/ex08": dice.reals,
	"lab02/ex09": func(d dice) string { return fmt.Sprintln(d.positive(6)) },
	"lab02/ex10": func(d dice) string { return fmt.Sprintln(d.positive(9)) },
	"lab03/ex01": dice.side,
	"lab03/ex02": dice.side,
	"lab03/ex03": dice.side,
	"lab03/ex04": func(d dice) string {
		return repeat(d.between(1, 5), "", func() string { return d.word("00000123456789", 1, 6) + d.word("  \n", 1, 1) })
	},
	"lab03/ex05": func(d dice) string {
		pieces := []string{"a", "b", "c", "x", "y", "z", "1", " ", `\"`, `\\`}
		piece := func() string { return pieces[d.IntN(len(pieces))] }
		return repeat(d.between(1, 3), " ", func() string { return `"` + repeat(d.IntN(8), "", piece) + `"` }) + "\n"
	},
	"lab03/ex06": func(d dice) string {
		n, _ := new(big.Int).SetString(d.digits(d.between(1, 30)), 10) // These are digits.
		return fmt.Sprintln(n.Mul(n, big.NewInt([]int64{1, 1, 9}[d.IntN(3)])))
	},
	"lab03/ex07": func(d dice) string {
		term := func() string { return fmt.Sprint(" ", d.word("+-", 1, 1), " ", d.positive(5)) }
		return fmt.Sprint(d.positive(5)) + repeat(d.IntN(6), "", term) + "\n"
	},
	"lab04/ex01": dice.bars,
	"lab04/ex02": dice.bars,
	"lab04/ex03": dice.bars,
	"lab04/ex04": func(d dice) string {
		half := d.word("abc", 0, 5)
		mirrored := []byte(half)
		slices.Reverse(mirrored)
		if d.IntN(2) == 0 {
			return d.word("abc", 1, 10) + "\n"
		}
		return half + d.word("abc", max(1-len(half), 0), 1) + string(mirrored) + "\n"
	},
	"lab04/ex05": dice.line,
	"lab04/ex06": dice.line,
	"lab04/ex07": func(d dice) string { return d.word("abcde ", 1, 20) + "\n" + d.word("abcdef", 1, 1) + "\n" },
	"lab04/ex08": func(d dice) string {
		a := d.digits(d.between(1, 25))
		shared := d.IntN(len(a))
		return a + " " + a[:shared] + d.digits(len(a)-shared) + "\n"
	},
}

func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

// positive makes numbers of each length equally often.
func (d dice) positive(mostDigits int) int {
	n := d.between(1, 9)
	for range d.IntN(mostDigits) {
		n = 10*n + d.IntN(10)
	}
	return n
}

func (d dice) digits(length int) string {
	return d.word("123456789", 1, 1) + d.word("0123456789", length-1, length-1)
}

func (d dice) word(alphabet string, shortest, longest int) string {
	return repeat(d.between(shortest, longest), "", func() string { return string(alphabet[d.IntN(len(alphabet))]) })
}

func (d dice) integers(count int) string {
	most := d.positive(3)
	return repeat(count, " ", func() string { return fmt.Sprint(d.between(-most, most)) }) + "\n"
}

func (d dice) reals() string {
	count := d.between(1, 8)
	return fmt.Sprintln(count) + repeat(count, " ", func() string { return fmt.Sprintf("%.2f", 200*d.Float64()-100) }) + "\n"
}

func (d dice) side() string { return fmt.Sprintln(d.between(2, 20)) }

func (d dice) bars() string {
	count := d.between(1, 10)
	return fmt.Sprintln(count) + repeat(count, " ", func() string { return fmt.Sprint(d.between(1, 12)) }) + "\n"
}

func (d dice) line() string {
	return d.word("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789      .,!?", 1, 40) + d.word("\n", min(d.IntN(4), 1), 1)
}

func repeat(count int, separator string, item func() string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, separator)
}
