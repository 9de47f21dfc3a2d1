package support

// maxRecentValues is the number of values that a recentSet is sure to remember. It holds twice as many at most.
const maxRecentValues = 8192

// recentSet remembers the values that were added last. It is not safe for concurrent use.
type recentSet[V comparable] struct {
	newer, older map[V]bool
}

func (s *recentSet[V]) has(value V) bool {
	return s.newer[value] || s.older[value]
}

func (s *recentSet[V]) add(value V) {
	if s.newer == nil || len(s.newer) >= maxRecentValues {
		s.newer, s.older = map[V]bool{}, s.newer
	}
	s.newer[value] = true
}

func (s *recentSet[V]) remove(value V) {
	delete(s.newer, value)
	delete(s.older, value)
}
