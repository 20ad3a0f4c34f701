package slurm

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/subprocess"
)

const (
	// The controller serves a whole cluster, so the longer a job has taken, the
	// less often it is asked about it.
	shortestPause = 250 * time.Millisecond
	longestPause  = 15 * time.Second
	// longestOutage is how long the controller may stay silent, as during a restart.
	longestOutage = 5 * time.Minute
	// grace is how long a client may still take to answer after an interrupt.
	grace = 3 * time.Second
)

// job is a submitted array.
type job struct{ id, cluster string }

var jobLine = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?$`)

func parseJob(answer string) (job, bool) {
	match := jobLine.FindStringSubmatch(answer)
	if match == nil {
		return job{}, false
	}
	return job{id: match[1], cluster: match[2]}, true
}

// wait returns when the queue holds no task of the job. The queue is there on
// every cluster, which accounting is not.
func (j job) wait(ctx context.Context, poll func()) error {
	start := time.Now()
	answered, next := start, start
	told := map[string]bool{"": true, "None": true}
	for {
		if !time.Now().Before(next) {
			active, reason, err := j.state(ctx)
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case err != nil && time.Since(answered) > longestOutage:
				return fmt.Errorf("no news of Slurm job %s for %s: %w", j.id, longestOutage, err)
			case err != nil:
				reason = err.Error()
			case !active:
				return nil
			default:
				answered = time.Now()
			}
			if !told[reason] {
				told[reason] = true
				zerolog.Ctx(ctx).Info().Msgf("Slurm job %s is waiting: %s", j.id, reason)
			}
			next = time.Now().Add(min(max(time.Since(start)/10, shortestPause), longestPause))
		}
		if poll != nil {
			poll()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Until(next), time.Second)):
		}
	}
}

// state reports whether tasks wait or run, and Slurm's reason if they all wait.
func (j job) state(ctx context.Context) (active bool, reason string, err error) {
	answer, err := j.call(ctx, "squeue", "--noheader", "--format=task %T %r", "--jobs="+j.id)
	if err != nil {
		if strings.Contains(err.Error(), "Invalid job id") {
			return false, "", nil // it ended, and the controller has forgotten it
		}
		return false, "", err
	}
	for line := range strings.Lines(answer) {
		if why, pending := strings.CutPrefix(line, "task PENDING "); pending {
			active, reason = true, strings.TrimSpace(why)
		} else if strings.HasPrefix(line, "task ") {
			return true, "", nil
		}
	}
	return active, reason, nil
}

// cancel ends the job, and gives its tasks a moment to leave the workdir.
func (j job) cancel(ctx context.Context) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer stop()
	log := zerolog.Ctx(ctx)
	if _, err := j.call(ctx, "scancel", j.id); err != nil {
		log.Warn().Msgf("Slurm job %s may still be running; cancel it with `scancel %[1]s`: %v", j.id, err)
		return
	}
	log.Info().Msgf("cancelled Slurm job %s", j.id)
	if j.wait(ctx, nil) != nil {
		log.Info().Msgf("the tasks of Slurm job %s are still ending", j.id)
	}
}

func (j job) call(ctx context.Context, tool string, args ...string) (string, error) {
	if j.cluster != "" {
		args = append([]string{"--clusters=" + j.cluster}, args...)
	}
	return call(ctx, "", tool, args...)
}

// call runs a Slurm client and returns its output; an error holds the client's
// own words. An interrupt does not stop it at once, or a job could be accepted
// without its number being known.
func call(ctx context.Context, stdin, tool string, args ...string) (string, error) {
	patient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
	// The user's default filters would hide tasks from squeue and scancel.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "SQUEUE_") || strings.HasPrefix(entry, "SCANCEL_")
	})
	answer, err := subprocess.Command{Words: append([]string{tool}, args...), Env: env, Stdin: strings.NewReader(stdin)}.Output(patient)
	return string(answer), err
}
