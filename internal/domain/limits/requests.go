package limits

// RequestBody bounds the body of every request that has no larger limit of its own.
var RequestBody = size(2*mib, "a request's body")
