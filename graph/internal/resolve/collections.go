package resolve

import "slices"

func mapped[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i, value := range from {
		to[i] = convert(value)
	}
	return to
}

func indexed[K comparable, V any](values []V, key func(V) K) map[K]V {
	index := make(map[K]V, len(values))
	for _, value := range values {
		index[key(value)] = value
	}
	return index
}

// orZero reads an argument that may be absent.
func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// among reports whether a value is in a set. A nil set has everything.
func among[T comparable](set []T, value T) bool { return set == nil || slices.Contains(set, value) }

func grouped[K comparable, V any](values []V, key func(V) K) map[K][]V {
	groups := map[K][]V{}
	for _, value := range values {
		k := key(value)
		groups[k] = append(groups[k], value)
	}
	return groups
}

func kept[T any](values []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool { return !keep(value) })
}
