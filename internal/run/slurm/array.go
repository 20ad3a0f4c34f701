// Package slurm runs the shards of a suite as a job array on a Slurm cluster.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/cause"
	"covpipe/internal/text"
)

// The kinds of error that a user can mend with an option.
var (
	ErrNoSlurm = errors.New("this machine has no Slurm")
	ErrRefused = errors.New("sbatch did not take the job")
)

// attempts is how often a shard is submitted before it counts as failed.
const attempts = 2

// Array is a piece of work in shards that can run on any node.
type Array struct {
	// Command runs one shard once "I/N" is appended as a further argument, so
	// it usually ends in "--shard".
	Command []string
	Shards  int
	// Dir is where the tasks start, and LogDir gets their output. Both are
	// absolute, and every node must see them.
	Dir, LogDir string
	// Extra holds further arguments for sbatch.
	Extra []string
	// Poll, unless nil, is called about once a second while tasks wait or run.
	Poll func()
	// Unfinished lists the shards, from 1 and ascending, whose results are missing.
	Unfinished func() ([]int, error)
}

// Run submits the unfinished shards and waits for them. Those that are still
// unfinished then are submitted once more. Cancelling ctx cancels the array.
func Run(ctx context.Context, a Array) error {
	shards, err := a.Unfinished()
	if err != nil || len(shards) == 0 {
		return err
	}
	for _, tool := range []string{"sbatch", "squeue", "scancel"} {
		if _, err := exec.LookPath(tool); err != nil {
			return cause.Errorf(ErrNoSlurm, "%s is not on PATH; start covpipe on a machine that can submit Slurm jobs", tool)
		}
	}
	if err := os.MkdirAll(a.LogDir, 0o777); err != nil {
		return err
	}
	log := zerolog.Ctx(ctx)
	for attempt := 1; ; attempt++ {
		j, err := a.submit(ctx, shards)
		if err != nil {
			return err
		}
		log.Info().Msgf("submitted %s as Slurm job %s", text.Count(len(shards), "shard"), j.id)
		if err := j.wait(ctx, a.Poll); err != nil {
			j.cancel(ctx)
			return err
		}
		shards, err = a.Unfinished()
		if err != nil || len(shards) == 0 {
			return err
		}
		if attempt == attempts {
			return a.failure(j, shards)
		}
		log.Warn().Msgf("Slurm job %s left %s unfinished (%s); submitting once more",
			j.id, text.Count(len(shards), "shard"), ranges(shards))
	}
}

func (a Array) submit(ctx context.Context, shards []int) (job, error) {
	if err := ctx.Err(); err != nil {
		return job{}, err
	}
	script := fmt.Sprintf("#!/bin/sh\nexec %s \"$SLURM_ARRAY_TASK_ID/%d\"\n", text.ShellWords(a.Command...), a.Shards)
	// Of two equal options the later wins, so the user's may replace only the name.
	args := append([]string{"--job-name=covpipe"}, slices.DeleteFunc(slices.Clone(a.Extra), quietOption.MatchString)...)
	args = append(args, "--parsable", "--array="+ranges(shards)+throttle(a.Extra), "--chdir="+a.Dir,
		"--output="+filepath.Join(strings.ReplaceAll(a.LogDir, "%", "%%"), logName("%A", "%a")))
	answer, err := call(ctx, script, "sbatch", args...)
	// A job that was accepted must be known, to be cancelled, whatever else went wrong.
	if j, ok := parseJob(answer); ok {
		return j, nil
	}
	switch {
	case ctx.Err() != nil:
		return job{}, ctx.Err()
	case err != nil:
		return job{}, cause.Errorf(ErrRefused, "the job array was refused: %w", err)
	}
	return job{}, cause.Errorf(ErrRefused, "sbatch gave no job number but %q", answer)
}

var (
	// quietOption would hide the job's number. sbatch takes any unambiguous beginning of an option's name.
	quietOption = regexp.MustCompile(`^(-Q|--qui(et?)?)$`)
	arrayOption = regexp.MustCompile(` (?:-a ?|--ar(?:r|ra|ray)?[= ])[\d,:-]*(%\d+)`)
)

// throttle returns the limit on running tasks, such as "%4", from the user's own array, which ours replaces.
func throttle(extra []string) string {
	matches := arrayOption.FindAllStringSubmatch(" -a"+os.Getenv("SBATCH_ARRAY_INX")+" "+strings.Join(extra, " "), -1)
	if matches == nil {
		return ""
	}
	return matches[len(matches)-1][1]
}

func logName(job, shard string) string { return "job-" + job + "-shard-" + shard + ".log" }

// ranges writes ascending numbers as sbatch takes them, such as "1-3,7".
func ranges(numbers []int) string {
	var parts []string
	for len(numbers) > 0 {
		run := 1
		for run < len(numbers) && numbers[run] == numbers[0]+run {
			run++
		}
		part := strconv.Itoa(numbers[0])
		if run > 1 {
			part += "-" + strconv.Itoa(numbers[run-1])
		}
		parts, numbers = append(parts, part), numbers[run:]
	}
	return strings.Join(parts, ",")
}

func (a Array) failure(j job, shards []int) error {
	problem := fmt.Sprintf("%s of %d failed twice on Slurm (%s); the results of the others are kept",
		text.Count(len(shards), "shard"), a.Shards, ranges(shards))
	path := filepath.Join(a.LogDir, logName(j.id, strconv.Itoa(shards[0])))
	end, err := tail(path)
	switch {
	case err != nil:
		return fmt.Errorf("%s. Job %s left no log: it was cancelled before it started, or the nodes do not share this folder: %w",
			problem, j.id, err)
	case end == "":
		return fmt.Errorf("%s. The log %s is empty", problem, path)
	}
	return fmt.Errorf("%s. The log %s ends:%s", problem, path, end)
}

// tail returns the last lines of a file, each indented on a new line.
func tail(path string) (string, error) {
	const mostBytes, mostLines = 4096, 15
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-mostBytes), mostBytes))
	lines := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	var end strings.Builder
	for _, line := range lines[max(0, len(lines)-mostLines):] {
		end.WriteString("\n  " + text.Printable(line))
	}
	return end.String(), err
}
