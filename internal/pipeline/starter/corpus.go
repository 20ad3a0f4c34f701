package starter

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/pathname"
	"covpipe/internal/suite"
)

var corpusName = regexp.MustCompile(`(?i)corp(us|ora)|^(seeds?|inputs?|in|testcases|queue)$`)

// fuzzTarget finds a fuzz target, and prefers one with a corpus. Either may be empty. AFL takes any program as its target.
func (p *project) fuzzTarget() (target string, corpus []string) {
	for _, file := range p.paths(func(s source) bool { return s.isFuzzTarget && !s.isHeader && s.role != vendored }) {
		if corpus := p.corpusOf(file); corpus != nil {
			return file, corpus
		}
		target = cmp.Or(target, file)
	}
	if afl := p.aflOutput(); afl != nil && len(p.mains) == 1 {
		return p.mains[0], afl
	}
	return target, nil
}

// aflOutput lists AFL's output folders. Each holds a folder for each instance, unless the project's top is that folder.
func (p *project) aflOutput() (folders []string) {
	for _, instance := range suite.AFLInstances(p.files) {
		switch above := path.Dir(instance); {
		case instance == ".":
			folders = addNew(folders, "queue")
		case above == "." || slices.ContainsFunc(p.files, func(file string) bool { return path.Dir(file) == above }):
			folders = addNew(folders, instance)
		default:
			folders = addNew(folders, above)
		}
	}
	return folders
}

// corpusOf finds the folders that most likely hold a target's inputs: AFL's, one that is named after it, or else one beside it.
func (p *project) corpusOf(target string) []string {
	afl := p.aflOutput()
	if own := slices.DeleteFunc(slices.Clone(afl), func(dir string) bool { return !strings.Contains(dir, stem(target)) }); len(own) > 0 {
		return own
	} else if afl != nil {
		return afl
	}
	best := ""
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
	if best == "" {
		return nil
	}
	return []string{best}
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

func (d *design) reduceCorpus(target string, corpus []string) {
	d.template, d.Suite, d.Run = "corpus.yaml", stage{Name: "load-tests"}, stage{Name: "run-per-test"}
	switch len(corpus) {
	case 0:
		d.Suite.set("files", "corpus")
		d.edit("%s is a fuzz target, but no corpus was found. Put its inputs in corpus/, or name their folder in `files`.", target)
		return
	case 1:
		d.Suite.set("files", scalar(corpus[0]))
	default:
		d.Suite.set("files", list(corpus))
	}
	d.chose("Tests: the files in %s, as inputs of the fuzz target %s.", some(corpus), target)
	// AFL notes the program and its arguments, one a line.
	for _, instance := range suite.AFLInstances(d.files) {
		words := strings.Split(strings.TrimSpace(d.read(path.Join(instance, "cmdline"))), "\n")
		if len(words) > 1 && slices.Contains(d.mains, target) {
			d.Run.set("args", list(words[1:]))
			return
		}
	}
}
