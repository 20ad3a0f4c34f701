package build

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// These match several words written as one item. Tools often take such an item
// without complaint, as a macro or a folder with a space in it.
var (
	severalFlags     = regexp.MustCompile(`^(-[^"']*\s-+[A-Za-z]|-([DUILlx]|include|isystem)\s)`)
	severalCMakeArgs = regexp.MustCompile(`^-D\s*[\w:]+=[^-\s]\S*\s+-[DG]|^-G.*\s-D`)
)

func checkFlags(flags, linkFlags []string) error {
	return errors.Join(checkWords("flags", flags, severalFlags), checkWords("link-flags", linkFlags, severalFlags))
}

func checkWords(name string, items []string, several *regexp.Regexp) error {
	for _, item := range items {
		if several.MatchString(item) {
			return fmt.Errorf("instrument.%s: %q would be passed as one word; write [%s]", name, item, strings.Join(strings.Fields(item), ", "))
		}
	}
	return nil
}
