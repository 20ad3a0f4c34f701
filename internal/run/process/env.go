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
	if others := Getenv(env, "LD_PRELOAD"); others != "" {
		library = others + ":" + library
	}
	return MergeEnv(env, "LD_PRELOAD="+library)
}

// Getenv returns the last value of a name in env.
func Getenv(env []string, name string) (value string) {
	for _, pair := range env {
		if rest, ok := strings.CutPrefix(pair, name+"="); ok {
			value = rest
		}
	}
	return value
}
