package impact

import (
	"regexp"

	"covpipe/internal/suite/runner"
)

// macros lists, for each word, the project's macros whose text holds it.
type macros map[string][]string

var (
	definePattern = regexp.MustCompile(`#[ \t]*define[ \t]+(\w+)((?:\\\r?\n|[^\n])*)`)
	wordPattern   = regexp.MustCompile(`\w+`)
)

// findMacros leaves out the macros of test frameworks, which use line numbers only to word a failure.
func findMacros(sources []Source) macros {
	found := macros{}
	for _, s := range sources {
		if runner.OwnsSource(s.Path) {
			continue
		}
		for _, definition := range definePattern.FindAllSubmatch(s.Text, -1) {
			for _, word := range wordPattern.FindAll(definition[2], -1) {
				found[string(word)] = append(found[string(word)], string(definition[1]))
			}
		}
	}
	return found
}

// expandingTo returns the words, and all macros that lead to one of them.
func (m macros) expandingTo(words ...string) map[string]bool {
	found := map[string]bool{}
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		if !found[word] {
			found[word] = true
			words = append(words, m[word]...)
		}
	}
	return found
}
