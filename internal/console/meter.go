package console

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	// patience keeps quick stages from flickering.
	patience = 400 * time.Millisecond
	frame    = 100 * time.Millisecond
)

// Meter shows how one stage is doing. Its methods only store a value, so they
// can be called for every test; drawing has a clock of its own.
type Meter struct {
	console     *Console
	label       string
	done, total atomic.Int64
	status      atomic.Pointer[string]

	bar     *progressbar.ProgressBar
	stop    chan struct{}
	drawing sync.WaitGroup
}

// Meter starts a meter, which is drawn only on a terminal.
func (c *Console) Meter(label string) *Meter {
	m := &Meter{console: c, label: fmt.Sprintf("    %-15s", label), stop: make(chan struct{})}
	if c.animated {
		m.drawing.Go(m.animate)
	}
	return m
}

// Progress shows a bar with the rate and the time left.
func (m *Meter) Progress(done, total int) {
	m.done.Store(int64(done))
	m.total.Store(int64(total))
}

// Status shows a few words, where there is nothing to count.
func (m *Meter) Status(text string) { m.status.Store(&text) }

// Close takes the meter off the screen.
func (m *Meter) Close() {
	close(m.stop)
	m.drawing.Wait()
	m.console.mu.Lock()
	defer m.console.mu.Unlock()
	m.console.erase()
}

func (m *Meter) animate() {
	began := time.Now()
	ticker := time.NewTicker(frame)
	defer ticker.Stop()
	for {
		select {
		case <-m.stop:
			return
		case <-ticker.C:
		}
		if line := m.line(time.Since(began)); time.Since(began) >= patience {
			m.console.draw(line)
		}
	}
}

func (m *Meter) line(elapsed time.Duration) string {
	done, total := m.done.Load(), m.total.Load()
	if done < total && (m.bar == nil || m.bar.GetMax64() != total || done < m.bar.State().CurrentNum) {
		m.bar = m.newBar(total)
	}
	// The bar's rate is a mean over its last few updates, so those with no news would make that of slow tests zero.
	if done > 0 && done < total && (done == m.bar.State().CurrentNum || m.bar.Set64(done) == nil) {
		return m.bar.String()
	}
	return fmt.Sprintf("%s %s(%.0fs)", m.label, m.words(), elapsed.Seconds())
}

func (m *Meter) words() string {
	if status := m.status.Load(); status != nil {
		return *status + " "
	}
	return ""
}

// newBar only renders: the console does the writing, under its lock.
func (m *Meter) newBar(total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(io.Discard), progressbar.OptionSetDescription(m.label), progressbar.OptionSetWidth(12),
		progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionSetItsString(""),
		progressbar.OptionSetPredictTime(true), progressbar.OptionSetRenderBlankState(true),
	)
}

// draw turns wrapping off, or a narrow terminal would fill with old frames.
func (c *Console) draw(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprint(c.out, "\x1b[?7l\r", line, "\x1b[K\x1b[?7h")
	c.drawn = true
}
