package starter

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"covpipe/internal/pathname"
)

var corpusName = regexp.MustCompile(`(?i)corp(us|ora)|^(seeds?|inputs?|in|testcases|queue)$`)

// fuzzTarget finds a fuzz target, and prefers one with a corpus. Either may be empty.
func (p *project) fuzzTarget() (target, corpus string) {
	for _, file := range p.paths(func(s source) bool { return s.isFuzzTarget && !s.isHeader && s.role != vendored }) {
		if corpus := p.corpusOf(file); corpus != "" {
			return file, corpus
		}
		target = cmp.Or(target, file)
	}
	return target, ""
}

// corpusOf finds the folder that most likely holds a target's inputs: one that is named after it, or else one beside it.
func (p *project) corpusOf(target string) (best string) {
	bestScore := 0
	seen := map[string]bool{".": true}
	for _, file := range p.files {
		for dir := path.Dir(file); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			score := corpusScore(dir, target)
			if score > bestScore || score == bestScore && len(dir) < len(best) {
				best, bestScore = dir, score
			}
		}
	}
	return best
}

func corpusScore(dir, target string) int {
	name := path.Base(dir)
	named := strings.Contains(name, stem(target))
	if !corpusName.MatchString(name) && (!named || !corpusName.MatchString(path.Base(path.Dir(dir)))) {
		return 0
	}
	score := 1
	if named {
		score += 4
	}
	if pathname.Within(dir, path.Dir(target)) {
		score += 2
	}
	if strings.Contains(strings.ToLower(name), "corp") {
		score++
	}
	return score
}

func (d *draft) reduceCorpus(target, corpus string) {
	d.template, d.Suite = "corpus.yaml", stage{Name: "load-tests"}
	d.Suite.set("files", scalar(cmp.Or(corpus, "corpus")))
	if corpus == "" {
		d.edit("%s is a fuzz target, but no corpus was found. Put its inputs in corpus/, or name their folder in `files`.", target)
		return
	}
	d.chose("Tests: the files in %s, as inputs of the fuzz target %s.", corpus, target)
}
