package coverage

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator writes C programs of random control flow. Line ends fall at random
// too, so that lines hold several decisions and decisions span several lines.
type generator struct {
	*rand.Rand
	strings.Builder
	labels int
}

// generateUnit returns a source with a function "unsigned NAME(unsigned)" that calls all the others.
func generateUnit(seed uint64, name string, functions int) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.WriteString("#include <stdlib.h>\nstatic int fuel;\n")
	for f := range functions {
		g.emit("static unsigned f%d(unsigned x) { unsigned y = x * 2654435761u >> 7;", f)
		for range 4 {
			g.statement(3, f, false)
		}
		g.WriteString("return x + y; }\n")
	}
	g.emit("unsigned %s(unsigned x) {", name)
	for f := range functions {
		g.emit("fuel = 300; x += f%d(x);", f)
	}
	g.WriteString("return x; }\n")
	return g.String()
}

// generateMain returns a source that passes a number from standard input to each unit.
func generateMain(units ...string) string {
	var declarations, calls strings.Builder
	for _, unit := range units {
		fmt.Fprintf(&declarations, "unsigned %s(unsigned);\n", unit)
		fmt.Fprintf(&calls, "  x = %s(x);\n", unit)
	}
	return fmt.Sprintf("#include <stdio.h>\n%sint main(void) {\n  unsigned x = 0;\n  scanf(\"%%u\", &x);\n%s  printf(\"%%u\", x);\n}\n",
		&declarations, &calls)
}

func (g *generator) emit(format string, args ...any) {
	fmt.Fprintf(g, format, args...)
	g.WriteString(g.gap())
}

func (g *generator) gap() string { return []string{" ", "\n"}[g.IntN(2)] }

func (g *generator) condition(depth int) string {
	if depth == 0 || g.IntN(2) == 0 {
		return fmt.Sprintf("%c %% %d < %d", "xy"[g.IntN(2)], 3+g.IntN(9), 1+g.IntN(3))
	}
	return "(" + g.condition(depth-1) + []string{" &&", " ||"}[g.IntN(2)] + g.gap() + g.condition(depth-1) + ")"
}

func (g *generator) block(depth, callees int, inLoop bool) {
	g.emit("{ y = y * 31 + %d;", g.IntN(99))
	for range 1 + g.IntN(2) {
		g.statement(depth-1, callees, inLoop)
	}
	g.emit("}")
}

func (g *generator) statement(depth, callees int, inLoop bool) {
	if depth == 0 {
		g.leaf(callees, inLoop)
		return
	}
	switch g.IntN(7) {
	case 0, 1:
		g.emit("if (%s)", g.condition(2))
		g.block(depth, callees, inLoop)
		if g.IntN(2) == 0 {
			g.emit("else")
			g.block(depth, callees, inLoop)
		}
	case 2:
		g.emit("for (unsigned i = y %% %d;%si > 0 && fuel-- > 0;%si--)", []int{4, 9, 400}[g.IntN(3)], g.gap(), g.gap())
		g.block(depth, callees, true)
	case 3:
		g.emit("do")
		g.block(depth, callees, true)
		g.emit("while (fuel-- > 0 && %s);", g.condition(1))
	case 4:
		g.emit("switch (y %% 6) {")
		for _, label := range []string{"case 0", "case 1: case 4", "case 2", "default"}[:2+g.IntN(3)] {
			g.emit("%s:", label)
			g.statement(depth-1, callees, inLoop)
			g.emit("%s", []string{"break;", "break;", ""}[g.IntN(3)])
		}
		g.emit("}")
	case 5: // a loop with two ways in
		g.labels++
		label := g.labels
		g.emit("if (%s) goto middle%d; top%[2]d:", g.condition(1), label)
		g.block(depth, callees, inLoop)
		g.emit("middle%d: y++; if (fuel-- > 0 && %s) goto top%[1]d;", label, g.condition(1))
	default:
		g.leaf(callees, inLoop)
	}
}

func (g *generator) leaf(callees int, inLoop bool) {
	switch choice := g.IntN(12); {
	case choice < 2 && inLoop:
		g.emit("if (%s) %s;", g.condition(1), []string{"break", "continue"}[choice])
	case choice < 4 && callees > 0:
		g.emit("if (fuel-- > 0) x += f%d(y);", g.IntN(callees))
	case choice == 4:
		g.emit("if (%s) return y;", g.condition(1))
	case choice == 5:
		g.emit("if (y %% 1000003 < 300) exit(1);")
	default:
		g.emit("x = %s ?%sx + y :%sx ^ %d;", g.condition(1), g.gap(), g.gap(), g.IntN(99))
	}
}
