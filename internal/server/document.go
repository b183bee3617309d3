package server

// A Document is an answer that is to become one HTML file. web.Register gives Echo the Renderer for it.
type Document struct {
	// Path is that of results which are not stored, and else empty.
	Path string
	// Answer is a *review.Comparison or a *published.Standings.
	Answer any
}
