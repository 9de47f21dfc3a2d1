//go:build oldruntime

package managers

// Here a controller waits for its own kind's source first, and blames that kind whichever cannot sync.
const startsSourcesTogether = false
