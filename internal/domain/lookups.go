package domain

import "slices"

// A MetricFinder reads one metric of many results. They mostly share their list of names, which it then searches once.
type MetricFinder struct {
	Name string

	searched []string
	index    int
	found    bool
}

// In is Metrics.Get.
func (f *MetricFinder) In(m Metrics) (float64, bool) {
	if len(m.Names) == 0 {
		return 0, false
	}
	if len(m.Names) != len(f.searched) || &m.Names[0] != &f.searched[0] {
		f.searched = m.Names
		f.index, f.found = slices.BinarySearch(m.Names, f.Name)
	}
	if !f.found {
		return 0, false
	}
	return m.Values[f.index], true
}

// ShapeNumbers gives equal shapes equal numbers, which make cheaper keys. It is quickest when a line's points follow each other.
type ShapeNumbers struct {
	numbers    map[Shape]int
	last       Shape
	lastNumber int
}

// Of returns the number of a point's shape.
func (n *ShapeNumbers) Of(p *Point) int {
	shape := p.Shape()
	if n.numbers == nil {
		n.numbers = map[Shape]int{}
	} else if shape == n.last {
		return n.lastNumber
	}
	number, known := n.numbers[shape]
	if !known {
		number = len(n.numbers)
		n.numbers[shape] = number
	}
	n.last, n.lastNumber = shape, number
	return number
}
