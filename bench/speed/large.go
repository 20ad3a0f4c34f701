package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Each condition has two branches.
const (
	largeObjects           = 50
	functionsPerObject     = 50
	conditionsPerFunction  = 20
	largeBranches          = 2 * largeObjects * functionsPerObject * conditionsPerFunction
	largeTests, largeTimed = 1000, 10
)

// largeProgram reads two ints. Every test enters every object, calls about a
// fifth of the functions, and takes a path of its own through them.
func largeProgram() map[string]string {
	random := rand.New(rand.NewPCG(1, 0))
	sources := map[string]string{}
	var declarations, table strings.Builder
	for object := range largeObjects {
		var source strings.Builder
		for function := range functionsPerObject {
			name := fmt.Sprintf("f%d_%d", object, function)
			fmt.Fprintf(&declarations, "unsigned %s(unsigned);\n", name)
			fmt.Fprintf(&table, "%s,\n", name)
			fmt.Fprintf(&source, "unsigned %s(unsigned x) {\n", name)
			for range conditionsPerFunction {
				fmt.Fprintf(&source, "  if (x %% %d == 0)\n    x = x * 31 + %d;\n", 2+random.IntN(60), random.IntN(1000))
			}
			source.WriteString("  return x * 2654435761u + 1;\n}\n")
		}
		sources[fmt.Sprintf("unit%02d.c", object)] = source.String()
	}
	sources["unit00.c"] += fmt.Sprintf(`#include <stdio.h>
%s
static unsigned (*const functions[])(unsigned) = {
%s};

int main(void) {
  unsigned x = 0, step = 0;
  scanf("%%u %%u", &x, &step);
  for (unsigned i = 0; i < sizeof functions / sizeof *functions; i += 1 + (x >> 8) %% 9)
    x = functions[i](x) + step;
  printf("%%u\n", x);
  return 0;
}
`, &declarations, &table)
	return sources
}
