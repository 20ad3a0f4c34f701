package wrapper

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/pathname"
)

// assert and a test framework's checks put the source's path in the object, only to label their messages. With the
// project's folder cut off, the object also serves a checkout at another path.

var (
	// asksForPath matches the ways in which code learns its own path. It may then look for files there.
	asksForPath   = regexp.MustCompile(`__(BASE_)?FILE__|__builtin_FILE|source_location|->file\(\)`)
	frameworkFile = regexp.MustCompile(`^(g(test|mock)([-.].*|_main\.cc)|catch(_amalgamated)?\.[ch]pp|doctest\.h)$`)
)

// shortLabels gives the flags that cut the folder off, unless the build has its own plans for paths.
func (c *call) shortLabels() []string {
	words := strings.Join(slices.Concat(c.Options, c.own).Words(), " ")
	if strings.Contains(words, "-prefix-map") || asksForPath.MatchString(words) || strings.Contains(c.Site+c.Root, "=") {
		return nil
	}
	return slices.Compact([]string{"-fmacro-prefix-map=" + c.Root + "/=", "-fmacro-prefix-map=" + c.Site + c.Root + "/="})
}

// usesPath reports whether a file may use a source's path for more than a label.
func (c *call) usesPath(file string) bool {
	isInstalled := !pathname.Within(file, c.Root, c.Site+c.Root, c.Cache) && strings.Contains(file, "/include/")
	if isInstalled || frameworkFile.MatchString(filepath.Base(file)) {
		return false
	}
	content, err := os.ReadFile(file)
	return err != nil || asksForPath.Match(content)
}
