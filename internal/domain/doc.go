// Package domain holds the warehouse's vocabulary: runs, points, curves and
// evals, and the rules that need nothing but those values. It does no I/O.
package domain
