package pages

import (
	"slices"
	"strconv"

	"github.com/inferencex/ixw/internal/review"
)

// A pager leads to the other pages of a list. A missing neighbour's address is empty.
type pager struct {
	First, Last, Total int
	Previous, Next     string
	// Start is for a list that can only be paged forwards.
	Start string
}

// pageOf returns the part of items that the address asks for. Beyond the end, that is the last page.
func pageOf[T any](q query, items []T, size int) ([]T, pager, error) {
	q = q.atList()
	number, err := q.number("page")
	last := max(1, (len(items)+size-1)/size)
	number = min(max(number, 1), last)
	from, to := (number-1)*size, min(number*size, len(items))
	p := pager{First: from + 1, Last: to, Total: len(items)}
	if number > 1 {
		p.Previous = q.with("page", strconv.Itoa(number-1)).String()
	}
	if number < last {
		p.Next = q.with("page", strconv.Itoa(number+1)).String()
	}
	return items[from:to], p, err
}

// atList makes links and forms lead back to a list's filter, which on a phone is screens below the top.
func (q query) atList() query {
	if q.anchor == "" {
		q = q.within("filter")
	}
	return q.Without(review.ShowParameter)
}

// showing turns to the page of the item that has the anchor of a link to evidence.
func showing[T any](q query, items []T, size int, anchorsOf func(T) []string) query {
	anchor := q.Get(review.ShowParameter)
	if anchor == "" {
		return q
	}
	i := slices.IndexFunc(items, func(item T) bool { return slices.Contains(anchorsOf(item), anchor) })
	return q.withNumber("page", max(i, 0)/size+1)
}

// cursorPager is the pager of a list that the store pages.
func (q query) cursorPager(next string) (p pager) {
	if q.Get("cursor") != "" {
		p.Start = q.Without("cursor").String()
	}
	if next != "" {
		p.Next = q.with("cursor", next).String()
	}
	return p
}
