package markers

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Error is a mistake at a byte offset in the text that was parsed.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string {
	return e.Message
}

func errorAt(offset int, format string, args ...any) *Error {
	return &Error{offset, fmt.Sprintf(format, args...)}
}

// Closest returns the candidate that word most likely misspells, if there is one.
func Closest(word string, candidates []string) (closest string, ok bool) {
	word = strings.ToLower(word)
	limit := min(len(word)/3+1, len(word)-1, 4)
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); distance <= limit {
			closest, ok, limit = candidate, true, distance-1
		}
	}
	return closest, ok
}

// Suggest returns the end of a message about an unknown word: the closest
// candidate, or else the choices.
func Suggest(word string, candidates []string) string {
	const maxListed = 12
	if closest, ok := Closest(word, candidates); ok {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	switch {
	case len(candidates) == 0:
		return "there are none"
	case len(candidates) > maxListed:
		return fmt.Sprintf("choose from %s and %d more", strings.Join(candidates[:maxListed], ", "), len(candidates)-maxListed)
	default:
		return "choose from " + strings.Join(candidates, ", ")
	}
}
