//go:build !oldruntime

package managers

// startsSourcesTogether says that a controller waits for all its sources at
// once, so that its error can be that of the source which knows the cause.
const startsSourcesTogether = true
