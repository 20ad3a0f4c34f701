package model

// Lists is a sequence of lists in one block of memory. Its zero value is empty.
type Lists struct {
	ends  []int32
	items []int32
}

// Append adds a list: what renumber maps the items to, without those that it maps below zero.
func Append[Item int32 | uint32](l *Lists, items []Item, renumber []int32) {
	all := l.items
	for _, item := range items {
		if number := renumber[item]; number >= 0 {
			all = append(all, number)
		}
	}
	l.items, l.ends = all, append(l.ends, int32(len(all)))
}

// NewLists has room for so many lists, with so many items in all.
func NewLists(lists, items int) Lists {
	return Lists{ends: make([]int32, 0, lists), items: make([]int32, 0, items)}
}

func (l *Lists) at(i int32) []int32 {
	if i == 0 {
		return l.items[:l.ends[0]]
	}
	return l.items[l.ends[i-1]:l.ends[i]]
}

// transpose returns, for each item below width, the lists that hold it.
func (l *Lists) transpose(width int) Lists {
	t := Lists{ends: make([]int32, width), items: make([]int32, len(l.items))}
	for _, item := range l.items {
		t.ends[item]++
	}
	start := int32(0)
	for item, count := range t.ends {
		t.ends[item] = start
		start += count
	}
	for i := range int32(len(l.ends)) {
		for _, item := range l.at(i) {
			t.items[t.ends[item]] = i
			t.ends[item]++
		}
	}
	return t
}
