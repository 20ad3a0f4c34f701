package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"covpipe/internal/lists"
	"covpipe/stage"
)

// maxNameLength is past any name worth comparing.
const maxNameLength = 64

var separators = strings.NewReplacer("_", "-", " ", "-")

// closest returns the name of which word is most likely a misspelling, or "".
func closest(word string, names []string) string {
	if len(word) > maxNameLength {
		return ""
	}
	word = separators.Replace(strings.ToLower(word))
	best, least := "", maxNameLength
	for _, name := range names {
		distance := levenshtein.ComputeDistance(word, name)
		if sameLetters(word, name) {
			distance = min(distance, 1)
		}
		if distance < least && distance <= max(len(word), len(name))/3 {
			best, least = name, distance
		}
	}
	return best
}

// sameLetters notices swapped letters, which the edit distance counts twice.
func sameLetters(a, b string) bool {
	return len(a) == len(b) && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

// nameBeforeValue returns the name that word starts with, if its value follows as in "k:5" or "k=5".
func nameBeforeValue(word string, names []string) string {
	if end := strings.IndexAny(word, ":= "); end > 0 && slices.Contains(names, word[:end]) {
		return word[:end]
	}
	return ""
}

// intendedName guesses which name an unknown word was meant to be, or is "".
func intendedName(word string, names []string) string {
	return cmp.Or(nameBeforeValue(word, names), closest(word, names))
}

func colonHint(name string) string {
	return fmt.Sprintf("write %s with a colon and a space before what follows", code(name+": …"))
}

// didYouMean offers the closest name, or else those of which word is a part. It is "" if there are none.
func didYouMean(word string, names []string) string {
	likely := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return len(word) < 3 || len(word) > maxNameLength || !strings.Contains(name, strings.ToLower(word))
	})
	if name := closest(word, names); name != "" {
		likely = []string{name}
	}
	if len(likely) == 0 {
		return ""
	}
	return "did you mean " + codes(likely, "or") + "?"
}

func unknownChoice(value string, choices []string) string {
	return strings.TrimSuffix(fmt.Sprintf("must be %s, not %s; %s", codes(choices, "or"), code(value), didYouMean(value, choices)), "; ")
}

func (l *loader) stageNames() []string {
	return lists.Map(l.known, func(s *stage.Stage) string { return s.Name })
}

// ownerHint says which stages, other than the current one, have an option of that name. It is "" if none has.
func (l *loader) ownerHint(name, current string) string {
	if l.owners == nil {
		l.owners = map[string][]string{}
		for _, s := range l.known {
			for _, o := range stageOptions(s) {
				l.owners[o.name] = append(l.owners[o.name], s.Name)
			}
		}
	}
	switch owners := l.owners[name]; {
	case len(owners) == 0:
		return ""
	case slices.Contains(owners, current):
		return "it is an option of " + code(current) + " itself, so line it up with the stage's other options"
	default:
		return "it is an option of " + codes(owners, "and") + ", so move it there"
	}
}

func (l *loader) unknownStage(name string) string {
	names := l.stageNames()
	if known := nameBeforeValue(name, names); known != "" && strings.Contains(name, " -") {
		return fmt.Sprintf("%s runs several lines together; line up the dashes of the stages", code(name))
	} else if known != "" {
		return colonHint(known)
	}
	return fmt.Sprintf("unknown stage %s; %s", code(name),
		cmp.Or(l.ownerHint(name, ""), didYouMean(name, names), "the stages are "+codes(names, "and")))
}

// unknownOption explains a key that is not among the options, in that stage or at the top level ("").
func (l *loader) unknownOption(key string, options optionList, stage string) string {
	names := options.names()
	if name := nameBeforeValue(key, names); name != "" {
		return colonHint(name)
	}
	if key != "" && strings.Trim(key, "0123456789") == "" {
		return fmt.Sprintf("%s stands alone, as a comma ends the value before it; "+
			"write numbers with no comma, and lists in `[ ]`", code(key))
	}
	noun, misplaced := "option", l.ownerHint(key, stage)
	if stage == "" {
		noun = "key"
	}
	if _, topLevel := optionsOf(headerType).find(key); topLevel && misplaced == "" {
		misplaced = "it belongs at the top level of the file, with no indentation"
	}
	if slices.Contains(l.stageNames(), strings.TrimPrefix(key, "-")) {
		misplaced = "it is a stage, so start it with `- ` in the list under `stages:`"
	}
	all := "there are none here, so remove it"
	if len(names) > 0 {
		all = fmt.Sprintf("the %ss are %s", noun, codes(names, "and"))
	}
	guess := didYouMean(key, names)
	if guess != "" && misplaced != "" {
		guess += " Otherwise " + misplaced
	}
	return fmt.Sprintf("unknown %s %s; %s", noun, code(key), cmp.Or(guess, misplaced, all))
}
