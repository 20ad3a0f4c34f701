package inputs

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// An alphabet holds the letters that a string may use.
type alphabet struct {
	letters []rune
	has     map[rune]bool
	// classes are its digits, small letters, capitals and others, where it has them.
	classes [][]rune
	// named are the letters that the program has as literals.
	named []rune
}

func newAlphabet(letters []rune, literals []string) *alphabet {
	a := &alphabet{letters: letters, has: map[rune]bool{}, classes: make([][]rune, 4)}
	for _, letter := range letters {
		a.has[letter] = true
		class := classOf(letter)
		a.classes[class] = append(a.classes[class], letter)
	}
	a.classes = slices.DeleteFunc(a.classes, func(class []rune) bool { return class == nil })
	for _, word := range a.keywords(literals, 1) {
		a.named = append(a.named, []rune(word)...)
	}
	return a
}

func classOf(letter rune) int {
	switch {
	case '0' <= letter && letter <= '9':
		return 0
	case 'a' <= letter && letter <= 'z':
		return 1
	case 'A' <= letter && letter <= 'Z':
		return 2
	}
	return 3
}

// keywords returns the literals that can be spelled in at most so many letters.
func (a *alphabet) keywords(literals []string, longest int64) (words []string) {
	for _, word := range literals {
		foreign := strings.ContainsFunc(word, func(letter rune) bool { return !a.has[letter] })
		if !foreign && utf8.ValidString(word) && int64(utf8.RuneCountInString(word)) <= longest {
			words = append(words, word)
		}
	}
	return words
}

// someLetters narrows the alphabet, which makes patterns likely: only digits, or only brackets.
func (a *alphabet) someLetters(r *random) []rune {
	switch r.below(6) {
	case 0:
		return pick(r, a.classes)
	case 1:
		return slices.Concat(pick(r, a.classes), pick(r, a.classes))
	case 2:
		return randomWord(r, a.letters, r.between(1, 3))
	case 3:
		if len(a.named) > 0 {
			return randomWord(r, a.named, r.between(1, 6))
		}
	case 4:
		letters := make([]rune, len(a.classes))
		for i, class := range a.classes {
			letters[i] = pick(r, class)
		}
		return letters
	}
	return a.letters
}

func (a *alphabet) changeLetter(r *random, word []rune) []rune {
	if len(word) > 0 {
		word[r.below(len(word))] = pick(r, a.letters)
	}
	return word
}

func (c *cell) drawText(r *random) {
	word := randomWord(r, c.alphabet.someLetters(r), c.drawLength(r))
	switch r.below(10) {
	case 0:
		mirror(word)
	case 1:
		slices.Sort(word)
	case 2:
		word = c.alphabet.changeLetter(r, word)
	case 3, 4, 5, 6:
		if len(c.keywords) > 0 {
			word = c.withKeywords(r, word)
		}
	}
	c.setText(r, word)
}

func (c *cell) withKeywords(r *random, word []rune) []rune {
	keyword := []rune(pick(r, c.keywords))
	last := max(len(word)-len(keyword), 0)
	switch r.below(6) {
	case 0:
		return keyword
	case 1:
		return c.alphabet.changeLetter(r, keyword)
	case 2:
		return slices.Concat(keyword, word[min(len(keyword), len(word)):])
	case 3:
		return slices.Concat(word[:last], keyword)
	}
	for range r.between(1, 3) {
		copy(word[r.below(last+1):], []rune(pick(r, c.keywords)))
	}
	return word
}

// setText cuts or pads the word to a length within range. It refuses one with foreign letters.
func (c *cell) setText(r *random, word []rune) {
	if slices.ContainsFunc(word, func(letter rune) bool { return !c.alphabet.has[letter] }) {
		return
	}
	length := int64(len(word))
	padding := randomWord(r, c.alphabet.letters, max(c.Min-length, 0))
	c.word = string(word[:min(length, c.Max)]) + string(padding)
}
