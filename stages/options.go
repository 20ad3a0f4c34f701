package stages

import (
	"fmt"
	"strings"

	"covpipe/stage"
)

// problems gathers what is wrong with a step's options.
type problems []stage.Problem

func (p *problems) addIf(wrong bool, option, format string, args ...any) {
	if wrong {
		*p = append(*p, stage.Problem{Option: option, Message: fmt.Sprintf(format, args...)})
	}
}

// alternative is one of several options that exclude each other.
type alternative struct {
	name  string
	given bool
}

func (p *problems) exactlyOne(example string, alternatives ...alternative) {
	var all, given []string
	for _, a := range alternatives {
		all = append(all, a.name)
		if a.given {
			given = append(given, a.name)
		}
	}
	p.addIf(len(given) == 0, "", "give one of `%s`, such as `%s`", strings.Join(all, "`, `"), example)
	if len(given) > 1 {
		p.addIf(true, given[1], "`%s` exclude each other; keep one", strings.Join(given, "` and `"))
	}
}

func orElse[T any](condition bool, value, fallback T) T {
	if condition {
		return value
	}
	return fallback
}

// ifSet lists the file that an option names, or nothing if it is left out.
func ifSet(path string) []string { return orElse(path != "", []string{path}, nil) }

// orZero reads an option that may be left out.
func orZero[T any](option *T) (value T) {
	if option != nil {
		value = *option
	}
	return value
}
