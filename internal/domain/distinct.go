package domain

// Distinct returns each value once, in the order in which they first appear.
func Distinct[T comparable](values []T) (unique []T) {
	seen := map[T]bool{}
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			unique = append(unique, value)
		}
	}
	return unique
}
