package model

import "context"

// Meter counts one goroutine's work, in steps of about a nanosecond. Searches
// share out their effort by work and never by the clock, so that they take the
// same course on every run; the clock only ends them, through the context.
type Meter struct {
	ctx  context.Context
	work int64
}

// NewMeter starts at no work.
func NewMeter(ctx context.Context) *Meter { return &Meter{ctx: ctx} }

// Spend counts work.
func (m *Meter) Spend(work int) { m.work += int64(work) }

// Work is the work so far.
func (m *Meter) Work() int64 { return m.work }

// Stopped reports whether the search must end now.
func (m *Meter) Stopped() bool { return m.ctx.Err() != nil }

// Below reports whether work may go on towards the given total.
func (m *Meter) Below(total int64) bool { return m.work < total && !m.Stopped() }
