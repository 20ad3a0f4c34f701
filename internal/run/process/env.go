package process

import (
	"slices"
	"strings"
)

// MergeEnv returns env with the NAME=value pairs added; the last value of a name wins.
func MergeEnv(env []string, pairs ...string) []string {
	merged := slices.Clone(env)
	for _, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		prefix := name + "="
		merged = slices.DeleteFunc(merged, func(old string) bool { return strings.HasPrefix(old, prefix) })
		merged = append(merged, pair)
	}
	return merged
}

// Preload returns env with a library preloaded, after any that it names already.
func Preload(env []string, library string) []string {
	const prefix = "LD_PRELOAD="
	value := library
	for _, pair := range env {
		if others, ok := strings.CutPrefix(pair, prefix); ok && others != "" {
			value = others + ":" + library
		}
	}
	return MergeEnv(env, prefix+value)
}
