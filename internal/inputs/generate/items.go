package generate

import (
	"cmp"
	"math"
	"slices"

	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
)

// Resize cuts a string or a list, or adds new items, to the nearest length that its field allows.
func (m *Mixer) Resize(v value.Value, length int64) value.Value {
	length = min(max(length, v.Min), v.Max)
	v.Items = slices.Clone(v.Items[:min(length, int64(len(v.Items)))])
	repeat := len(v.Items) > 0 && m.OneIn(2) // Copies of items that the program accepts are likely to be accepted too.
	for int64(len(v.Items)) < length {
		if repeat {
			v.Items = append(v.Items, random.Pick(m.Source, v.Items))
		} else {
			v.Items = append(v.Items, m.Draw(v.Item(0)))
		}
	}
	return v
}

// Fit makes a string or a list of some items, with as few changes as its field allows.
func (m *Mixer) Fit(f *value.Field, items []value.Value) value.Value {
	return m.Resize(value.Value{Field: f, Items: items}, int64(len(items)))
}

// Shift adds a step to a value's number.
func (m *Mixer) Shift(v value.Value, step float64) value.Value {
	if v.IsScalar() {
		return v.Plus(step)
	}
	return m.Resize(v, value.Truncate(math.Round(v.Number()+step)))
}

// varyItems changes a string, a list or an array as a whole.
func (m *Mixer) varyItems(v value.Value) value.Value {
	const longestRun = 9
	items := slices.Clone(v.Items)
	i := m.Below(len(items) + 1)
	j := i + m.Below(len(items)-i+1)
	if m.OneIn(4) {
		i, j = 0, len(items)
	}
	switch m.Below(14) {
	case 0:
		return m.Draw(v.Field)
	case 1:
		return m.Shift(v, m.step(v))
	case 2:
		items = slices.Delete(items, i, min(i+1, len(items)))
	case 3:
		items = slices.Delete(items, i, j)
	case 4, 5:
		items = slices.Insert(items, j, v.Items[i:j]...)
	case 6:
		slices.Reverse(items[i:j])
	case 7, 8:
		m.arrange(items)
	case 9:
		items = slices.Insert(items, i, slices.Repeat([]value.Value{m.Draw(v.Item(0))}, int(m.Between(2, longestRun)))...)
	case 10, 11:
		if v.Type == value.String && !m.OneIn(3) {
			return m.withKeyword(v)
		}
		items = slices.Concat(items[i:], items[:i])
	case 12:
		items = slices.Insert(items, i, m.Draw(v.Item(0)))
	default:
		items = append(items, m.Draw(v.Item(0)))
	}
	return m.Fit(v.Field, items)
}

// arrange gives items a pattern, in place.
func (m *Mixer) arrange(items []value.Value) {
	if len(items) < 2 {
		return
	}
	switch m.Below(7) {
	case 0:
		sortItems(items)
	case 1:
		sortItems(items)
		slices.Reverse(items)
	case 2: // sorted but for one swap
		sortItems(items)
		i, j := m.Below(len(items)), m.Below(len(items))
		items[i], items[j] = items[j], items[i]
	case 3:
		period := random.Pick(m.Source, []int{1, 1, 2})
		for i := period; i < len(items); i++ {
			items[i] = items[i-period].Clone()
		}
	case 4:
		m.makeSeries(items)
	case 5:
		if items[0].IsNumber() {
			m.sumToLiteral(items)
			break
		}
		fallthrough
	default: // a palindrome
		for i := range len(items) / 2 {
			items[len(items)-1-i] = items[i].Clone()
		}
	}
}

func sortItems(items []value.Value) {
	slices.SortStableFunc(items, func(a, b value.Value) int {
		if a.Type == value.String {
			return cmp.Compare(a.Word(), b.Word())
		}
		return cmp.Compare(a.Number(), b.Number())
	})
}

// makeSeries makes an arithmetic or geometric series, as far as the range allows.
func (m *Mixer) makeSeries(items []value.Value) {
	factor, step := int64(1), random.Pick(m.Source, []int64{1, 1, -1, 2, 5})
	if m.OneIn(4) {
		factor, step = random.Pick(m.Source, []int64{2, 3, -1}), 0
	}
	if m.OneIn(2) {
		items[0].SetInt(m.Between(0, 1))
	}
	for i := 1; i < len(items); i++ {
		items[i].SetInt(items[i-1].Whole()*factor + step)
	}
}

func (m *Mixer) sumToLiteral(items []value.Value) {
	rest := m.literal().Int
	for _, item := range items[1:] {
		rest -= item.Whole()
	}
	items[0].SetInt(rest)
}
